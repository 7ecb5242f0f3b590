package irdiff

// LLVM changes some old forms of instructions as it reads them, where rs4gc keeps
// the input's. The common ones are brought to the new form before comparing.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func upgrade(f *ir.Func) {
	for v := range f.AllInstrs() {
		switch intrinsic := f.Intrinsic(v); {
		case f.Op(v) == ir.OpShuffleVector:
			f.SetArg(v, 2, poisonedMask(f, f.Arg(v, 2)))
		case intrinsic == ir.Lifetime:
			// LLVM makes a new call, without the size and without attributes.
			if len(f.CallArgs(v)) == 2 {
				dropArgument(f, v, 0, nil)
			}
			call := *f.Call(v)
			call.Prototype = ir.Prototype{}
			f.SetCall(v, f.StoreCall(&call))
			f.SetFlags(v, 0)
		case intrinsic == ir.OtherIntrinsic && len(f.CallArgs(v)) == 4:
			upgradeMaskedAccess(f, v)
		}
	}
}

// poisonedMask spells the unchosen lanes of a shuffle as poison.
func poisonedMask(f *ir.Func, mask ir.Value) ir.Value {
	if f.Op(mask) == ir.OpUndef {
		return f.Poison(f.Type(mask))
	}
	if f.Op(mask) != ir.OpAggregate {
		return mask
	}
	lanes := slices.Clone(f.Args(mask))
	for i, lane := range lanes {
		if f.Op(lane) == ir.OpUndef {
			lanes[i] = f.Poison(f.Type(lane))
		}
	}
	return f.Const(ir.OpAggregate, f.Type(mask), strings.ReplaceAll(f.Literal(mask), "undef", "poison"), lanes...)
}

// upgradeMaskedAccess turns the alignment from an argument into an attribute of the address before it.
func upgradeMaskedAccess(f *ir.Func, v ir.Value) {
	name, isMasked := strings.CutPrefix(f.CalledFunction(v).Name, "llvm.masked.")
	name, _, _ = strings.Cut(name, ".")
	kind := slices.Index([]string{"load", "gather", "store", "scatter"}, name)
	if !isMasked || kind < 0 {
		return
	}
	address := kind / 2
	if align, ok := f.IntValue(f.Arg(v, address+1)); ok {
		sets := &f.Module.Attrs
		attrs := make([]*ir.Attrs, address+1)
		attrs[address] = sets.Of(ir.Attr("align " + strconv.FormatInt(align, 10)))
		dropArgument(f, v, address+1, attrs)
	}
}

// dropArgument removes argument i of a call, and gives the others new attributes.
func dropArgument(f *ir.Func, v ir.Value, i int, attrs []*ir.Attrs) {
	call := *f.Call(v)
	if i >= len(call.Signature.Params) {
		return
	}
	params := slices.Delete(slices.Clone(call.Signature.Params), i, i+1)
	call.Signature, call.ParamAttrs = f.Module.Types.Function(call.Signature.Result, false, params...), attrs
	f.SetArgs(v, slices.Delete(slices.Clone(f.Args(v)), i, i+1)...)
	f.SetCall(v, f.StoreCall(&call))
}

// shortFloat spells a half or bfloat by its value, whether it is given as bits or as a double.
func shortFloat(literal string) string {
	x, err := strconv.ParseFloat(literal, 64)
	if digits, isHex := strings.CutPrefix(literal, "0x"); isHex {
		var bits uint64
		bits, err = strconv.ParseUint(strings.TrimLeft(digits, "HR"), 16, 64)
		switch exponent, fraction := int(bits>>10&31), float64(bits&1023); {
		case strings.HasPrefix(digits, "R"):
			x = float64(math.Float32frombits(uint32(bits << 16)))
		case !strings.HasPrefix(digits, "H"):
			x = math.Float64frombits(bits)
		case exponent == 31:
			return literal
		default:
			x = math.Ldexp(fraction+1024*float64(min(exponent, 1)), max(exponent, 1)-25) * (1 - 2*float64(bits>>15))
		}
	}
	if err != nil || math.IsNaN(x) {
		return literal
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
