package provenance

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// On a 64-bit target objects move by multiples of 1<<TagBits, so the bits below are free for tags.
const (
	TagBits    = 3
	LargestTag = 1<<TagBits - 1
)

// LargestTagOf returns the low bits of an address that no move changes: those below the size of a pointer, or of a stated tag.
func LargestTagOf(f *gc.Func) int64 {
	for _, space := range f.Strategy.Spaces {
		if f.Module.Layout.PointerBits(space) <= 32 && f.Strategy.Tag.Mask&LargestTag <= LargestTag>>1 {
			return LargestTag >> 1
		}
	}
	return LargestTag
}

// Untags reports the shift or the division that makes a number of a small integer. An address is never shifted so little,
// nor with its sign by half a word.
func Untags(f *gc.Func, v ir.Value) bool {
	op, tag := f.Op(v), f.Strategy.Tag
	isShift, isSigned := op == ir.OpLShr || op == ir.OpAShr, op == ir.OpAShr || op == ir.OpSDiv
	if !tag.IsSet() || !isShift && op != ir.OpUDiv && op != ir.OpSDiv || f.Op(f.Arg(v, 0)) == ir.OpShl { // two shifts drop a high tag
		return false
	}
	count, _ := Constant(f.Func, f.Arg(v, 1))
	if !isShift {
		if count&(count-1) != 0 {
			return false
		}
		count = int64(bits.Len64(uint64(count))) - 1
	}
	return count > 0 && (count <= int64(bits.Len32(uint32(tag.Mask))) || isSigned && (count <= TagBits || count >= 32))
}

// Constant returns the value of an integer constant, or of a vector whose lanes are all the same one.
func Constant(f *ir.Func, v ir.Value) (int64, bool) {
	if !f.Type(v).IsVector() || !f.Op(v).IsConstant() {
		return f.IntValue(v)
	}
	first := f.ConstMember(v, 0)
	for _, lane := range f.Args(v) {
		if !f.Same(lane, first) {
			return 0, false
		}
	}
	return f.IntValue(first)
}
