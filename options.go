package rs4gc

import (
	"cmp"
	"errors"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/remat"
)

// Options control a rewrite. The zero value of each field is its default.
// Later versions may add fields, so name those that you set.
type Options struct {
	// Filename names the module in diagnostics. No file is opened.
	Filename string
	// Passes run in order on each function. The default is RewriteStatepoints alone.
	Passes []Pass
	// Collectors declares collectors beside "statepoint-example" and "coreclr": for
	// each name that a function gives as its gc, the address spaces that it manages.
	Collectors map[string][]uint32
	// Roots says where pointers wait during a safepoint. The default is RelocateRoots.
	Roots Roots
	// Chain says how LinkedRoots reach the head of their chain. The default is InitialExecChain. With another
	// form, it states that the program has linked frames too, so that handlers and setjmp put the chain right.
	Chain Chain
	// Heuristic decides which derived pointers are recomputed, with RelocateRoots. The default is RematLLVM.
	Heuristic Heuristic
	// CustomHeuristic, if not nil, decides that instead. Heuristic must then be empty.
	CustomHeuristic remat.Heuristic
	// RematThreshold is the cost from which RematLLVM relocates a derived pointer, and does not
	// recompute it from its base. The default is LLVM's, 6. If it is negative, nothing is recomputed.
	RematThreshold int
	// Costs guide RematMinCut and CustomHeuristic. The default is DefaultCosts.
	Costs *Costs
	// Prune leaves out what is dead after each call. An argument is then no longer kept alive by its caller.
	Prune bool
	// ForbidDerived makes a relocate of a derived pointer an error.
	ForbidDerived bool
	// RepairAddresses computes integer addresses, NaN boxes and raw views again from their GC pointers,
	// where they would be stale after a safepoint. Hashes and differences keep their values.
	RepairAddresses bool
	// RequireDeopt leaves calls that have no deopt bundle as they are.
	RequireDeopt bool
	// UniqueStatepointIDs numbers, from 1, the statepoints that have no id of their own.
	UniqueStatepointIDs bool
	// GlobalRoots adds a table of the globals that hold GC pointers, which the runtime library reads.
	GlobalRoots bool
	// Leaves names functions that never collect. Those that the module has are marked "gc-leaf-function".
	Leaves []string
	// InferLeaves also marks each function whose definition shows that it never collects.
	InferLeaves bool
	// EmitCollector, if set, takes the place of the names in Collectors in the result, so that a stock llc accepts it.
	EmitCollector string
	// DisabledBuiltins names functions of the C library that may collect. With NoBuiltins, all of them may.
	DisabledBuiltins []string
	NoBuiltins       bool
	// Triple and DataLayout, if set, replace those of the module. A short triple is completed, as by opt.
	Triple, DataLayout string
	// Jobs is the number of functions worked on at once. The default is one for each core.
	Jobs int
	// Reader picks the front end for text. RewriteModule does not use it.
	Reader Reader
	// Upgrade prints attributes and constants as LLVM 22 spells them, not as the input does.
	Upgrade bool
	// SkipVerify verifies only the input of functions that have a collector, and no output.
	SkipVerify bool
	// InteriorPointers states that the collector finds an object from any pointer into it.
	InteriorPointers bool
	// PointerTag, as "MASK:VALUE", states that a word of GC pointer type is a small integer unless word & MASK == VALUE.
	PointerTag string
	// A diagnostic that may mean a wrong program is an error with a name, such as "stale-slot".
	// WaivedErrors names those to make warnings, and ErrorsAreWaived makes warnings of all.
	WaivedErrors    []string
	ErrorsAreWaived bool
	// IgnoredWarnings and FatalWarnings name the diagnostics to drop and those to fail on.
	IgnoredWarnings, FatalWarnings []string
	// WarningsAreFatal fails on every warning that is not ignored or waived by name.
	WarningsAreFatal bool
	// MaxDiagnostics is the most errors, and the most warnings, to keep. The default is 20. If it is negative, all are kept.
	MaxDiagnostics int
}

// A Pass is one step of a rewrite, under the name that LLVM's opt gives it.
type Pass string

