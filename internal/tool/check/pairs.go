package check

// This file tests that a base and a derived pointer belong to one object. It
// computes no bases: it walks back from the two at once. Merges that are decided
// alike are compared input by input; a merge that has no counterpart is compared, input
// by input, with the other cell as it is. The walk ends where the two meet, or
// where they reach sources that differ.
//
// Merges without counterparts on both sides may be correlated in ways that the graph
// does not show, as a phi and a select on one condition are. Those prove nothing.

import "github.com/rs4gc/rs4gc/internal/support/dense"

// sides says which of a pair's cells have been through a merge without a counterpart.
type sides uint8

const (
	baseSide sides = 1 << iota
	derivedSide
)

type pair struct {
	base, derived cellID
	split         sides
}

type pairWalk struct {
	g *graph
	// seen serves a whole function, so that each fault is found once.
	seen  map[pair]struct{}
	stack []pair
	// budget keeps the walk linear, where the pairs could be quadratic. It is negative once spent.
	budget int
}

func (w *pairWalk) reset(g *graph) {
	const stepsPerInput, spareSteps, keptPairs = 16, 1 << 16, 1 << 10
	w.g, w.budget = g, stepsPerInput*len(g.inputs)+spareSteps
	if w.seen == nil || len(w.seen) > keptPairs { // clearing costs as much as the map was ever large
		w.seen = map[pair]struct{}{}
	}
	clear(w.seen)
}

func (w *pairWalk) push(base, derived cellID, split sides) {
	w.budget--
	p := pair{w.g.cells[base].root, w.g.cells[derived].root, split}
	if p.base == p.derived || p.derived <= fixedCell || split == baseSide|derivedSide {
		return
	}
	if _, seen := w.seen[p]; !seen {
		w.seen[p] = struct{}{}
		w.stack = append(w.stack, p)
	}
}

// mismatch returns sources that base and derived have on one path, and that cannot belong together.
func (w *pairWalk) mismatch(base, derived cellID) (p pair, found bool) {
	g := w.g
	w.stack = w.stack[:0]
	w.push(base, derived, 0)
	for len(w.stack) > 0 && w.budget >= 0 {
		p = dense.Pop(&w.stack)
		b, d := &g.cells[p.base], &g.cells[p.derived]
		switch {
		case g.decidedAlike(p.base, p.derived):
			for i, input := range g.inputsOf(p.base) {
				w.push(input, g.inputsOf(p.derived)[i], p.split)
			}
		// Of two merges the younger goes first: the older has one value on all its edges.
		case g.isMerge(p.base) && (!g.isMerge(p.derived) || b.born > d.born):
			for _, input := range g.inputsOf(p.base) {
				w.push(input, p.derived, p.split|baseSide)
			}
		case g.isMerge(p.derived):
			for _, input := range g.inputsOf(p.derived) {
				w.push(p.base, input, p.split|derivedSide)
			}
		case d.kind == object && (b.kind == object || b.kind == fixed),
			// An undefined input of a phi may be an edge that is never taken.
			b.kind == undefined && d.managed && p.split&baseSide == 0:
			return p, true
		}
	}
	return pair{}, false
}
