package remat

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Resolution is what follows from the placements of a plan.
type Resolution struct {
	// Stretches has the placements that some use needs, in layout order. Those
	// of one stretch are in one block, with no safepoint between them.
	Stretches [][]Placement
	// Relocated has, by site, the candidates that must still be relocated.
	Relocated dense.Groups[int32, ir.Value]
	// Unused has the steps of chains that nothing uses once the clones are there.
	Unused []ir.Value

	needed []Placement
	points dense.Groups[int32, ir.Value]
}

// Resolve checks placements, and works out what they leave to be relocated.
// The function must have candidates, and be as it was when they were offered.
func (p *Problem) Resolve(placements []Placement, r *Resolution) error {
	t := p.tracer()
	r.Stretches, r.Unused, r.needed = r.Stretches[:0], r.Unused[:0], r.needed[:0]
	r.Relocated.Reset()
	r.points.Reset()
	for _, placement := range placements {
		if err := t.check(placement); err != nil {
			return err
		}
		r.points.Add(placement.Candidate, placement.Before)
	}
	r.points.Finish(len(p.Candidates))
	t.each(func(candidate int32) {
		t.trace(candidate, r.points.Of(candidate))
		for _, n := range t.nodes[:t.events] {
			switch {
			case !n.reached:
			case n.kind == resumes:
				r.Relocated.Add(n.site, p.Candidates[candidate].Value)
			case n.kind == recomputes:
				r.needed = append(r.needed, Placement{candidate, n.at})
			}
		}
	})
	r.Relocated.Finish(len(p.Sites))
	for _, step := range t.steps {
		if t.isUnused.Has(step) {
			r.Unused = append(r.Unused, step)
		}
	}
	placeOf := func(placement Placement) place { return t.places.Get(placement.Before) }
	slices.SortStableFunc(r.needed, func(a, b Placement) int { return cmp.Compare(placeOf(a).position, placeOf(b).position) })
	for start, end := 0, 1; end <= len(r.needed); end++ {
		if end == len(r.needed) || placeOf(r.needed[end]).stretch != placeOf(r.needed[start]).stretch {
			r.Stretches, start = append(r.Stretches, r.needed[start:end]), end
		}
	}
	return nil
}

func (t *tracer) check(placement Placement) error {
	f, at := t.p.Func, placement.Before
	if placement.Candidate < 0 || int(placement.Candidate) >= len(t.p.Candidates) {
		return fmt.Errorf("the plan names candidate %d of %d", placement.Candidate, len(t.p.Candidates))
	}
	v := t.p.Candidates[placement.Candidate].Value
	if at < 0 || t.places.Get(at).position == 0 || !f.CanPrecede(at) {
		return fmt.Errorf("the plan recomputes %s where no instruction can stand", f.Describe(v))
	}
	isDefined := f.Dominators().Dominates(f.BlockOf(v), f.BlockOf(at))
	if f.BlockOf(v) == f.BlockOf(at) {
		isDefined = t.places.Get(v).position < t.places.Get(at).position
	}
	if !isDefined {
		return fmt.Errorf("the plan recomputes %s in %s, at a point that its definition does not dominate; use the pointer's own uses and safepoints",
			f.Describe(v), f.DescribeBlock(f.BlockOf(at)))
	}
	return nil
}
