package check

// This file has what the functions of a module learn from each other. Each is
// first checked alone, which also sums it up. Link then joins the summaries, and
// checks again the few functions whose findings they may change.

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Module is what the checkers of one module share. They only read it.
type Module struct {
	Leaves *gc.Leaves
	// Limit is the most errors, and the most warnings of one name, that one function gets.
	Limit int

	results map[*ir.Global]*Result // empty until Link
	// hasFrames says that the module has frame roots, so that a caller reports its own sret memory.
	hasFrames bool
	// handed has the ports that are given addresses in disguise, and is nil unless those are being followed.
	handed map[port]bool
}

// A Result is the outcome of checking one function.
type Result struct {
	// Findings are in source order.
	Findings []*diag.Diagnostic
	function *ir.Global
	summary
}

type summary struct {
	isManaged, hasFrames, assumesNoFrames bool
	// collects says that it may, by itself or, after Link, through its callees.
	collects bool
	// These are functions of the module: all that it calls, those that it took to be
	// unable to collect, and those that it lends a slot to.
	callees, trusted, borrowers []*ir.Global
	indirect                    []string     // the signatures of its indirect calls that pass an object
	loans                       map[int]loan // by parameter
	copies                      map[paramCopy]bool
	// roots are the pointers that it takes for the start of an object, and shows to the collector.
	roots     []port
	handovers []handover
	// exits are the ports that it gives addresses in disguise.
	exits []port
}

// A paramCopy moves so many bytes from the memory behind one parameter to that behind another.
type paramCopy struct {
	from, to int
	bytes    int64
}

// A loan is what a callee may do with the memory behind an argument.
type loan struct {
	keeps   bool
	effects []effect
}

type effect struct {
	lane
	action                  action
	late, sure              bool
	writesOnlyData, guessed bool
	parks                   bool
}

func (e effect) deedOf(call ir.Value) deed {
	d := deed{instr: call, action: e.action, late: e.late, sure: e.sure, guessed: e.guessed, parks: e.parks}
	if e.writesOnlyData {
		d.route = constant
	}
	return d
}

// A wordUse is what a function may do to one word of its caller's.
type wordUse struct {
	reads, readsLate bool // what the caller left there; late is after a collection
	writes           bool // an address
	writesEarly      bool // an address, and then collects
	maySurvive       bool // it may return without having written
}

func (u wordUse) appendEffects(effects []effect, w word) []effect {
	l := lane{span: w.span}
	if w.managed {
		l.class = managedClass
	}
	overwrites, first := !u.maySurvive, len(effects)
	if u.reads {
		effects = append(effects, effect{lane: l, action: reads})
	}
	if u.writesEarly {
		effects = append(effects, effect{lane: l, action: writes, sure: overwrites && !u.reads})
	}
	if u.readsLate {
		effects = append(effects, effect{lane: l, action: reads, late: true})
	}
	if !u.writesEarly && (u.writes || overwrites) {
		effects = append(effects, effect{lane: l, action: writes, late: true, sure: overwrites, writesOnlyData: !u.writes})
	}
	for i := range effects[first:] {
		effects[first+i].guessed = w.guessed || w.loose
	}
	return effects
}

// A port is a parameter of a function, or its result. A parameter that points to a slot stands for the pointers there.
type port struct {
	function *ir.Global
	param    int
	// isOutput says that it has what the function writes through the parameter, and not what it finds.
	isOutput bool
}

const (
	resultPort = -1
	// anyOutput has all that a function writes through any parameter.
	anyOutput = -2
)

// A handover gives a port a pointer that is no base, or that came through another port.
type handover struct {
	to, from port
	// If from is zero: where it is handed over, and what it is.
	pos     diag.Pos
	pointer string
}

func (m *Module) collects(g *ir.Global) bool { return m.results[g] != nil && m.results[g].collects }

// loan returns what the body of a callee does with an argument, if that is known yet.
func (m *Module) loan(s site, i int, asker *summary) (loan, bool) {
	body := s.body()
	if body == nil {
		return loan{}, false
	}
	asker.borrowers = append(asker.borrowers, body)
	if m.results[body] == nil {
		return loan{}, false
	}
	terms, known := m.results[body].loans[i]
	return terms, known && !terms.keeps
}

