// Package contract decides whether a module keeps the contract for front ends. Both the rewrite and the checker call it.
//
// A GC pointer is safe while it keeps its type: in an SSA value, or in a GC-typed word of the heap, of a reported slot
// or of a global. There are four ways out, and each is followed to its end:
//
//	The way out                                  Within a function    Between functions
//	It becomes a number or a raw pointer         addresses            Sources, against stale uses
//	It is put in memory that no root describes   slots                Objects, against their accesses
//	It is no base where a base is expected       provenance           Sources, against the use Base
//	It crosses a collection with no statepoint   values.go            the call graph (collections.go)
//
// Inspect judges what one function shows, and leaves an escape.Summary of the rest. Conclude solves those summaries
// once, and judges each Source and Object by the facts at its node. For example, in
//
//	define void @fill(ptr %state) gc "statepoint-example" {
//	  %p = call ptr addrspace(1) @allocate()
//	  store ptr addrspace(1) %p, ptr %state
//	  ret void
//	}
//	define void @f(ptr %init) gc "statepoint-example" {
//	  %bytes = alloca [16 x i8]
//	  call void %init(ptr %bytes)   ; the address of @fill is taken somewhere
//	  call void @poll()
//	  ...
//
// Inspect finds no fault in either function, and notes that %bytes has no cell and is exposed to a collection.
// Conclude finds among its accesses the store of a GC pointer, and reports it.
//
// Where the module leaves several things possible, the worst counts. Nothing here edits a function or knows
// the form of roots: the caller says which slots the collector will update.
package contract

