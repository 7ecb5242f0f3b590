// Package promote turns the GC pointers in stack slots into SSA values. Each cell of a slot
// becomes a variable: its stores define the variable and its loads use it. Other data stays in
// memory. Around a copy to or from other memory, the variables are written back or read again.
package promote

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/debuginfo"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

type promoter struct {
	f         *gc.Func
	repair    *ssarepair.Repair
	variables map[place]ir.Value
	declared  *debuginfo.Declared // nil without debug information
}

type place struct {
	slot   *slots.Slot
	offset int64
}

// Slots promotes slots that are not pinned.
func Slots(f *gc.Func, found *safepoints.Survey, chosen []*slots.Slot) {
	if len(chosen) == 0 {
		return
	}
	p := promoter{f, ssarepair.Start(f.Func), map[place]ir.Value{}, nil}
	if found.HasDebugUses {
		p.declared = debuginfo.Undeclare(f, chosen)
	}
	for _, s := range chosen {
		p.declare(s)
	}
	for _, s := range chosen {
		p.promote(s)
	}
	f.ApplyReplacements()
	p.repair.Run()
	p.describeJoins()
}

func (p *promoter) declare(s *slots.Slot) {
	f, start := p.f, s.Memory
	if s.Passing != slots.Alloca {
		start = f.First(f.Entry())
	}
	for _, c := range s.Cells {
		// Null, not undef: the collector may be shown a variable that was never set.
		initial := f.Zero(c.Type)
		if s.Passing == slots.ByVal {
			initial = f.LoadAt(start, s.Memory, c.Offset, c.Type, f.Align(s.Memory))
			p.describe(s, c, initial, start)
		}
		variable := p.repair.CopyOf(initial, start)
		p.repair.Declare(variable)
		p.variables[place{s, c.Offset}] = variable
	}
}

func (p *promoter) set(s *slots.Slot, c slots.Cell, value, before ir.Value) {
	p.repair.Redefine(p.variables[place{s, c.Offset}], p.repair.CopyOf(value, before))
	p.describe(s, c, value, before)
}

func (p *promoter) promote(s *slots.Slot) {
	f := p.f
	holdsData := s.Passing != slots.Alloca || slices.ContainsFunc(s.Accesses, func(a slots.Access) bool {
		return a.Kind == slots.CopiesIn || a.Kind == slots.CopiesOut || a.Kind != slots.Clears && f.HasPlainData(slots.AccessedType(f.Func, a.Instr))
	})
	for _, a := range s.Accesses {
		cells := s.CellsIn(a.Offset, a.End)
		switch {
		case a.Kind == slots.Clears:
			for _, c := range cells {
				p.set(s, c, f.Zero(c.Type), a.Instr)
			}
			if !holdsData {
				f.Remove(a.Instr)
			}
		case len(cells) == 0:
		case a.Kind == slots.CopiesIn || a.Kind == slots.CopiesOut:
			p.promoteCopy(s, a, cells)
		case a.Kind == slots.Loads:
			f.Replace(a.Instr, p.loadedValue(s, a))
		default:
			p.promoteStore(s, a)
		}
	}
	if !holdsData {
		for _, v := range slices.Concat(s.Addresses, []ir.Value{s.Memory}) {
			f.Discard(v)
		}
	}
}

// promoteCopy hands a pointer straight from one promoted slot to another, so that it keeps its base.
func (p *promoter) promoteCopy(s *slots.Slot, a slots.Access, cells []slots.Cell) {
	f, after := p.f, p.f.Next(a.Instr)
	for _, c := range cells {
		other := p.variables[place{a.Partner, c.Offset + a.Shift}]
		switch isDirect := other != 0 && f.Type(other) == c.Type; {
		case a.Kind == slots.CopiesIn && isDirect:
			p.set(s, c, p.repair.CopyOf(other, a.Instr), after)
		case a.Kind == slots.CopiesIn:
			p.set(s, c, f.LoadAt(after, s.Memory, c.Offset, c.Type, f.Align(s.Memory)), after)
		default:
			f.StoreAt(a.Instr, s.Memory, c.Offset, p.variables[place{s, c.Offset}], f.Align(s.Memory))
		}
	}
}

// loadedValue builds what a load gives. It reads only the plain fields from memory, where the pointers are stale.
func (p *promoter) loadedValue(s *slots.Slot, a slots.Access) ir.Value {
	f, load := p.f, a.Instr
	value := f.Poison(f.Type(load))
	for _, part := range f.FieldsOf(f.Type(load)) {
		var member ir.Value
		if part.IsGC {
			member = p.gather(s, a.Offset+part.Offset, part.Type, load)
		} else {
			member = f.LoadAt(load, s.Memory, a.Offset+part.Offset, part.Type, f.Align(s.Memory))
		}
		value = f.Insert(value, member, part.Path, load)
	}
	return value
}

// cellsOf returns the cell of a pointer or a vector, or those of the vector's lanes.
func (p *promoter) cellsOf(s *slots.Slot, offset int64, typ *ir.Type) []slots.Cell {
	return s.CellsIn(offset, offset+int64(p.f.Module.Layout.StoreSize(typ)))
}

func (p *promoter) gather(s *slots.Slot, offset int64, typ *ir.Type, before ir.Value) ir.Value {
	f, whole := p.f, p.f.Zero(typ)
	for lane, c := range p.cellsOf(s, offset, typ) {
		value := p.repair.CopyOf(p.variables[place{s, c.Offset}], before)
		if c.Type == typ {
			return value
		}
		whole = f.Emit(before, ir.OpInsertElement, typ, whole, value, f.Index(lane))
	}
	return whole
}

func (p *promoter) scatter(s *slots.Slot, offset int64, whole, before ir.Value) {
	f := p.f
	for lane, c := range p.cellsOf(s, offset, f.Type(whole)) {
		value := whole
		if c.Type != f.Type(whole) {
			value = f.Emit(before, ir.OpExtractElement, c.Type, whole, f.Index(lane))
		}
		p.set(s, c, value, before)
	}
}

func (p *promoter) promoteStore(s *slots.Slot, a slots.Access) {
	f, store, value := p.f, a.Instr, p.f.Arg(a.Instr, 0)
	for _, part := range f.FieldsOf(f.Type(value)) {
		member := f.Extract(value, part.Path, store)
		if part.IsGC {
			p.scatter(s, a.Offset+part.Offset, member, store)
		} else {
			f.StoreAt(store, f.Arg(store, 1), part.Offset, member, f.Align(store))
		}
	}
	f.Remove(store)
}
