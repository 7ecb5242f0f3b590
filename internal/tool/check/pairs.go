package check

// This file proves that a base and a derived pointer belong to one object. It
// computes no bases: it walks back from the two at once. Merges that are decided
// alike are compared input by input; a merge that has no counterpart is compared,
// input by input, with the other cell as it is. The walk ends where the two meet,
// or where they reach sources that differ.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type pair struct{ base, derived cellID }

type pairWalk struct {
	g       *graph
	origins *origins
	// seen serves a whole function, so that each pair is followed, and each fault is found, once.
	seen         map[pair]struct{}
	stack, added []pair
	// agrees says that a pair needs no more proof, and rootOf what stands for a derived cell.
	agrees func(w *pairWalk, p pair) bool
	rootOf func(g *graph, id cellID) cellID
	// budget keeps the walk linear, where the pairs could be quadratic. It is negative once spent.
	budget int
}

func (w *pairWalk) reset(g *graph, origins *origins) {
	const stepsPerInput, spareSteps, keptPairs = 16, 1 << 16, 1 << 10
	w.g, w.origins, w.budget = g, origins, stepsPerInput*len(g.inputs)+spareSteps
	if w.seen == nil || len(w.seen) > keptPairs { // clearing costs as much as the map was ever large
		w.seen = map[pair]struct{}{}
	}
	clear(w.seen)
}

func (w *pairWalk) mayMove(id cellID) bool { return w.origins.of[id].has(anyAddress | foreignBits) }

// mismatch returns sources that base and derived have on one path, and that cannot belong together.
func (w *pairWalk) mismatch(base, derived cellID) (p pair, found bool) {
	w.rootOf = func(g *graph, id cellID) cellID { return g.cells[id].root }
	w.agrees = func(w *pairWalk, p pair) bool {
		return p.base == p.derived || p.derived == undefinedCell || !w.mayMove(p.base) && !w.mayMove(p.derived) ||
			w.g.cells[p.base].kind == blended || w.g.cells[p.derived].kind == blended
	}
	return w.walk(base, derived)
}

// movesOnlyConstants reports whether an offset is zero on each path where its pointer is an object.
// That is how a pointer that may be a constant is rebuilt from a null base.
func (w *pairWalk) movesOnlyConstants(pointer, offset cellID) bool {
	w.rootOf = func(_ *graph, id cellID) cellID { return id }
	w.agrees = func(w *pairWalk, p pair) bool { return p.derived <= zeroCell || !w.mayMove(p.base) }
	_, found := w.walk(pointer, offset)
	if !found && w.budget >= 0 {
		return true
	}
	for _, p := range w.added {
		delete(w.seen, p)
	}
	return false
}

func (w *pairWalk) push(base, derived cellID) {
	w.budget--
	p := pair{w.g.cells[base].root, w.rootOf(w.g, derived)}
	if base == absentCell || derived == absentCell || w.agrees(w, p) {
		return
	}
	if _, seen := w.seen[p]; !seen {
		w.seen[p] = struct{}{}
		w.stack, w.added = append(w.stack, p), append(w.added, p)
	}
}

func (w *pairWalk) walk(base, derived cellID) (p pair, found bool) {
	g := w.g
	w.stack, w.added = w.stack[:0], w.added[:0]
	w.push(base, derived)
	for len(w.stack) > 0 && w.budget >= 0 {
		p = dense.Pop(&w.stack)
		b, d := &g.cells[p.base], &g.cells[p.derived]
		switch {
		case g.decidedAlike(p.base, p.derived):
			for i, input := range g.inputsOf(p.base) {
				w.push(input, g.inputsOf(p.derived)[i])
			}
		// The younger goes first, since the older has one value on all its edges. If the younger
		// is no merge, the older was settled before it was there, and cannot be the same object.
		case g.isMerge(p.base) && b.born >= d.born:
			for i, input := range g.inputsOf(p.base) {
				w.push(input, w.given(p.base, i, p.derived))
			}
		case g.isMerge(p.derived) && d.born >= b.born:
			for i, input := range g.inputsOf(p.derived) {
				w.push(w.given(p.derived, i, p.base), input)
			}
		default:
			return p, true
		}
	}
	return pair{}, false
}

// given returns what other is when a merge takes input i. That is more than
// other itself if they are a phi and a select that one condition decides.
func (w *pairWalk) given(merge cellID, i int, other cellID) cellID {
	g, only := w.g, absentCell
	// An input that is a merge may lead to other as a whole.
	if !g.isMerge(other) || g.cells[merge].kind == g.cells[other].kind || g.isMerge(g.cells[g.inputsOf(merge)[i]].root) {
		return other
	}
	if g.cells[merge].kind == joined {
		if side, decided := g.sideOf(merge, i, other); decided {
			return g.inputsOf(other)[side]
		}
		return other
	}
	w.budget -= len(g.inputsOf(other))
	for edge, input := range g.inputsOf(other) {
		side, decided := g.sideOf(other, edge, merge)
		switch {
		case decided && side != i:
		case !decided || only != absentCell && only != input:
			return other
		default:
			only = input
		}
	}
	return only
}

// sideOf returns the input that a select takes whenever a phi is entered by the given edge, if a branch decides both.
func (g *graph) sideOf(phi cellID, edge int, choice cellID) (side int, decided bool) {
	f, join, by := g.f, g.cells[phi].selector.block, g.cells[choice].selector
	dominators := f.Dominators()
	fork, pred := dominators.Parent(join), f.Preds(join)[edge]
	branch := f.Last(fork)
	if by.lane != everyLane || f.Op(branch) != ir.OpBr || len(f.Args(branch)) != 1 || f.Arg(branch, 0) != by.control {
		return 0, false
	}
	arms := f.Succs(fork)
	for side, arm := range arms {
		leads := pred == fork && arm == join || len(f.Preds(arm)) == 1 && dominators.Dominates(arm, pred)
		if leads && arms[0] != arms[1] {
			return side, true
		}
	}
	return 0, false
}
