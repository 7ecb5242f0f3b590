package rewrite

import "github.com/rs4gc/rs4gc/internal/ir"

// repairSSA makes every use of a pointer see its latest relocation or clone.
func (r *Rewriter) repairSSA() {
	f, p := r.f, &r.repair
	p.reset(f)
	for _, definitions := range [...][]redefinition{r.statepoints.relocates, r.clones.redefinitions} {
		for _, d := range definitions {
			p.redefine(r.replace.Resolve(d.variable), d.value)
		}
	}
	r.replace.Apply(f)
	if r.options.ClobberNonLive {
		r.clobberNonLive()
	}
	if len(p.variables) > 1 {
		r.runRepair()
	}
	if r.found.hasDebugUses {
		r.dropStaleDebugUses()
	}
}

// clobberNonLive sets every variable to null just after each statepoint. Those
// that the statepoint relocates or that are cloned get their values back at once.
func (r *Rewriter) clobberNonLive() {
	f, p := r.f, &r.repair
	clobberBefore := func(point ir.Value) {
		for _, v := range p.variables[1:] {
			p.redefine(v.original, p.copyOf(f.Zero(f.Type(v.original)), point))
		}
	}
	for _, statepoint := range r.statepoints.made {
		if f.Op(statepoint) != ir.OpInvoke {
			clobberBefore(f.Next(statepoint))
			continue
		}
		clobberBefore(f.InsertionPoint(f.Targets(statepoint)[0]))
		if pad := r.tokenPad(statepoint); pad != 0 {
			clobberBefore(f.Next(pad))
		}
	}
}

// dropStaleDebugUses poisons the debug uses of pointers that no statepoint
// relocated because nothing else needed them. A debugger then shows "optimized
// out" in place of an address from which the object has moved.
//
// Time is cut into eras at each statepoint and wherever paths from different
// eras meet. A pointer is good in the era in which it was defined.
func (r *Rewriter) dropStaleDebugUses() {
	f, walk := r.f, &r.repair.frontier
	var collecting []ir.Block
	for _, statepoint := range r.statepoints.made {
		collecting = append(collecting, f.BlockOf(statepoint))
	}
	walk.start(f, collecting)
	for _, b := range f.ReversePostorder() {
		walk.include(b)
	}
	isMeeting := make([]bool, f.NumBlocks())
	for _, b := range walk.findJoins(f, collecting) {
		isMeeting[b] = true
	}

	dom, eras := f.Dominators(), int32(0)
	lastEra, born := make([]int32, f.NumBlocks()), make([]int32, f.NumValues())
	for _, b := range f.ReversePostorder() {
		era := lastEra[dom.Parent(b)]
		if isMeeting[b] {
			eras++
			era = eras
		}
		check := func(user ir.Value) {
			for i, v := range f.Args(user) {
				if f.Op(v).IsLocal() && r.isGCPointer(v) && (born[v] != era || !dom.Dominates(f.DefiningBlock(v), b)) {
					f.SetArg(user, i, f.Poison(f.Type(v)))
				}
			}
		}
		for v := range f.Instrs(b) {
			switch intrinsic := f.Intrinsic(v); {
			case f.Op(v) == ir.OpDebugRecord:
				check(v)
			case intrinsic == ir.DebugValue || intrinsic == ir.DebugDeclare:
				for _, arg := range f.CallArgs(v) {
					if f.Op(arg) == ir.OpMetadataText {
						check(arg)
					}
				}
			case intrinsic == ir.GCStatepoint:
				eras++
				era = eras
			}
			born[v] = era
		}
		lastEra[b] = era
	}
}
