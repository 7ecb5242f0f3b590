// Package promote turns the GC pointers in stack slots into SSA values.
package promote

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

type promoter struct {
	f      *gc.Func
	repair *ssarepair.Repair
}

// Slots makes a variable of each cell of the slots that need it: its
// stores define the variable and its loads use it. Other data stays in memory.
// Around a copy of the memory, the variables are written back or read again.
func Slots(f *gc.Func, found *safepoints.Survey) (promoted int, warnings []*diag.Diagnostic) {
	memory := slots.Find(f, found)
	all := memory.WithPointers()
	if len(all) == 0 {
		return 0, nil
	}
	// passing has the slots through which an interior pointer would lose its base.
	var passing []*slots.Slot
	for _, s := range all {
		s.IsPromoted = !s.IsPinned && memory.HoldsAcrossCollection(s)
		if warning := memory.Warning(s); warning != nil {
			warnings = append(warnings, warning)
		} else if s.IsPinned && !f.IsGCPointer(s.Memory) {
			passing = append(passing, s)
		}
	}
	choosePromotions(f, memory, all)
	r, declares := promoter{f, ssarepair.Start(f.Func)}, debugDeclares(f.Func, found)
	for _, s := range all {
		if s.IsPromoted {
			promoted++
			if copied := r.promote(s, declares[s.Memory]); len(copied.Accesses) > 0 {
				passing = append(passing, copied)
			}
		}
	}
	if promoted > 0 {
		f.ApplyReplacements()
		r.repair.Run()
	}
	traits := provenance.Of(f)
	for _, s := range passing {
		if !s.FeedsBase {
			continue
		}
		if store := s.StoredInterior(f, traits); store != 0 {
			warnings = append(warnings, f.Warningf(store, "%s may be an interior pointer, and loses its base in %s, which is copied or cannot be promoted; store its base and an offset",
				f.Describe(f.Arg(store, 0)), s.Describe(f.Func)))
		}
	}
	return promoted, warnings
}

// choosePromotions adds to the slots that hold a pointer across a collection those that they or a base depend on.
func choosePromotions(f *gc.Func, memory *slots.Memory, all []*slots.Slot) {
	traits := provenance.Of(f)
	hasInterior := func(s *slots.Slot) bool { return s.StoredInterior(f, traits) != 0 }
	if slices.ContainsFunc(all, hasInterior) {
		memory.FindBaseFeeders(all)
		// A pointer may pass from slot to slot, so one that hides a base brings the others along.
		if slices.ContainsFunc(all, func(s *slots.Slot) bool { return s.FeedsBase && hasInterior(s) }) {
			for _, s := range all {
				s.IsPromoted = s.IsPromoted || s.FeedsBase && !s.IsPinned
			}
		}
	}
	// A cell that was never set must be copied as null, and not as whatever the memory held.
	for stack := slices.DeleteFunc(slices.Clone(all), func(s *slots.Slot) bool { return !s.IsPromoted }); len(stack) > 0; {
		for _, a := range dense.Pop(&stack).Accesses {
			if source := a.Partner; a.Kind == slots.CopiesIn && source != nil && !source.IsPromoted && !source.IsPinned && len(source.Cells) > 0 {
				source.IsPromoted, stack = true, append(stack, source)
			}
		}
	}
}

// promote returns the slot with only the stores that it has added for copies to other slots.
func (r *promoter) promote(s *slots.Slot, declares []ir.Value) (copied *slots.Slot) {
	f, p := r.f, r.repair
	copied = &slots.Slot{Memory: s.Memory, Passing: s.Passing}
	start := s.Memory
	if s.Passing != "" {
		start = f.First(f.Entry())
	}
	for i := range s.Cells {
		// Null, not undef: the collector may be shown a variable that was never set.
		c, initial := &s.Cells[i], f.Zero(s.Cells[i].Type)
		if s.Passing == "byval" {
			initial = r.accessCell(s, *c, 0, start)
		}
		c.Variable = p.CopyOf(initial, start)
		p.Declare(c.Variable)
	}
	holdsData := s.Passing != "" || slices.ContainsFunc(s.Accesses, func(a slots.Access) bool {
		return a.Kind == slots.CopiesIn || a.Kind == slots.CopiesOut || a.Kind != slots.Clears && f.HasPlainData(slots.AccessedType(f.Func, a.Instr))
	})
	for _, a := range s.Accesses {
		cells := s.CellsIn(a.Offset, a.End)
		switch {
		case a.Kind == slots.Clears:
			for _, c := range cells {
				p.Redefine(c.Variable, p.CopyOf(f.Zero(c.Type), a.Instr))
			}
			if !holdsData {
				f.Remove(a.Instr)
			}
		case len(cells) == 0:
		case a.Kind == slots.CopiesIn:
			after := f.Next(a.Instr)
			for _, c := range cells {
				p.Redefine(c.Variable, p.CopyOf(r.accessCell(s, c, 0, after), after))
			}
		case a.Kind == slots.CopiesOut:
			for _, c := range cells {
				if store := r.accessCell(s, c, c.Variable, a.Instr); a.Partner != nil && a.Partner.FeedsBase {
					copied.Accesses, copied.FeedsBase = append(copied.Accesses, slots.Access{Instr: store, Kind: slots.Stores}), true
				}
			}
		case a.Kind == slots.Loads:
			r.promoteLoad(a.Instr, cells)
		default:
			if !holdsData && slots.AccessedType(f.Func, a.Instr) == s.Type {
				r.describeStore(a.Instr, declares)
			}
			r.promoteStore(a.Instr, cells)
		}
	}
	if !holdsData {
		for _, v := range slices.Concat(declares, s.Addresses, []ir.Value{s.Memory}) {
			f.Discard(v)
		}
	}
	return copied
}

