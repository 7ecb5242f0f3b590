package offload

// A function is run symbolically, block by block in reverse postorder. At the
// header of a loop, whatever the loop was seen to do in earlier passes is
// forgotten. Passes repeat until no loop is seen to do more; only the last counts.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A run is one pass over a function, and over the tasks that it creates.
type run struct {
	*analysis
	state
	clock     instant
	exposures map[uint32]*exposure // by the id of an object
	log       []effect
	tasks     map[uint32]*task // by the id of their memory
	created   []*task
	tables    []*table
	// unsettled is set when a loop does something that its header did not expect.
	unsettled bool
}

type effectKind uint8

const (
	escapes effectKind = iota
	clobbers
	writes
)

// An effect is something that a loop's header must allow for.
type effect struct {
	kind       effectKind
	object     *term
	start, end int64
}

// A frame is a function as run from one place. It lasts through all passes.
type frame struct {
	*function
	depth   int
	values  []*term
	objects map[objectKey]*term
	callees map[calleeKey]*frame
	loops   map[ir.Block]*loop
}

type objectKey struct {
	maker ir.Value
	index int
}

type calleeKey struct {
	call   ir.Value
	callee *function
}

// A loop has the effects of the blocks from a header round to itself.
type loop struct {
	seen    map[effect]bool
	effects []effect
}

// A visit is what one pass did in one block.
type visit struct {
	done             bool
	exit             state
	logStart, logEnd int
}

func (a *analysis) newFrame(fn *function, depth int) *frame {
	if fn.variables == nil {
		fn.variables, fn.loops = findVariables(fn.Func), a.findLoops(fn.Func)
	}
	fr := &frame{
		function: fn, depth: depth,
		objects: map[objectKey]*term{}, callees: map[calleeKey]*frame{}, loops: map[ir.Block]*loop{},
	}
	for header := range fn.loops {
		fr.loops[header] = &loop{seen: map[effect]bool{}}
	}
	return fr
}

// isSideEntered reports whether a cycle comes back to b that can be entered without passing b.
func isSideEntered(f *ir.Func, b ir.Block, isLater func(ir.Block) bool) bool {
	return slices.ContainsFunc(f.Preds(b), func(pred ir.Block) bool {
		return f.IsReachable(pred) && isLater(pred) && !f.Dominators().Dominates(b, pred)
	})
}

// findLoops returns the blocks of each loop, by its header. For a header that is
// side-entered, they are all that can run between its dominator and it.
func (a *analysis) findLoops(f *ir.Func) map[ir.Block][]ir.Block {
	loops, dominators := map[ir.Block][]ir.Block{}, f.Dominators()
	lastSeenFor, passed := make([]ir.Block, f.NumBlocks()), make([]bool, f.NumBlocks())
	for _, header := range f.ReversePostorder() {
		top := header
		if isSideEntered(f, header, func(b ir.Block) bool { return !passed[b] }) {
			top = dominators.Parent(header)
			lastSeenFor[top] = header
		}
		passed[header] = true
		var body []ir.Block
		reachPreds := func(b ir.Block) {
			for _, pred := range f.Preds(b) {
				a.budget--
				if lastSeenFor[pred] != header && dominators.Dominates(top, pred) {
					lastSeenFor[pred], body = header, append(body, pred)
				}
			}
		}
		reachPreds(header)
		for i := 0; i < len(body) && a.budget > 0; i++ {
			if body[i] != header {
				reachPreds(body[i])
			}
		}
		if len(body) > 0 {
			loops[header] = body
		}
	}
	return loops
}

// analyze runs fn with unknown arguments, and records the tables that it passes to the runtime.
func (a *analysis) analyze(fn *function) {
	fr := a.newFrame(fn, 0)
	for a.budget > 0 {
		r := &run{analysis: a, exposures: map[uint32]*exposure{}, tasks: map[uint32]*task{}}
		r.runFrame(fr, nil)
		if r.unsettled || a.budget <= 0 {
			continue
		}
		for _, t := range r.created {
			t.entry.visited = true
			if !t.followed {
				a.orphans = append(a.orphans, t.entry)
			}
		}
		for _, t := range r.tables {
			t.site.record(a.describe(t))
		}
		return
	}
	// What was found from other creators does not hold for this one.
	for _, g := range append(fn.tasks, fn.Global) {
		for _, s := range a.functions[g].sites {
			s.call = nil
		}
	}
}

