package check

// This file has the nodes of getelementptrs, casts and integer arithmetic. An integer keeps its
// pointer's object while it is only offset, tagged or rounded. Whatever else is done to it, such as
// a shift or a multiplication, makes it opaque.

import "github.com/rs4gc/rs4gc/internal/ir"

const (
	largestTag    = 7       // in the low bits of an address
	largestObject = 1 << 32 // a larger constant is a tag in the high bits
	// pageNumber has the bits of an address that no mask of tags or of alignment clears.
	pageNumber = 1<<47 - 1<<12
)

// A step says how a derived node moves within its object.
type step struct {
	kind  stepKind
	bytes int64
}

type stepKind uint8

const (
	byBytes   stepKind = iota // the zero step stays in place
	byInput                   // by a multiple of the node's second input
	byUnknown                 // by an amount that is not followed
	byMask                    // down to a multiple of bytes
	toBase
)

// masking is the step of a mask that clears tags at either end of an address.
func masking(mask int64) step {
	if mask&1 != 0 {
		return step{}
	}
	return step{byMask, mask & -mask}
}

// adding is the step of a constant that is added to an address in an integer, where it may be a tag.
func (g *graph) adding(bytes int64) step {
	if size := max(bytes, -bytes); size <= largestTag || size >= largestObject || g.strategy.Tag.IsSet() {
		return step{}
	}
	return step{byBytes, bytes}
}

func (g *graph) gepNode(n node, i int) nodeID {
	f := g.f
	args := f.Args(n.value)
	pointer := g.lane(args[0], i)
	if !n.isGC && !isOwn(pointer) {
		return max(pointer, constantNode)
	}
	if len(f.Attachments(n.value)) > 0 && f.Attachment(n.value, "is_base_value") != "" {
		n.step.kind = toBase
		return g.add(n.as(derived), pointer)
	}
	bytes, isConstant := f.ConstantOffset(n.value)
	if !isConstant && len(args) == 2 && isOwn(g.lane(args[1], i)) {
		n.step.kind = byInput
		return g.add(n.as(derived), pointer, g.lane(args[1], i))
	}
	n.step.bytes = bytes
	for _, index := range args[1:] {
		if value, isKnown := constantLane(f, index, i); !isConstant && (!isKnown || value != 0) {
			n.step.kind = byUnknown
		}
	}
	return g.add(n.as(derived), pointer)
}

func (g *graph) castNode(n node, i int) nodeID {
	f := g.f
	operand := throughAsm(f, f.Arg(n.value, 0))
	input := g.lane(operand, i)
	switch op := f.Op(n.value); {
	case len(g.of(operand)) != len(g.shapeOf(n.value).lanes):
		return g.opaqueNode(n, g.of(operand)...)
	case op == ir.OpBitCast, op == ir.OpZExt, op == ir.OpSExt:
		return input
	case op == ir.OpIntToPtr && g.isSmallInteger(operand, i):
		return constantNode
	case op == ir.OpIntToPtr, op == ir.OpAddrSpaceCast, op == ir.OpPtrToInt, op == ir.OpPtrToAddr:
		if isOwn(input) || n.isGC && input == numberNode {
			return g.add(n.as(derived), input)
		}
		return input
	}
	return g.opaqueNode(n, input)
}

func (g *graph) binaryNode(n node, i int) nodeID {
	f, op := g.f, g.f.Op(n.value)
	x, y := f.Arg(n.value, 0), f.Arg(n.value, 1)
	if f.Op(x).IsConstant() && op != ir.OpSub {
		x, y = y, x
	}
	left, right := g.lane(x, i), g.lane(y, i)
	if !isOwn(left) && !isOwn(right) {
		if (op == ir.OpAdd || op == ir.OpOr) && (left == stackNode || right == stackNode) { // an offset stays in its slot
			return stackNode
		}
		return max(left, right, constantNode)
	}
	operand, isConstant := constantLane(f, y, i)
	switch {
	case op == ir.OpAnd && isConstant && operand&pageNumber == pageNumber:
		n.step = masking(operand)
	case op != ir.OpAdd && op != ir.OpSub && op != ir.OpOr && op != ir.OpXor:
		return g.opaqueNode(n, left, right)
	case !isConstant:
		return g.add(n.as(combined), left, right)
	case op == ir.OpAdd, op == ir.OpOr && operand > 0: // an optimizer spells some additions as or
		n.step = g.adding(operand)
	case op == ir.OpSub:
		n.step = g.adding(-operand)
	}
	return g.add(n.as(derived), left)
}

// isSmallInteger reports whether lane i of an integer visibly lacks the collector's pointer tag, as 2n and n|1 may.
func (g *graph) isSmallInteger(v ir.Value, i int) bool {
	f, tag := g.f, g.strategy.Tag
	if !f.Op(v).IsBinary() {
		return false
	}
	operand, isConstant := constantLane(f, f.Arg(v, 1), i)
	return isConstant && (f.Op(v) == ir.OpOr && uint64(operand)&tag.Mask&^tag.Value != 0 || f.Op(v) == ir.OpShl && tag.Value&(1<<uint64(operand)-1) != 0)
}
