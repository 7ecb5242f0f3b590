package check

// This file has the cells of casts, offsets and integer arithmetic. Each takes
// a step, which says what becomes of an address: how far it moves within its
// object, and how much of it is left.

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const (
	largestTag      = 7       // in the low bits of an address
	largestObject   = 1 << 32 // a larger constant is a tag in the high bits
	alignmentBits   = 12      // moving an object does not change what these low bits are tested for
	addressBits     = 47      // those above hold a tag
	mostPartialBits = 32      // no more bits than this are only part of an address
)

// A move says where a step leaves a pointer in its object.
type move uint8

const (
	byBytes    move = iota
	byVariable      // by an amount that is not known
	byMask          // down to a multiple of bytes
	toBase
	encodes // nowhere: the bits no longer count bytes
)

// A recode says what a step does to the bits of an address.
type recode uint8

const (
	keeps recode = iota
	negates
	shiftsLeft
	shiftsRight
	overflows    // shifts left so far that it leaves a part, unless it undoes a shift
	narrows      // leaves a part
	keepsLowBits // leaves nothing, unless the address was shifted
	scales       // leaves a part as it is, and makes a hash of a whole address
	scrambles    // leaves a hash
	erases       // leaves a tag
)

type step struct {
	move   move
	recode recode
	bytes  int64
}

func (g *graph) stepFrom(c cell, input cellID, s step) cellID {
	switch {
	case input == numberCell, s == step{} && !c.open:
		return input
	case !isOwn(input):
		return max(input, fixedCell)
	}
	c.step = s
	return g.add(c.as(stepped), input)
}

func (g *graph) castCell(c cell, i int) cellID {
	f := g.f
	operand := f.Arg(c.value, 0)
	from, to := f.Type(operand), f.Type(c.value)
	input := g.lane(operand, i)
	if len(g.of(operand)) > 1 && len(g.of(operand)) != len(g.shapeOf(c.value).lanes) {
		return g.blend(c, g.of(operand)...)
	}
	switch f.Op(c.value) {
	case ir.OpBitCast, ir.OpZExt, ir.OpSExt:
		return input
	case ir.OpTrunc:
		return g.stepFrom(c, input, narrowingTo(to))
	case ir.OpPtrToInt, ir.OpPtrToAddr:
		if to.Scalar().Bits < g.shapes.layout.PointerBits(from.Scalar().Space) {
			c.step = narrowingTo(to)
		}
		if !isOwn(input) {
			return input
		}
		if g.cells[input].class != managedClass {
			return g.add(c.as(stepped), input)
		}
		return g.add(c.as(exposed), input)
	case ir.OpIntToPtr, ir.OpAddrSpaceCast:
		return g.pointerFrom(c, input)
	}
	return numberCell
}

func narrowingTo(t *ir.Type) step {
	if t.Scalar().Bits > mostPartialBits {
		return step{}
	}
	return step{move: encodes, recode: narrows}
}

// pointerFrom returns the cell of a pointer that a cast makes.
func (g *graph) pointerFrom(c cell, input cellID) cellID {
	switch {
	case input == numberCell:
		return g.entering(c)
	case !isOwn(input):
		return input
	case c.class == managedClass:
		return g.add(c.as(adopted), input)
	case g.f.Op(c.value) == ir.OpAddrSpaceCast:
		return input
	}
	return g.add(c.as(stepped), input)
}

// offsetCell is for a getelementptr. Its indices count as inputs where they may supply the address, as in a card table.
func (g *graph) offsetCell(c cell, i int) cellID {
	f := g.f
	args := f.Args(c.value)
	pointer := g.lane(args[0], i)
	g.scratch = append(g.scratch[:0], pointer)
	bytes, constant := f.ConstantOffset(c.value)
	if constant {
		c.step.bytes = bytes
	}
	for _, index := range args[1:] {
		if n, known := constantLane(f, index, i); !constant && (!known || n != 0) {
			c.step.move = byVariable
		}
		if id := g.lane(index, i); isOwn(id) && (c.class != managedClass || pointer == zeroCell) {
			g.scratch = append(g.scratch, id)
		}
	}
	if len(args) == 2 {
		c.index = g.lane(args[1], i)
	}
	if len(f.Attachments(c.value)) > 0 && f.Attachment(c.value, "is_base_value") != "" {
		c.step.move = toBase
	}
	return g.add(c.as(stepped), g.scratch...)
}

func (g *graph) arithmeticCell(c cell, i int) cellID {
	f, op := g.f, g.f.Op(c.value)
	args := f.Args(c.value)
	left, right := g.lane(args[0], i), g.lane(args[1], i)
	if !isOwn(left) && !isOwn(right) {
		return max(left, right, fixedCell)
	}
	if n, constant := constantLane(f, args[1], i); constant {
		return g.stepFrom(c, left, stepByConstant(op, n, f.Type(c.value).Scalar().Bits))
	}
	if n, constant := constantLane(f, args[0], i); constant && commutes(op) {
		return g.stepFrom(c, right, stepByConstant(op, n, f.Type(c.value).Scalar().Bits))
	}
	c.open = left == numberCell || right == numberCell
	switch {
	case !isOwn(right):
		return g.stepFrom(c, left, g.stepByVariable(c.value, 0))
	case !isOwn(left):
		return g.stepFrom(c, right, g.stepByVariable(c.value, 1))
	}
	return g.add(c.as(combined), left, right)
}