// Link completes the results of a module's functions, in place. It calls recheck for a function that
// must be checked again with what is now known; that returns nil to give up.
func (m *Module) Link(results []*Result, recheck func(*ir.Global) *Result) {
	m.results = make(map[*ir.Global]*Result, len(results))
	for _, r := range results {
		m.results[r.function] = r
		m.hasFrames = m.hasFrames || r.hasFrames
	}
	m.spreadCollections(results)
	for _, r := range m.borrowersFirst(results) {
		if len(r.borrowers) == 0 && !slices.ContainsFunc(r.trusted, m.collects) && (!r.assumesNoFrames || !m.hasFrames) {
			continue
		}
		again := recheck(r.function)
		if again == nil {
			return
		}
		again.collects = r.collects
		*r = *again
	}
	m.followExits(results, recheck)
	m.excuseUncalled(results)
	m.checkHandovers(results)
}

// excuseUncalled drops the findings of unmanaged functions that no managed one may call, and that call none.
// They may be the runtime's, or be meant for inlining.
func (m *Module) excuseUncalled(results []*Result) {
	isCalledType := map[string]bool{}
	for _, r := range results {
		for _, signature := range r.indirect {
			isCalledType[signature] = true
		}
	}
	isManaged := func(g *ir.Global) bool { return m.results[g] != nil && m.results[g].isManaged }
	var stack []*Result
	isCalled := map[*Result]bool{nil: true}
	for _, r := range results {
		isAmongManaged := isCalledType[r.function.ValueType.String()] || slices.ContainsFunc(r.callees, isManaged)
		if r.isManaged || isAmongManaged && !r.function.FnAttrs.Has(ir.GCLeaf) {
			isCalled[r], stack = true, append(stack, r)
		}
	}
	for len(stack) > 0 {
		for _, g := range dense.Pop(&stack).callees {
			// Below a leaf nothing may collect, which is reported where the leaf is called.
			if callee := m.results[g]; !isCalled[callee] && !callee.isManaged && !g.FnAttrs.Has(ir.GCLeaf) {
				isCalled[callee] = true
				stack = append(stack, callee)
			}
		}
	}
	for _, r := range results {
		if !r.isManaged && !isCalled[r] {
			r.Findings = nil
		}
	}
}

func (m *Module) spreadCollections(results []*Result) {
	var stack []*Result
	callers := map[*ir.Global][]*Result{}
	for _, r := range results {
		for _, callee := range r.callees {
			callers[callee] = append(callers[callee], r)
			r.collects = r.collects || m.results[callee] == nil
		}
		if r.collects {
			stack = append(stack, r)
		}
	}
	for len(stack) > 0 {
		for _, caller := range callers[dense.Pop(&stack).function] {
			if !caller.collects {
				caller.collects = true
				stack = append(stack, caller)
			}
		}
	}
}

// borrowersFirst puts each function after those that it lends to. In a cycle, the first
// goes by a summary that assumed the worst of the others.
func (m *Module) borrowersFirst(results []*Result) (order []*Result) {
	type visit struct {
		result *Result
		next   int
	}
	var stack []visit
	seen := map[*Result]bool{nil: true}
	enter := func(r *Result) {
		if !seen[r] {
			seen[r] = true
			stack = append(stack, visit{result: r})
		}
	}
	for _, start := range results {
		enter(start)
		for len(stack) > 0 {
			top := &stack[len(stack)-1]
			if top.next == len(top.result.borrowers) {
				order = append(order, dense.Pop(&stack).result)
				continue
			}
			top.next++
			enter(m.results[top.result.borrowers[top.next-1]])
		}
	}
	return order
}

// checkHandovers finds the interior pointers that another function will take for bases.
func (m *Module) checkHandovers(results []*Result) {
	var stack []port
	sources, isRoot := map[port][]port{}, map[port]bool{}
	for _, r := range results {
		stack = append(stack, r.roots...)
		for _, h := range r.handovers {
			if h.from.function != nil {
				sources[h.to] = append(sources[h.to], h.from)
			}
		}
	}
	for len(stack) > 0 {
		p := dense.Pop(&stack)
		if !isRoot[p] {
			isRoot[p] = true
			stack = append(stack, sources[p]...)
		}
	}
	for _, r := range results {
		isReported := map[handover]bool{}
		for _, h := range r.handovers {
			if h.from.function == nil && isRoot[h.to] && len(isReported) < m.Limit && !isReported[h] {
				isReported[h] = true
				r.Findings = append(r.Findings, interiorHandover.at(r.function, h.pos, h.describe()))
			}
		}
		slices.SortStableFunc(r.Findings, inSourceOrder)
	}
}

func (h handover) describe() string {
	receiver := "passed to " + h.to.function.Ref + ", which"
	if h.to.param == resultPort {
		receiver = "returned to a caller that"
	}
	if h.to.isOutput {
		receiver = "written to the memory of a caller that"
	}
	return fmt.Sprintf("%s is %s takes it for the start of an object at a safepoint; hand over its base and an offset", h.pointer, receiver)
}
