package rewrite

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A cloner carries out a rematerialization plan.
type cloner struct {
	chain   []ir.Value
	leaving dense.Set[ir.Value]
	// resolved is for a plan of placements, and shared has the clone of each step that isShared in the stretch at hand.
	resolved remat.Resolution
	shared   dense.Table[ir.Value, ir.Value]
	isShared dense.Set[ir.Value]
	// made has every instruction that was made to recompute a pointer, removed since or not.
	made []ir.Value
	// redefinitions has the clones that stand for a pointer from there on.
	redefinitions []redefinition
}

// A redefinition is an instruction whose value a variable takes.
type redefinition struct{ variable, value ir.Value }

func (r *Rewriter) planRematerialization(sites []ir.Value, live liveness.Sets) (*remat.Plan, error) {
	f, problem, inDeopt := r.f, &r.problem, &r.clones.leaving
	// The stack map must give the runtime a deopt operand's new value, so it is always relocated.
	inDeopt.Reset(f.NumValues())
	for _, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		for _, v := range deopt {
			inDeopt.Add(v)
		}
	}
	problem.Costs, problem.Arch = r.options.Costs, r.target.Arch()
	problem.Reset(f, sites, live)
	for _, v := range r.bases.order {
		if base := r.bases.Of(v); base != v && !f.Op(base).IsConstant() && !inDeopt.Has(v) {
			problem.Offer(v, base)
		}
	}
	problem.FindUses()
	r.plan.Reset()
	r.clones.resolved.Unused = nil
	err := r.options.Heuristic.Plan(problem, &r.plan)
	if err == nil && r.plan.Method == remat.Placed {
		err = problem.Resolve(r.plan.Placements, &r.clones.resolved)
	}
	if err != nil {
		return nil, diag.Errorf(f.Global.Pos, "in function %s: %v", f.Global.Ref, err)
	}
	return &r.plan, nil
}

// rematerialize makes the clones that a plan asks for, and takes what they replace out of the live sets.
func (r *Rewriter) rematerialize(plan *remat.Plan, sites []ir.Value, live liveness.Sets) (liveness.Sets, error) {
	c := &r.clones
	c.redefinitions, c.made = c.redefinitions[:0], c.made[:0]
	c.isShared.Reset(0)
	switch plan.Method {
	case remat.Listed:
		r.cloneListed(plan, sites, live)
	case remat.Placed:
		r.clonePlaced(live)
	case remat.ByOffsets:
		return r.carryOffsets(sites)
	}
	return live, nil
}

func (r *Rewriter) clonePlaced(live liveness.Sets) {
	f, c := r.f, &r.clones
	for _, stretch := range c.resolved.Stretches {
		c.isShared.Reset(f.NumValues())
		for _, placement := range stretch {
			candidate := &r.problem.Candidates[placement.Candidate]
			clone := r.cloneChain(candidate, placement.Before)
			c.redefinitions = append(c.redefinitions, redefinition{candidate.Value, clone})
			for _, step := range c.chain {
				c.isShared.Add(step)
				c.shared.Set(step, clone)
				clone = f.Arg(clone, 0)
			}
		}
	}
	// These name the variables until SSA is repaired, but must keep nothing alive.
	for _, step := range c.resolved.Unused {
		f.SetArg(step, 0, f.Poison(f.Type(f.Arg(step, 0))))
	}
	stays := &c.leaving
	for site, set := range live {
		stays.Reset(f.NumValues())
		for _, v := range c.resolved.Relocated.Of(int32(site)) {
			stays.Add(v)
		}
		live[site] = slices.DeleteFunc(set, func(v ir.Value) bool { return r.problem.IndexOf(v) >= 0 && !stays.Has(v) })
	}
}

// removeReplacedChains removes the steps for which a plan of placements has left no use.
func (r *Rewriter) removeReplacedChains() {
	for _, step := range r.clones.resolved.Unused {
		r.discard(step)
	}
	r.replace.Apply(r.f)
}

func (r *Rewriter) cloneListed(plan *remat.Plan, sites []ir.Value, live liveness.Sets) {
	f, c := r.f, &r.clones
	c.leaving.Reset(f.NumValues())
	for _, i := range plan.AtUses {
		r.cloneAtUses(&r.problem.Candidates[i])
		c.leaving.Add(r.problem.Candidates[i].Value)
	}
	if len(plan.AtUses) > 0 {
		for i, set := range live {
			live[i] = slices.DeleteFunc(set, c.leaving.Has)
		}
	}
	for steps := plan.AfterSites; len(steps) > 0; {
		site := steps[0].Site
		c.leaving.Reset(f.NumValues())
		for ; len(steps) > 0 && steps[0].Site == site; steps = steps[1:] {
			candidate := &r.problem.Candidates[steps[0].Candidate]
			r.cloneAfter(candidate, sites[site])
			c.leaving.Add(candidate.Value)
		}
		live[site] = slices.DeleteFunc(live[site], c.leaving.Has)
	}
}

func (r *Rewriter) cloneAtUses(candidate *remat.Candidate) {
	f := r.f
	var user, clone ir.Value
	for _, use := range slices.Backward(r.problem.Uses(candidate)) {
		if use.User != user {
			user, clone = use.User, r.cloneChain(candidate, use.User)
			r.bases.base.Set(clone, candidate.Base)
		}
		f.SetArg(user, int(use.Index), clone)
	}
}

func (r *Rewriter) cloneAfter(candidate *remat.Candidate, site ir.Value) {
	c := &r.clones
	for point := range remat.ResumePoints(r.f, site) {
		c.redefinitions = append(c.redefinitions, redefinition{candidate.Value, r.cloneChain(candidate, point)})
	}
}

// cloneChain recomputes a candidate just before an instruction, from its base or from a shared clone.
func (r *Rewriter) cloneChain(candidate *remat.Candidate, before ir.Value) ir.Value {
	f, c := r.f, &r.clones
	// Steps may have been replaced by their own clones, which start from the base and not the root.
	c.chain = c.chain[:0]
	pointer := candidate.Base
	for v := candidate.Value; v != candidate.Root && v != candidate.Base; v = f.Arg(v, 0) {
		if c.isShared.Has(v) {
			pointer = c.shared.Get(v)
			break
		}
		c.chain = append(c.chain, v)
	}
	for _, step := range slices.Backward(c.chain) {
		clone := f.Clone(step)
		f.SetArg(clone, 0, pointer)
		f.InsertBefore(clone, before)
		f.NameAfter(clone, step, ".remat", ".remat")
		pointer, c.made = clone, append(c.made, clone)
	}
	return pointer
}

// tokenPad returns the landing pad on which an invoke's relocates can hang, or 0 if there is none.
func (r *Rewriter) tokenPad(invoke ir.Value) ir.Value {
	pad := r.f.FirstNonPhi(r.f.Targets(invoke)[1])
	if r.f.Op(pad) != ir.OpLandingPad || r.f.Type(pad) != ir.Token {
		return 0
	}
	return pad
}
