package contract

import (
	"fmt"
	"slices"
	"sort"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file solves the summaries, and judges the values that pass between functions.

// A judge holds the solved graph against what the functions said of their values and objects.
type judge struct {
	module     *Module
	graph      *escape.Graph
	functions  []*Function
	messages   []*diag.Diagnostic
	suspicions []suspicion
	// pointerFields has the offsets at which indirect code writes a GC pointer to some object that has one there.
	pointerFields map[int64]bool
	// hasInteriors says that some function hands over an interior pointer.
	hasInteriors bool
}

// Conclude returns the faults that take more than one function to see. The functions must be in source order.
func (m *Module) Conclude(functions []*Function) []*diag.Diagnostic {
	if !slices.ContainsFunc(functions, func(fn *Function) bool { return fn.isManaged }) {
		return nil
	}
	j := &judge{module: m, functions: slices.Clone(functions)}
	if slices.ContainsFunc(functions, func(fn *Function) bool { return !fn.isManaged || len(fn.Leaves) > 0 }) {
		j.judgeCollections()
	}
	j.hasInteriors = j.handsOverInteriors()
	j.judgeDeferred()
	if slices.ContainsFunc(j.functions, (*Function).HasWayOut) {
		j.graph = escape.Solve(m.IR, functions[0].strategy, j.summaries(), escape.WholeModule)
		j.judgeSources(m.ListsGlobals)
		j.judgeHeapWords()
		j.suspectMistypedCalls()
		j.judgeObjects(m.IR)
		j.judgeSuspicions()
	}
	return j.messages
}

func (j *judge) summaries() []*escape.Summary {
	summaries := make([]*escape.Summary, len(j.functions))
	for i, fn := range j.functions {
		summaries[i] = fn.Summary
	}
	return summaries
}

// judgeCollections may give a function a new summary.
func (j *judge) judgeCollections() {
	m, calls := j.module, escape.SolveCalls(j.module.IR, j.summaries())
	var indices []int
	var suspects []*ir.Global
	for i, fn := range j.functions {
		if needsSecondLook(calls, fn) {
			indices, suspects = append(indices, i), append(suspects, fn.Function)
		}
	}
	if len(suspects) == 0 {
		return
	}
	safepointCallees := map[*ir.Global]bool{}
	for _, fn := range j.functions {
		for _, callee := range fn.SafepointCallees {
			safepointCallees[callee] = true
		}
	}
	faults := make([]*diag.Diagnostic, len(suspects))
	m.EachBody(suspects, func(i int, f *ir.Func) {
		fn := j.functions[indices[i]]
		faults[i], j.functions[indices[i]] = m.inspectAgain(gc.Manage(f, fn.strategy), fn, calls, safepointCallees)
	})
	j.messages = slices.DeleteFunc(faults, func(d *diag.Diagnostic) bool { return d == nil })
}

func (j *judge) report(name diag.Name, function *ir.Global, pos diag.Pos, format string, args ...any) *diag.Diagnostic {
	d := diag.Warningf(pos, format, args...)
	d.Name, j.messages = name, append(j.messages, d)
	if function != nil {
		d.Message = "in function " + function.Ref + ": " + d.Message
	}
	return d
}

// functionAt returns the function that holds a place.
func (j *judge) functionAt(pos diag.Pos) *ir.Global {
	i := sort.Search(len(j.functions), func(i int) bool { return j.functions[i].Function.BodyEnd > pos })
	return j.functions[min(i, len(j.functions)-1)].Function
}

// forbidden has the uses that a value of each origin cannot bear.
var forbidden = [...]escape.Uses{
	escape.Address:          escape.Stale(escape.Dereferenced|escape.Published) | escape.OffsetBase,
	escape.InteriorAddress:  escape.Stale(escape.Dereferenced|escape.Published) | escape.MadeBase,
	escape.PartOfAddress:    escape.Stale(escape.Dereferenced),
	escape.StalePart:        escape.Dereferenced,
	escape.Distance:         escape.Stale(escape.Dereferenced) | escape.Indexes,
	escape.SupposedDistance: escape.Indexes,
	escape.AgeTest:          escape.Stale(escape.Tested),
	escape.InteriorPointer:  escape.Base | escape.InGlobal,
	escape.StackPointer:     escape.Base | escape.InGlobal,
	escape.ConstantPointer:  escape.Base,
	escape.Cursor:           escape.InGlobal,
}

// judgeSources gives one message for each node that gets a value that it cannot take.
func (j *judge) judgeSources(listsGlobals bool) {
	isReported, getsCursor := map[escape.Node]bool{}, map[escape.Node]bool{}
	for _, fn := range j.functions {
		for _, source := range fn.Sources {
			if source.Origin == escape.Cursor {
				getsCursor[source.Node] = true
			}
		}
	}
	for _, fn := range j.functions {
		for _, source := range fn.Sources {
			node := source.Node
			fact := j.graph.Fact(node)
			broken := fact.Uses & forbidden[source.Origin]
			if fn.strategy.InteriorPointers || fn.strategy.Tag.IsSet() {
				broken &^= escape.OffsetBase
			}
			if source.Origin == escape.Cursor && !listsGlobals { // the runtime knows its allocator's cursor for no root
				continue
			}
			// An allocator may leave it to a helper to step over the header.
			isNewObject := source.Origin == escape.InteriorPointer && fn.Function.IsLocal && getsCursor[source.From]
			isLength := source.Origin == escape.SupposedDistance && j.hasInteriors
			if broken != 0 && !isReported[node] && !isNewObject && !isLength {
				isReported[node] = true
				j.reportSource(fn.Function, source, broken, fact.Witness(broken))
			}
		}
	}
}

func (j *judge) reportSource(function *ir.Global, source escape.Source, broken escape.Uses, witness diag.Pos) {
	how := "passed"
	switch source.Op {
	case ir.OpRet:
		how = "returned"
	case ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg:
		how = "stored"
	}
	if broken&escape.Indexes != 0 {
		j.report(diag.StaleAddress, function, source.Pos, "the difference of two objects' addresses is %s here, and is then added to a GC pointer or stored in the heap, though a collection may move them apart; %s", how, distanceAdvice)
		return
	}
	if broken&^(escape.Base|escape.MadeBase|escape.OffsetBase|escape.InGlobal) != 0 {
		what := "an object's address"
		if source.Origin == escape.AgeTest {
			what = "the answer to where an object lies"
		}
		j.report(diag.StaleAddress, function, source.Pos, "%s is %s here, and a collection may move the object before %s relies on that value from another function or from memory; --repair-addresses cannot follow it there, so hand over the GC pointer and convert it after the call; %s",
			what, how, j.functionAt(witness).Ref, numberAdvice).Notef(witness, "the stale value is used here")
		return
	}
	name, what, advice := diag.InteriorHandover, "an interior pointer", "use its base and an offset, or state --interior-pointers if that holds"
	switch source.Origin {
	case escape.StackPointer:
		what, advice = "the address of a stack slot", "keep it a native pointer"
	case escape.ConstantPointer:
		name, what, advice = diag.NoObject, "a constant or a tagged number that is no object", "use null, or state --pointer-tag if the collector has small integers"
	case escape.Address, escape.InteriorAddress:
		name, what = diag.InteriorFromInteger, "an address that ends up inside its object"
	}
	where := "where the collector takes it for the start of an object"
	if how != "stored" {
		where = fmt.Sprintf("to %s, which shows it to the collector as the start of an object", j.functionAt(witness).Ref)
	}
	d := j.report(name, function, source.Pos, "this may be %s, and is %s %s; %s", what, how, where, advice)
	if witness != 0 && how != "stored" {
		d.Notef(witness, "it is taken for a base here")
	}
}
