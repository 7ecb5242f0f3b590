package explain

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A watcher explains functions as one worker rewrites them.
type watcher struct {
	*explainer
	policy safepoints.Policy // only asked about leaves
	debug  ir.DebugInfo
	walker walker
	state
}

// state is what is known of the function at hand.
type state struct {
	f   *ir.Func
	gc  *gc.Strategy
	out *Function

	// From the input.
	originals   []original
	byPos       map[diag.Pos]ir.Value
	calls       []inputCall
	pointerUses []pointerUse
	// pollsEnd is above the ids of the values that place-safepoints made.
	pollsEnd     ir.Value
	madeNames    map[ir.Value]string
	madeByRepair rewrite.Span

	// From the analysis.
	sites []ir.Value
	uses  map[livePair]*use
	// standIns has, for each pointer of the input that is gone, the one that took its place.
	standIns map[ir.Value]ir.Value
	// live is beside the Live of each safepoint, and pointers beside Function.Values.
	live     [][]ir.Value
	pointers []ir.Value
	values   dense.Table[ir.Value, *Value]
	// From the finished rewrite. plannedEnd is above the ids of the values that it planned for.
	plannedEnd ir.Value
	decisions  rewrite.Decisions
}

type livePair struct{ site, pointer ir.Value }

// A use is an instruction that keeps a pointer live.
type use struct {
	line int
	text string
	// as is the name under which the input uses the pointer, if that is another.
	as string
	// isSunk says that the rewrite moved it down, to its branch.
	isSunk bool
}

// Rewriting implements pipeline.Watcher.
func (w *watcher) Rewriting(f *ir.Func) { w.pollsEnd = ir.Value(f.NumValues()) }

// Trace implements pipeline.Watcher.
func (w *watcher) Trace(point rewrite.TracePoint, a *rewrite.Analysis) {
	switch point {
	case rewrite.Normalized:
		w.listRepairs(a)
	case rewrite.LiveSetsFound: // before base phis add uses that are not the program's
		w.findUses(a)
	case rewrite.BasesKeptLive:
		w.listSafepoints(a)
		w.traceValues(a.Bases)
		if w.options.ForHTML {
			w.drawBefore()
		}
	case rewrite.Planned:
		w.noteCosts(a)
		w.plannedEnd = ir.Value(w.f.NumValues())
	case rewrite.Rematerialized:
		w.noteBases(a.Bases)
	case rewrite.Finished:
		w.decisions = a.Decisions()
	}
}

// Done implements pipeline.Watcher.
func (w *watcher) Done(f *ir.Func, warnings []*diag.Diagnostic) {
	w.readOutcome()
	for _, d := range warnings {
		w.out.Warnings = append(w.out.Warnings, w.listed(f.Global, d)...)
	}
	if w.options.Value == "" {
		w.listLeaves()
		return
	}
	w.out.Safepoints = slices.DeleteFunc(w.out.Safepoints, func(s Safepoint) bool { return len(s.Live) == 0 })
	for _, o := range w.originals {
		if isCalled(o.name, w.options.Value) {
			w.out.search.name, w.out.search.typ, w.out.search.holdsGC = o.name, o.typ.String(), w.gc.Holds(o.typ)
		}
	}
}

// sitesOf sorts the sites by the pointers that are live at them.
func sitesOf(f *ir.Func, sites []ir.Value, live [][]ir.Value) *dense.Groups[ir.Value, ir.Value] {
	groups := &dense.Groups[ir.Value, ir.Value]{}
	for i, set := range live {
		for _, v := range set {
			groups.Add(v, sites[i])
		}
	}
	groups.Finish(f.NumValues())
	return groups
}

func (w *watcher) findUses(a *rewrite.Analysis) {
	f, sites, aliases := w.f, sitesOf(w.f, a.Sites, a.Live), w.findStandIns()
	w.uses = map[livePair]*use{}
	w.walker.start(f, w.isPointer)
	for v := range ir.Value(f.NumValues()) {
		if len(sites.Of(v)) == 0 {
			continue
		}
		w.walker.walk(v, nil)
		var described *use // neighbouring sites mostly share one
		var last ir.Value
		for _, site := range sites.Of(v) {
			user := w.walker.useAfter(site)
			if user == 0 {
				continue
			}
			if user != last {
				last, described = user, &use{line: w.line(user), text: w.text.excerpt(f.Pos(user)), as: aliases[livePair{user, v}]}
				described.isSunk = f.Op(user) == ir.OpICmp && w.isOriginal(user) && f.Op(f.Next(user)) == ir.OpBr && w.originals[user].next != f.Next(user)
			}
			w.uses[livePair{site, v}] = described
		}
	}
}

