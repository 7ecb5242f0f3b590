package pipeline

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// Options are a user's choices, as they were given. The command line, the C interface
// and the Go API only fill them in: Build is the one place that reads and checks them.
type Options struct {
	// Config has the switches and numbers. Build sets the fields that the names below stand for.
	Config

	// PassLists, if there are any, replace the Passes.
	PassLists                        []string
	Collectors                       map[string][]uint32
	ReaderName, RootsName, RematName string
	ChainName                        string
	Remat                            remat.Settings
	// CustomHeuristic, if set, takes the place of RematName.
	CustomHeuristic  remat.Heuristic
	InteriorPointers bool
	PointerTag       string
	// These three name diagnostics, as -Wno-NAME, -Werror=NAME and -Wno-error=NAME do.
	IgnoredWarnings, FatalWarnings, WaivedErrors []string
	// WarningsAreFatal is -Werror, and ErrorsAreWaived is -Wno-error.
	WarningsAreFatal, ErrorsAreWaived bool
}

// DefaultOptions returns the choices of a user who makes none.
func DefaultOptions() Options {
	return Options{
		Config: DefaultConfig(), ReaderName: AutoReader.String(), RootsName: string(rewrite.RelocateRoots),
		RematName: remat.Names()[0], Remat: remat.DefaultSettings(),
	}
}

// An OptionError says what is wrong with an option, which is a Field in the Go API and a Flag on the command line.
type OptionError struct {
	Field, Flag string
	Cause       error
}

func (e *OptionError) Error() string { return fmt.Sprintf("Options.%s: %v", e.Field, e.Cause) }

// Build returns a configuration that shares no list with the options, or an *OptionError.
func (o *Options) Build() (Config, error) {
	c := o.Config
	c.Leaves, c.DisabledBuiltins = slices.Clone(c.Leaves), slices.Clone(c.DisabledBuiltins)
	if o.ErrorsAreWaived {
		c.Diagnostics.TreatAll(diag.Shown)
	}
	if o.WarningsAreFatal {
		c.Diagnostics.TreatAll(diag.Fatal)
	}
	var first error
	check := func(field, flag string, err error) {
		if err != nil && first == nil {
			first = &OptionError{field, flag, err}
		}
	}
	var err error
	c.Passes, err = o.passes()
	check("Passes", "passes", err)
	tolerances := gc.Tolerances{InteriorPointers: o.InteriorPointers}
	tolerances.Tag, err = gc.ParsePointerTag(o.PointerTag)
	check("PointerTag", "pointer-tag", err)
	c.BuiltIn = &gc.Strategy{Spaces: gc.Default.Spaces, Tolerances: tolerances}
	c.Strategies, err = gc.Declare(o.Collectors, tolerances)
	check("Collectors", "gc", err)
	c.Reader, err = ParseReader(o.ReaderName)
	check("Reader", "reader", err)
	c.Rewrite.Roots, err = rewrite.ParseRoots(o.RootsName)
	check("Roots", "roots", err)
	c.Rewrite.Chain, err = gc.ParseChain(o.ChainName)
	check("Chain", "chain", err)
	c.Rewrite.Heuristic, err = o.heuristic()
	check("Heuristic", "remat", err)
	c.Triple = facts.CompleteTriple(c.Triple)
	_, err = ir.ParseDataLayout(c.Layout)
	check("DataLayout", "data-layout", err)
	check("Costs", "cost-*", c.Rewrite.Costs.Validate())
	check("IgnoredWarnings", "ignore-warning", c.Diagnostics.Treat(o.IgnoredWarnings, diag.Ignored))
	check("FatalWarnings", "fatal-warning", c.Diagnostics.Treat(o.FatalWarnings, diag.Fatal))
	check("WaivedErrors", "waive-error", c.Diagnostics.Treat(o.WaivedErrors, diag.Shown))
	check("DisabledBuiltins", "disable-builtin", checkBuiltins(c.DisabledBuiltins))
	if c.Jobs < 0 {
		check("Jobs", "jobs", errors.New("the number cannot be negative; give 0 for all cores"))
	}
	return c, first
}

func (o *Options) passes() (passes []Pass, err error) {
	if len(o.PassLists) == 0 {
		return o.Passes, nil
	}
	for _, list := range o.PassLists {
		parsed, err := ParsePasses(list)
		if err != nil {
			return nil, err
		}
		passes = append(passes, parsed...)
	}
	return passes, nil
}

func (o *Options) heuristic() (remat.Heuristic, error) {
	if o.CustomHeuristic != nil {
		return o.CustomHeuristic, nil
	}
	return remat.ByName(o.RematName, o.Remat)
}

func checkBuiltins(names []string) error {
	for _, name := range names {
		if !facts.IsLibraryName(name) {
			return fmt.Errorf("LLVM knows no C library function %q", name)
		}
	}
	return nil
}
