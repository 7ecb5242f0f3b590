package addresses

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Where the collector has small integers, a word of GC pointer type may be either. This file finds the blocks in
// which a function shows which it is: by dereferencing the word, or by a branch on its tag.

type wordKind struct {
	word     ir.Value
	isObject bool
}

// blocksThatShow returns some blocks, in and below which a word is of the given kind.
func (a *Flow) blocksThatShow(v ir.Value, isObject bool) []ir.Block {
	if a.shown == nil {
		a.findKinds()
	}
	return a.shown[wordKind{a.traits.Root(v), isObject}]
}

func (a *Flow) isShown(v ir.Value, isObject bool, at ir.Block) bool {
	return slices.ContainsFunc(a.blocksThatShow(v, isObject), func(b ir.Block) bool { return a.f.Dominators().Dominates(b, at) })
}

func (a *Flow) show(v ir.Value, isObject bool, b ir.Block) {
	const mostBlocks = 8 // keeps the search linear
	if kind := (wordKind{a.traits.Root(v), isObject}); len(a.shown[kind]) < mostBlocks && !slices.Contains(a.shown[kind], b) {
		a.shown[kind] = append(a.shown[kind], b)
	}
}

func (a *Flow) findKinds() {
	f := a.f
	a.shown = map[wordKind][]ir.Block{}
	for _, b := range f.ReversePostorder() {
		for v := range f.Instrs(b) {
			if isAccess(f.Op(v)) && f.IsGCPointer(addressOf(f.Func, v)) {
				a.show(addressOf(f.Func, v), true, b)
			}
		}
		branch := f.Last(b)
		for i, target := range f.Targets(branch) {
			switch op := f.Op(branch); {
			case !f.Strategy.Tag.IsSet() || len(f.Preds(target)) != 1 || len(f.Args(branch)) == 0:
			case op == ir.OpBr:
				a.assume(f.Arg(branch, 0), uint64(i), uint64(1-i), target, 0)
			case op == ir.OpSwitch && i > 0:
				if n, isKnown := f.IntValue(f.Arg(branch, i)); isKnown {
					a.assume(f.Arg(branch, 0), ^uint64(n), uint64(n), target, 0)
				}
			}
		}
	}
}

func isAccess(op ir.Op) bool {
	return op == ir.OpLoad || op == ir.OpStore || op == ir.OpCmpXchg || op == ir.OpAtomicRMW
}

// assume carries what a block knows of the bits of v back to the words that v is computed from.
func (a *Flow) assume(v ir.Value, zeros, ones uint64, b ir.Block, depth int) {
	const mostDepth = 7
	f, tag := a.f, a.f.Strategy.Tag
	v = a.traits.Definition(v)
	if typ := f.Type(v); typ.Kind != ir.IntKind || depth == mostDepth {
		return
	} else if typ.Bits < 64 {
		zeros, ones = zeros&(1<<typ.Bits-1), ones&(1<<typ.Bits-1)
	}
	back := func(i int, zeros, ones uint64) {
		if zeros|ones != 0 {
			a.assume(f.Arg(v, i), zeros, ones, b, depth+1)
		}
	}
	switch op := f.Op(v); op {
	case ir.OpPtrToInt:
		isInteger := tag.MustBeInteger(zeros, ones)
		if f.Op(a.traits.Definition(f.Arg(v, 0))) != ir.OpGEP && (isInteger || (zeros|ones)&tag.Mask == tag.Mask) {
			a.show(f.Arg(v, 0), !isInteger, b)
		}
	case ir.OpTrunc, ir.OpZExt, ir.OpSExt, ir.OpFreeze:
		back(0, zeros, ones)
	case ir.OpAnd:
		mask, _ := f.IntValue(f.Arg(v, 1))
		back(0, zeros&uint64(mask), ones)
		back(1, 0, ones)
	case ir.OpOr:
		back(0, zeros, 0)
		back(1, zeros, 0)
	case ir.OpSelect: // the logical and and or
		if f.Type(v) == ir.I1 && f.IsZero(f.Arg(v, 2)) {
			back(0, 0, ones)
			back(1, 0, ones)
		} else if n, _ := f.IntValue(f.Arg(v, 1)); f.Type(v) == ir.I1 && n != 0 {
			back(0, zeros, 0)
			back(2, zeros, 0)
		}
	case ir.OpXor, ir.OpICmp:
		constant, isConstant := f.IntValue(f.Arg(v, 1))
		n, operand := uint64(constant), a.traits.Definition(f.Arg(v, 0))
		clear, _ := knownBits(f.Func, a.traits, operand, 0)
		switch open := ^clear; {
		case !isConstant:
		case op == ir.OpXor:
			back(0, zeros&^n|ones&n, ones&^n|zeros&n)
		case f.Predicate(v) > ir.NE:
		case (f.Predicate(v) == ir.EQ) == (ones != 0):
			back(0, ^n, n)
		case open&(open-1) == 0 && n&^open == 0: // it is one bit, which has the other value
			back(0, n, open&^n)
		case f.Op(operand) == ir.OpAnd && f.Op(a.traits.Definition(f.Arg(operand, 0))) == ir.OpPtrToInt && open&^tag.Mask == 0 && n == tag.Value&open:
			back(0, n, open&^n) // some bit of the tag has, and it does not matter which
		}
	}
}