// The passes.
const (
	// RewriteStatepoints turns calls into statepoints and relocates the pointers that are live.
	RewriteStatepoints Pass = "rewrite-statepoints-for-gc"
	// PlaceSafepoints inlines @gc.safepoint_poll at function entries and in loops.
	PlaceSafepoints Pass = "place-safepoints"
	// StripRelocates replaces each relocated pointer by the original, for a collector that never moves.
	StripRelocates Pass = "strip-gc-relocates"
	// Verify checks that the IR is well formed, and changes nothing.
	Verify Pass = "verify"
	// VerifySafepoints fails if a pointer is used after a statepoint without being relocated.
	VerifySafepoints Pass = "verify<safepoint-ir>"
)

// Roots is a way to show the collector the pointers that are live during a safepoint.
type Roots string

// The forms of roots.
const (
	// RelocateRoots, the default, lists and relocates each pointer at each safepoint, as LLVM does.
	RelocateRoots Roots = "relocate"
	// FrameRoots keeps pointers in slots of the stack frame. It compiles faster, and allows ordinary
	// exceptions and slots that escape. The stack map then has frame records; see rs4gc stackmap.
	FrameRoots Roots = "frame"
	// LinkedRoots keeps pointers in slots too, and links the frame into a chain. Calls stay plain calls,
	// so it needs no stack map and suits every target. It allows no deopt state.
	LinkedRoots Roots = "linked"
)

// A Chain is a way to reach the head of the chain of linked frames.
type Chain string

// The ways.
const (
	// InitialExecChain, the default, is a thread-local variable that a shared library can use too.
	InitialExecChain Chain = "initial-exec"
	// LocalExecChain is faster, and only for executables.
	LocalExecChain Chain = "local-exec"
	// GeneralDynamicChain is slower, and suits every loader.
	GeneralDynamicChain Chain = "general-dynamic"
	// CalledChain asks the runtime for the address at each use. It suits a JIT with threads, a DLL, and fibers that change thread.
	CalledChain Chain = "call"
	// GlobalChain is a plain global, for a program with one thread.
	GlobalChain Chain = "global"
)

// A Reader is a front end for text. All give the same result for text that they accept.
type Reader string

// The readers.
const (
	// AutoReader, the default, reads natively.
	AutoReader Reader = "auto"
	// LlirReader uses llir, and fails on text that llir refuses or would alter.
	LlirReader Reader = "llir"
	// NativeReader reads the syntax of every version, and is the fastest.
	NativeReader Reader = "native"
)

// config checks the options, and shares no memory with them.
func (o *Options) config() (*pipeline.Config, error) {
	if o.CustomHeuristic != nil && o.Heuristic != "" {
		return nil, errors.New("both Options.Heuristic and Options.CustomHeuristic are set; set only one")
	}
	p := pipeline.DefaultOptions()
	for _, pass := range o.Passes {
		p.PassLists = append(p.PassLists, string(pass))
	}
	p.Collectors, p.EmitGC, p.Triple, p.Layout = o.Collectors, o.EmitCollector, o.Triple, o.DataLayout
	p.RootsName, p.ReaderName = cmp.Or(string(o.Roots), p.RootsName), cmp.Or(string(o.Reader), p.ReaderName)
	p.ChainName = string(o.Chain)
	p.Rewrite.RequireDeopt, p.Rewrite.RepairAddresses = o.RequireDeopt, o.RepairAddresses
	p.UniqueIDs, p.GlobalRoots = o.UniqueStatepointIDs, o.GlobalRoots
	p.Leaves, p.InferLeaves, p.DisabledBuiltins, p.NoBuiltins = o.Leaves, o.InferLeaves, o.DisabledBuiltins, o.NoBuiltins
	p.Jobs, p.Upgrade, p.SkipVerify = o.Jobs, o.Upgrade, o.SkipVerify
	p.IgnoredWarnings, p.FatalWarnings = o.IgnoredWarnings, o.FatalWarnings
	p.WarningsAreFatal, p.Diagnostics.Limit = o.WarningsAreFatal, o.MaxDiagnostics
	p.WaivedErrors, p.ErrorsAreWaived = o.WaivedErrors, o.ErrorsAreWaived
	p.InteriorPointers, p.PointerTag = o.InteriorPointers, o.PointerTag
	o.copyRemat(&p)
	config, err := p.Build()
	return &config, err
}