// accessCell stores a value to the memory of a cell, or loads from it if there is none.
func (r *promoter) accessCell(s *slots.Slot, c slots.Cell, value, before ir.Value) ir.Value {
	f, address := r.f, s.Memory
	if c.Offset != 0 {
		address = f.Emit(before, ir.OpGEP, f.Type(address), address, f.Int(ir.I64, c.Offset))
		f.SetElemType(address, ir.I8)
	}
	var v ir.Value
	if value == 0 {
		v = f.Emit(before, ir.OpLoad, c.Type, address)
	} else {
		v = f.Emit(before, ir.OpStore, ir.Void, value, address)
	}
	f.SetAlign(v, 1<<bits.TrailingZeros64(uint64(c.Offset)|max(f.Align(s.Memory), 1)))
	return v
}

func (r *promoter) promoteLoad(load ir.Value, cells []slots.Cell) {
	f, typ := r.f, r.f.Type(load)
	value := f.Poison(typ)
	if f.HasPlainData(typ) {
		value = f.Clone(load)
		f.InsertBefore(value, load)
	}
	for _, part := range f.FieldsOf(typ) {
		if part.IsGC {
			value, cells = f.Insert(value, r.repair.CopyOf(cells[0].Variable, load), part.Path, load), cells[1:]
		}
	}
	f.Replace(load, value)
}

func (r *promoter) promoteStore(store ir.Value, cells []slots.Cell) {
	f, p := r.f, r.repair
	value := f.Arg(store, 0)
	for _, part := range f.FieldsOf(f.Type(value)) {
		if part.IsGC {
			p.Redefine(cells[0].Variable, p.CopyOf(f.Extract(value, part.Path, store), store))
			cells = cells[1:]
		}
	}
	if !f.HasPlainData(f.Type(value)) {
		f.Remove(store)
	}
}

// debugDeclares returns, by alloca, the records and intrinsic calls that say which source variable lives there.
func debugDeclares(f *ir.Func, found *safepoints.Survey) map[ir.Value][]ir.Value {
	if !found.HasDebugUses {
		return nil
	}
	declares := map[ir.Value][]ir.Value{}
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpDebugRecord && strings.HasPrefix(f.Template(v)[0], "#dbg_declare(") || f.Intrinsic(v) == ir.DebugDeclare {
			if named := f.Args(debugText(f, v)); len(named) == 1 {
				declares[named[0]] = append(declares[named[0]], v)
			}
		}
	}
	return declares
}

// debugText returns the value that holds the template of a debug record or intrinsic call.
func debugText(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpDebugRecord {
		return v
	}
	return f.Arg(v, 0)
}

// describeStore tells the debugger, in the form that the declares have, that their variables take the stored value.
func (r *promoter) describeStore(store ir.Value, declares []ir.Value) {
	f, value := r.f, r.f.Arg(store, 0)
	for _, declare := range declares {
		head, tail := f.Type(value).String()+" ", f.Template(debugText(f.Func, declare))[1]
		if f.Op(declare) == ir.OpDebugRecord {
			f.SetTemplate(f.Emit(store, ir.OpDebugRecord, ir.Void, value), ir.Template{"#dbg_value(" + head, tail})
			continue
		}
		text := f.NewValue(ir.OpMetadataText, ir.Metadata, value)
		f.SetTemplate(text, ir.Template{head, tail})
		call := f.Clone(declare)
		f.SetArg(call, 0, text)
		f.SetArg(call, len(f.Args(call))-1, f.Address(f.Module.Declare("llvm.dbg.value", f.Call(declare).Signature)))
		f.InsertBefore(call, store)
	}
}
