package passes

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// promoteSlots makes a variable of each cell of the slots that need it: its
// stores define the variable and its loads use it. Other data stays in memory.
func (r *Rewriter) promoteSlots() {
	f, slots := r.f, r.findSlots()
	if len(slots) == 0 {
		return
	}
	r.timeline.build(f, r.found.collections())
	// A pointer may pass from slot to slot, so one that hides a base brings all the others along.
	hidesBase := slices.ContainsFunc(slots, func(s *slot) bool { return !s.isPinned && r.storedInterior(s) != 0 })
	r.warnOfPinnedSlots(slots)
	slots = slices.DeleteFunc(slots, func(s *slot) bool { return s.isPinned || !hidesBase && !r.holdsAcrossCollection(s) })
	if len(slots) == 0 {
		return
	}
	declares := r.debugDeclares()
	r.repair.reset(f)
	for _, s := range slots {
		r.promote(s, declares[s.alloca])
	}
	r.replace.Apply(f)
	r.runRepair()
	r.provenance.forget()
	r.result.Stats.PromotedSlots += len(slots)
}

func (r *Rewriter) promote(s *slot, declares []ssa.Value) {
	f, p := r.f, &r.repair
	for i := range s.cells {
		// Null, not undef: the collector may be shown a variable that was never set.
		s.cells[i].variable = p.copyOf(f.Zero(s.cells[i].typ), s.alloca)
		p.declare(s.cells[i].variable)
	}
	holdsData := slices.ContainsFunc(s.accesses, func(a access) bool { return a.kind != clears && r.hasPlainData(accessedType(f, a.instr)) })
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
		case a.kind == loads:
			r.promoteLoad(a.instr, cells)
		default:
			if !holdsData && accessedType(f, a.instr) == f.ElemType(s.alloca) {
				r.describeStore(a.instr, declares)
			}
			r.promoteStore(a.instr, cells)
		}
	}
	if !holdsData {
		for _, v := range slices.Concat(declares, s.addresses, []ssa.Value{s.alloca}) {
			r.discard(v)
		}
	}
}

func (r *Rewriter) hasPlainData(typ *ssa.Type) bool {
	return slices.ContainsFunc(r.fieldsOf(typ), func(part field) bool { return !part.isGC })
}

func (r *Rewriter) promoteLoad(load ssa.Value, cells []cell) {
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

func (r *Rewriter) promoteStore(store ssa.Value, cells []cell) {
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
func (r *Rewriter) debugDeclares() map[ssa.Value][]ssa.Value {
	f := r.f
	if !r.found.hasDebugUses {
		return nil
	}
	declares := map[ssa.Value][]ssa.Value{}
	for v := range f.AllInstrs() {
		if f.Op(v) == ssa.OpDebugRecord && strings.HasPrefix(f.Template(v)[0], "#dbg_declare(") || f.Intrinsic(v) == ssa.DebugDeclare {
			if named := f.Args(debugText(f, v)); len(named) == 1 {
				declares[named[0]] = append(declares[named[0]], v)
			}
		}
	}
	return declares
}

// debugText returns the value that holds the template of a debug record or intrinsic call.
func debugText(f *ssa.Func, v ssa.Value) ssa.Value {
	if f.Op(v) == ssa.OpDebugRecord {
		return v
	}
	return f.Arg(v, 0)
}

// describeStore tells the debugger, in the form that the declares have, that their variables take the stored value.
func (r *Rewriter) describeStore(store ssa.Value, declares []ssa.Value) {
	f, value := r.f, r.f.Arg(store, 0)
	for _, declare := range declares {
		head, tail := f.Type(value).String()+" ", f.Template(debugText(f, declare))[1]
		if f.Op(declare) == ssa.OpDebugRecord {
			f.SetTemplate(f.Emit(store, ssa.OpDebugRecord, ssa.Void, value), ssa.Template{"#dbg_value(" + head, tail})
			continue
		}
		text := f.NewValue(ssa.OpMetadataText, ssa.Metadata, value)
		f.SetTemplate(text, ssa.Template{head, tail})
		call := f.Clone(declare)
		f.SetArg(call, 0, text)
		f.SetArg(call, len(f.Args(call))-1, f.Address(f.Module.Declare("llvm.dbg.value", f.Call(declare).Signature)))
		f.InsertBefore(call, store)
	}
}
