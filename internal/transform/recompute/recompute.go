// Package recompute carries out a rematerialization plan: derived pointers are computed again from their bases.
package recompute

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// A Plan is what a heuristic has decided for a function, checked.
type Plan struct {
	Problem remat.Problem
	remat.Plan

	resolved remat.Resolution // for a plan of placements
	inDeopt  dense.Set[ir.Value]
}

// Clones is what was made to recompute pointers.
type Clones struct {
	// Made has every instruction, removed since or not, with the pointer that it stands for if it is one.
	Made []ssarepair.Definition
	// Redefinitions has the clones that stand for a pointer from there on, once SSA is repaired.
	Redefinitions []ssarepair.Definition
	// Replaced has the steps of chains that are then left without a use.
	Replaced []ir.Value
	// StillCrossing has the pointers that offsets could not replace, because a funclet pad uses them.
	StillCrossing []ir.Value
}

// A cloner is the working memory for plans that clone chains.
type cloner struct {
	Clones
	f       *gc.Func
	plan    *Plan
	bases   *bases.PointerToBase
	chain   []ir.Value
	leaving dense.Set[ir.Value]
	// shared has the clone of each step that isShared in the stretch at hand.
	shared   dense.Table[ir.Value, ir.Value]
	isShared dense.Set[ir.Value]
}

// Settings say how to plan.
type Settings struct {
	Heuristic remat.Heuristic
	Costs     remat.Costs
	Arch      facts.Arch
}

// Decide asks the heuristic. The result lasts until the next plan for f.
func Decide(f *ir.Func, settings Settings, sites []ir.Value, live liveness.Sets, pointerToBase *bases.PointerToBase) (*Plan, error) {
	plan := ir.Scratch[Plan](f)
	// The stack map must give the runtime a deopt operand's new value, so it is always relocated.
	plan.inDeopt.Reset(f.NumValues())
	for _, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		for _, v := range deopt {
			plan.inDeopt.Add(v)
		}
	}
	problem := &plan.Problem
	problem.Costs, problem.Arch = settings.Costs, settings.Arch
	problem.Reset(f, sites, live)
	for _, v := range pointerToBase.Pointers() {
		if pointerToBase.IsDerived(v) && !plan.inDeopt.Has(v) {
			problem.Offer(v, pointerToBase.Of(v))
		}
	}
	problem.FindUses()
	plan.Reset()
	err := settings.Heuristic.Plan(problem, &plan.Plan)
	if err == nil {
		err = problem.Validate(&plan.Plan)
	}
	if err == nil && plan.Method == remat.Placed {
		err = problem.Resolve(plan.Placements, &plan.resolved)
	}
	if err != nil {
		return nil, diag.Errorf(f.Global.Pos, "in function %s: %v", f.Global.Ref, err)
	}
	return plan, nil
}

// Apply makes the clones that a plan asks for, and returns the live sets less what they replace.
// Values from firstAdded on were made since the function was prepared.
func Apply(f *gc.Func, plan *Plan, pointerToBase *bases.PointerToBase, firstAdded ir.Value) (liveness.Sets, *Clones, error) {
	sites, live := plan.Problem.Sites, plan.Problem.Live
	if plan.Method == remat.ByOffsets {
		return liveByOffsets(f, sites, pointerToBase, firstAdded)
	}
	r := ir.Scratch[cloner](f.Func)
	r.f, r.plan, r.bases, r.Clones = f, plan, pointerToBase, Clones{Made: r.Made[:0], Redefinitions: r.Redefinitions[:0]}
	r.isShared.Reset(0)
	if plan.Method == remat.Placed {
		r.clonePlaced(live)
	} else {
		r.cloneListed(&plan.Plan, sites, live)
	}
	return live, &r.Clones, nil
}

func (r *cloner) clonePlaced(live liveness.Sets) {
	f := r.f
	for _, stretch := range r.plan.resolved.Stretches {
		r.isShared.Reset(f.NumValues())
		for _, placement := range stretch {
			candidate := &r.plan.Problem.Candidates[placement.Candidate]
			clone := r.cloneChain(candidate, placement.Before)
			r.Redefinitions = append(r.Redefinitions, ssarepair.Definition{Variable: candidate.Value, Value: clone})
			for _, step := range r.chain {
				r.isShared.Add(step)
				r.shared.Set(step, clone)
				clone = f.Arg(clone, 0)
			}
		}
	}
	// These name the variables until SSA is repaired, but must keep nothing alive.
	r.Replaced = r.plan.resolved.Unused
	for _, step := range r.Replaced {
		f.SetArg(step, 0, f.Poison(f.Type(f.Arg(step, 0))))
	}
	stays := &r.leaving
	for site, set := range live {
		stays.Fill(f.NumValues(), r.plan.resolved.Relocated.Of(int32(site)))
		live[site] = slices.DeleteFunc(set, func(v ir.Value) bool { return r.plan.Problem.IndexOf(v) >= 0 && !stays.Has(v) })
	}
}

func (r *cloner) cloneListed(plan *remat.Plan, sites []ir.Value, live liveness.Sets) {
	f := r.f
	r.leaving.Reset(f.NumValues())
	for _, i := range plan.AtUses {
		r.cloneAtUses(&r.plan.Problem.Candidates[i])
		r.leaving.Add(r.plan.Problem.Candidates[i].Value)
	}
	if len(plan.AtUses) > 0 {
		for i, set := range live {
			live[i] = slices.DeleteFunc(set, r.leaving.Has)
		}
	}
	for steps := plan.AfterSites; len(steps) > 0; {
		site := steps[0].Site
		r.leaving.Reset(f.NumValues())
		for ; len(steps) > 0 && steps[0].Site == site; steps = steps[1:] {
			candidate := &r.plan.Problem.Candidates[steps[0].Candidate]
			r.cloneAfter(candidate, sites[site])
			r.leaving.Add(candidate.Value)
		}
		live[site] = slices.DeleteFunc(live[site], r.leaving.Has)
	}
}

func (r *cloner) cloneAtUses(candidate *remat.Candidate) {
	f := r.f
	var user, clone ir.Value
	for _, use := range slices.Backward(r.plan.Problem.Uses(candidate)) {
		if use.User != user {
			user, clone = use.User, r.cloneChain(candidate, use.User)
			r.bases.Set(clone, candidate.Base)
		}
		f.SetArg(user, int(use.Index), clone)
	}
}

func (r *cloner) cloneAfter(candidate *remat.Candidate, site ir.Value) {
	for point := range r.f.ResumePoints(site) {
		r.Redefinitions = append(r.Redefinitions, ssarepair.Definition{Variable: candidate.Value, Value: r.cloneChain(candidate, point)})
	}
}

// cloneChain recomputes a candidate just before an instruction, from its base or from a shared clone.
func (r *cloner) cloneChain(candidate *remat.Candidate, before ir.Value) ir.Value {
	f := r.f
	// Steps may have been replaced by their own clones, which start from the base and not the root.
	r.chain = r.chain[:0]
	pointer := candidate.Base
	for v := candidate.Value; v != candidate.Root && v != candidate.Base; v = f.Arg(v, 0) {
		if r.isShared.Has(v) {
			pointer = r.shared.Get(v)
			break
		}
		r.chain = append(r.chain, v)
	}
	for _, step := range slices.Backward(r.chain) {
		clone := f.Clone(step)
		f.SetArg(clone, 0, pointer)
		f.InsertBefore(clone, before)
		f.NameAfter(clone, step, ".remat", ".remat")
		pointer, r.Made = clone, append(r.Made, ssarepair.Definition{Variable: step, Value: clone})
	}
	return pointer
}
