package remat

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// The live range of a candidate is a graph. Its nodes are what happens to the
// pointer, and the tops and ends of the blocks in between. It is traced backwards
// from the uses, and stops at the definition and at each recomputation. So a
// safepoint in the graph must relocate the pointer, and a recomputation that is
// not in it is not needed. The cost is linear in the size of the range.
//
// The steps of a chain use one another, so they are traced users first: if the
// range of a step does not reach its definition, that definition uses nothing.

type nodeKind uint8

// The first four are in the order in which they act at one instruction.
const (
	resumes nodeKind = iota // control comes back from a safepoint
	recomputes
	uses
	defines
	blockTop
	blockEnd
)

type node struct {
	kind    nodeKind
	reached bool
	site    int32    // of resumes
	at      ir.Value // the instruction that it precedes or is
}

// An arc leads forwards, between two nodes.
type arc struct{ from, to int32 }

type rangeBlock struct {
	// Nodes, plus one.
	top, end, lastEvent int32
}

type place struct {
	position int32 // in layout order
	// stretch is the same for instructions of one block that have no safepoint between them.
	stretch int32
}

type tracer struct {
	p         *Problem
	places    dense.Table[ir.Value, place]
	steps     []ir.Value // of all chains, users first
	isStep    dense.Set[ir.Value]
	isUnused  dense.Set[ir.Value]
	uses      ir.Uses
	crossings dense.Groups[int32, int32] // sites, by candidate

	// The range at hand. The nodes from events on are tops and ends.
	nodes   []node
	events  int32
	arcs    []arc
	blocks  []rangeBlock
	inRange dense.Set[ir.Block]
	stack   []int32
}

// tracer returns the tracer, set up for this problem.
func (p *Problem) tracer() *tracer {
	if !p.hasRanges {
		p.ranges.setUp(p)
		p.hasRanges = true
	}
	return &p.ranges
}

func (t *tracer) setUp(p *Problem) {
	f := p.Func
	t.p, t.steps, t.blocks = p, t.steps[:0], dense.Extend(t.blocks, f.NumBlocks())
	t.isStep.Reset(f.NumValues())
	for _, c := range p.Candidates {
		for v := c.Value; v != c.Root; v = f.Arg(v, 0) {
			t.isStep.Add(v)
		}
	}
	t.uses.Compute(f, t.isStep.Has)
	for _, b := range f.Postorder() {
		for v := f.Last(b); v != 0; v = f.Prev(v) {
			if t.isStep.Has(v) {
				t.steps = append(t.steps, v)
			}
		}
	}
	t.places.Reset(f.NumValues())
	t.crossings.Reset()
	const isSite = -1
	for site, set := range p.Live {
		t.places.Set(p.Sites[site], place{position: isSite})
		for _, v := range set {
			if i := p.IndexOf(v); i >= 0 {
				t.crossings.Add(int32(i), int32(site))
			}
		}
	}
	t.crossings.Finish(len(p.Candidates))
	var next place
	for v := range f.AllInstrs() {
		ends := t.places.Get(v).position == isSite || f.Op(v).IsTerminator()
		next.position++
		t.places.Set(v, next)
		if ends {
			next.stretch++
		}
	}
}

// each calls visit for every candidate, users first. The last range that visit traces is the one that counts.
func (t *tracer) each(visit func(candidate int32)) {
	t.isUnused.Reset(t.p.Func.NumValues())
	for _, step := range t.steps {
		var isUsed bool
		if i := t.p.IndexOf(step); i >= 0 {
			visit(int32(i))
			isUsed = slices.ContainsFunc(t.nodes, func(n node) bool { return n.kind == defines && n.reached })
		} else {
			isUsed = slices.ContainsFunc(t.uses.Of(step), func(use ir.Use) bool { return !t.isUnused.Has(use.User) })
		}
		if !isUsed {
			t.isUnused.Add(step)
		}
	}
}

// trace finds the range of a candidate that is recomputed before the given instructions.
func (t *tracer) trace(candidate int32, recomputations []ir.Value) {
	f := t.p.Func
	t.listEvents(candidate, recomputations)
	t.inRange.Reset(f.NumBlocks())
	t.events, t.arcs = int32(len(t.nodes)), t.arcs[:0]
	for i, event := range t.nodes {
		t.block(f.BlockOf(event.at)).lastEvent = int32(i + 1)
		if event.kind == uses {
			t.reach(int32(i))
		}
	}
	for len(t.stack) > 0 {
		to := dense.Pop(&t.stack)
		b := f.BlockOf(t.nodes[to].at)
		switch state := t.block(b); t.nodes[to].kind {
		case defines, recomputes:
		case blockTop:
			for _, pred := range f.Preds(b) {
				t.connect(t.boundary(&t.block(pred).end, blockEnd, f.Last(pred)), to)
			}
		default:
			from := to - 1
			if to >= t.events {
				from = state.lastEvent - 1
			}
			if from < 0 || f.BlockOf(t.nodes[from].at) != b {
				from = t.boundary(&state.top, blockTop, f.First(b))
			}
			t.connect(from, to)
		}
	}
}

func (t *tracer) listEvents(candidate int32, recomputations []ir.Value) {
	f, v := t.p.Func, t.p.Candidates[candidate].Value
	t.nodes = append(t.nodes[:0], node{kind: defines, at: v})
	for _, use := range t.uses.Of(v) {
		if !t.isUnused.Has(use.User) {
			t.nodes = append(t.nodes, node{kind: uses, at: f.UsePoint(use)})
		}
	}
	for _, site := range t.crossings.Of(candidate) {
		for at := range f.ResumePoints(t.p.Sites[site]) {
			t.nodes = append(t.nodes, node{kind: resumes, site: site, at: at})
		}
	}
	for _, at := range recomputations {
		t.nodes = append(t.nodes, node{kind: recomputes, at: at})
	}
	slices.SortFunc(t.nodes, func(a, b node) int {
		return cmp.Or(cmp.Compare(t.places.Get(a.at).position, t.places.Get(b.at).position), cmp.Compare(a.kind, b.kind))
	})
}

func (t *tracer) block(b ir.Block) *rangeBlock {
	if t.inRange.Add(b) {
		t.blocks[b] = rangeBlock{}
	}
	return &t.blocks[b]
}

// boundary returns the top or end of a block, which it makes on first use.
func (t *tracer) boundary(known *int32, kind nodeKind, at ir.Value) int32 {
	if *known == 0 {
		t.nodes = append(t.nodes, node{kind: kind, at: at})
		*known = int32(len(t.nodes))
	}
	return *known - 1
}

func (t *tracer) connect(from, to int32) {
	t.arcs = append(t.arcs, arc{from, to})
	t.reach(from)
}

func (t *tracer) reach(n int32) {
	if !t.nodes[n].reached {
		t.nodes[n].reached = true
		t.stack = append(t.stack, n)
	}
}

// weigh multiplies a cost by the frequency of an instruction.
func (t *tracer) weigh(cost int, at ir.Value) float64 {
	return float64(cost) * t.p.Frequencies().Of(t.p.Func.BlockOf(at))
}

// cost prices the range at hand, as if no clones were shared between chains.
func (t *tracer) cost(candidate int32) (total float64) {
	for _, n := range t.nodes[:t.events] {
		switch {
		case !n.reached:
		case n.kind == resumes:
			total += t.weigh(t.p.Costs.Relocate, n.at)
		case n.kind == recomputes:
			total += t.weigh(t.p.Candidates[candidate].Cost, n.at)
		}
	}
	return total
}
