package rewrite

import (
	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A TracePoint is a moment in the rewrite of a function that has safepoints.
type TracePoint uint8

// The trace points, in order. At each, the safepoints are still plain calls.
const (
	LiveSetsFound TracePoint = iota
	BasesFound
	BasesKeptLive
	Planned
	// Rematerialized has the sets that go into the statepoints. Options.Prune may shrink them yet.
	Rematerialized
)

// An Analysis is a view of the rewrite's state. It is good only during the call of Options.Trace.
type Analysis struct {
	Func  *ir.Func
	Sites []ir.Value
	Live  liveness.Sets
	// Bases is filled from BasesFound on, and Problem and Plan from Planned on.
	Bases   *PointerToBase
	Problem *remat.Problem
	Plan    *remat.Plan
}

func (r *Rewriter) trace(point TracePoint, sites []ir.Value, live liveness.Sets) {
	if r.options.Trace != nil {
		r.options.Trace(point, &Analysis{r.f, sites, live, &r.bases, &r.problem, &r.plan})
	}
}
