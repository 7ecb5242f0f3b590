package rewrite

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// Roots says where pointers wait during a safepoint.
type Roots string

// The forms of roots.
const (
	RelocateRoots Roots = "relocate"
	FrameRoots    Roots = "frame"
	LinkedRoots   Roots = "linked"
)

// forms makes the form of each name, for one function.
var forms = map[Roots]func(*job) form{
	RelocateRoots: func(j *job) form { return &relocates{job: j} },
	FrameRoots:    func(j *job) form { return &frames{job: j} },
	LinkedRoots:   func(j *job) form { return &linkedFrames{frames{job: j, isLinked: true}} },
}

// ParseRoots returns the form of this name.
func ParseRoots(name string) (Roots, error) {
	if roots := Roots(name); forms[roots] != nil {
		return roots, nil
	}
	return "", fmt.Errorf("unknown form of roots %q; the forms are %s, %s and %s", name, RelocateRoots, FrameRoots, LinkedRoots)
}

// Options control the rewrite.
type Options struct {
	Roots Roots
	// Chain says where the head of the chain of linked frames is. With another form it is empty, unless the program has those too.
	Chain gc.Chain
	// Heuristic plans rematerialization for relocates. Frame roots always carry offsets.
	Heuristic remat.Heuristic
	// Costs guide the heuristics that weigh, and price Stats.WeightedCost.
	Costs remat.Costs
	// Prune leaves out the relocates, clones and base merges that nothing needs after a call.
	Prune bool
	// RepairAddresses asserts that every stale address means its object's present one, so that all may be computed again.
	// Without it, only a whole address that is dereferenced or made a GC pointer is.
	RepairAddresses bool
	// ForbidDerived makes each relocate of a derived pointer in the output an error.
	ForbidDerived bool
	// RequireDeopt leaves calls without a deopt bundle alone.
	RequireDeopt bool
	// ClobberNonLive sets to null each relocated variable that a statepoint does not list, to flush out stale uses.
	ClobberNonLive bool
	// CheckPhases tests the graph and its caches after each phase.
	CheckPhases bool
	// Explains gives Trace the live sets and the plan for frame roots too, which need neither.
	Explains bool
	// Trace, if set, is called after each phase.
	Trace func(TracePoint, *Analysis)
	// Observe, if set, is given the counts of each function that got a statepoint,
	// with their WeightedCost. Workers call it at the same time, in no fixed order.
	Observe func(function *ir.Global, stats Stats)
	// StatepointID, if set, numbers the statepoints that have no id of their own.
	StatepointID func(function *ir.Global) uint64
}

// DefaultOptions returns LLVM's defaults.
func DefaultOptions() Options {
	return Options{Roots: RelocateRoots, Heuristic: remat.DefaultSettings(), Costs: remat.DefaultCosts()}
}

// Stats counts what the rewrite did.
type Stats struct {
	Functions        int // that got a statepoint
	Statepoints      int
	Relocates        int
	DerivedRelocates int
	LargestLiveSet   int
	BaseMerges       int // phis, selects and vector operations made to merge bases
	Clones           int // instructions made to recompute pointers
	PromotedSlots    int
	SplitAggregates  int
	// The frame's shared slots, the stores and loads of roots, and the slots that are reported in place.
	FrameSlots, FrameStores, FrameLoads, StackObjects int
	// RepairedAddresses counts the uses of stale addresses that were mended.
	RepairedAddresses int
	// WeightedCost prices the relocates and clones, each by how often its block
	// runs in one call of its function. It is 0 unless Options.Observe is set.
	WeightedCost float64
}

// Add adds other to s.
func (s *Stats) Add(other *Stats) {
	s.Functions += other.Functions
	s.Statepoints += other.Statepoints
	s.Relocates += other.Relocates
	s.DerivedRelocates += other.DerivedRelocates
	s.LargestLiveSet = max(s.LargestLiveSet, other.LargestLiveSet)
	s.BaseMerges += other.BaseMerges
	s.Clones += other.Clones
	s.PromotedSlots += other.PromotedSlots
	s.SplitAggregates += other.SplitAggregates
	s.FrameSlots += other.FrameSlots
	s.FrameStores += other.FrameStores
	s.FrameLoads += other.FrameLoads
	s.StackObjects += other.StackObjects
	s.RepairedAddresses += other.RepairedAddresses
	s.WeightedCost += other.WeightedCost
}
