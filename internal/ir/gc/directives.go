package gc

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// DefaultStatepointID is the id of a statepoint that asks for none.
const DefaultStatepointID = 0xABCDEF00

// OwnStatepointID returns the id that a call asks for, or else the default and false.
func OwnStatepointID(f *ir.Func, call ir.Value) (uint64, bool) {
	if id, isValid := Directive(f.Call(call).FnAttrs, `"statepoint-id"`, 64); isValid {
		return id, true
	}
	return DefaultStatepointID, false
}

// Directive returns the number that an attribute such as "statepoint-id" gives, if it fits in so many bits.
func Directive(attrs *ir.Attrs, key string, bits int) (n uint64, isValid bool) {
	if !attrs.Has(ir.StatepointDirective) {
		return 0, false
	}
	attr, found := attrs.Find(key)
	if !found {
		return 0, false
	}
	n, err := strconv.ParseUint(attr.Value(), 10, bits)
	if err != nil {
		return 0, false
	}
	return n, true
}

// DeoptLowering returns the value of "deopt-lowering" on a call, or else on its callee.
func DeoptLowering(f *ir.Func, call ir.Value) (value string, found bool) {
	if !f.CallHas(call, ir.DeoptLowering) {
		return "", false
	}
	attr, found := f.Call(call).FnAttrs.Find(`"deopt-lowering"`)
	if !found {
		attr, _ = f.CalledFunction(call).FnAttrs.Find(`"deopt-lowering"`)
	}
	return attr.Value(), true
}
