package linked

import (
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
	frequencies *remat.Frequencies
	network     mincut.Network
	// leaders is a union-find over the tops and ends. Those that must have one state are one node.
	leaders []int32
	// atTop and atEnd have the blocks at whose top and end the frame is linked.
	atTop, atEnd dense.Set[ir.Block]
}

func top(b ir.Block) int32 { return 2 * int32(b) }
func end(b ir.Block) int32 { return 2*int32(b) + 1 }

func (p *placer) place(f *ir.Func, events *dense.Groups[ir.Block, event], frequencies *remat.Frequencies) {
	p.f, p.frequencies, p.leaders = f, frequencies, p.leaders[:0]
	for point := range int32(2 * f.NumBlocks()) {
		p.leaders = append(p.leaders, point)
	}
	p.tie(unlinked, top(f.Entry()))
	for _, b := range f.Blocks() {
		p.tieEnd(b, events.Of(b))
	}
	p.network.Reset(2 * f.NumBlocks())
	for _, b := range f.Blocks() {
		p.addBlock(b, events.Of(b))
	}
	isCut := p.network.Cut(workPerBlock * f.NumBlocks())
	// Without a cut, the frame is linked wherever it may be.
	isLinked := func(point int32) bool {
		node := p.nodeOf(point)
		return node != unlinked && (!isCut || p.network.IsSinkSide(node))
	}
	p.atTop.Reset(3 * f.NumBlocks()) // a block has at most two edges that can be split
	p.atEnd.Reset(3 * f.NumBlocks())
	for _, b := range f.Blocks() {
		if isLinked(top(b)) {
			p.atTop.Add(b)
		}
		if isLinked(end(b)) {
			p.atEnd.Add(b)
		}
	}
}

func (p *placer) nodeOf(point int32) int32 {
	for p.leaders[point] != point {
		p.leaders[point] = p.leaders[p.leaders[point]]
		point = p.leaders[point]
	}
	return point
}

// tie keeps the source and the sink as leaders. They never meet, since an invoke is tied only to a block of its own.
func (p *placer) tie(a, b int32) {
	a, b = p.nodeOf(a), p.nodeOf(b)
	p.leaders[max(a, b)] = min(a, b)
}

// tieEnd leaves free only the critical edges that can be split. On any other, the state can change in a block.
func (p *placer) tieEnd(b ir.Block, events []event) {
	f, last := p.f, p.f.Last(b)
	if n := len(events); n > 0 && events[n-1].at == last && events[n-1].kind <= exit {
		p.tie(end(b), nodeFor(events[n-1].kind))
	}
	if f.Op(last) == ir.OpCatchSwitch {
		p.tie(top(b), end(b))
	}
	for _, succ := range f.Succs(b) {
		if !p.isUnwoundTo(succ) && (len(f.Preds(succ)) == 1 || !p.canSplit(last)) {
			p.tie(end(b), top(succ))
		}
	}
}

func nodeFor(kind eventKind) int32 {
	if kind == rootedCall {
		return linked
	}
	return unlinked
}

func (p *placer) isUnwoundTo(b ir.Block) bool {
	return p.f.Global.Personality != "" && p.f.Op(p.f.FirstNonPhi(b)).IsPad()
}

// allow lets the state change between two points, so often.
func (p *placer) allow(from, to int32, frequency, extra float64) {
	if from, to = p.nodeOf(from), p.nodeOf(to); from > linked || to > linked {
		p.network.AddBoth(from, to, (frequency+sizeCost)*(linkCost+extra), (frequency+sizeCost)*(unlinkCost+extra))
	}
}

func (p *placer) addBlock(b ir.Block, events []event) {
	f, frequency, at := p.f, p.frequencies.Of(b), top(b)
	for _, e := range events {
		switch e.kind {
		case rootedCall, exit:
			p.allow(at, nodeFor(e.kind), frequency, 0)
			at = nodeFor(e.kind)
		case rootlessCall:
			p.network.Add(unlinked, p.nodeOf(end(b)), (frequency+sizeCost)*maskCost)
		case landing:
		}
	}
	if f.Op(f.Last(b)) != ir.OpUnreachable {
		p.allow(at, end(b), frequency, 0)
	}
	for _, succ := range f.Succs(b) {
		if !p.isUnwoundTo(succ) {
			p.allow(end(b), top(succ), min(frequency, p.frequencies.Of(succ)), jumpCost)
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
			if p.atEnd.Has(b) != p.atTop.Has(succ) && !p.isUnwoundTo(succ) {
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
