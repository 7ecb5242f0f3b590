package check

// This file proves that a base and a derived pointer belong to one object. It computes no bases:
// it walks back from the two at once, through casts, offsets and relocates, until they meet.
//
//	%base    = phi [ %a, %left ], [ %b, %right ]
//	%derived = phi [ %a.field, %left ], [ %c, %right ]
//
// Two phis of one block, or two selects on one condition, are compared input by input. So here
// (%base, %derived) leads to (%a, %a), which holds, and to (%b, %c), which are different sources and
// thus a fault. A merge that has no counterpart is compared, input by input, with the other node as
// it is. A pair that is met again is taken to hold, which is induction over a loop.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type pair struct{ base, derived nodeID }

type pairWalk struct {
	g       *graph
	origins *origins
	// seen serves a whole function, so that each pair is followed, and each fault is found, once.
	seen  map[pair]struct{}
	stack []pair
	// budget keeps the walk linear, where the pairs could be quadratic. It is negative once spent.
	budget int
}

func (w *pairWalk) reset(g *graph, origins *origins) {
	const stepsPerInput, spareSteps = 16, 1 << 16
	*w = pairWalk{g, origins, map[pair]struct{}{}, w.stack, stepsPerInput*len(g.inputs) + spareSteps}
}

// holds reports whether a pair of roots needs no more proof.
func (w *pairWalk) holds(p pair) bool {
	mayBeObject := func(id nodeID) bool { return w.origins.of[id].has(fromObject | fromNumber) }
	// Where the graph has lost sight of an object, there is nothing to compare.
	isUntracked := func(id nodeID) bool {
		kind := w.g.nodes[id].kind
		return kind == reloaded || kind == blended || (kind == combined || kind == opaque) && w.origins.mayMove(id)
	}
	return p.base == p.derived || p.derived == undefinedNode || !mayBeObject(p.base) && !mayBeObject(p.derived) ||
		isUntracked(p.base) || isUntracked(p.derived)
}

func (w *pairWalk) push(base, derived nodeID) {
	w.budget--
	p := pair{w.g.nodes[base].root, w.g.nodes[derived].root}
	if base == noNode || derived == noNode || w.holds(p) {
		return
	}
	if _, seen := w.seen[p]; !seen {
		w.seen[p] = struct{}{}
		w.stack = append(w.stack, p)
	}
}

// mismatch returns sources that base and derived have on one path, and that cannot belong together.
func (w *pairWalk) mismatch(base, derived nodeID) (p pair, found bool) {
	g := w.g
	w.stack = w.stack[:0]
	w.push(base, derived)
	for len(w.stack) > 0 && w.budget >= 0 {
		p = dense.Pop(&w.stack)
		b, d := &g.nodes[p.base], &g.nodes[p.derived]
		switch {
		case g.decidedAlike(p.base, p.derived):
			for i, input := range g.inputsOf(p.base) {
				w.push(input, g.inputsOf(p.derived)[i])
			}
		case g.mayBeCorrelated(b, d), g.mayBeCorrelated(d, b):
		// The younger goes first, since the older has one value on all its edges. If the younger
		// is no merge, the older was settled before it was there, and cannot be the same object.
		case g.isMerge(p.base) && b.born >= d.born:
			for _, input := range g.inputsOf(p.base) {
				w.push(input, p.derived)
			}
		case g.isMerge(p.derived) && d.born >= b.born:
			for _, input := range g.inputsOf(p.derived) {
				w.push(p.base, input)
			}
		default:
			return p, true
		}
	}
	return pair{}, false
}

// mayBeCorrelated reports whether an optimizer may have made x and y of two merges that were decided
// alike: it has turned one phi into a select, or folded nested selects into one on a compound condition.
// Comparing those input by input would pair arms that never go together, so the pair is taken to hold.
func (g *graph) mayBeCorrelated(x, y *node) bool {
	f := g.f
	switch {
	case x.kind != selected || f.Type(x.selector.control).Scalar() != ir.I1:
		return false
	case y.kind == phi:
		branch := f.Last(f.Dominators().Parent(y.selector.block))
		return f.Op(branch) == ir.OpBr && len(f.Args(branch)) == 1 &&
			(x.selector.control == f.Arg(branch, 0) || isCompound(f, x.selector.control) || isCompound(f, f.Arg(branch, 0)))
	}
	return y.kind == selected && isCompound(f, x.selector.control)
}

func isCompound(f *ir.Func, condition ir.Value) bool {
	return f.Op(condition).IsBinary() || f.Op(condition) == ir.OpSelect
}
