package facts

import (
	"slices"
	"strings"
)

// Intrinsic holds the stock attributes of an intrinsic, spelled as opt prints
// them and separated by spaces.
type Intrinsic struct {
	Name                 string // without overload suffix
	FnAttrs, ResultAttrs string
	// ParamAttrs ends with the last parameter that has any. It is shared: do not edit it.
	ParamAttrs []string
}

type intrinsicEntry struct {
	name       string // without "llvm."
	attrs      uint16 // index into intrinsicAttrs
	overloaded bool
}

// LookupIntrinsic finds the intrinsic with the longest name that matches a
// possibly mangled one, such as llvm.memcpy.p0.p0.i64. It knows the
// target-independent intrinsics, and those of x86, AArch64 and WebAssembly.
//
// A range attribute depends on the type it is put on; it is given for i32.
func LookupIntrinsic(name string) (Intrinsic, bool) {
	full, ok := strings.CutPrefix(name, "llvm.")
	if !ok {
		return Intrinsic{}, false
	}
	for stem := full; ; {
		i, found := slices.BinarySearchFunc(intrinsics[:], stem, func(e intrinsicEntry, name string) int {
			return strings.Compare(e.name, name)
		})
		if found {
			if stem != full && !intrinsics[i].overloaded {
				return Intrinsic{}, false
			}
			result := intrinsicAttrs[intrinsics[i].attrs]
			result.Name = name[:len("llvm.")+len(stem)]
			return result, true
		}
		dot := strings.LastIndexByte(stem, '.')
		if dot < 0 {
			return Intrinsic{}, false
		}
		stem = stem[:dot]
	}
}
