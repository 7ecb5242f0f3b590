package bench

// What was measured. Every list of results is parallel to the list of variants.

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// Sizes are those of machine code, in bytes.
type Sizes struct{ Frame, StackMap, Code uint64 }

// A Result is what one variant made of a function, or of many.
type Result struct {
	Stats rewrite.Stats
	Time  time.Duration
	// Sizes is nil without llc, and for a function that cannot be found in llc's output.
	Sizes *Sizes
}

func (r *Result) add(other *Result) {
	r.Stats.Add(&other.Stats)
	r.Time += other.Time
	if more := other.Sizes; more != nil {
		sum := cmp.Or(r.Sizes, &Sizes{})
		r.Sizes = &Sizes{sum.Frame + more.Frame, sum.StackMap + more.StackMap, sum.Code + more.Code}
	}
}

// A Function is one that got a statepoint.
type Function struct {
	File string
	// Name has no sigil, quotes or escapes; Ref is spelled as in the IR.
	Name, Ref string
	Results   []Result
	pos       diag.Pos
}

// newFunction copies the names, which would otherwise keep the whole text of the file in memory.
func newFunction(file string, g *ir.Global, variants int) *Function {
	return &Function{
		File: file, Name: strings.Clone(cmp.Or(g.Name, g.Ref[1:])), Ref: strings.Clone(g.Ref),
		Results: make([]Result, variants), pos: g.Pos,
	}
}

// spread returns how far the variants are apart in one figure.
func (f *Function) spread(of func(*rewrite.Stats) float64) float64 {
	least := of(&f.Results[0].Stats)
	most := least
	for i := range f.Results {
		value := of(&f.Results[i].Stats)
		least, most = min(least, value), max(most, value)
	}
	return most - least
}

func (f *Function) differs() bool {
	return slices.ContainsFunc(f.Results, func(r Result) bool { return r.Stats != f.Results[0].Stats })
}

// A File is what came of one module.
type File struct {
	Name      string
	Totals    []Result
	Functions []*Function
}

// A Report sums up files. The first variant is the baseline.
type Report struct {
	Variants []Variant
	Costs    remat.Costs
	// Files were measured, and Failed were left out.
	Files, Failed []string
	Totals        []Result
	// Functions are those that differ most, and Differing counts all that differ.
	Functions []*Function
	Differing int
}

// Report ranks functions by the spread of their weighted cost, and keeps at most
// top of those that differ. If top is 0, it keeps them all, different or not.
func (e *Experiment) Report(files []*File, failed []string, top int) *Report {
	r := &Report{Variants: e.Variants, Costs: e.Config.Rewrite.Costs, Failed: failed, Totals: make([]Result, len(e.Variants))}
	type ranked struct {
		*Function
		cost, instructions float64
	}
	var ranking []ranked
	for _, file := range files {
		r.Files = append(r.Files, file.Name)
		for i := range file.Totals {
			r.Totals[i].add(&file.Totals[i])
		}
		for _, f := range file.Functions {
			if f.differs() {
				r.Differing++
			} else if top > 0 {
				continue
			}
			ranking = append(ranking, ranked{f,
				f.spread(func(s *rewrite.Stats) float64 { return s.WeightedCost }),
				f.spread(func(s *rewrite.Stats) float64 { return float64(s.Relocates + s.Clones) }),
			})
		}
	}
	slices.SortStableFunc(ranking, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(b.instructions, a.instructions))
	})
	for _, f := range ranking[:min(cmp.Or(top, len(ranking)), len(ranking))] {
		r.Functions = append(r.Functions, f.Function)
	}
	return r
}

// headline returns the indices of the variants that stand for the heuristics.
func (r *Report) headline() (indices []int) {
	for i, v := range r.Variants {
		if !v.SweepOnly {
			indices = append(indices, i)
		}
	}
	return indices
}

// sweep returns the indices of the swept variants by threshold, or none if there is only one threshold.
func (r *Report) sweep() (indices []int) {
	if !slices.ContainsFunc(r.Variants, func(v Variant) bool { return v.SweepOnly }) {
		return nil
	}
	for i, v := range r.Variants {
		if v.Heuristic == Swept {
			indices = append(indices, i)
		}
	}
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(r.Variants[a].Threshold, r.Variants[b].Threshold) })
	return indices
}

// telling returns the headline, and the thresholds that make a difference to a function.
func (r *Report) telling(f *Function) (indices []int) {
	for i, v := range r.Variants {
		usual := slices.IndexFunc(r.Variants, func(u Variant) bool { return u.Heuristic == v.Heuristic && u.Prune == v.Prune })
		if !v.SweepOnly || f.Results[i].Stats != f.Results[usual].Stats {
			indices = append(indices, i)
		}
	}
	return indices
}
