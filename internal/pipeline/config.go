// Package pipeline runs passes over a module: it reads, verifies, transforms and
// prints each function on its own, in parallel, and joins the results in source
// order. Nothing that it writes or reports depends on the number of workers.
package pipeline

import (
	"io"
	"runtime"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/polls"
)

// Config says what a Run does.
type Config struct {
	Passes []Pass
	// Jobs is the number of functions worked on at once; 0 means one for each core.
	Jobs   int
	Reader Reader
	// Upgrade prints the spellings of LLVM 22.
	Upgrade bool
	// SkipVerify leaves out the verification of the output, and of input that no pass looks into.
	SkipVerify bool
	// VerifyEach verifies the output of every pass.
	VerifyEach bool
	// CheckGraph tests the graph's own invariants after each pass. It is for tests.
	CheckGraph bool
	// Timed makes Run measure each phase.
	Timed bool

	// Strategies are the declared collectors, and BuiltIn, if set, is gc.Default with the user's tolerances.
	Strategies gc.Strategies
	BuiltIn    *gc.Strategy
	// EmitGC, if set, is printed in place of the name of each of the Strategies.
	EmitGC string
	// Triple and Layout, if set, replace the module's own.
	Triple, Layout string
	// Leaves names functions that never collect, and InferLeaves finds more.
	Leaves      []string
	InferLeaves bool
	// DisabledBuiltins are C library functions that may collect. Under NoBuiltins, all may.
	DisabledBuiltins []string
	NoBuiltins       bool
	Rewrite          rewrite.Options
	// UniqueIDs numbers the statepoints that have no id of their own.
	UniqueIDs bool
	// GlobalRoots adds a table of the GC pointers in globals.
	GlobalRoots bool
	Print       Printing
	Polls       polls.Options
	// SafepointsPrintOnly makes verify<safepoint-ir> print its findings to Log and succeed.
	SafepointsPrintOnly bool

	Diagnostics diag.Policy

	// Log receives what passes print, in function order. It may be nil.
	Log io.Writer

	// Only, if set, picks the functions to work on. There must then be no output.
	Only func(*ir.Global) bool
	// NewWatcher, if set, gives each worker a watcher, which is told the module's leaf calls.
	NewWatcher func(*gc.Leaves) Watcher
	// ModuleWarning, if set, is shown each warning that takes several functions to see, and says whether to report it.
	ModuleWarning func(*ir.Global, *diag.Diagnostic) bool
	// EachTime, if set, is given the times of each function, in source order.
	EachTime func(*ir.Global, *Times)

	newValidator func(leaves *gc.Leaves, limit int) Validator
}

// A Watcher is shown functions, one at a time, as a worker takes them through the
// passes. It edits nothing. After an error it gets no more calls for that function.
type Watcher interface {
	// Read is shown the verified input.
	Read(f *ir.Func)
	// Rewriting is called just before each rewrite.
	Rewriting(f *ir.Func)
	Trace(point rewrite.TracePoint, analysis *rewrite.Analysis)
	// Done is shown the output, and all warnings about it.
	Done(f *ir.Func, warnings []*diag.Diagnostic)
}

// DefaultConfig returns the configuration of a plain rewrite.
func DefaultConfig() Config {
	return Config{Passes: []Pass{RewriteStatepoints}, Rewrite: rewrite.DefaultOptions(), Polls: polls.DefaultOptions()}
}

// StrategyOf returns the collector of a function, or nil if it uses no statepoints.
func (c *Config) StrategyOf(g *ir.Global) (*gc.Strategy, error) {
	strategy, err := c.Strategies.For(g)
	if strategy == gc.Default && c.BuiltIn != nil {
		return c.BuiltIn, nil
	}
	return strategy, err
}

func (c *Config) jobs() int {
	if c.Jobs > 0 {
		return c.Jobs
	}
	return runtime.GOMAXPROCS(0)
}

func (c *Config) picks(g *ir.Global) bool { return c.Only == nil || c.Only(g) }

func (c *Config) readerOptions() reader.Options {
	return reader.Options{Triple: c.Triple, Layout: c.Layout, Upgrade: c.Upgrade, WillEdit: slices.ContainsFunc(c.Passes, Pass.Edits)}
}

func (c *Config) rewritesTo(roots rewrite.Roots) bool {
	return c.Rewrite.Roots == roots && slices.Contains(c.Passes, RewriteStatepoints)
}

// listsGlobals holds unasked of frame roots and linked frames, since both are made for the runtime library.
func (c *Config) listsGlobals() bool {
	return c.GlobalRoots || c.rewritesTo(rewrite.FrameRoots) || c.rewritesTo(rewrite.LinkedRoots)
}

// keepsChain reports whether the program has linked frames, be it in other modules.
func (c *Config) keepsChain() bool {
	return c.Rewrite.Roots == rewrite.LinkedRoots || c.Rewrite.Chain != ""
}
