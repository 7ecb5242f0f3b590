package progen

import (
	"fmt"
	"maps"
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

	// Lifetimes are the markers of a slot's lifetime.
	Lifetimes
	// Relays pass an interior pointer through a chain of aggregates, vectors and slots.
	Relays
	// VectorCalls are the masked accesses, and the intrinsics that move lanes.
	VectorCalls
	// Records are structs and arrays on the stack that are used in promotable ways.
	Records
	// WideIntegers let a record have an i128, which LLVM aligns differently before version 18.
	WideIntegers
	// WordCopies copy a single pointer as an integer, or by a memcpy that opt makes into one.
	WordCopies
	// BriefEscapes are records that escape, but hold nothing at any safepoint.
	BriefEscapes
	// BriefAddresses are raw views and integer addresses that cross no safepoint, and
	// hashes and differences that do.
	BriefAddresses
	// NonObjects are poison lanes, stack addresses and plain data that look like roots.
	NonObjects

	// Escapes are records that hold pointers at safepoints and cannot be promoted.
	Escapes
	// CxxExceptions make unwinding that of C++, with catch, cleanup and rethrow.
	CxxExceptions
	// Setjmp keeps pointers across setjmp and longjmp.
	Setjmp

	// Disguises are addresses that cross safepoints as integers, doubles and raw pointers.
	Disguises
	// Mistakes break the rules for front ends in ways that no option mends.
	Mistakes

	// FrameLayouts are frames that are realigned, vary in size or are minsize, and roots that arrive on the stack.
	FrameLayouts
	// TailCalls let such a root wait across a tailcc callee that jumps to one with more arguments.
	TailCalls
	// FoldedConstants are pointers that llc can fold, on unwind edges.
	FoldedConstants
	// UndefinedPointers are undef, poison and unset pointers that are passed, returned or copied.
	UndefinedPointers
	// DeclaredNumbers are addresses that the program declares to be mere numbers.
	DeclaredNumbers
	// TaggedIntegers travel in GC pointers. The rewrite must be given TagFlag.
	TaggedIntegers
	// AgeTests compare an address with a boundary before a safepoint. They are refused unless addresses are repaired.
	AgeTests
	// HiddenWords are sentinels in stack objects, and va_arg after a safepoint. They are always refused.
	HiddenWords
	// LargeObjects are Escapes that need the second version of the frame record.
	LargeObjects
)

// TagFlag describes TaggedIntegers to rs4gc.
const TagFlag = "--pointer-tag=1:0"

// Sets of features.
const (
	// RightInLLVM is what LLVM 22's own pass rewrites soundly.
	RightInLLVM = Vectors | RoundTrips | BaseQueries | Unwinding | Deopt
	// All is all that is done to SSA values and plain slots. It needs no helper functions.
	All = Relays - 1
	// Lawful is all that keeps the rules for front ends, and so needs no option.
	Lawful = Escapes - 1
	// NeedFrame is what runs right with frame roots alone.
	NeedFrame = Escapes | CxxExceptions | Setjmp
	// Ordinary is what front ends commonly write beyond Lawful, and must run right with no option.
	Ordinary = FrameLayouts | TailCalls | FoldedConstants | UndefinedPointers | DeclaredNumbers | LargeObjects
	// Refusable is what they commonly write, and may be refused.
	Refusable = AgeTests | HiddenWords
	// Fragile is what opt often makes unlawful, by moving an address across a safepoint.
	Fragile = RoundTrips | WordCopies | BriefAddresses
	// Recent is what LLVM 15 cannot read, or reads differently.
	Recent = Lifetimes | Intrinsics | VectorCalls | WideIntegers | DeclaredNumbers
)

var featureNames = [...]string{
	"vectors", "second-splats", "aggregates", "slots", "intrinsics", "round-trips",
	"raw-merges", "base-queries", "unwinding", "struct-pads", "deopt", "lifetimes",
	"relays", "vector-calls", "records", "wide-integers", "word-copies", "brief-escapes", "brief-addresses", "non-objects",
	"escapes", "cxx-exceptions", "setjmp", "disguises", "mistakes",
	"frame-layouts", "tail-calls", "folded-constants", "undefined-pointers", "declared-numbers", "tagged-integers", "age-tests", "hidden-words", "large-objects",
}

var namedSets = map[string]Features{"llvm": RightInLLVM, "all": All, "lawful": Lawful, "need-frame": NeedFrame, "ordinary": Ordinary, "refusable": Refusable}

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
		named := namedSets[name]
		if i := slices.Index(featureNames[:], name); i >= 0 {
			named = 1 << i
		}
		if named == 0 {
			return fmt.Errorf("unknown feature %q; choose from %s,%s", name, strings.Join(slices.Sorted(maps.Keys(namedSets)), ","), ^Features(0))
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
