package statepoint

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// argumentAttrs returns the attributes for argument i of site once it is wrapped.
func (r *builder) argumentAttrs(site ir.Value, i int) *ir.Attrs {
	f, sets := r.f, &r.f.Module.Attrs
	attrs := f.Call(site).Param(i)
	// A back end takes these from the declaration too, which it cannot see through a statepoint.
	callee := f.CalledFunction(site)
	if callee != nil && callee.ValueType == f.Call(site).Signature && callee.Param(i).Has(ir.ArgumentABI) && attrs != callee.Param(i) {
		declared := sets.Only(callee.Param(i), ir.ArgumentABI)
		if align, isAligned := callee.Param(i).Find("align"); isAligned {
			if _, isCopied := declared.Find("byval"); isCopied {
				declared = sets.Union(declared, sets.Of(align))
			}
		}
		if !contradicts(attrs, declared) {
			attrs = sets.Union(declared, attrs)
		}
	}
	return sets.Without(attrs, ir.Returned|ir.Allocator|ir.ImmArg)
}

// contradicts reports whether a call and a declaration ask for different extensions, or different ways of passing.
func contradicts(call, declared *ir.Attrs) bool {
	for _, rivals := range [...][]string{{"signext", "zeroext", "noext"}, {"byval", "byref", "sret", "nest", "inreg"}} {
		choice := func(attrs *ir.Attrs) int {
			return slices.IndexFunc(rivals, func(key string) bool {
				_, found := attrs.Find(key)
				return found
			})
		}
		if ours, theirs := choice(call), choice(declared); ours >= 0 && theirs >= 0 && ours != theirs {
			return true
		}
	}
	return false
}
