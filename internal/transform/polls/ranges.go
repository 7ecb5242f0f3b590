package polls

// The range of a value follows from the operations that compute it, and from the
// branches and assumes that lead to the loop. Every search stops at a fixed depth, so
// a loop costs constant time; what lies deeper is taken to be anything.

import (
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const (
	operandDepth   = 5
	conditionDepth = 3
	guardBlocks    = 24
	maxGuards      = 32
	maxAssumes     = 4 // in one block; those nearest the loop count
)

// A relation is a comparison that is known to hold.
type relation struct {
	left      ir.Value
	predicate ir.Predicate
	right     ir.Value
}

// appendRelations appends, both ways round, the comparisons that hold if condition has the given outcome.
func appendRelations(list []relation, f *ir.Func, condition ir.Value, outcome bool, depth int) []relation {
	args := f.Args(condition)
	is := func(v ir.Value, want bool) bool {
		n, ok := f.IntValue(v)
		return ok && (n != 0) == want
	}
	var first, second ir.Value
	switch op := f.Op(condition); {
	case op == ir.OpICmp:
		p := f.Predicate(condition)
		if !outcome {
			p = negation(p)
		}
		return append(list, relation{args[0], p, args[1]}, relation{args[1], mirror(p), args[0]})
	case depth == 0:
		return list
	case op == ir.OpXor && is(args[1], true):
		return appendRelations(list, f, args[0], !outcome, depth-1)
	case op == ir.OpAnd && outcome, op == ir.OpOr && !outcome, op == ir.OpSelect && outcome && is(args[2], false):
		first, second = args[0], args[1]
	case op == ir.OpSelect && !outcome && is(args[1], true):
		first, second = args[0], args[2]
	default:
		return list
	}
	return appendRelations(appendRelations(list, f, first, outcome, depth-1), f, second, outcome, depth-1)
}

// ranges tells the values that integers and addresses can have within one loop.
type ranges struct {
	f      *ir.Func
	guards []relation
	// assumed has, for each block, the conditions of its calls to llvm.assume.
	assumed dense.Groups[ir.Block, ir.Value]
}

func (r *ranges) reset(f *ir.Func) {
	r.f = f
	r.assumed.Reset()
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpCall && f.Intrinsic(v) == ir.Assume && len(f.CallArgs(v)) == 1 {
			r.assumed.Add(f.BlockOf(v), f.Arg(v, 0))
		}
	}
	r.assumed.Finish(f.NumBlocks())
}

// enter gathers what is known on the edge into a loop.
func (r *ranges) enter(from, header ir.Block) {
	f := r.f
	r.guards = r.guards[:0]
	r.addEdge(from, header)
	for b, n := from, 0; b != 0 && n < guardBlocks && len(r.guards) < maxGuards; b, n = f.Dominators().Parent(b), n+1 {
		assumed := r.assumed.Of(b)
		for _, condition := range assumed[max(len(assumed)-maxAssumes, 0):] {
			r.guards = appendRelations(r.guards, f, condition, true, conditionDepth)
		}
		if preds := f.Preds(b); len(preds) == 1 {
			r.addEdge(preds[0], b)
		}
	}
}

func (r *ranges) addEdge(from, to ir.Block) {
	branch, succs := r.f.Last(from), r.f.Succs(from)
	if r.f.Op(branch) == ir.OpBr && len(succs) == 2 && succs[0] != succs[1] {
		r.guards = appendRelations(r.guards, r.f, r.f.Arg(branch, 0), succs[0] == to, conditionDepth)
	}
}

// maskFor returns the largest number of v's type; 0 unless that is an integer or an address of up to 64 bits.
func maskFor(f *ir.Func, v ir.Value) uint64 {
	var width uint32
	switch typ := f.Type(v); typ.Kind {
	case ir.IntKind:
		width = typ.Bits
	case ir.PointerKind:
		// Steps change only the index bits of an address, while comparisons see them all.
		if layout := f.Module.Layout; layout.IndexBits(typ.Space) == layout.PointerBits(typ.Space) {
			width = layout.IndexBits(typ.Space)
		}
	}
	if width == 0 || width > 64 {
		return 0
	}
	return maskOf(width)
}

// of returns the range of v, for whose type maskFor must not be 0.
func (r *ranges) of(v ir.Value, depth int) interval {
	f := r.f
	mask := maskFor(f, v)
	if n, ok := f.IntValue(v); ok {
		return exactly(uint64(n), mask)
	}
	if !f.Op(v).IsLocal() || f.Type(v).Kind != ir.IntKind {
		return anything(mask)
	}
	result := anything(mask)
	if depth > 0 {
		result = r.computed(v, mask, depth-1)
	}
	// A signed guard can make an unsigned one tell more, and the other way round.
	return r.guarded(v, r.guarded(v, result))
}

// guarded narrows the range of v by the branches that lead to the loop.
func (r *ranges) guarded(v ir.Value, result interval) interval {
	f, mask := r.f, result.mask
	for _, guard := range r.guards {
		if guard.left != v {
			continue
		}
		other := anything(mask)
		if n, ok := f.IntValue(guard.right); ok {
			other = exactly(uint64(n), mask)
		} else if arg := extended(f, guard.right); arg != 0 {
			other = anything(maskFor(f, arg)).resized(mask, f.Op(guard.right) == ir.OpSExt)
		}
		result = result.where(guard.predicate, other)
	}
	return result
}

