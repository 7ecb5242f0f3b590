package contract

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/wordtypes"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the words whose type may lie: integers that are GC pointers, and GC pointers that are numbers.

// A suspicion is a fault if the inferred types bear it out. It is about the load, copy or slot at pos.
type suspicion struct {
	pos   diag.Pos
	judge func(*wordtypes.Types)
}

func (j *judge) suspect(pos diag.Pos, judge func(*wordtypes.Types)) {
	j.suspicions = append(j.suspicions, suspicion{pos, judge})
}

func (j *judge) judgeSuspicions() {
	if len(j.suspicions) == 0 {
		return
	}
	var asked []diag.Pos
	for _, s := range j.suspicions {
		asked = append(asked, s.pos)
	}
	m, types := j.module, wordtypes.New(asked)
	m.EachBody(m.functions(func(*ir.Global) bool { return true }), func(_ int, f *ir.Func) { types.Add(gc.Manage(f, m.StrategyOf(f.Global))) })
	var constants ir.Func
	for _, item := range m.IR.Items {
		if slices.ContainsFunc(escape.NamedBy(m.IR, item.Global), func(g *ir.Global) bool { return g.Kind == ir.Function }) {
			constants.Reset(m.IR, nil)
			if initializer, err := m.ReadInitializer(item.Global, &constants); err == nil { // the reader has reported any error
				types.AddInitializer(item.Global, &constants, initializer)
			}
		}
	}
	types.Finish()
	for _, s := range j.suspicions {
		s.judge(types)
	}
}

// holdsPointer reports whether a load or a copy of so many bytes is sure to take a GC pointer. An unknown size counts as one word.
func holdsPointer(types *wordtypes.Types, pos diag.Pos, size int64) bool {
	const step = 4
	for offset := int64(0); offset < min(size, wordtypes.MostWords*2*step) && (offset == 0 || size < provenance.Far); offset += step {
		if types.IsPointer(pos, offset) {
			return true
		}
	}
	return false
}

func (j *judge) judgeHeapWords() {
	const advice = "a collection may move the object before %s relies on that value; load it as a GC pointer, and convert it after the call"
	report := func(word escape.HeapWord, why string, use escape.Uses) {
		witness := j.graph.Fact(word.Node).Witness(escape.Stale(use))
		j.report(diag.StaleAddress, j.functionAt(word.Pos), word.Pos, "this reads a word of the heap as an integer, which %s, and "+advice, why, j.functionAt(witness).Ref).
			Notef(witness, "the stale value is used here")
	}
	converted, moved := j.graph.StaleWords()
	for _, word := range converted {
		report(word, "is later made a GC pointer", escape.Converted)
	}
	for _, word := range moved {
		j.suspect(word.Pos, func(types *wordtypes.Types) {
			if types.IsPointer(word.Pos, 0) {
				report(word, "other code treats as a GC pointer", escape.Published|escape.Dereferenced)
			}
		})
	}
}

func (j *judge) suspectMistypedCalls() {
	for _, call := range j.graph.Mistyped {
		fact := j.graph.Fact(call.Node)
		if broken := fact.Uses & escape.Stale(escape.Dereferenced|escape.Published); broken != 0 {
			j.suspect(call.Function.Pos, func(types *wordtypes.Types) {
				if types.MayCall(call.Signature, call.Function) {
					j.report(diag.StaleAddress, call.Function, call.Function.Pos, "it may be called as %s, which makes an address of a GC pointer, and a collection may move the object before %s relies on that; call it by its own type",
						call.Signature, j.functionAt(fact.Witness(broken)).Ref).Notef(fact.Witness(broken), "the stale value is used here")
				}
			})
		}
	}
}

// suspectHeapCopies takes the words of the heap that wait in untyped memory.
func (j *judge) suspectHeapCopies(s *subject, waitsAsBytes waitingCopies) {
	for _, a := range s.Accesses {
		if a.Kind == escape.Write && a.Has(escape.CopiesHeap) && waitsAsBytes[copyOf(a)] != 0 {
			delete(waitsAsBytes, copyOf(a)) // its source is no object, so nothing else asks
			j.suspect(a.Copy, func(types *wordtypes.Types) {
				if holdsPointer(types, a.Copy, a.Size) {
					j.report(diag.StaleSlot, j.functionAt(a.Copy), a.Copy, waitsUntyped, "the object that is copied here")
				}
			})
		}
	}
}
