package contract

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file finds the collections that have no statepoint: under a call that is taken for a leaf, and in a function
// that lacks its gc attribute. Only the solved call graph shows them, so such a function is read a second time.

// InspectUnmanaged summarizes a function that has no collector. It guesses that all its calls collect if one is of
// managed code or if that makes no difference, and otherwise that none does. Conclude reads it again if the guess is wrong.
func (m *Module) InspectUnmanaged(f *gc.Func, found *safepoints.Survey, memory *slots.Memory) *Function {
	callees, isPlain := calleesOf(f, found)
	callsManaged := slices.ContainsFunc(callees, func(g *ir.Global) bool { return g.GC != "" })
	if isPlain && (callsManaged || len(f.Params)+len(found.Allocas) == 0) {
		in := m.newInspection(f, found)
		if held, _ := in.firstHeld(memory); held == 0 {
			fn := in.concludeUnmanaged(memory)
			if fn.isTakenToCollect = true; in.Flow == nil && fn.IgnoresCollections() {
				return fn
			}
			if fn.assumed = callees; callsManaged {
				return fn
			}
		}
	}
	calm := *found
	calm.Sites, calm.Statepoints, calm.Unwrapped = nil, nil, nil
	return m.newInspection(f, &calm).concludeUnmanaged(memory)
}

func (in *Inspection) concludeUnmanaged(memory *slots.Memory) *Function {
	in.findInteriors()
	in.conclude(false, memory, nil)
	return in.Function
}

// calleesOf returns the functions of the module that the sites call, and whether there are sites and inspectAgain would take them as they are.
func calleesOf(f *gc.Func, found *safepoints.Survey) (callees []*ir.Global, isPlain bool) {
	for _, site := range found.Sites {
		if returnsArgument(f, site, nil) {
			return nil, false
		}
		if callee := gc.FunctionAt(f.Func, f.Callee(site)); callee != nil && callee.IsDefinedFunction() {
			callees = append(callees, callee)
		}
	}
	return callees, f.Global.GC == "" && len(found.Sites) > 0 && len(found.Statepoints)+len(found.Unwrapped) == 0
}

func needsSecondLook(graph *escape.CallGraph, fn *Function) bool {
	if fn.isManaged || fn.isTakenToCollect {
		return slices.ContainsFunc(fn.Leaves, graph.Collects) || slices.ContainsFunc(fn.assumed, func(g *ir.Global) bool { return !graph.Collects(g) })
	}
	// One that does not run among managed code may be the runtime's own.
	return fn.Function.GC == "" && graph.Collects(fn.Function) && graph.RunsAmongManaged(fn.Function)
}

// inspectAgain looks for a pointer that waits out an unseen collection. For an unmanaged function it also gives a new summary.
func (m *Module) inspectAgain(f *gc.Func, fn *Function, graph *escape.CallGraph, safepointCallees map[*ir.Global]bool) (*diag.Diagnostic, *Function) {
	found := m.Policy.Survey(f)
	found.Sites, found.Statepoints, found.Unwrapped = nil, nil, nil
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() || !f.IsReachable(f.BlockOf(v)) {
			continue
		}
		callee, isLeaf := escape.Callee(f.Func, v, m.Policy.Leaves)
		collects := callee != nil && graph.Collects(callee) || callee == nil && !isLeaf
		if collects && (isLeaf || !fn.isManaged) && !gc.IsJump(f.Func, v) && !returnsArgument(f, v, safepointCallees) {
			found.Sites = append(found.Sites, v)
		}
	}
	if len(found.Sites) == 0 && !fn.isTakenToCollect {
		return nil, fn
	}
	memory, in := m.Slots(f, found), m.newInspection(f, found)
	if !fn.isManaged {
		fn = in.concludeUnmanaged(memory)
	}
	held, call := in.firstHeld(memory)
	switch {
	case held == 0:
		return nil, fn
	case !fn.isManaged:
		return f.Warningf(diag.MissingGC, call, `%s is needed after %s, which may collect, but this function has no gc attribute, so nothing is relocated; give it one, or %s`,
			f.Describe(held), f.DescribeCall(call), leafAdvice), fn
	}
	callee, _ := escape.Callee(f.Func, call, m.Policy.Leaves)
	return f.Warningf(diag.FalseLeaf, call, `%s is needed after %s, which is taken for a leaf, but %s makes a call that may collect; drop "gc-leaf-function", or mark what it calls too`,
		f.Describe(held), f.DescribeCall(call), callee.Ref).Notef(callee.Pos, "%s is defined here", callee.Ref), fn
}

// returnsArgument reports a call by which an unmanaged helper hands the runtime a pointer, and at once returns that pointer, as
// one that counts references does. Such a helper means that the callee does not move objects, and is believed unless
// managed code makes a safepoint of the same callee.
func returnsArgument(f *gc.Func, call ir.Value, safepointCallees map[*ir.Global]bool) bool {
	callee, next := f.CalledFunction(call), f.Next(call)
	if f.Global.GC != "" || callee == nil || callee.IsDefinedFunction() || callee.GC != "" || safepointCallees[callee] || f.Type(call) != ir.Void || f.Op(next) != ir.OpRet {
		return false
	}
	return len(f.Args(next)) > 0 && f.IsGCPointer(f.Arg(next, 0)) && slices.Equal(f.CallArgs(call), f.Args(next))
}

// firstHeld returns a GC pointer, a slot with one or an address that is needed after one of the sites.
func (in *Inspection) firstHeld(memory *slots.Memory) (held, call ir.Value) {
	if in.Flow != nil {
		if stale := in.Flow.StaleUses(); len(stale) > 0 {
			return stale[0].Conversion, stale[0].Safepoint
		}
	}
	for v := range ir.Value(in.f.NumValues()) {
		if in.f.Op(v).IsLocal() && in.f.HoldsGCPointer(v) { // most such functions have none
			eachCrossing(in.f, in.found.Sites, in.traits.HoldsMovable, func(v, site ir.Value) {
				held, call = cmp.Or(held, v), cmp.Or(call, site)
			})
			break
		}
	}
	for _, s := range memory.WithPointers() {
		if held == 0 && len(in.found.Sites) > 0 && memory.HoldsAcrossCollection(s) {
			return s.Memory, in.found.Sites[0]
		}
	}
	return held, call
}
