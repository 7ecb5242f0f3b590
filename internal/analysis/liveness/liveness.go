// Package liveness finds the values that are live at given calls. It reads the
// graph and never edits it. The sets of a block that cannot be reached mean nothing.
//
// The order of a live set shows in the output, so the sets are built in LLVM's order:
//
//   - Walking a block backwards, an instruction appends its operands.
//   - A block's live-out starts as its successors' phi inputs, and its live-in
//     as its upward uses followed by its live-out, less its definitions.
//   - A stack of blocks then carries live-ins to predecessors, until nothing grows.
//
// That last step is cubic on some layouts. Past a budget of work it gives way
// to a linear method that finds the same sets in another fixed order.
package liveness

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Sets has one ordered set of values for each site of a Query.
type Sets [][]ir.Value

// A Query says what to find.
type Query struct {
	// Sites are the instructions to find sets for.
	Sites []ir.Value
	// Tracks picks the parameters and instructions that count.
	Tracks func(ir.Value) bool
	// Held, if not nil, has for each site values that count as used just after
	// it. For an invoke that is at the top of each successor where a relocate
	// can stand, which must have no other predecessor.
	Held Sets
	// AfterOnly leaves out a site's own operands, unless they are used later too.
	AfterOnly bool
	// Ignores, if not nil, picks instructions whose operands do not count as used.
	Ignores func(ir.Value) bool
}

// An Analysis holds the working memory for queries. The zero Analysis is ready for use.
type Analysis struct {
	f     *ir.Func
	query Query

	// definedIn has the block of each tracked value, noBlock for a parameter, and 0 for any other value.
	definedIn []ir.Block
	siteOf    dense.Table[ir.Value, int32] // index plus one
	blocks    []blockSets
	phiInputs ir.PhiInputs
	pool      dense.Arena[ir.Value]
	sets      Sets

	// The ordered set at hand. A value in list that is not in members has been removed.
	list    []ir.Value
	members dense.Set[ir.Value]

	stack   []ir.Block
	stacked dense.Set[ir.Block]
	clock   int32
	// work counts the set elements visited, and size those in the sets that are asked for.
	work, size int
}

const noBlock ir.Block = -1

type blockSets struct {
	upward, in, out []ir.Value
	phiOut          int32 // how many of out are phi inputs
	sites           int32
	// The readings of Analysis.clock when in last grew, and when the successors were last merged into out.
	grownAt, mergedAt int32
	followsSite       bool
	heldFor           int32 // the invoke whose Held values are used at the top, plus one
}

// Of returns the Analysis that the passes over f share.
func Of(f *ir.Func) *Analysis { return ir.Scratch[Analysis](f) }

// At answers a query. The sets are the caller's to change, and last until the next call.
func (a *Analysis) At(f *ir.Func, query Query) Sets {
	a.setUp(f, query)
	if !a.solveInOrder() {
		a.solveByValue()
	}
	return a.readOut()
}

// LiveIn returns the values that the last query found live at the top of b, below its phis and not counting them.
// The block must hold a site or follow one that is an invoke.
func (a *Analysis) LiveIn(b ir.Block) []ir.Value {
	if !a.isAskedFor(b) {
		panic("liveness: the sets of this block are not kept")
	}
	return a.blocks[b].in
}

func (a *Analysis) isAskedFor(b ir.Block) bool {
	return a.blocks[b].sites > 0 || a.blocks[b].followsSite
}

func (a *Analysis) setUp(f *ir.Func, query Query) {
	a.f, a.query, a.work, a.size, a.clock = f, query, 0, 0, 0
	a.pool.Reset()
	a.definedIn, a.blocks = dense.Zeroed(a.definedIn, f.NumValues()), dense.Zeroed(a.blocks, f.NumBlocks())
	for v := range ir.Value(f.NumValues()) {
		if f.Op(v).IsLocal() && f.Type(v) != ir.Void && query.Tracks(v) {
			a.definedIn[v] = cmp.Or(f.BlockOf(v), noBlock)
		}
	}
	a.siteOf.Reset(f.NumValues())
	for i, site := range query.Sites {
		a.siteOf.Set(site, int32(i+1))
		a.blocks[f.BlockOf(site)].sites++
		for _, succ := range f.Targets(site) {
			a.blocks[succ].followsSite = true
		}
		if query.Held != nil && f.Op(site) == ir.OpInvoke {
			normal, unwind := f.Targets(site)[0], f.Targets(site)[1]
			a.blocks[normal].heldFor = int32(i + 1)
			if f.TokenPad(site) != 0 {
				a.blocks[unwind].heldFor = int32(i + 1)
			}
		}
	}
	a.phiInputs.Compute(f, func(v ir.Value) bool { return a.definedIn[v] != 0 })
	for _, b := range f.Blocks() {
		a.setUpBlock(b)
	}
}

