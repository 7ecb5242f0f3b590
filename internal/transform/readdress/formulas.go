package readdress

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A formula says how a value depends on the address of one object: it is some shifts and
// masks of that address, combined with a rest that does not move. A phi whose inputs agree
// on those steps has the same formula. An input that holds no address fits any, with null for its object.
type formula struct {
	steps [mostSteps]step
	count int
	fit   fit
}

const mostSteps = 6

// A step applies an operation and a constant to a word. Each takes zero to zero.
type step struct {
	op       ir.Op
	constant int64
}

// A fit says how the rest is combined with the result of the steps. Each implies the next.
type fit uint8

const (
	unknown fit = iota
	exact       // there is no rest
	xored       // the rest has only bits that do not move, such as tags
	added
	none // there is no formula
)

func (g formula) atBest(fit fit) formula {
	g.fit = max(g.fit, fit)
	if g.fit == none {
		return formula{fit: none}
	}
	return g
}

func (g formula) join(other formula) formula {
	switch {
	case g.fit == unknown:
		return other
	case other.fit != unknown && g.steps != other.steps:
		return formula{fit: none}
	}
	return g.atBest(other.fit)
}

// then appends a step. Before the first, a rest can be moved into the object, which becomes a derived pointer.
func (g formula) then(op ir.Op, constant int64) formula {
	if g.fit == none || g.count == mostSteps || g.count > 0 && g.fit != exact {
		return formula{fit: none}
	}
	g.steps[g.count] = step{op, constant}
	g.count, g.fit = g.count+1, exact
	return g
}

// findFormulas starts from the hope that every phi has one, and gives that up where it must.
func (r *repairer) findFormulas() {
	f := r.f
	var isNeeded dense.Set[ir.Value]
	isNeeded.Fill(f.NumValues(), r.needed)
	var changed []ir.Value
	grow := func(v ir.Value, gained formula) {
		if grown := r.formulas[v].join(gained); grown != r.formulas[v] {
			r.formulas[v] = grown
			changed = append(changed, v)
		}
	}
	var plainFits dense.Table[ir.Value, fit] // so that a wide phi is not searched again for each input
	for _, v := range r.needed {
		plainFits.Set(v, r.fitOfPlainInputs(v))
		grow(v, r.formulaOf(v))
	}
	for len(changed) > 0 {
		v := dense.Pop(&changed)
		for _, use := range r.flow.Uses(v) {
			switch {
			case !isNeeded.Has(use.User):
			case f.Op(use.User) == ir.OpPhi:
				grow(use.User, r.formulas[v].atBest(plainFits.Get(use.User)))
			default:
				grow(use.User, r.formulaOf(use.User))
			}
		}
	}
}

// width returns the bits of a number or a pointer that fits in a word, and otherwise 0.
func (r *repairer) width(typ *ir.Type) uint32 {
	width := typ.Bits
	if typ.Kind == ir.PointerKind {
		width = r.f.Module.Layout.PointerBits(typ.Space)
	}
	if typ.Kind != ir.IntKind && typ.Kind != ir.FloatKind && typ.Kind != ir.PointerKind || width > 64 {
		return 0
	}
	return width
}

func (r *repairer) formulaOf(v ir.Value) formula {
	f, operands := r.f, r.movingOperands(v)
	switch op := f.Op(v); {
	case r.width(f.Type(v)) == 0:
	case r.flow.IsConversion(v):
		if r.pointer == nil {
			r.pointer = f.Type(f.Arg(v, 0))
		}
		if r.pointer == f.Type(f.Arg(v, 0)) && r.width(r.pointer) != 0 {
			return r.resized(formula{fit: exact}, v)
		}
	case op == ir.OpPhi && f.InsertionPoint(f.BlockOf(v)) != 0 || op == ir.OpSelect && !slices.Contains(operands, f.Arg(v, 0)):
		return r.formulaOfMerge(v)
	case len(operands) != 1:
	case r.formulas[operands[0]].fit == unknown:
		return formula{}
	default:
		return r.formulaAfter(v, operands[0])
	}
	return formula{fit: none}
}

func (r *repairer) formulaOfMerge(v ir.Value) (g formula) {
	for _, input := range r.movingOperands(v) {
		g = g.join(r.formulas[input])
	}
	if g.fit == unknown {
		return g
	}
	return g.atBest(r.fitOfPlainInputs(v))
}

// fitOfPlainInputs says whether the inputs of a merge that hold no address need a rest.
func (r *repairer) fitOfPlainInputs(merge ir.Value) fit {
	f := r.f
	first, end := addresses.Carriers(f.Func, merge)
	for _, input := range f.Args(merge)[first:end] {
		if !r.flow.Moves(input) && !f.IsZero(input) && !f.Op(input).IsUndefined() {
			return xored
		}
	}
	return exact
}