// runFrame runs a function from the current state, and leaves the state of its last block.
func (r *run) runFrame(fr *frame, args []*term) {
	r.budget -= fr.NumValues()
	fr.values = make([]*term, fr.NumValues())
	for i, param := range fr.Params {
		if i < len(args) && args[i].bits == r.bitsOf(fr.Type(param)) && r.lanesOf(fr.Type(param)) == 0 {
			fr.values[param] = args[i]
		} else {
			fr.values[param] = r.parameter(fr, i)
		}
	}
	visits := make([]visit, fr.NumBlocks())
	for _, b := range fr.ReversePostorder() {
		if r.budget <= 0 {
			return
		}
		visits[b].logStart = len(r.log)
		r.enter(fr, b, visits)
		for v := range fr.Instrs(b) {
			if fr.Op(v) != ir.OpPhi && r.budget > 0 {
				fr.values[v] = r.execute(fr, v)
			}
		}
		visits[b].done, visits[b].exit = true, r.state
		r.leave(fr, b, visits)
		visits[b].logEnd = len(r.log)
	}
	r.owner = r.tick()
	for header, body := range fr.function.loops {
		l := fr.loops[header]
		for _, b := range body {
			r.learn(l, r.log[visits[b].logStart:visits[b].logEnd])
		}
	}
}

func (r *run) learn(l *loop, effects []effect) {
	r.budget -= len(effects)
	if r.budget <= 0 {
		return
	}
	for _, e := range effects {
		if !l.seen[e] {
			l.seen[e], l.effects, r.unsettled = true, append(l.effects, e), true
		}
	}
}

// leave makes the pointers escape that flow back into a phi, which is opaque.
func (r *run) leave(fr *frame, b ir.Block, visits []visit) {
	for _, succ := range fr.Succs(b) {
		if visits[succ].done {
			for phi := range fr.Phis(succ) {
				r.budget -= len(fr.Args(phi))
				if incoming := fr.Incoming(phi, b); incoming != 0 {
					r.escape(r.operand(fr, incoming))
				}
			}
		}
	}
}

// condition returns what b branches on, or nil.
func (r *run) condition(fr *frame, b ir.Block) *term {
	last := fr.Last(b)
	if targets := fr.Targets(last); fr.Op(last) == ir.OpBr && len(targets) == 2 && targets[0] != targets[1] {
		return r.operand(fr, fr.Arg(last, 0))
	}
	return nil
}

// An edge is a way into a block from one that has been run.
type edge struct {
	from ir.Block
	state
}

// enter sets the state at the start of b, and the values of its phis.
func (r *run) enter(fr *frame, b ir.Block, visits []visit) {
	var edges []edge
	for _, pred := range fr.Preds(b) {
		if visits[pred].done {
			e := edge{pred, visits[pred].exit}
			if condition := r.condition(fr, pred); condition != nil {
				e.facts = &fact{condition, fr.Succs(pred)[0] == b, e.facts}
			}
			edges = append(edges, e)
		}
	}
	l := fr.loops[b]
	condition, sides := r.partition(fr, b, edges)
	for phi := range fr.Phis(b) {
		fr.values[phi] = r.phi(fr, phi, condition, sides, l != nil)
	}
	if condition == nil && l == nil && len(edges) > 1 {
		condition, sides = r.partitionLoosely(fr, b, edges)
	}
	switch dominator := &visits[fr.Dominators().Parent(b)].exit; {
	case isSideEntered(fr.Func, b, func(pred ir.Block) bool { return !visits[pred].done }):
		r.state = *dominator
	case len(edges) == 1:
		r.state = edges[0].state
	case len(edges) > 1:
		r.state = r.joinAll(sides[0])
		if condition != nil {
			r.state = r.join(r.state, r.joinAll(sides[1]), condition)
		}
		r.facts = dominator.facts
	}
	r.owner = r.tick()
	if l != nil {
		r.allowFor(l)
	}
}

