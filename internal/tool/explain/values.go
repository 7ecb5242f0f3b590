package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/polls"
)

// valueOf returns the entry for a pointer, which it adds if need be.
func (w *watcher) valueOf(v ir.Value) *Value {
	if w.values.Get(v) == nil {
		value := &Value{Name: w.name(v), Line: w.line(v), index: len(w.pointers), op: w.f.Op(v)}
		w.values.Set(v, value)
		w.pointers, w.out.Values = append(w.pointers, v), append(w.out.Values, value)
	}
	return w.values.Get(v)
}

// traceValues follows the listed pointers back to their bases, and lists all that it passes.
func (w *watcher) traceValues(pointerToBase *bases.PointerToBase) {
	f := w.f
	isBase := make([]bool, f.NumValues())
	for _, v := range pointerToBase.Pointers() {
		isBase[pointerToBase.Of(v)] = true
	}
	twins := map[ir.Value]ir.Value{}
	for v := range f.AllInstrs() {
		if w.isTwin(v) {
			twins[w.mergeOf(v)] = v
			for _, input := range w.twinInputs(v) {
				isBase[input] = true
			}
		}
	}
	for i := 0; i < len(w.pointers); i++ {
		v, value := w.pointers[i], w.out.Values[i]
		if base := pointerToBase.Of(v); f.Op(base).IsLocal() {
			value.base = w.valueOf(base)
		} else if isBase[v] {
			value.base = value
		}
		if !w.isOriginal(v) {
			value.MadeFor, value.Why = w.madeFor(v), w.whyMade(v)
			if value.MadeFor != "" {
				value.Line = w.line(w.sourceOf(v))
			}
		}
		if isBase[v] && !w.isTwin(v) {
			continue
		}
		_, value.isMerge = provenance.Sources(f, v)
		w.traceInputs(v, twins[v], pointerToBase)
	}
}

// traceInputs lists the pointers that v comes from. Those that are live nowhere get
// their bases from v, or from its twin if it has one.
func (w *watcher) traceInputs(v, twin ir.Value, pointerToBase *bases.PointerToBase) {
	f, value, seen := w.f, w.valueOf(v), map[string]bool{}
	var inputBases []ir.Value
	if twin != 0 {
		inputBases = w.twinInputs(twin)
	}
	for i, input := range w.inputsOf(v) {
		name := w.name(input)
		if seen[name] {
			continue
		}
		seen[name], value.From = true, append(value.From, name)
		if !f.Op(input).IsLocal() {
			continue
		}
		source := w.valueOf(input)
		value.from = append(value.from, source)
		switch {
		case source.base != nil || pointerToBase.Of(input) != 0:
		case twin == 0:
			source.base = value.base
		case i < len(inputBases) && f.Op(inputBases[i]).IsLocal():
			source.base = w.valueOf(inputBases[i])
		}
	}
}

func (w *watcher) inputsOf(v ir.Value) []ir.Value {
	sources, _ := provenance.Sources(w.f, v)
	return slices.DeleteFunc(slices.Clone(sources), func(source ir.Value) bool { return !w.f.Type(source).HasPointerLanes() })
}

// twinInputs returns the bases of the inputs of a twin's merge. A masked load's twin has the load itself before them.
func (w *watcher) twinInputs(twin ir.Value) []ir.Value {
	bases := w.inputsOf(twin)
	return bases[max(len(bases)-len(w.inputsOf(w.mergeOf(twin))), 0):]
}

// isTwin reports whether the rewrite made v to merge the bases of another merge's inputs.
func (w *watcher) isTwin(v ir.Value) bool {
	return v >= w.pollsEnd && w.f.Attachment(v, "is_base_value") != ""
}

// mergeOf returns the merge that a twin was made for. A twin stands
// just before it, except that a masked load's is a select just after it.
func (w *watcher) mergeOf(twin ir.Value) ir.Value {
	f := w.f
	if load := f.Prev(twin); f.Op(twin) == ir.OpSelect && f.Op(load) == ir.OpCall && f.Arg(twin, 1) == load && slices.Contains(f.CallArgs(load), f.Arg(twin, 0)) {
		return load
	}
	merge := f.Next(twin)
	for merge > twin && f.Op(merge) == ir.OpAddrSpaceCast { // casts of the twin
		merge = f.Next(merge)
	}
	return merge
}

// sourceOf returns the value or instruction of the input that a pass made v for, or 0 for one of a poll.
// Most of what a pass makes has the position of the instruction that it is made for.
func (w *watcher) sourceOf(v ir.Value) ir.Value {
	for f := w.f; !w.isOriginal(v); {
		switch op := f.Op(v); {
		case v < w.pollsEnd:
			return 0
		case w.isTwin(v):
			v = w.mergeOf(v)
		case op == ir.OpExtractValue || op == ir.OpAddrSpaceCast:
			v = f.Arg(v, 0)
		default:
			return w.byPos[f.Pos(v)]
		}
	}
	return v
}

func (w *watcher) madeFor(v ir.Value) string { return w.originals[w.sourceOf(v)].name }

func (w *watcher) whyMade(v ir.Value) string {
	f := w.f
	source := w.originals[w.sourceOf(v)]
	switch op := f.Op(v); {
	case v < w.pollsEnd:
		return "it was inlined from @" + polls.FunctionName
	case w.madeByRepair.Has(v):
		return "it keeps the object of an address that is repaired further on"
	case w.isTwin(v):
		return w.whyTwin(v)
	case op == ir.OpExtractValue:
		var path []string
		for _, index := range f.Args(v)[1:] {
			path = append(path, f.Literal(index))
		}
		return fmt.Sprintf("it is field %s of %s, since a statepoint cannot relocate an aggregate", strings.Join(path, "."), w.name(f.Arg(v, 0)))
	case op == ir.OpAddrSpaceCast:
		return fmt.Sprintf("it is the base %s, cast to the address space of a pointer into its object", w.name(f.Arg(v, 0)))
	case source.op == ir.OpAlloca:
		return fmt.Sprintf("it is what the stack slot %s holds, since a stack map does not list slots", source.name)
	case source.op == ir.OpLandingPad:
		return "it merges the inputs of a phi in a landing pad that was split, since each invoke needs a pad of its own"
	case source.typ != nil && source.typ.IsAggregate():
		return fmt.Sprintf("it is a field of %s, since a statepoint cannot relocate an aggregate", source.name)
	case op == ir.OpInsertElement || op == ir.OpShuffleVector:
		return fmt.Sprintf("it repeats the pointer of %s in each lane, so that the base is a vector too", source.name)
	}
	return fmt.Sprintf("the rewrite made it for the instruction on line %d", w.line(v))
}

func (w *watcher) whyTwin(twin ir.Value) string {
	f, merge := w.f, w.mergeOf(twin)
	inputs, bases := w.inputsOf(merge), w.twinInputs(twin)
	var pairs []string
	seen := map[string]bool{}
	for i, base := range bases {
		pair := w.name(inputs[i]) + " has base " + w.name(base)
		if w.name(inputs[i]) == w.name(base) {
			pair = w.name(base) + " is a base"
		}
		if !seen[pair] {
			seen[pair], pairs = true, append(pairs, pair)
		}
	}
	cause := "may be a derived pointer, and whose inputs have different bases"
	if op := f.Op(merge); op != ir.OpPhi && op != ir.OpSelect {
		cause = "passes on pointers that may not be bases, so their bases must go the same way"
	}
	return fmt.Sprintf("it is the base of the %s %s, which %s: %s", f.Op(merge), w.name(merge), cause, strings.Join(pairs, ", "))
}
