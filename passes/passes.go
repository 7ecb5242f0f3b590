// Package passes runs the first half of the rewrite as an analysis: it finds the
// safepoints of a function, the GC pointers that are live at each, and their bases.
package passes

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/handle"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/liveness"
	"github.com/rs4gc/rs4gc/ssa"
)

// Options mean what the fields of the same names do in rs4gc.Options.
// Later versions may add fields, so name those that you set.
type Options struct {
	// Collectors gives, for each name that a function states as its gc, the address spaces that it manages.
	Collectors map[string][]uint32
	// RequireDeopt takes only calls that have a deopt bundle for safepoints.
	RequireDeopt bool
}

// An Analysis is what Analyze found. It is safe for concurrent use.
//
// It describes the function as the rewrite prepares it: dead code is gone, and stack slots and aggregates
// are taken apart. So beside the function's own values it may name new ones, such as the phi of two bases.
type Analysis struct {
	safepoints []ssa.Value
	live       *liveness.Sets
	bases      PointerToBase
}

// Analyze leaves fn as it was. A function with no statepoint collector has no safepoints and no GC pointers.
// An error says where the rewrite would refuse the function, or what is wrong with the options.
func Analyze(fn *ssa.Func, options Options) (_ *Analysis, err error) {
	if fn == nil {
		return nil, errors.New("the function is nil")
	}
	original := (*handle.Func)(fn)
	defer func() { err = original.Module().Locate(err) }()
	defer diag.Catch(&err)
	chosen := pipeline.DefaultOptions()
	chosen.Collectors, chosen.Rewrite.RequireDeopt = options.Collectors, options.RequireDeopt
	config, err := chosen.Build()
	if err != nil {
		return nil, err
	}
	strategy, err := config.StrategyOf(original.Graph().Global)
	if err != nil {
		return nil, err
	}
	if strategy == nil {
		return &Analysis{live: liveness.Of(fn, func(ssa.Value) bool { return false })}, nil
	}
	analysis := original.Module().Contract(fmt.Sprintf("%#v", options), &config)
	var found *rewrite.Analysis
	prepared, err := original.Edited(func(f *ir.Func) (err error) {
		found, err = rewrite.NewRewriter(analysis, config.Rewrite).Analyze(f, strategy)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newAnalysis(prepared, strategy, found), nil
}

func newAnalysis(prepared *handle.Func, strategy *gc.Strategy, found *rewrite.Analysis) *Analysis {
	f, a := found.Func, &Analysis{bases: PointerToBase{map[ssa.Value]ssa.Value{}}}
	value := func(v ir.Value) ssa.Value { return ssa.Value(prepared.Value(v)) }
	// Deopt operands and bases outlive the call, whether or not the program uses them again.
	held := map[ir.Value][]ir.Value{}
	for i, site := range found.Sites {
		held[site], _ = f.Bundle(site, "deopt")
		for _, v := range found.Live[i] {
			base := found.Bases.Of(v)
			held[site] = append(held[site], base)
			a.bases.of[value(v)] = value(base)
		}
	}
	for _, site := range slices.SortedStableFunc(slices.Values(found.Sites), func(a, b ir.Value) int { return cmp.Compare(f.Pos(a), f.Pos(b)) }) {
		a.safepoints = append(a.safepoints, value(site))
	}
	a.live = (*liveness.Sets)(handle.NewLiveSets(prepared, func(v ir.Value) bool { return strategy.IsPointer(f.Type(v)) }, held))
	return a
}

// Safepoints returns the calls and invokes that the rewrite would turn into statepoints, in source order.
func (a *Analysis) Safepoints() []ssa.Value { return slices.Clone(a.safepoints) }

// Live returns where the GC pointers are live, before any is rematerialized.
// A base counts as live at each safepoint where a pointer into its object is.
//
// An instruction that preparation removed, such as a load from a stack slot, has the set of the next one
// that stayed. A comparison that only a branch uses counts as standing just before that branch.
func (a *Analysis) Live() *liveness.Sets { return a.live }

// PointerToBase returns the bases of the pointers that are live at a safepoint.
func (a *Analysis) PointerToBase() *PointerToBase { return &a.bases }

// PointerToBase maps each pointer to the start of the object that it points into.
type PointerToBase struct{ of map[ssa.Value]ssa.Value }

// Of returns the base of v, which is v itself if v is a base, and a constant if v cannot move.
// It reports false for a value that is live at no safepoint.
func (p *PointerToBase) Of(v ssa.Value) (base ssa.Value, ok bool) {
	base, ok = p.of[v]
	return base, ok
}
