package recompute_test

import (
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// planned is a heuristic that has made up its mind.
type planned remat.Plan

func (p planned) Plan(_ *remat.Problem, plan *remat.Plan) error {
	*plan = remat.Plan(p)
	return nil
}

func apply(t *testing.T, heuristic remat.Heuristic) (f *irtest.Func, live string, err error) {
	f = irtest.Parse(t, `define void @f(PTR %a, i64 %i) gc "statepoint-example" {
  %d = getelementptr i32, PTR %a, i64 %i
  call void @collect()
  call void @use(PTR %d)
  call void @collect()
  ret void
}`)
	sites := f.Found.Sites
	sets := safepoints.Live(f.Func, sites)
	pointerToBase := bases.NewFinder(f.Func, f.Found).Find(sites, sets)
	plan, err := recompute.Decide(f.Func.Func, recompute.Settings{Heuristic: heuristic}, sites, pointerToBase.KeepLive(sites, sets), pointerToBase)
	if err != nil {
		return f, "", err
	}
	sets, _, err = recompute.Apply(f.Func, plan, pointerToBase, ir.Value(f.NumValues()))
	return f, f.Names(sets[0]), err
}

func TestARecomputedPointerLeavesTheLiveSet(t *testing.T) {
	for heuristic, clone := range map[remat.Heuristic]string{
		remat.Always{}:  "%d.remat = getelementptr i32, PTR %a, i64 %i",
		remat.Offsets{}: "%d.remat = getelementptr i8, PTR %a, i64 %d.offset",
	} {
		f, live, err := apply(t, heuristic)
		if err != nil || live != "a" {
			t.Errorf("%T leaves %q live: %v", heuristic, live, err)
		}
		f.Expect("@collect", clone, "@use")
	}
}

func TestWrongPlansAreRefused(t *testing.T) {
	for want, plan := range map[string]planned{
		"where it is not live": {AfterSites: []remat.AfterSite{{Site: 1}}},
		"out of order":         {AfterSites: []remat.AfterSite{{Site: 2}}},
		"candidate 1":          {AtUses: []int32{1}},
		"mixes two methods":    {Method: remat.ByOffsets, AtUses: []int32{0}},
		"candidate 7":          {Method: remat.Placed, Placements: []remat.Placement{{Candidate: 7}}},
	} {
		if _, _, err := apply(t, plan); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}