// findStandIns sees which pointers took the place of folded phis and of loads from promoted
// slots. It returns the names that they replaced, by user and new operand.
func (w *watcher) findStandIns() map[livePair]string {
	f, aliases := w.f, map[livePair]string{}
	w.standIns = map[ir.Value]ir.Value{}
	for _, use := range w.pointerUses {
		if standIn := use.operandNow(f); f.Op(use.pointer) == ir.OpInvalid && w.isPointer(standIn) {
			w.standIns[use.pointer], aliases[livePair{use.User, standIn}] = standIn, w.name(use.pointer)
		}
	}
	return aliases
}

func (w *watcher) listSafepoints(a *rewrite.Analysis) {
	f, isPicked := w.f, w.picker(a)
	w.sites = slices.Clone(a.Sites)
	var arguments, deopts dense.Set[ir.Value]
	var position dense.Table[ir.Value, int]
	for i, site := range a.Sites {
		arguments.Reset(f.NumValues())
		deopts.Reset(f.NumValues())
		deopt, _ := f.Bundle(site, "deopt")
		transition, _ := f.Bundle(site, "gc-transition")
		for _, v := range slices.Concat(f.CallArgs(site), transition, []ir.Value{f.Callee(site)}) {
			arguments.Add(v)
		}
		for _, v := range deopt {
			deopts.Add(v)
		}
		set := slices.Clone(a.Live[i])
		slices.SortFunc(set, func(a, b ir.Value) int { return cmp.Or(cmp.Compare(f.Pos(a), f.Pos(b)), cmp.Compare(a, b)) })
		set = slices.DeleteFunc(set, func(v ir.Value) bool { return !isPicked(v) })
		safepoint := Safepoint{Call: w.describeCall(site), Poll: !w.isOriginal(site), Live: make([]Live, len(set))}
		for j, v := range set {
			position.Set(v, j)
			live := Live{
				Name: w.name(v), Base: w.name(a.Bases.Of(v)), Argument: arguments.Has(v), Deopt: deopts.Has(v),
				value: w.valueOf(v), use: w.uses[livePair{site, v}],
			}
			if live.use != nil {
				live.UsedOn = live.use.line
			}
			if f.Op(a.Bases.Of(v)).IsConstant() {
				live.Action = Constant
			}
			live.value.isDeopt = live.value.isDeopt || live.Deopt
			safepoint.Live[j] = live
		}
		for _, v := range a.Live[i] {
			if base := a.Bases.Of(v); base != v && f.Op(base).IsLocal() && isPicked(base) {
				live := &safepoint.Live[position.Get(base)]
				live.BaseOf = append(live.BaseOf, w.name(v))
			}
		}
		w.out.Safepoints, w.live = append(w.out.Safepoints, safepoint), append(w.live, set)
	}
}

// picker returns a test for the pointers that Options.Value asks about: the value
// of that name, what took its place, and what was made for it.
func (w *watcher) picker(a *rewrite.Analysis) func(ir.Value) bool {
	asked := w.options.Value
	if asked == "" {
		return func(ir.Value) bool { return true }
	}
	picked := make([]bool, w.f.NumValues())
	for _, v := range a.Bases.Pointers() {
		picked[v] = isCalled(w.name(v), asked) || !w.isOriginal(v) && isCalled(w.madeFor(v), asked)
		w.out.search.liveAtCalls = append(w.out.search.liveAtCalls, w.name(v))
	}
	for gone, standIn := range w.standIns {
		picked[standIn] = picked[standIn] || isCalled(w.name(gone), asked)
	}
	return func(v ir.Value) bool { return picked[v] }
}

// noteCosts takes the costs that the heuristic goes by.
func (w *watcher) noteCosts(a *rewrite.Analysis) {
	_, isLLVM := w.config.Rewrite.Heuristic.(remat.LLVM)
	for i, set := range w.live {
		for j, v := range set {
			switch live, index := &w.out.Safepoints[i].Live[j], a.Problem.IndexOf(v); {
			case a.Plan.Method == remat.ByOffsets:
				live.hasOffset = true
			case index >= 0 && isLLVM:
				live.Cost = new(a.Problem.Candidates[index].LLVMCost)
			case index >= 0:
				live.Cost = new(a.Problem.Candidates[index].Cost)
			}
		}
	}
}

// noteBases catches up with a heuristic that has taken some pointers for their own bases.
func (w *watcher) noteBases(pointerToBase *bases.PointerToBase) {
	for i, set := range w.live {
		for j, v := range set {
			if live := &w.out.Safepoints[i].Live[j]; pointerToBase.Of(v) == v {
				live.Base, live.value.base = live.Name, live.value
			}
		}
	}
}