func commutes(op ir.Op) bool {
	return op == ir.OpAdd || op == ir.OpMul || op == ir.OpAnd || op == ir.OpOr || op == ir.OpXor
}

// stepByVariable is the step that an address takes as one operand of v, when the other is a plain number.
func (g *graph) stepByVariable(v ir.Value, position int) step {
	switch op := g.f.Op(v); {
	case op == ir.OpAdd, op == ir.OpSub && position == 0 && !isHandedIn(g.f, g.f.Arg(v, 1)):
		return step{move: byVariable}
	case op == ir.OpOr, op == ir.OpXor: // with a tag
		return step{}
	case op == ir.OpSub && position == 1:
		return step{move: encodes, recode: negates}
	case op == ir.OpSub, op == ir.OpAnd: // this may be a compressed pointer, or as well a length or a hash
		return step{move: encodes, recode: narrows}
	case position == 0 && (op == ir.OpShl || op == ir.OpLShr || op == ir.OpAShr):
		return shiftBy(op)
	}
	return step{recode: scrambles}
}

// isHandedIn reports an integer that other code may have made of an address.
func isHandedIn(f *ir.Func, v ir.Value) bool {
	const mostSources = 32
	sources := []ir.Value{v}
	for i := 0; i < len(sources); i++ {
		op, intrinsic, args := f.Op(sources[i]), f.Intrinsic(sources[i]), f.Args(sources[i])
		switch {
		case op == ir.OpParam, op == ir.OpLoad, op == ir.OpPtrToInt, op.IsCall() && intrinsic == ir.NotIntrinsic, intrinsic == ir.GCResult:
			return true
		case op == ir.OpSelect:
			args = args[1:]
		case op != ir.OpPhi && op != ir.OpFreeze && op != ir.OpAdd && op != ir.OpExtractValue && op != ir.OpInsertValue:
			continue
		}
		for _, arg := range args[:min(len(args), mostSources)] {
			if len(sources) < mostSources && f.Op(arg).IsLocal() && !slices.Contains(sources, arg) {
				sources = append(sources, arg)
			}
		}
	}
	return false
}

func shiftBy(op ir.Op) step {
	if op == ir.OpShl || op == ir.OpMul {
		return step{move: encodes, recode: shiftsLeft}
	}
	return step{move: encodes, recode: shiftsRight}
}

func stepByConstant(op ir.Op, n int64, width uint32) step {
	switch op {
	case ir.OpAdd:
		return stepByAddend(n)
	case ir.OpSub:
		return stepByAddend(-n)
	case ir.OpOr:
		return stepByAddend(max(n, 0))
	case ir.OpXor:
		if n == -1 {
			return step{move: encodes, recode: negates}
		}
		return step{}
	case ir.OpAnd:
		return stepByMask(n, width)
	case ir.OpShl, ir.OpLShr, ir.OpAShr:
		if op == ir.OpShl && 64-addressBits < n && n < addressBits && width <= 64 {
			return step{move: encodes, recode: overflows}
		}
		if n < addressBits || width > 64 {
			return shiftBy(op)
		}
		return step{recode: erases}
	case ir.OpURem, ir.OpSRem:
		if bits.OnesCount64(uint64(n)) == 1 {
			return stepByMask(n-1, width)
		}
	case ir.OpMul, ir.OpUDiv, ir.OpSDiv:
		if bits.OnesCount64(uint64(n)) == 1 {
			return shiftBy(op)
		}
		if op != ir.OpMul {
			return step{move: encodes, recode: narrows}
		}
		if n > 0 && n < 1<<alignmentBits {
			return step{move: encodes, recode: scales}
		}
	}
	return step{recode: scrambles}
}

// rotationBy takes a long way to the left for a shift to the right. One that cuts the address in two is a hash.
func rotationBy(left int64) step {
	switch left &= 63; {
	case left <= 64-addressBits:
		return shiftBy(ir.OpShl)
	case left > 32:
		return shiftBy(ir.OpLShr)
	}
	return step{move: encodes, recode: narrows}
}

func stepByAddend(n int64) step {
	if size := max(n, -n); size <= largestTag || size >= largestObject {
		return step{}
	}
	return step{bytes: n}
}

func stepByMask(mask int64, width uint32) step {
	kept := uint64(mask) & (1<<min(width, 64) - 1)
	switch {
	case kept&(1<<addressBits-1) == 0:
		return step{recode: erases}
	case kept&(1<<addressBits-1) < 1<<alignmentBits:
		return step{move: encodes, recode: keepsLowBits}
	case mask > 0 && bits.OnesCount64(kept) <= mostPartialBits:
		return step{move: encodes, recode: narrows}
	}
	return roundingBy(mask)
}

// roundingBy is the step of a mask that keeps the address, and clears tags at either end.
func roundingBy(mask int64) step {
	if mask&1 != 0 {
		return step{}
	}
	return step{move: byMask, bytes: mask & -mask}
}
