package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// ToPromote returns the slots whose cells must become SSA values, of those where that can be done.
func (m *Memory) ToPromote() []*Slot {
	if len(m.Slots) == 0 {
		return nil
	}
	all := m.WithPointers()
	budget := m.f.GrowthBudget()
	isChosen := map[*Slot]bool{}
	var chosen []*Slot
	choose := func(s *Slot) {
		if s.IsPinned || isChosen[s] || len(s.Cells) == 0 || m.isReadOnResumption(s) && (!m.callees.InPlace || m.changesBetweenReturns(s)) {
			return
		}
		if cost := m.promotionCost(s); cost <= budget && len(s.Cells) <= gc.MaxFields {
			isChosen[s], chosen, budget = true, append(chosen, s), budget-cost
		}
	}
	var waiting []*Slot
	for _, s := range all {
		if m.HoldsAcrossCollection(s) {
			choose(s)
			waiting = append(waiting, s)
		}
	}
	if writers := m.findWriters(all, m.isNoBase); len(writers) > 0 || slices.ContainsFunc(all, m.isLoadedWhole) {
		m.findBaseFeeders(all, append(waiting, m.likelyObjects(all, writers)...))
		// A pointer may pass from slot to slot, so one that hides a base brings the others along.
		hidesBase := slices.ContainsFunc(all, func(s *Slot) bool { return s.feedsBase && writers[s] != 0 })
		for _, s := range all {
			if s.feedsBase && (hidesBase || m.isLoadedWhole(s)) {
				choose(s)
			}
		}
	}
	// A cell that was never set must be copied as null, and not as whatever the memory held.
	for i := 0; i < len(chosen); i++ {
		for _, a := range chosen[i].Accesses {
			if a.Kind == CopiesIn && a.Partner != nil {
				choose(a.Partner)
			}
		}
	}
	return slices.DeleteFunc(all, func(s *Slot) bool { return !isChosen[s] })
}

// promotionCost estimates the instructions that promotion leads to.
func (m *Memory) promotionCost(s *Slot) int {
	cost := len(s.Cells)
	for _, a := range s.Accesses {
		touched := len(s.CellsIn(a.Offset, a.End))
		if touched > 0 && a.typ != nil && a.Kind != CopiesOut {
			touched = max(touched, len(m.f.FieldsOf(a.typ)))
		}
		cost += touched
	}
	// One short copy can make each cell of a large slot need a phi at every join, and a relocate at every site.
	const leastLarge = 256
	if len(s.Cells) >= leastLarge {
		places := m.f.NumBlocks()
		if !m.callees.InPlace {
			places += len(m.found.Sites)
		}
		cost += len(s.Cells) * places / 2
	}
	return cost
}

// isLoadedWhole reports a load of an aggregate or vector with several pointers, of which some may never have been set.
func (m *Memory) isLoadedWhole(s *Slot) bool {
	return slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return a.Kind == Loads && (a.typ.IsAggregate() || a.typ.IsVector()) && len(s.CellsIn(a.Offset, a.End)) > 1
	})
}

// likelyObjects returns the slots that may be reported in place, so that all that they get must be bases.
func (m *Memory) likelyObjects(all []*Slot, interiors map[*Slot]ir.Value) []*Slot {
	return slices.DeleteFunc(slices.Clone(all), func(s *Slot) bool {
		return !m.callees.InPlace || interiors[s] != 0 || s.borrower == 0 && len(s.keepers) == 0
	})
}

// A Verdict says what is to become of the slots that stay in memory.
type Verdict struct {
	// Objects are reported to the collector in place.
	Objects []*Slot
	// Copied are the other slots whose pointers are copied away, maybe into an object.
	Copied []*Slot
	// Entrusted are the sret parameters whose memory the owner must report.
	Entrusted []ir.Value
	Messages  []*diag.Diagnostic
}

// Judge looks at the slots once no more will be promoted. Each is proved harmless, made an object, or warned of.
func (m *Memory) Judge() (verdict Verdict) {
	f, all := m.f, m.WithPointers()
	// Such an object is itself in the stack map, for the collector to scan.
	all = slices.DeleteFunc(all, func(s *Slot) bool { return f.IsGCPointer(s.Memory) })
	interiors := m.findWriters(all, m.isInterior)
	if len(interiors) > 0 {
		m.findBaseFeeders(all, m.likelyObjects(all, interiors))
	}
	for _, s := range all {
		exposure, obstacle := m.exposure(s), m.obstacle(s, interiors[s])
		switch {
		case m.callees.InPlace && s.borrower != 0 && obstacle == "" && s.Passing != SRet: // that costs less than relying on the callee
			verdict.Objects = append(verdict.Objects, s)
		case exposure == "" && s.feedsBase && interiors[s] != 0:
			verdict.Messages = append(verdict.Messages, f.Warningf(diag.InteriorInSlot, interiors[s], "an interior pointer may be written here, and loses its base in %s, which cannot be promoted; store its base and an offset",
				s.Describe(f.Func)))
		case exposure == "":
			isCopied := m.isLoadedWhole(s) || slices.ContainsFunc(s.Accesses, func(a Access) bool { return a.Kind == CopiesOut })
			if m.callees.InPlace && s.Passing == Alloca && !s.isMixed && isCopied {
				verdict.Copied = append(verdict.Copied, s)
			}
		case obstacle != "":
			verdict.Messages = append(verdict.Messages, m.withEscape(s, f.Warningf(diag.StaleSlot, s.Memory, "%s %s, so the collector will not update it; %s", s.Describe(f.Func), exposure, obstacle)))
		case !m.callees.InPlace:
			verdict.Messages = append(verdict.Messages, m.withEscape(s, m.needsFrame(s, exposure)))
		case s.Passing == SRet:
			verdict.Entrusted = append(verdict.Entrusted, s.Memory)
		default:
			verdict.Objects = append(verdict.Objects, s)
		}
	}
	return verdict
}