// partition sorts edges by the branch of b's dominator that they come from, true first.
// If that is not known for all, the condition is nil and the first side has them all.
func (r *run) partition(fr *frame, b ir.Block, edges []edge) (condition *term, sides [2][]edge) {
	if len(edges) > 1 {
		condition = r.condition(fr, fr.Dominators().Parent(b))
	}
	for i := 0; condition != nil && i < len(edges); i++ {
		truth, known := edges[i].facts.taken(condition)
		switch {
		case !known:
			condition = nil
		case truth:
			sides[0] = append(sides[0], edges[i])
		default:
			sides[1] = append(sides[1], edges[i])
		}
	}
	if condition == nil || len(sides[0]) == 0 || len(sides[1]) == 0 {
		return nil, [2][]edge{edges}
	}
	return condition, sides
}

// partitionLoosely is partition for what the optimizer makes of branches, and may put an edge
// on both sides. It goes by b's first boolean phi, as for "x || y", or else by the dominator's branch.
func (r *run) partitionLoosely(fr *frame, b ir.Block, edges []edge) (condition *term, sides [2][]edge) {
	condition = r.condition(fr, fr.Dominators().Parent(b))
	onEdge := func(edge) *term { return condition }
	for phi := range fr.Phis(b) {
		if fr.Type(phi) == ir.I1 && fr.values[phi].kind == opaque {
			condition, onEdge = fr.values[phi], func(e edge) *term { return r.operand(fr, fr.Incoming(phi, e.from)) }
			break
		}
	}
	for i := 0; condition != nil && i < len(edges); i++ {
		if r.budget <= 0 {
			return nil, [2][]edge{edges}
		}
		incoming := onEdge(edges[i])
		truth, known := edges[i].facts.decide(incoming)
		for side, assumed := range [...]bool{true, false} {
			if e := edges[i]; !known || truth == assumed {
				e.facts = &fact{incoming, assumed, e.facts}
				sides[side] = append(sides[side], e)
			}
		}
	}
	if len(sides[0]) == 0 || len(sides[1]) == 0 {
		return nil, [2][]edge{edges}
	}
	return condition, sides
}

func (r *run) joinAll(edges []edge) state {
	joined := edges[0].state
	for _, e := range edges[1:] {
		if r.budget > 0 {
			joined = r.join(joined, e.state, nil)
		}
	}
	return joined
}

func (r *run) phi(fr *frame, phi ir.Value, condition *term, sides [2][]edge, inCycle bool) *term {
	var incoming []*term
	var bySide [2]*term
	agree := !inCycle
	for side, edges := range sides {
		r.budget -= len(edges) * (1 + len(fr.Args(phi))/64)
		for _, e := range edges {
			v := fr.Incoming(phi, e.from)
			if v == 0 || r.budget <= 0 {
				return r.fresh(fr, phi)
			}
			t := r.operand(fr, v)
			agree = agree && (bySide[side] == nil || bySide[side] == t)
			bySide[side], incoming = t, append(incoming, t)
		}
	}
	if agree && len(incoming) > 0 && !slices.ContainsFunc(incoming, func(t *term) bool { return t != incoming[0] }) {
		return incoming[0]
	}
	r.escape(incoming...)
	if agree && condition != nil && bySide[0].bits > 0 {
		return r.terms.choose(condition, bySide[0], bySide[1])
	}
	return r.fresh(fr, phi)
}

// allowFor forgets what a turn of the loop may change.
func (r *run) allowFor(l *loop) {
	r.budget -= len(l.effects)
	for _, e := range l.effects {
		if e.kind == escapes {
			r.escape(e.object)
		}
	}
	for _, e := range l.effects {
		switch e.kind {
		case clobbers:
			r.clobber()
		case writes:
			r.write(e.object, e.start, e.end, loopBound)
		}
	}
}

// forgetEverything is for a call like setjmp, to which control can come back from anywhere.
func (r *run) forgetEverything(fr *frame) {
	r.budget -= len(fr.objects)
	for _, t := range fr.objects {
		r.escape(t)
	}
	r.clobber()
	r.trie = nil
}