// isTestedInteger reports an operand that is a word whose tag has been found to be an integer's.
func (a *Flow) isTestedInteger(use ir.Use) bool {
	f := a.f
	v := a.traits.Definition(f.Arg(use.User, int(use.Index)))
	return f.Op(v) == ir.OpPtrToInt && a.isShown(v, false, f.BlockOf(f.UsePoint(use)))
}

// isObject reports whether the word that an integer only adds to is shown to be a pointer at an instruction.
func (a *Flow) isObject(v, at ir.Value) bool {
	const reach = 8 // keeps a long chain linear
	f := a.f
	for range reach {
		v = a.traits.Definition(v)
		if a.IsConversion(v) {
			return a.isShown(v, true, f.BlockOf(at))
		}
		i := slices.IndexFunc(f.Args(v), a.Moves)
		if op := f.Op(v); i < 0 || op != ir.OpAdd && (op != ir.OpSub || i > 0 || a.Moves(f.Arg(v, 1))) {
			break
		}
		v = f.Arg(v, i)
	}
	return false
}

// areObjects reports whether both operands of an instruction are shown to be addresses.
func (a *Flow) areObjects(v ir.Value) bool {
	return a.isObject(a.f.Arg(v, 0), v) && a.isObject(a.f.Arg(v, 1), v)
}

// WithoutSums drops the interior pointers that may be sums of small integers, and returns those too.
// One is no sum if it is dereferenced, or if what it adds to is shown to be a pointer.
func (a *Flow) WithoutSums(interiors []LostBase) (certain []LostBase, sums []ir.Value) {
	f := a.f
	if len(interiors) == 0 || !f.Strategy.Tag.IsSet() {
		return interiors, nil
	}
	var stack []ir.Value
	for v := range f.AllInstrs() {
		if isAccess(f.Op(v)) {
			stack = append(stack, addressOf(f.Func, v))
		}
	}
	isDereferenced := a.withSources(stack)
	for _, interior := range interiors {
		made := interior.Pointer
		if isDereferenced.Has(made) || f.Op(made) == ir.OpIntToPtr && a.isObject(f.Arg(made, 0), made) {
			certain = append(certain, interior)
		} else if a.disguises[made].isInterior() && a.disguises[made].has(absolute) {
			sums = append(sums, made)
		}
	}
	return certain, sums
}

// withSources returns the GC pointers in the stack, and those that they derive from.
func (a *Flow) withSources(stack []ir.Value) *dense.Set[ir.Value] {
	f := a.f
	a.marks.Reset(f.NumValues())
	for len(stack) > 0 {
		if v := dense.Pop(&stack); f.HoldsGCPointer(v) && a.marks.Add(v) {
			_, sources := provenance.FlowOf(f.Func, v)
			stack = append(append(stack, sources...), a.traits.Definition(v))
			if f.Intrinsic(v) == ir.GCRelocate {
				_, derived := f.Relocated(v)
				stack = append(stack, derived)
			}
		}
	}
	return &a.marks
}
