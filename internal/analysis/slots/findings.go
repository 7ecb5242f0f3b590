package slots

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file applies the summary of a callee to a slot that it is lent.

// A finding is a callee's layout at an address, or an argument that it may store.
type finding struct {
	layout   *summary
	at       address
	argument ir.Value
}

func (t *tracer) isNew(found finding) bool {
	if t.isFound == nil {
		t.isFound = map[finding]bool{}
	}
	isNew := !t.isFound[found]
	t.isFound[found] = true
	return isNew
}

// addFindings adds what a callee's body says of the memory, whichever way that is lent.
func (t *tracer) addFindings(s *Slot, l loan) {
	s.isMixed = s.isMixed || l.seen.isMixed
	t.addShapes(s, l)
	if l.seen.keeps {
		s.keepers = append(s.keepers, l.call)
	}
	if l.seen.writesInterior {
		s.handed = append(s.handed, inflow{instr: l.call, isInterior: true})
	}
	for _, source := range l.seen.sources {
		if source < len(l.args) && t.isNew(finding{argument: l.args[source]}) {
			s.handed = append(s.handed, inflow{instr: l.call, value: l.args[source]})
		}
	}
	if l.seen.hasStrayInterior {
		t.strayCall = cmp.Or(t.strayCall, l.call)
	}
}

func (t *tracer) addShapes(s *Slot, l loan) {
	if len(l.seen.shapes) == 0 || !t.isNew(finding{layout: l.seen, at: l.at}) {
		return
	}
	if len(s.shapes)+len(l.seen.shapes) > 4*mostCells {
		s.mix()
		return
	}
	for _, shape := range l.seen.shapes {
		s.shapes = append(s.shapes, placedType{shape.typ, l.at.plus(shape.at)})
	}
}

// addEffects adds the reads and writes of a callee whose body is known.
func (t *tracer) addEffects(s *Slot, l loan) {
	s.IsPinned, t.effectBudget = true, t.effectBudget-len(l.seen.accesses)
	if l.seen.isVague || t.effectBudget < 0 {
		s.lend(l.call, l.may&^mayKeep, l.at)
		return
	}
	for _, a := range l.seen.accesses {
		a.Instr, a.at = l.call, l.at.plus(a.at)
		a.IsExact = a.IsExact && l.at.isSure && l.at.stride == 0
		if l.at.stride != 0 || a.Offset == -farOffset {
			a.Offset, a.End = -farOffset, farOffset
		} else {
			a.Offset, a.End = a.Offset+l.at.offset, a.End+l.at.offset
		}
		s.Accesses = append(s.Accesses, a)
	}
}
