package rs4gc

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A Heuristic is a built-in way to decide which derived pointers are recomputed
// from their bases, and not relocated. For one of your own, see package remat.
type Heuristic string

// The heuristics.
const (
	// RematLLVM, the default, decides as LLVM does, by Options.RematThreshold.
	RematLLVM Heuristic = "llvm"
	// RematNone relocates every pointer.
	RematNone Heuristic = "none"
	// RematAlways recomputes what it can after every safepoint.
	RematAlways Heuristic = "always"
	// RematOffsets carries an integer offset beside each base, in place of a derived pointer.
	RematOffsets Heuristic = "offsets"
	// RematMinCut recomputes where that costs least, by Options.Costs and the frequencies of blocks.
	RematMinCut Heuristic = "mincut"
)

// Costs price one execution of each thing that a rewrite adds, from 0 to 1000.
// Later versions may add fields, so start from DefaultCosts.
type Costs struct {
	// Relocate is the price of a relocate.
	Relocate int
	// ConstantGEP is the price of a getelementptr whose indices are all constant.
	ConstantGEP int
	// VariableGEP is the price of any other getelementptr.
	VariableGEP int
}

// DefaultCosts returns the costs that apply when Options.Costs is nil.
func DefaultCosts() Costs { return Costs(remat.DefaultCosts()) }

func (o *Options) copyRemat(to *pipeline.Options) {
	to.Rewrite.Prune, to.Rewrite.ForbidDerived = o.Prune, o.ForbidDerived
	to.RematName = cmp.Or(string(o.Heuristic), to.RematName)
	to.Remat.Threshold = max(cmp.Or(o.RematThreshold, to.Remat.Threshold), 0)
	if o.Costs != nil {
		to.Rewrite.Costs = remat.Costs(*o.Costs)
	}
	if o.CustomHeuristic != nil {
		to.CustomHeuristic = remat.Custom{Heuristic: o.CustomHeuristic}
	}
}
