package rewrite

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
	"github.com/rs4gc/rs4gc/internal/transform/readdress"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// A TracePoint is the end of a phase in the rewrite of a function.
type TracePoint uint8

// The trace points, in order. Only a function with safepoints gets past Normalized.
const (
	DeadCodeRemoved TracePoint = iota
	SlotsPromoted
	AggregatesSplit
	Normalized
	LiveSetsFound
	BasesFound
	BasesKeptLive
	Planned
	// Rematerialized has the sets that go into the statepoints. Options.Prune may shrink them yet.
	Rematerialized
	// StatepointsInserted is the first point at which the safepoints are no longer plain calls.
	StatepointsInserted
	Finished
)

// PhaseNames has the name of the phase that ends at each TracePoint.
var PhaseNames = [...]string{"deadcode", "promote", "aggregates", "normalize", "liveness", "bases", "keep-bases", "plan", "remat", "statepoints", "roots"}

// An Analysis is what the phases have found so far. It is good only during the call of Options.Trace.
type Analysis struct {
	Func *ir.Func
	// Sites and Live are filled from LiveSetsFound on, Bases from BasesFound on, and Problem and Plan from Planned on.
	Sites   []ir.Value
	Live    liveness.Sets
	Bases   *bases.PointerToBase
	Problem *remat.Problem
	Plan    *remat.Plan
	// Repairs and MadeByRepair are filled from Normalized on.
	Repairs      []readdress.Repair
	MadeByRepair Span

	kept     []ssarepair.Definition // copies that cross in the place of phis
	clones   *recompute.Clones
	inserted *statepoint.Inserted
	repair   *ssarepair.Repair // of relocates
	frame    *frame.Frame
}

// A Span is the values that one phase made.
type Span struct{ first, end ir.Value }

// Has reports whether v is one of them.
func (s Span) Has(v ir.Value) bool { return s.first <= v && v < s.end }

// Decisions is the record of a finished rewrite.
type Decisions struct {
	// Statepoints has the statepoint of each site.
	Statepoints []ir.Value
	// Originals has, by value, the pointer that a result, relocate, load, clone or new phi stands for, or 0.
	Originals []ir.Value
	// InFrame has, by site, the bases that wait in the frame. It is nil unless the roots are there.
	InFrame [][]ir.Value
	// Objects has the slots whose pointers are reported in place.
	Objects []frame.Object
}

// Decisions may be asked for at Finished.
func (a *Analysis) Decisions() Decisions {
	originals := make([]ir.Value, a.Func.NumValues())
	for i, result := range a.inserted.Results {
		originals[result] = a.Sites[i]
	}
	originals[0] = 0
	record := func(v, variable ir.Value) { originals[v] = cmp.Or(originals[variable], variable) }
	for _, clone := range slices.Concat(a.kept, a.clones.Made) {
		record(clone.Value, clone.Variable)
	}
	if a.frame != nil {
		for _, copied := range a.frame.Copies {
			record(copied.Value, copied.Variable)
		}
		return Decisions{a.inserted.Statepoints, originals, a.frame.Waiting, a.frame.Objects}
	}
	for v := range a.Func.AllInstrs() {
		if variable := a.repair.VariableOf(v); variable != 0 && variable != v {
			record(v, variable)
		}
	}
	return Decisions{a.inserted.Statepoints, originals, nil, nil}
}

func (j *job) finishLiveness(sites []ir.Value, l live) {
	j.state.Sites, j.state.Live = sites, l.sets
	j.finish(LiveSetsFound)
}

func (j *job) finishBases(pointerToBase *bases.PointerToBase) {
	j.state.Bases = pointerToBase
	j.finish(BasesFound)
}

func (j *job) finishKeeping(l live) {
	j.state.Live = l.sets
	j.finish(BasesKeptLive)
}

// finish ends a phase.
func (j *job) finish(point TracePoint) {
	if j.options.CheckPhases {
		if err := j.state.Func.Check(); err != nil {
			panic(fmt.Sprintf("after the phase %s: %v", PhaseNames[point], err))
		}
	}
	if j.options.Trace != nil {
		j.options.Trace(point, &j.state)
	}
}
