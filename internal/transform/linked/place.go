package linked

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/mincut"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// The top and the end of each block are nodes of a network. Calls that have roots are its sink, and
// the entry and the exits its source. A cut edge is a link or an unlink, and costs what that would.
// So a path with no such call pays nothing, and a loop full of them links once, outside.
// Nothing ties the ends of an unwind edge together, since a handler sets the head anyway.

const (
	unlinked = mincut.Source
	linked   = mincut.Sink

	// These count instructions.
	linkCost, unlinkCost, maskCost, jumpCost = 5, 3, 1, 1
	// sizeCost is what an instruction costs for being there, in runs for each call of its function.
	sizeCost = 0.125
	// workPerBlock bounds the search for the best cut.
	workPerBlock = 400
)

type placer struct {
	f           *ir.Func
	frequencies remat.Frequencies
	network     mincut.Network
	// atTop and atEnd have the blocks at whose top and end the frame is linked.
	atTop, atEnd dense.Set[ir.Block]
}

func top(b ir.Block) int32 { return 2 * int32(b) }
func end(b ir.Block) int32 { return 2*int32(b) + 1 }

func (p *placer) place(f *ir.Func, events *dense.Groups[ir.Block, event]) {
	p.f = f
	p.frequencies.Compute(f)
	p.network.Reset(2 * f.NumBlocks())
	p.network.Add(unlinked, top(f.Entry()), math.Inf(1))
	for _, b := range f.Blocks() {
		p.addBlock(b, events.Of(b))
	}
	isCut := p.network.Cut(workPerBlock * f.NumBlocks())
	p.atTop.Reset(3 * f.NumBlocks()) // a block has at most two edges that can be split
	p.atEnd.Reset(3 * f.NumBlocks())
	for _, b := range f.Blocks() {
		// Without a cut, the frame is linked wherever it may be.
		if isCut && p.network.IsSinkSide(top(b)) || !isCut && b != f.Entry() {
			p.atTop.Add(b)
		}
		isLinked := !isCut || p.network.IsSinkSide(end(b))
		if all := events.Of(b); len(all) > 0 && p.isPinnedAtEnd(b, all[len(all)-1]) {
			isLinked = all[len(all)-1].kind == rootedCall
		}
		if isLinked {
			p.atEnd.Add(b)
		}
	}
}

// isPinnedAtEnd reports whether an event settles the state at the end of its block.
func (p *placer) isPinnedAtEnd(b ir.Block, e event) bool {
	return e.at == p.f.Last(b) && (e.kind == rootedCall || e.kind == exit)
}

// allow lets the state change between two nodes, so often.
func (p *placer) allow(from, to int32, frequency, extra float64) {
	if from > linked || to > linked {
		p.network.Add(from, to, (frequency+sizeCost)*(linkCost+extra))
		p.network.Add(to, from, (frequency+sizeCost)*(unlinkCost+extra))
	}
}

func (p *placer) tie(a, b int32) {
	p.network.Add(a, b, math.Inf(1))
	p.network.Add(b, a, math.Inf(1))
}

func (p *placer) addBlock(b ir.Block, events []event) {
	f, frequency := p.f, p.frequencies.Of(b)
	at, isPinned := top(b), false
	for _, e := range events {
		switch e.kind {
		case rootedCall:
			p.allow(at, linked, frequency, 0)
			at, isPinned = linked, p.isPinnedAtEnd(b, e)
		case exit:
			p.allow(at, unlinked, frequency, 0)
			at, isPinned = unlinked, p.isPinnedAtEnd(b, e)
		case rootlessCall:
			p.network.Add(unlinked, end(b), (frequency+sizeCost)*maskCost)
		case landing:
		}
	}
	last := f.Last(b)
	switch {
	case f.Op(last) == ir.OpCatchSwitch:
		p.tie(at, end(b))
	case !isPinned && f.Op(last) != ir.OpUnreachable:
		p.allow(at, end(b), frequency, 0)
		at = end(b)
	}
	for _, succ := range f.Succs(b) {
		switch {
		case f.Op(f.FirstNonPhi(succ)).IsPad():
		case p.canSplit(last):
			p.allow(at, top(succ), min(frequency, p.frequencies.Of(succ)), jumpCost)
		default:
			p.tie(at, top(succ))
		}
	}
}

func (p *placer) canSplit(terminator ir.Value) bool {
	targets := p.f.Targets(terminator)
	return p.f.Op(terminator) == ir.OpInvoke || p.f.Op(terminator) == ir.OpBr && len(targets) == 2 && targets[0] != targets[1]
}

// splitEdges leaves the state the same at both ends of every edge but unwind edges.
func (p *placer) splitEdges() {
	f := p.f
	type edge struct{ from, to ir.Block }
	var changing []edge
	for _, b := range f.Blocks() {
		for _, succ := range f.Succs(b) {
			if p.atEnd.Has(b) != p.atTop.Has(succ) && !f.Op(f.FirstNonPhi(succ)).IsPad() {
				changing = append(changing, edge{b, succ})
			}
		}
	}
	if changing == nil {
		return
	}
	between, joins := map[edge]ir.Block{}, []ir.Block(nil)
	for _, e := range changing {
		added, branch := f.NewBlockBefore(e.to, e.to, ".chain"), f.Last(e.from)
		f.SetTarget(branch, slices.Index(f.Targets(branch), e.to), added)
		between[e], joins = added, append(joins, e.to)
		if p.atEnd.Has(e.from) {
			p.atTop.Add(added)
		} else {
			p.atEnd.Add(added)
		}
	}
	slices.Sort(joins)
	for _, b := range slices.Compact(joins) {
		for phi := range f.Phis(b) {
			for i, from := range f.Targets(phi) {
				if added := between[edge{from, b}]; added != 0 {
					f.SetTarget(phi, i, added)
				}
			}
		}
	}
}
