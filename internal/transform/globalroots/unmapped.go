package globalroots

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// unmappedMark is "rs4gcM", above a version of 16 bits.
const unmappedMark = 0x72733467634d0001

var stringOrProperty = regexp.MustCompile(`"[^"]*"|\b(gc\s*"[^"]*"|align\b|prefix\b)`)

// MarkIfUnmapped puts a mark before the code of a rewritten function that has GC pointers but no safepoint.
// No stack map names such a function, so if a signal stopped it, a walk would take it for native code.
// A function that says what is before its code, or how that is aligned, stays as it is.
func MarkIfUnmapped(f *ir.Func, strategy *gc.Strategy) {
	if !isELF(f.Module) || !isUnmapped(f, strategy) {
		return
	}
	suffix, afterGC := f.Global.Suffix, 0
	for _, match := range stringOrProperty.FindAllStringSubmatchIndex(suffix, -1) {
		switch start := match[2]; {
		case start < 0:
		case suffix[start] != 'g':
			return
		default:
			afterGC = match[1]
		}
	}
	if afterGC > 0 {
		f.Suffix = suffix[:afterGC] + " prefix i64 " + strconv.FormatUint(unmappedMark, 10) + suffix[afterGC:]
	}
}

func isUnmapped(f *ir.Func, strategy *gc.Strategy) bool {
	holdsPointer := slices.ContainsFunc(f.Params, func(param ir.Value) bool { return strategy.Holds(f.Type(param)) })
	for v := range f.AllInstrs() {
		if f.Intrinsic(v) == ir.GCStatepoint {
			return false
		}
		holdsPointer = holdsPointer || strategy.Holds(f.Type(v))
	}
	return holdsPointer
}