// extended returns the operand of a zext or sext, or 0.
func extended(f *ir.Func, v ir.Value) ir.Value {
	if op := f.Op(v); op == ir.OpZExt || op == ir.OpSExt {
		return f.Arg(v, 0)
	}
	return 0
}

func (r *ranges) computed(v ir.Value, mask uint64, depth int) interval {
	f := r.f
	args := f.Args(v)
	switch op := f.Op(v); {
	case op == ir.OpZExt || op == ir.OpSExt || op == ir.OpTrunc && maskFor(f, args[0]) != 0:
		operand := r.of(args[0], depth)
		if f.Flags(v)&ir.NNeg != 0 {
			operand = operand.where(ir.SGE, exactly(0, operand.mask))
		}
		return operand.resized(mask, op == ir.OpSExt)
	case op == ir.OpSelect:
		return union(r.of(args[1], depth), r.of(args[2], depth))
	case op == ir.OpPhi && len(args) == 2:
		// A guard speaks of the latest run of an instruction, and the phi may hold an earlier one.
		unguarded := ranges{f: f}
		return union(unguarded.of(args[0], depth), unguarded.of(args[1], depth))
	case op.IsBinary():
		return combine(op, r.of(args[0], depth), r.of(args[1], depth))
	case op == ir.OpCall && f.Intrinsic(v) == ir.OtherIntrinsic && len(args) == 3:
		if p := extremum(f.CalledFunction(v).Name); p != ir.NoPredicate {
			x, y := r.of(args[0], depth), r.of(args[1], depth)
			return union(x, y).where(p, x).where(p, y)
		}
	case op == ir.OpLoad:
		return statedRange(f.Module.Nodes.Parse(f.Attachment(v, "range")).Operands, mask)
	case op == ir.OpCall:
		return attributeRange(f.Call(v).ResultAttrs, mask)
	case op == ir.OpParam:
		if i, found := slices.BinarySearch(f.Params, v); found {
			return attributeRange(f.Global.Param(i), mask)
		}
	}
	return anything(mask)
}

// extremum returns how the result of a minimum or maximum compares with its operands.
func extremum(intrinsic string) ir.Predicate {
	switch intrinsic[:min(len(intrinsic), len("llvm.smin."))] {
	case "llvm.smin.":
		return ir.SLE
	case "llvm.smax.":
		return ir.SGE
	case "llvm.umin.":
		return ir.ULE
	case "llvm.umax.":
		return ir.UGE
	}
	return ir.NoPredicate
}

func attributeRange(attrs *ir.Attrs, mask uint64) interval {
	if attr, found := attrs.Find("range"); found {
		return statedRange(strings.Split(attr.Value(), ","), mask)
	}
	return anything(mask)
}

// statedRange reads the two ends of a range attribute or of !range metadata, such as an array's length has.
func statedRange(operands []string, mask uint64) interval {
	if len(operands) != 2 {
		return anything(mask)
	}
	var ends [2]uint64
	for i, operand := range operands {
		n, err := strconv.ParseInt(operand[strings.LastIndexByte(operand, ' ')+1:], 10, 64)
		if err != nil {
			return anything(mask)
		}
		ends[i] = uint64(n)
	}
	return between(ends[0], ends[1]-1, mask)
}

func union(x, y interval) interval {
	best := anything(x.mask)
	for _, o := range [...]order{{}, {signed: true}} {
		xLeast, xMost := o.ascending(x).bounds()
		yLeast, yMost := o.ascending(y).bounds()
		if both := between(min(xLeast, yLeast), max(xMost, yMost), x.mask); both.span < best.span {
			best = o.ascending(both)
		}
	}
	return best.withZeros(min(x.zeros, y.zeros))
}

func combine(op ir.Op, x, y interval) interval {
	least, most := x.bounds()
	_, yMost := y.bounds()
	n, isConstant := y.low, y.span == 0
	isShift := isConstant && n < uint64(bits.Len64(x.mask))
	switch {
	case op == ir.OpAdd:
		return x.plus(y)
	case op == ir.OpSub:
		return x.plus(y.negated())
	case op == ir.OpAnd && isConstant && (n|(n-1))&maskOf(uint32(bits.Len64(most|1))) == maskOf(uint32(bits.Len64(most|1))):
		return between(least&n, most&n, x.mask).withZeros(max(x.zeros, y.zeros)) // it only rounds down
	case op == ir.OpAnd:
		return between(0, min(most, yMost), x.mask).withZeros(max(x.zeros, y.zeros))
	case op == ir.OpURem && yMost > 0:
		return between(0, min(most, yMost-1), x.mask)
	case op == ir.OpUDiv && isConstant && n > 0:
		return between(least/n, most/n, x.mask)
	case op == ir.OpMul && isConstant:
		return x.times(n)
	case op == ir.OpShl && isShift:
		return x.times(1 << n)
	case op == ir.OpLShr && isShift:
		return between(least>>n, most>>n, x.mask)
	case op == ir.OpAShr && isShift:
		least, most = x.shifted(x.signBit()).bounds()
		return between(least>>n, most>>n, x.mask).shifted(-(x.signBit() >> n))
	}
	return anything(x.mask)
}
