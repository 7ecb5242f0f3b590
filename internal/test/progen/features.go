package progen

import (
	"fmt"
	"slices"
	"strings"
)

// Features is a set of optional constructs. Every program may have irreducible loops,
// switches, recursion, and phis and selects of derived pointers, in or out of bounds.
type Features uint

const (
	// Vectors are vectors of pointers, with their GEPs, inserts, extracts and shuffles.
	Vectors Features = 1 << iota
	// SecondSplats are shuffles that read nothing but lane 0 of their second operand.
	SecondSplats
	// Aggregates are nested structs and arrays that hold pointers, and cmpxchg.
	Aggregates
	// Slots are promotable allocas that hold pointers.
	Slots
	// Intrinsics are ptrmask, launder.invariant.group and strip.invariant.group.
	Intrinsics
	// RoundTrips are casts to raw pointers and back.
	RoundTrips
	// RawMerges are selects and phis in the middle of a round trip.
	RawMerges
	// BaseQueries are gc.get.pointer.base and gc.get.pointer.offset.
	BaseQueries
	// Unwinding is invokes and throws.
	Unwinding
	// StructPads are landing pads of type { ptr, i32 }.
	StructPads
	// Deopt is deopt bundles that hold bases.
	Deopt

	// All is every feature.
	All Features = 1<<iota - 1
	// RightInLLVM is what LLVM 22's own pass rewrites soundly.
	RightInLLVM = Vectors | RoundTrips | BaseQueries | Unwinding | Deopt
)

var featureNames = [...]string{
	"vectors", "second-splats", "aggregates", "slots", "intrinsics", "round-trips",
	"raw-merges", "base-queries", "unwinding", "struct-pads", "deopt",
}

// String lists the features in the form that Set reads.
func (f Features) String() string {
	var names []string
	for i, name := range featureNames {
		if f&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, ",")
}

// Set reads a list such as "llvm,slots" or "all,-vectors", from left to right.
func (f *Features) Set(list string) error {
	var set Features
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		name, remove := strings.CutPrefix(item, "-")
		var named Features
		switch i := slices.Index(featureNames[:], name); {
		case i >= 0:
			named = 1 << i
		case name == "all":
			named = All
		case name == "llvm":
			named = RightInLLVM
		default:
			return fmt.Errorf("unknown feature %q; choose from all,llvm,%s", name, All)
		}
		if remove {
			set &^= named
		} else {
			set |= named
		}
	}
	*f = set
	return nil
}