func (a *Analysis) setUpBlock(b ir.Block) {
	f, sets := a.f, &a.blocks[b]
	if inputs := a.phiInputs.From(b); len(inputs) > 0 {
		a.clear()
		for _, input := range inputs {
			a.add(f.Arg(input.User, int(input.Index)))
		}
		sets.out, sets.phiOut = a.pool.Copy(a.list), int32(len(a.list))
	}
	a.clear()
	ignores, hasHeld := a.query.Ignores, sets.sites > 0 && a.query.Held != nil
	for v := f.Last(b); v != 0 && f.Op(v) != ir.OpPhi; v = f.Prev(v) {
		if hasHeld {
			a.addHeldAfter(v)
		}
		if f.Op(v) == ir.OpDebugRecord || ignores != nil && ignores(v) {
			continue
		}
		for _, arg := range f.Args(v) {
			if definition := a.definedIn[arg]; definition != 0 && definition != b {
				a.add(arg)
			}
		}
	}
	if sets.heldFor != 0 {
		a.addTracked(a.query.Held[sets.heldFor-1])
	}
	a.dropDefinedIn(b)
	upward := len(a.list)
	a.addLiveThrough(b, sets.out)
	sets.in = a.pool.Copy(a.list)
	sets.upward = sets.in[:upward]
	a.countGrowth(b, len(sets.in)+len(sets.out))
}

func (a *Analysis) readOut() Sets {
	a.sets = dense.Zeroed(a.sets, len(a.query.Sites))
	for _, b := range a.f.Blocks() {
		if a.blocks[b].sites > 0 {
			a.readOutBlock(b)
		}
	}
	return a.sets
}

// readOutBlock walks back from the end of b to its first site.
func (a *Analysis) readOutBlock(b ir.Block) {
	f := a.f
	a.clear()
	a.addTracked(a.blocks[b].out)
	for v, left := f.Last(b), a.blocks[b].sites; left > 0; v = f.Prev(v) {
		site := a.siteOf.Get(v)
		if site != 0 {
			a.addHeldAfter(v)
			left--
		}
		a.members.Remove(v)
		if site != 0 && a.query.AfterOnly {
			a.sets[site-1] = a.snapshot()
		}
		a.addOperands(v)
		if site != 0 && !a.query.AfterOnly {
			a.sets[site-1] = a.snapshot()
		}
	}
}

func (a *Analysis) clear() {
	a.list = a.list[:0]
	a.members.Reset(len(a.definedIn))
}

func (a *Analysis) add(v ir.Value) {
	if a.members.Add(v) {
		a.list = append(a.list, v)
	}
}

func (a *Analysis) addTracked(values []ir.Value) {
	for _, v := range values {
		if a.definedIn[v] != 0 {
			a.add(v)
		}
	}
}

func (a *Analysis) addOperands(v ir.Value) {
	if a.f.Op(v) != ir.OpDebugRecord && (a.query.Ignores == nil || !a.query.Ignores(v)) {
		a.addTracked(a.f.Args(v))
	}
}

func (a *Analysis) addHeldAfter(v ir.Value) {
	if site := a.siteOf.Get(v); site != 0 && a.query.Held != nil && a.f.Op(v) != ir.OpInvoke {
		a.addTracked(a.query.Held[site-1])
	}
}

// addLiveThrough adds those of the values that b does not define.
func (a *Analysis) addLiveThrough(b ir.Block, values []ir.Value) {
	for _, v := range values {
		if a.definedIn[v] != b {
			a.add(v)
		}
	}
}

func (a *Analysis) dropDefinedIn(b ir.Block) {
	kept := a.list[:0]
	for _, v := range a.list {
		if a.definedIn[v] != b {
			kept = append(kept, v)
		}
	}
	a.list = kept
}

func (a *Analysis) snapshot() []ir.Value {
	kept := a.list[:0]
	for _, v := range a.list {
		if a.members.Has(v) {
			kept = append(kept, v)
		}
	}
	a.list = kept
	return a.pool.Copy(kept)
}
