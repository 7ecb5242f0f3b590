package hazards

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Some mistakes of a front end show only when a call is set beside its callee: a leaf that
// collects, a function that lacks its gc attribute, and a pointer that is passed off as a base.
// Each function leaves a Summary as it goes by, and OfModule joins them. Only a function
// that is then under suspicion is read again.

// A Summary is what a function's callers and callees need to know of it.
type Summary struct {
	function *ir.Global
	strategy *gc.Strategy // nil if it is not managed
	// collects says that it calls unseen code that may collect.
	collects bool
	// callees are the functions of the module that it calls, and trusted those that it calls as leaves.
	callees, trusted []*ir.Global
	// indirect are the types of its indirect calls that pass on a pointer of another address space.
	indirect []*ir.Type
	// bases are the pointers that the collector is shown, and results the sret memory that some frame must report.
	bases, results traffic
	// exits are the addresses in disguise that it passes or returns.
	exits []handover
	// converts says that it is not managed and casts a pointer of another address space, so that it may have exits.
	converts bool
}

// Summarize looks at the calls of f. Its strategy is nil if it is not managed.
func Summarize(f *ir.Func, strategy *gc.Strategy, leaves *gc.Leaves) *Summary {
	s := &Summary{function: f.Global, strategy: strategy}
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() {
			s.converts = s.converts || strategy == nil && f.Op(v).IsCast() && f.Type(f.Arg(v, 0)).Space != 0
			continue
		}
		callee, isTrusted := calleeOf(f, v, leaves)
		if callee != nil {
			s.noteResultMemory(f, v, callee)
		}
		switch {
		case callee == nil:
			s.collects = s.collects || !isTrusted
			if !isTrusted && f.Op(f.Callee(v)).IsLocal() && passesObject(f, v) {
				s.indirect = append(s.indirect, f.Call(v).Signature)
			}
		case isTrusted:
			s.trusted = append(s.trusted, callee)
		default:
			s.callees = append(s.callees, callee)
		}
	}
	s.callees, s.trusted = slices.Compact(s.callees), slices.Compact(s.trusted)
	return s
}

// calleeOf returns the function of the module that a call runs, if it names one, and whether the call is taken not to collect.
func calleeOf(f *ir.Func, call ir.Value, leaves *gc.Leaves) (callee *ir.Global, isTrusted bool) {
	target, reason := f.Callee(call), leaves.Reason(f, call)
	switch reason {
	case gc.AlreadyStatepoint:
		target = f.Arg(call, ir.StatepointTarget)
	case gc.Library:
		target = cmp.Or(gc.Callback(f, call), target)
	}
	callee = gc.FunctionAt(f, target)
	if callee != nil && !callee.IsDefinedFunction() {
		callee = nil
	}
	if callee == nil && isBarrier(f, call) {
		return nil, true
	}
	return callee, reason != gc.NotLeaf && reason != gc.AlreadyStatepoint && reason != gc.MustTail
}

// isBarrier reports a call by which an unmanaged helper hands an object to the runtime, as barriers and reference counts do.
func isBarrier(f *ir.Func, call ir.Value) bool {
	return f.Global.GC == "" && f.CalledFunction(call) != nil && passesObject(f, call)
}

func passesObject(f *ir.Func, call ir.Value) bool {
	return slices.ContainsFunc(f.CallArgs(call), func(arg ir.Value) bool { return f.Type(arg).Space != 0 })
}

// A linker joins the summaries of a module.
type linker struct {
	leaves    *gc.Leaves
	summaries map[*ir.Global]*Summary
	// collects has the functions under which a collection may happen.
	collects map[*ir.Global]bool
	// strategies has the collector of each function that is managed, or that runs among those that are.
	strategies map[*ir.Global]*gc.Strategy
}

// OfModule returns the warnings that take more than one function to see. Read gives a verified body, or nil.
func OfModule(summaries []*Summary, leaves *gc.Leaves, read func(*ir.Global) *ir.Func) []*diag.Diagnostic {
	return slices.Concat(ofUnseenCollections(summaries, leaves, read), ofHandovers(summaries), ofResultMemory(summaries), ofExits(summaries, leaves, read))
}

func ofUnseenCollections(summaries []*Summary, leaves *gc.Leaves, read func(*ir.Global) *ir.Func) (warnings []*diag.Diagnostic) {
	isUnmanaged := func(g *ir.Global) bool { return g.GC == "" }
	isManaged := func(g *ir.Global) bool { return g.GC != "" }
	mayHaveOne := func(s *Summary) bool {
		if s.strategy == nil {
			return slices.ContainsFunc(s.callees, isManaged)
		}
		return len(s.trusted)+len(s.indirect) > 0 || slices.ContainsFunc(s.callees, isUnmanaged)
	}
	if !slices.ContainsFunc(summaries, mayHaveOne) {
		return nil
	}
	l := &linker{leaves: leaves, summaries: map[*ir.Global]*Summary{}}
	for _, s := range summaries {
		l.summaries[s.function] = s
	}
	l.findCollectors(summaries)
	l.findStrategies(summaries)
	for _, s := range summaries {
		if !l.isSuspect(s) {
			continue
		}
		body := read(s.function)
		if body != nil {
			warnings = append(warnings, l.inspect(gc.Manage(body, l.strategies[s.function]), s)...)
		}
	}
	return warnings
}

