// Package polls is the pass place-safepoints. It inlines the module's
// gc.safepoint_poll so that no thread runs for long without a safepoint.
//
// A function polls once before its first call, which bounds recursion. Every
// cycle has a back edge in the loop forest, and each back edge polls, unless
// every way round to it passes a safepoint or its loop is provably bounded.
package polls

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Placer places polls in one function at a time, reusing its memory.
type Placer struct {
	options Options
	inliner inliner

	f        *ir.Func
	loops    ir.Loops
	trips    tripCounter
	splitter edgeSplitter
	// lastCall has, for a block, the nearest of its dominators that holds a safepoint.
	lastCall dense.Table[ir.Block, ir.Block]
	latches  []latch
	sites    []ir.Value
}

// A latch is a block with a back edge that needs a poll.
type latch struct {
	block ir.Block
	name  string
}

// NewPlacer returns a placer of copies of body.
func NewPlacer(body *Body, options Options) *Placer {
	return &Placer{options: options, inliner: inliner{body: body}}
}

// Place adds polls to f, which must be valid, and returns how many.
// isSafepoint tells the calls at which a thread is sure to be stoppable.
func (p *Placer) Place(f *ir.Func, isSafepoint func(call ir.Value) bool) (int, error) {
	p.f, p.latches, p.sites = f, p.latches[:0], p.sites[:0]
	var entry ir.Value
	if !p.options.NoEntry {
		entry = entrySite(f)
	}
	var jumps []ir.Value
	if p.options.NoEntry && !p.options.NoBackedge {
		jumps = p.findJumps(isSafepoint)
	}
	if !p.options.NoBackedge {
		p.findLatches(isSafepoint)
	}
	if p.options.SplitBackedge {
		p.sites = p.splitter.split(f, &p.loops, p.latches, p.sites)
	} else {
		for _, l := range p.latches {
			p.sites = append(p.sites, f.Last(l.block))
		}
	}
	if entry != 0 {
		p.sites = append(p.sites, entry)
	}
	p.sites = append(p.sites, jumps...)
	return len(p.sites), p.inliner.inline(f, p.sites)
}

// entrySite returns the last instruction that the entry poll may precede. The
// later the poll, the more of the function's start stays in one piece for the optimizer.
func entrySite(f *ir.Func) ir.Value {
	for b := f.Entry(); ; {
		for v := range f.Instrs(b) {
			if f.Op(v).IsCall() && needsPollBefore(f, v) {
				return v
			}
		}
		succs := f.Succs(b)
		if len(succs) == 0 || slices.Min(succs) != slices.Max(succs) || f.UniquePred(succs[0]) != b {
			return f.Last(b)
		}
		b = succs[0]
	}
}

// needsPollBefore reports whether a call may grow the stack, or must directly precede a return.
func needsPollBefore(f *ir.Func, call ir.Value) bool {
	switch f.Intrinsic(call) {
	case ir.NotIntrinsic, ir.GCStatepoint, ir.Patchpoint, ir.Deoptimize:
		return true
	}
	return f.Flags(call)&ir.MustTail != 0
}

// findJumps returns the guaranteed tail calls that no safepoint precedes. Each may be the back edge of a loop through several functions.
func (p *Placer) findJumps(isSafepoint func(ir.Value) bool) (jumps []ir.Value) {
	f := p.f
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpCall && gc.IsJump(f, v) && !f.CallHas(v, ir.GCLeaf) {
			jumps = append(jumps, v)
		}
	}
	if len(jumps) == 0 || p.options.AllBackedges {
		return jumps
	}
	p.findCalls(isSafepoint)
	return slices.DeleteFunc(jumps, func(jump ir.Value) bool { return p.lastCall.Get(f.BlockOf(jump)) != 0 })
}

func (p *Placer) findLatches(isSafepoint func(ir.Value) bool) {
	f := p.f
	p.loops.Compute(f)
	if p.loops.Len() == 1 {
		return
	}
	p.findCalls(isSafepoint)
	p.trips.compute(f, &p.loops)
	for _, b := range f.Blocks() {
		if slices.ContainsFunc(f.Succs(b), func(to ir.Block) bool { return p.needsPoll(b, to) }) {
			p.latches = append(p.latches, latch{b, f.BlockName(b)})
		}
	}
	// This is LLVM's order, which shows in the numbers that make the copied names unique.
	slices.SortStableFunc(p.latches, func(a, b latch) int { return cmp.Compare(a.name, b.name) })
}

func (p *Placer) findCalls(isSafepoint func(ir.Value) bool) {
	f, dom := p.f, p.f.Dominators()
	p.lastCall.Reset(f.NumBlocks())
	if p.options.NoCall {
		return
	}
	for _, b := range f.ReversePostorder() {
		p.lastCall.Set(b, p.lastCall.Get(dom.Parent(b)))
		for v := range f.Instrs(b) {
			if f.Op(v).IsCall() && isSafepoint(v) {
				p.lastCall.Set(b, b)
				break
			}
		}
	}
}

func (p *Placer) needsPoll(from, to ir.Block) bool {
	if !p.loops.IsBackEdge(from, to) {
		return false
	}
	if p.options.AllBackedges {
		return true
	}
	// Whatever lies between the two in the dominator tree lies on every way round.
	call := p.lastCall.Get(from)
	if call == from || p.lastCall.Get(to) == to || p.f.Dominators().Dominates(to, call) {
		return false
	}
	return !p.trips.fits(p.loops.Innermost(to), p.options.TripWidth)
}
