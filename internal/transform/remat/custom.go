package remat

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	public "github.com/rs4gc/rs4gc/remat"
)

// Custom runs a heuristic from outside the project. The handles that it is given
// are copies, so it can neither change the problem nor see a later one through them.
type Custom struct{ Heuristic public.Heuristic }

// Each handle embeds its interface, always nil, for the unexported method.

type functionHandle struct {
	public.Function
	name         string
	candidates   []public.Candidate
	relocateCost int
}

type candidateHandle struct {
	public.Candidate
	owner            *functionHandle
	index            int32
	name             string
	cost             int
	uses, safepoints []public.Point
}

type pointHandle struct {
	public.Point
	owner     *functionHandle
	before    ir.Value
	frequency float64
}

func (h *functionHandle) Name() string                   { return h.name }
func (h *functionHandle) Candidates() []public.Candidate { return slices.Clone(h.candidates) }
func (h *functionHandle) RelocateCost() int              { return h.relocateCost }
func (h *candidateHandle) Name() string                  { return h.name }
func (h *candidateHandle) Cost() int                     { return h.cost }
func (h *candidateHandle) Uses() []public.Point          { return slices.Clone(h.uses) }
func (h *candidateHandle) Safepoints() []public.Point    { return slices.Clone(h.safepoints) }
func (h *pointHandle) Frequency() float64                { return h.frequency }

// Plan implements Heuristic.
func (c Custom) Plan(p *Problem, plan *Plan) error {
	if len(p.Candidates) == 0 {
		return nil
	}
	function := newFunctionHandle(p)
	recomputations, err := c.ask(function)
	if err != nil {
		return err
	}
	plan.Method = Placed
	for _, r := range recomputations {
		candidate, isCandidate := r.Candidate.(*candidateHandle)
		point, isPoint := r.At.(*pointHandle)
		if !isCandidate || !isPoint || candidate.owner != function || point.owner != function {
			return errors.New("the plan has a candidate or a point that is nil or from elsewhere; use only those that this call of Plan was given")
		}
		plan.Placements = append(plan.Placements, Placement{candidate.index, point.before})
	}
	return nil
}

func (c Custom) ask(function public.Function) (plan []public.Recomputation, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the heuristic %T panicked: %v", c.Heuristic, cause)
		}
	}()
	plan, err = c.Heuristic.Plan(function)
	if err != nil {
		return nil, fmt.Errorf("the heuristic %T failed: %w", c.Heuristic, err)
	}
	return plan, nil
}

func newFunctionHandle(p *Problem) *functionHandle {
	f := p.Func
	function := &functionHandle{name: f.Global.Ref, relocateCost: p.Costs.Relocate}
	pointBefore := func(at ir.Value) public.Point {
		return &pointHandle{owner: function, before: at, frequency: p.Frequencies().Of(f.BlockOf(at))}
	}
	for i := range p.Candidates {
		c := &p.Candidates[i]
		candidate := &candidateHandle{owner: function, index: int32(i), name: f.Describe(c.Value), cost: c.Cost}
		for _, use := range p.Uses(c) {
			if at := f.UsePoint(use); f.CanPrecede(at) {
				candidate.uses = append(candidate.uses, pointBefore(at))
			}
		}
		for _, site := range p.tracer().crossings.Of(int32(i)) {
			for at := range f.ResumePoints(p.Sites[site]) {
				candidate.safepoints = append(candidate.safepoints, pointBefore(at))
			}
		}
		function.candidates = append(function.candidates, candidate)
	}
	return function
}