func (l *linker) findCollectors(summaries []*Summary) {
	l.collects = map[*ir.Global]bool{}
	callers := map[*ir.Global][]*ir.Global{}
	var stack []*ir.Global
	for _, s := range summaries {
		for _, callees := range [...][]*ir.Global{s.callees, s.trusted} {
			for _, callee := range callees {
				callers[callee] = append(callers[callee], s.function)
			}
		}
		if s.collects {
			stack = append(stack, s.function)
		}
	}
	for len(stack) > 0 {
		g := dense.Pop(&stack)
		if !l.collects[g] {
			l.collects[g], stack = true, append(stack, callers[g]...)
		}
	}
}

// findStrategies takes in the unmanaged functions that call managed ones, or may be called by them.
// The others may be the runtime's, or be meant for inlining.
func (l *linker) findStrategies(summaries []*Summary) {
	l.strategies = map[*ir.Global]*gc.Strategy{}
	byType := map[*ir.Type]*gc.Strategy{}
	for _, s := range summaries {
		for _, signature := range s.indirect {
			byType[signature] = cmp.Or(byType[signature], s.strategy)
		}
	}
	var stack []*Summary
	for _, s := range summaries {
		strategy := s.strategy
		if s.function.GC == "" && !s.function.FnAttrs.Has(ir.GCLeaf) {
			strategy = byType[s.function.ValueType]
			for _, callee := range s.callees {
				if called := l.summaries[callee]; called != nil {
					strategy = cmp.Or(strategy, called.strategy)
				}
			}
		}
		if strategy != nil {
			l.strategies[s.function], stack = strategy, append(stack, s)
		}
	}
	for len(stack) > 0 {
		s := dense.Pop(&stack)
		for _, callee := range s.callees {
			if l.strategies[callee] == nil && callee.GC == "" && l.summaries[callee] != nil {
				l.strategies[callee], stack = l.strategies[s.function], append(stack, l.summaries[callee])
			}
		}
	}
}

func (l *linker) isSuspect(s *Summary) bool {
	if s.strategy == nil {
		return l.strategies[s.function] != nil && l.collects[s.function]
	}
	return slices.ContainsFunc(s.trusted, func(callee *ir.Global) bool { return l.collects[callee] })
}

// inspect looks for a pointer that waits out a call that collects and has no statepoint.
func (l *linker) inspect(f *gc.Func, s *Summary) []*diag.Diagnostic {
	found := safepoints.Policy{Leaves: l.leaves}.Survey(f)
	found.Sites, found.Statepoints, found.Patchpoints = nil, nil, nil
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() {
			continue
		}
		callee, isTrusted := calleeOf(f.Func, v, l.leaves)
		collects := l.collects[callee] || callee == nil && !isTrusted
		if collects && (isTrusted || s.strategy == nil) && f.IsReachable(f.BlockOf(v)) {
			found.Sites = append(found.Sites, v)
		}
	}
	r := &inspector{f: f, found: found, traits: provenance.Of(f)}
	held, call := r.firstHeld()
	switch {
	case held == 0:
	case s.strategy == nil:
		r.warnAt(diag.MissingGC, call, `%s is needed after %s, which may collect, but this function has no gc attribute, so nothing is relocated; give it one, or %s`,
			f.Describe(held), f.DescribeCall(call), leafAdvice)
	default:
		callee, _ := calleeOf(f.Func, call, l.leaves)
		r.warnAt(diag.FalseLeaf, call, `%s is needed after %s, which is taken for a leaf, but %s makes a call that may collect; drop "gc-leaf-function", or mark what it calls too`,
			f.Describe(held), f.DescribeCall(call), callee.Ref)
		r.noteAt(callee.Pos, "%s is defined here", callee.Ref)
	}
	return r.messages
}

// firstHeld returns a GC pointer, a slot with one or an address that is needed after one of the sites.
func (r *inspector) firstHeld() (held, call ir.Value) {
	if len(r.found.Sites) == 0 {
		return 0, 0
	}
	r.eachCrossing(r.found.Sites, r.traits.HoldsMovable, func(v, site ir.Value) {
		held, call = cmp.Or(held, v), cmp.Or(call, site)
	})
	if held != 0 {
		return held, call
	}
	memory := slots.Find(r.f, r.found)
	for _, s := range memory.WithPointers() {
		if memory.HoldsAcrossCollection(s) {
			return s.Memory, r.found.Sites[0]
		}
	}
	if flow := addresses.Trace(r.f, r.found); flow != nil {
		if stale := flow.StaleUses(); len(stale) > 0 {
			return stale[0].Conversion, stale[0].Safepoint
		}
	}
	return 0, 0
}