// withEscape points at the place where the slot escapes, if it does.
func (m *Memory) withEscape(s *Slot, d *diag.Diagnostic) *diag.Diagnostic {
	if escape := cmp.Or(m.keeperAcrossCollection(s), s.borrower); escape != 0 && escape != s.Memory {
		return d.Notef(m.f.Pos(escape), "it escapes here")
	}
	return d
}

// needsFrame is an error where an SSA value in the slot's place would be one.
func (m *Memory) needsFrame(s *Slot, exposure string) *diag.Diagnostic {
	const format = "%s %s, so the collector will not update it; use --roots=frame, or keep the data in the heap"
	f := m.f
	savesInHeap := func(call ir.Value) bool { return slices.ContainsFunc(f.CallArgs(call), f.IsGCPointer) }
	if !s.IsPinned && m.isReadOnResumption(s) && m.HoldsAcrossCollection(s) && !slices.ContainsFunc(m.timeline.Resumptions, savesInHeap) {
		return f.Errorf(s.Memory, format, s.Describe(f.Func), exposure)
	}
	return f.Warningf(diag.StaleSlot, s.Memory, format, s.Describe(f.Func), exposure)
}

// exposure says how a pointer in the slot may meet a collection, or is "" if none can.
func (m *Memory) exposure(s *Slot) string {
	const holds = "holds a GC pointer across a safepoint, and "
	f, keeper := m.f, m.keeperAcrossCollection(s)
	switch parker := s.parker(); {
	case parker != 0:
		return "holds a GC pointer that " + f.DescribeCall(parker) + " copies to untyped memory, where it waits across a safepoint"
	case m.isReadOnResumption(s):
		return "is read after a returns_twice call, and a collection may come before the second return"
	case keeper == 0 && !m.HoldsAcrossCollection(s):
		return ""
	case f.Op(keeper).IsCall():
		return holds + "escapes through " + f.DescribeCall(keeper)
	case keeper != 0 && keeper != s.Memory:
		return holds + "escapes through a " + f.Op(keeper).String() + " of its address"
	case s.borrower != 0:
		return holds + "escapes through " + f.DescribeCall(s.borrower)
	case s.IsPinned:
		return holds + "cannot be promoted, as only plain loads, stores and copies at constant offsets can"
	case len(m.found.Sites) == 0:
		return "holds a GC pointer across an explicit statepoint or a patchpoint"
	}
	return holds + "is too large to promote"
}

// obstacle says why a slot cannot be reported in place and what to do about it, or is "" if it can be.
func (m *Memory) obstacle(s *Slot, interior ir.Value) string {
	f := m.f
	switch {
	case len(m.found.Statepoints)+len(m.found.Patchpoints) > 0:
		return "list the slot in the gc-live bundle of each explicit statepoint, or write plain calls"
	case s.parker() != 0:
		return "have the callee copy it to a slot of the same type"
	case s.size == farOffset || s.Passing == Alloca && m.isInLoop(s.Memory) && m.mayOutliveItsRound(s):
		return "a stack map cannot list a slot whose size or number varies, so allocate it once with a constant size"
	case s.isMixed || !m.fitsRecord(s):
		return "its layout is not known, so give it a type in which each aligned word is always a GC pointer or never one"
	case interior != 0:
		return "it may hold an interior pointer, so store the base and an offset"
	case s.Passing == SRet && !m.isTyped(s) || f.Flags(s.Memory)&(ir.InAlloca|ir.SwiftErrorSlot) != 0:
		return "keep the data in the heap"
	}
	return ""
}

// mayOutliveItsRound reports whether the address of an alloca in a loop may be used once the next has been made.
func (m *Memory) mayOutliveItsRound(s *Slot) bool {
	return len(s.keepers) > 0 || slices.ContainsFunc(s.Addresses, func(v ir.Value) bool { return m.f.Op(v) == ir.OpPhi || m.f.Op(v) == ir.OpLoad })
}

func (m *Memory) isInLoop(alloca ir.Value) bool {
	f := m.f
	if f.BlockOf(alloca) == f.Entry() {
		return false
	}
	if m.loops == nil {
		m.loops = &ir.Loops{}
		m.loops.Compute(f.Func)
	}
	return m.loops.Innermost(f.BlockOf(alloca)) != 0
}

// fitsRecord reports whether a frame record can name each of the slot's pointers.
func (m *Memory) fitsRecord(s *Slot) bool {
	const farthestWord = 8 * mostCells // each statepoint has a mask bit for every word up to it
	words := s.Words(m.f.Module.Layout)
	last := words[len(words)-1]
	isMisaligned := func(word Cell) bool { return word.Offset < 0 || word.Offset%word.Size != 0 }
	return !overlap(words) && !slices.ContainsFunc(words, isMisaligned) && last.Offset+last.Size <= min(s.size, farthestWord)
}
