package rewrite

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// promoteSlots makes a variable of each cell of the slots that need it: its
// stores define the variable and its loads use it. Other data stays in memory.
// Around a copy of the memory, the variables are written back or read again.
func (r *Rewriter) promoteSlots() {
	f, slots := r.f, r.findPointerSlots()
	if len(slots) == 0 {
		return
	}
	// passing has the slots through which an interior pointer would lose its base.
	var passing []*slot
	for _, s := range slots {
		if s.isPromoted = !s.isPinned && r.holdsAcrossCollection(s); !r.warnOfStaleSlot(s) && s.isPinned && !r.isGCPointer(s.memory) {
			passing = append(passing, s)
		}
	}
	r.choosePromotions(slots)
	declares, promoted := r.debugDeclares(), 0
	r.repair.reset(f)
	for _, s := range slots {
		if s.isPromoted {
			promoted++
			if copied := r.promote(s, declares[s.memory]); len(copied.accesses) > 0 {
				passing = append(passing, copied)
			}
		}
	}
	if promoted > 0 {
		r.replace.Apply(f)
		r.runRepair()
		r.provenance.forget()
		r.result.Stats.PromotedSlots += promoted
	}
	for _, s := range passing {
		if !s.feedsBase {
			continue
		}
		if store := r.storedInterior(s); store != 0 {
			r.warnAt(store, "%s may be an interior pointer, and loses its base in %s, which is copied or cannot be promoted; store its base and an offset",
				f.Describe(f.Arg(store, 0)), r.describeSlot(s))
		}
	}
}

// choosePromotions adds to the slots that hold a pointer across a collection those that they or a base depend on.
func (r *Rewriter) choosePromotions(slots []*slot) {
	hasInterior := func(s *slot) bool { return r.storedInterior(s) != 0 }
	if slices.ContainsFunc(slots, hasInterior) {
		r.findBaseFeeders(slots)
		// A pointer may pass from slot to slot, so one that hides a base brings the others along.
		if slices.ContainsFunc(slots, func(s *slot) bool { return s.feedsBase && hasInterior(s) }) {
			for _, s := range slots {
				s.isPromoted = s.isPromoted || s.feedsBase && !s.isPinned
			}
		}
	}
	// A cell that was never set must be copied as null, and not as whatever the memory held.
	for stack := slices.DeleteFunc(slices.Clone(slots), func(s *slot) bool { return !s.isPromoted }); len(stack) > 0; {
		for _, a := range dense.Pop(&stack).accesses {
			if source := a.partner; a.kind == copiesIn && source != nil && !source.isPromoted && !source.isPinned && len(source.cells) > 0 {
				source.isPromoted, stack = true, append(stack, source)
			}
		}
	}
}

// promote returns the slot with only the stores that it has added for copies to other slots.
func (r *Rewriter) promote(s *slot, declares []ir.Value) (copied *slot) {
	f, p := r.f, &r.repair
	copied = &slot{memory: s.memory, passing: s.passing}
	start := s.memory
	if s.passing != "" {
		start = f.First(f.Entry())
	}
	for i := range s.cells {
		// Null, not undef: the collector may be shown a variable that was never set.
		c, initial := &s.cells[i], f.Zero(s.cells[i].typ)
		if s.passing == "byval" {
			initial = r.accessCell(s, *c, 0, start)
		}
		c.variable = p.copyOf(initial, start)
		p.declare(c.variable)
	}
	holdsData := s.passing != "" || slices.ContainsFunc(s.accesses, func(a access) bool {
		return a.kind == copiesIn || a.kind == copiesOut || a.kind != clears && r.hasPlainData(accessedType(f, a.instr))
	})
	for _, a := range s.accesses {
		cells := s.cellsIn(a.offset, a.end)
		switch {
		case a.kind == clears:
			for _, c := range cells {
				p.redefine(c.variable, p.copyOf(f.Zero(c.typ), a.instr))
			}
			if !holdsData {
				f.Remove(a.instr)
			}
		case len(cells) == 0:
		case a.kind == copiesIn:
			after := f.Next(a.instr)
			for _, c := range cells {
				p.redefine(c.variable, p.copyOf(r.accessCell(s, c, 0, after), after))
			}
		case a.kind == copiesOut:
			for _, c := range cells {
				if store := r.accessCell(s, c, c.variable, a.instr); a.partner != nil && a.partner.feedsBase {
					copied.accesses, copied.feedsBase = append(copied.accesses, access{instr: store, kind: stores}), true
				}
			}
		case a.kind == loads:
			r.promoteLoad(a.instr, cells)
		default:
			if !holdsData && accessedType(f, a.instr) == s.typ {
				r.describeStore(a.instr, declares)
			}
			r.promoteStore(a.instr, cells)
		}
	}
	if !holdsData {
		for _, v := range slices.Concat(declares, s.addresses, []ir.Value{s.memory}) {
			r.discard(v)
		}
	}
	return copied
}

// accessCell stores a value to the memory of a cell, or loads from it if there is none.
func (r *Rewriter) accessCell(s *slot, c cell, value, before ir.Value) ir.Value {
	f, address := r.f, s.memory
	if c.offset != 0 {
		address = f.Emit(before, ir.OpGEP, f.Type(address), address, f.Int(ir.I64, c.offset))
		f.SetElemType(address, ir.I8)
	}
	var v ir.Value
	if value == 0 {
		v = f.Emit(before, ir.OpLoad, c.typ, address)
	} else {
		v = f.Emit(before, ir.OpStore, ir.Void, value, address)
	}
	f.SetAlign(v, 1<<bits.TrailingZeros64(uint64(c.offset)|max(f.Align(s.memory), 1)))
	return v
}

func (r *Rewriter) hasPlainData(typ *ir.Type) bool {
	return slices.ContainsFunc(r.fieldsOf(typ), func(part field) bool { return !part.isGC })
}

func (r *Rewriter) promoteLoad(load ir.Value, cells []cell) {
	f, typ := r.f, r.f.Type(load)
	value := f.Poison(typ)
	if r.hasPlainData(typ) {
		value = f.Clone(load)
		f.InsertBefore(value, load)
	}
	for _, part := range r.fieldsOf(typ) {
		if part.isGC {
			value, cells = r.insert(value, r.repair.copyOf(cells[0].variable, load), part.path, load), cells[1:]
		}
	}
	r.replaceAndRemove(load, value)
}

func (r *Rewriter) promoteStore(store ir.Value, cells []cell) {
	f, p := r.f, &r.repair
	value := f.Arg(store, 0)
	for _, part := range r.fieldsOf(f.Type(value)) {
		if part.isGC {
			p.redefine(cells[0].variable, p.copyOf(r.extract(value, part.path, store), store))
			cells = cells[1:]
		}
	}
	if !r.hasPlainData(f.Type(value)) {
		f.Remove(store)
	}
}

// debugDeclares returns, by alloca, the records and intrinsic calls that say which source variable lives there.
func (r *Rewriter) debugDeclares() map[ir.Value][]ir.Value {
	f := r.f
	if !r.found.hasDebugUses {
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
func (r *Rewriter) describeStore(store ir.Value, declares []ir.Value) {
	f, value := r.f, r.f.Arg(store, 0)
	for _, declare := range declares {
		head, tail := f.Type(value).String()+" ", f.Template(debugText(f, declare))[1]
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