// resized accounts for a cast that drops the high bits.
func (r *repairer) resized(g formula, cast ir.Value) formula {
	if to := r.width(r.f.Type(cast)); to < r.width(r.f.Type(r.f.Arg(cast, 0))) {
		return g.then(ir.OpAnd, 1<<to-1)
	}
	return g
}

// formulaAfter returns the formula of v, whose only moving operand is given.
func (r *repairer) formulaAfter(v, operand ir.Value) formula {
	f, g := r.f, r.formulas[operand]
	isFullWidth := r.width(f.Type(operand)) == 64
	switch op := f.Op(v); {
	case op == ir.OpFreeze || op == ir.OpBitCast || op == ir.OpAddrSpaceCast || r.repeats(v):
		return g
	case op == ir.OpTrunc || op == ir.OpZExt || op == ir.OpPtrToInt || op == ir.OpPtrToAddr || op == ir.OpIntToPtr:
		if isFullWidth || g.fit <= xored { // a narrow sum may have wrapped
			return r.resized(g, v)
		}
	case op == ir.OpGEP && operand == f.Arg(v, 0):
		return g.atBest(added)
	case op == ir.OpGEP && isFullWidth:
		return r.formulaOfIndex(v, operand)
	case op == ir.OpAdd || op == ir.OpSub && operand == f.Arg(v, 0):
		return g.atBest(added)
	case op >= ir.OpMul && op <= ir.OpXor && operand == f.Arg(v, 0):
		return r.formulaWith(v, operand, f.Arg(v, 1))
	case op == ir.OpMul || op >= ir.OpAnd && op <= ir.OpXor:
		return r.formulaWith(v, operand, f.Arg(v, 0))
	}
	return formula{fit: none}
}

// formulaWith is for arithmetic on an address and on another operand, which does not move.
func (r *repairer) formulaWith(v, address, other ir.Value) formula {
	f, op, g := r.f, r.f.Op(v), r.formulas[address]
	isFullWidth := r.width(f.Type(v)) == 64
	n, isConstant := f.IntValue(other)
	touched := possibleBits(f.Func, other, 0)
	if op == ir.OpAnd {
		touched = ^uint64(n) // n is 0 if it is not known
	}
	// The analysis does not follow the carries of a sum that has been shifted.
	leavesAddress := op >= ir.OpAnd && touched&r.flow.MovingBits(address) == 0 && (g.count == 0 || g.fit <= xored)
	switch {
	case leavesAddress:
		return g.atBest(xored)
	case op == ir.OpOr && f.Flags(v)&ir.Disjoint != 0:
		return g.atBest(added)
	case !isConstant:
	case op == ir.OpAnd, op == ir.OpLShr, n > 0 && (op == ir.OpUDiv || op == ir.OpURem), isFullWidth && (op == ir.OpShl || op == ir.OpAShr || op == ir.OpMul):
		return g.then(op, n)
	}
	return formula{fit: none}
}

// possibleBits returns those that an integer may have set, which shows that a computed tag stays clear of the address.
func possibleBits(f *ir.Func, v ir.Value, depth int) uint64 {
	const mostDepth, mostInputs, all = 4, 8, ^uint64(0)
	if n, isConstant := f.IntValue(v); isConstant {
		return uint64(n)
	}
	if depth == mostDepth || f.Type(v).Kind != ir.IntKind || f.Type(v).Bits > 64 || len(f.Args(v)) > mostInputs {
		return all
	}
	of := func(i int) uint64 {
		return possibleBits(f, f.Arg(v, i), depth+1) & (all >> (64 - min(f.Type(f.Arg(v, i)).Bits, 64)))
	}
	switch op := f.Op(v); op {
	case ir.OpZExt:
		return of(0)
	case ir.OpAnd:
		return of(0) & of(1)
	case ir.OpOr, ir.OpXor, ir.OpSelect, ir.OpPhi:
		var union uint64
		for i, end := addresses.Carriers(f, v); i < end; i++ {
			union |= of(i)
		}
		return union
	case ir.OpShl, ir.OpLShr:
		n, isConstant := f.IntValue(f.Arg(v, 1))
		if isConstant && op == ir.OpShl {
			return of(0) << uint64(n)
		}
		if isConstant {
			return of(0) >> uint64(n)
		}
	}
	return all
}

// formulaOfIndex is for a getelementptr into a table, such as that of the cards.
func (r *repairer) formulaOfIndex(gep, index ir.Value) formula {
	f, element := r.f, r.f.ElemType(gep)
	for _, earlier := range f.Args(gep)[1:] {
		if earlier == index {
			break
		}
		if element.Kind != ir.ArrayKind {
			return formula{fit: none}
		}
		element = element.Elem
	}
	g, stride := r.formulas[index], f.Module.Layout.Size(element)
	switch {
	case element.Scalable:
		return formula{fit: none}
	case stride == 1:
	case bits.OnesCount64(stride) == 1:
		g = g.then(ir.OpShl, int64(bits.TrailingZeros64(stride)))
	default:
		g = g.then(ir.OpMul, int64(stride))
	}
	return g.atBest(added)
}
