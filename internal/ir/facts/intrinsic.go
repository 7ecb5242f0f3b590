package facts

import (
	"slices"
	"sort"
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

// An intrinsicRun has intrinsics that follow each other in the order of names, and differ in nothing else.
type intrinsicRun struct {
	attrs      uint16 // index into intrinsicAttrs
	overloaded bool
	// Each name is "llvm.", the prefix, and one of the endings, which are sorted.
	prefix  string
	endings []string
}

// findIntrinsic returns the run that has a name, or nil.
func findIntrinsic(name string) *intrinsicRun {
	i := sort.Search(len(intrinsics), func(i int) bool {
		run := &intrinsics[i]
		cut := min(len(name), len(run.prefix))
		if order := strings.Compare(name[:cut], run.prefix); order != 0 {
			return order < 0
		}
		return name[cut:] <= run.endings[len(run.endings)-1]
	})
	if i < len(intrinsics) {
		if ending, shares := strings.CutPrefix(name, intrinsics[i].prefix); shares && slices.Contains(intrinsics[i].endings, ending) {
			return &intrinsics[i]
		}
	}
	return nil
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
		if run := findIntrinsic(stem); run != nil {
			if stem != full && !run.overloaded {
				return Intrinsic{}, false
			}
			result := intrinsicAttrs[run.attrs]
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
