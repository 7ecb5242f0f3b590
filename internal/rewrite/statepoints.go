package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/relocate"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// This file has the last steps, which make the statepoints and the counts.

// insertStatepoints wraps the sites, and has the form complete what follows them.
func (j *job) insertStatepoints(f *gc.Func, found *safepoints.Survey, roots statepoint.Roots, follow func(*statepoint.Inserted)) error {
	inserted, err := statepoint.Insert(f, found.Sites, roots, j.options.StatepointID)
	if err != nil {
		return err
	}
	j.finishCalls(inserted)
	follow(inserted)
	j.complete(f, found, inserted)
	return nil
}

// finishCalls notes that the sites have their last form.
func (j *job) finishCalls(inserted *statepoint.Inserted) {
	j.state.inserted, j.state.Live = inserted, nil
	j.note(inserted.Warnings)
	j.finish(StatepointsInserted)
}

// complete takes every form from there to the end.
func (j *job) complete(f *gc.Func, found *safepoints.Survey, inserted *statepoint.Inserted) {
	if found.HasDebugUses {
		j.followRelocates(f, slices.Concat(inserted.Statepoints, found.Statepoints))
	}
	j.finish(Finished)
	j.Stats.Statepoints, j.Stats.Relocates, j.Stats.DerivedRelocates = len(inserted.Statepoints), inserted.Total, inserted.Derived
	j.Stats.LargestLiveSet = max(j.Stats.LargestLiveSet, inserted.LargestSet)
	j.observe(f)
}

// observe completes the counts, and shows them to the observer.
func (j *job) observe(f *gc.Func) {
	j.Stats.Functions = 1
	for _, clone := range j.state.clones.Made {
		if f.Op(clone.Value) != ir.OpInvalid {
			j.Stats.Clones++
		}
	}
	if j.options.Observe != nil {
		j.options.Observe(f.Global, j.Stats)
	}
}

func (j *job) forbidDerived(f *ir.Func) error {
	switch {
	case !j.options.ForbidDerived:
		return nil
	case j.state.inserted == nil: // it may have relocates of its own
		return relocate.ForbidDerived(f, &statepoint.Inserted{})
	}
	return relocate.ForbidDerived(f, j.state.inserted)
}