import (
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Module is the analysis of one module. It is safe for concurrent use.
type Module struct {
	IR     *ir.Module
	Policy safepoints.Policy
	// StrategyOf returns the collector of a function. One that has none is held to that of the first that has.
	StrategyOf func(*ir.Global) *gc.Strategy
	// EachBody reads and verifies functions, and visits those that are valid, maybe several at once.
	EachBody func(functions []*ir.Global, visit func(i int, f *ir.Func))
	// ReadInitializer reads the initializer of a variable as a constant of f.
	ReadInitializer func(variable *ir.Global, f *ir.Func) (ir.Value, error)
	// GetsPolls says that managed functions will collect where their source does not show it.
	GetsPolls bool
	// IsAsserted says that the user has asserted what --repair-addresses does.
	IsAsserted bool
	// ListsGlobals says that the collector is shown every global whose type has a GC pointer.
	ListsGlobals bool

	callees     *escape.Graph
	findCallees sync.Once
	used        sync.Map // of *ir.Global
	findUsed    sync.Once
}

// MayBeCalled reports whether the module shows a way to call a function. The first question has all bodies read.
func (m *Module) MayBeCalled(function *ir.Global) bool {
	m.findUsed.Do(func() {
		m.EachBody(m.functions(func(*ir.Global) bool { return true }), func(_ int, f *ir.Func) {
			for v := range ir.Value(f.NumValues()) {
				if g := f.GlobalOf(v); g != nil {
					m.used.Store(g, true)
				}
			}
		})
		for _, item := range m.IR.Items {
			for _, g := range escape.NamedBy(m.IR, item.Global) {
				m.used.Store(g, true)
			}
		}
	})
	_, isUsed := m.used.Load(function)
	return isUsed
}

func (m *Module) functions(isWanted func(*ir.Global) bool) (functions []*ir.Global) {
	for _, item := range m.IR.Items {
		if g := item.Global; g != nil && g.IsDefinedFunction() && isWanted(g) {
			functions = append(functions, g)
		}
	}
	return functions
}

// isFinal reports whether a function will run as its source has it.
func (m *Module) isFinal(g *ir.Global) bool {
	return !g.IsInterposable() && (!m.GetsPolls || g.GC == "")
}

// Slots returns the slots of f, with what its callees do to them.
func (m *Module) Slots(f *gc.Func, found *safepoints.Survey) *slots.Memory {
	return m.slotContext().Find(f, found)
}

func (m *Module) slotContext() slots.Context {
	return slots.Context{Leaves: m.Policy.Leaves, Effects: m.effectsOf}
}

// effectsOf serves the rewrite, which cannot wait for Conclude. So the first slot that is passed to a function
// of the module has all functions with a native pointer parameter read ahead of their turn, and solved.
func (m *Module) effectsOf(callee *ir.Global, param int) (effects escape.Effects, mayCollect, isKnown bool) {
	if !m.isFinal(callee) {
		return effects, true, false
	}
	m.findCallees.Do(func() {
		strategy := m.StrategyOf(callee)
		isNative := func(t *ir.Type) bool { return t.Kind == ir.PointerKind && !strategy.IsPointer(t) }
		functions := m.functions(func(g *ir.Global) bool { return m.isFinal(g) && slices.ContainsFunc(g.ValueType.Params, isNative) })
		summaries := make([]*escape.Summary, len(functions))
		m.EachBody(functions, func(i int, body *ir.Func) {
			f := gc.Manage(body, m.StrategyOf(body.Global))
			summaries[i] = m.newInspection(f, m.Policy.Survey(f)).summarize(escape.DirectCalls, false, nil)
		})
		m.callees = escape.Solve(m.IR, strategy, slices.DeleteFunc(summaries, func(s *escape.Summary) bool { return s == nil }), escape.DirectCalls)
	})
	return m.callees.ParamEffects(callee, param)
}

// An Inspection is what one function shows. It lasts until the function is edited, except as its methods say.
type Inspection struct {
	// Messages are the faults so far. Finish adds the last.
	Messages []*diag.Diagnostic
	// Flow is nil if the function has no address. Stale are the uses that rely on one that is out of date.
	Flow  *addresses.Flow
	Stale []addresses.StaleUse
	// Function is for Conclude, and lasts.
	Function *Function

	module *Module
	f      *gc.Func
	found  *safepoints.Survey
	epochs *safepoints.Epochs // nil if nothing collects
	traits *provenance.Traits
	deferred
	// cursors are the loads of allocation pointers, once they are needed.
	cursors    map[ir.Value]bool
	cursorUses map[ir.Value]cursorUses
}

// A Function is what Conclude needs to know of one.
type Function struct {
	*escape.Summary
	strategy  *gc.Strategy
	isManaged bool
	// isRewritten says that it came with statepoints, and hasRecords that some have frame records.
	isRewritten, hasRecords bool
	// isTakenToCollect says that it is unmanaged, and was read as if all its calls collected. That matters for those of assumed.
	isTakenToCollect bool
	assumed          []*ir.Global
	// objects is beside Summary.Objects.
	objects []object
	deferred
}

func (m *Module) newInspection(f *gc.Func, found *safepoints.Survey) *Inspection {
	in := &Inspection{module: m, f: f, found: found, traits: provenance.Of(f)}
	in.traits.IsRewritten = found.IsRewritten()
	if len(found.Collections()) > 0 {
		in.epochs = found.Epochs(f.Func)
	}
	in.Flow = addresses.Trace(f, found, addresses.Options{Epochs: in.epochs, Traits: in.traits, TrustsBoxes: m.IsAsserted})
	return in
}

// Inspect judges a managed function. Reported are the slots whose pointers the collector will update where they are.
func (m *Module) Inspect(f *gc.Func, found *safepoints.Survey, memory *slots.Memory, reported map[*slots.Slot]bool) *Inspection {
	in := m.newInspection(f, found)
	in.judgeSlots(memory, reported)
	in.judgeAddresses()
	in.conclude(true, memory, reported)
	return in
}

func (in *Inspection) conclude(isManaged bool, memory *slots.Memory, reported map[*slots.Slot]bool) {
	// A repair keeps the object of an address alive.
	var kept []ir.Value
	if len(in.Stale) > 0 {
		for v := range in.f.AllInstrs() {
			if in.Flow.IsConversion(v) {
				kept = append(kept, in.f.Arg(v, 0))
			}
		}
	}
	in.Function = &Function{Summary: in.summarize(escape.WholeModule, isManaged, kept), strategy: in.f.Strategy, isManaged: isManaged, deferred: in.deferred}
	in.Function.isRewritten, in.Function.hasRecords = in.found.IsRewritten(), in.found.HasFrameRecords
	in.describeObjects(memory, reported)
}

func (in *Inspection) summarize(scope escape.Scope, isManaged bool, kept []ir.Value) *escape.Summary {
	return escape.Summarize(in.f, escape.Request{
		Scope: scope, Found: in.found, Epochs: in.epochs, Leaves: in.module.Policy.Leaves, IsFinal: in.module.isFinal,
		IsManaged: isManaged, OriginOf: in.classify, HasAddresses: in.Flow != nil, IsAddress: in.Flow.Moves, Kept: kept,
	})
}

func (in *Inspection) report(name diag.Name, v ir.Value, format string, args ...any) *diag.Diagnostic {
	d := in.f.Warningf(name, v, format, args...)
	in.Messages = append(in.Messages, d)
	return d
}

const leafAdvice = `mark it "gc-leaf-function" if it cannot collect`
