package debuginfo

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A declare says that a variable is in a slot for the whole function. That is true only if the collector updates
// the slot in place. Any other slot's variables are described anew, one part at a time.

// mostVariables bounds those that are described for one slot, and mostCells the cells of a slot that is described.
const (
	mostVariables = 8
	mostCells     = 64
)

// A Declared has the variables that were declared to be in some slots.
type Declared struct {
	f         *gc.Func
	variables map[*slots.Slot][]declaration
}

type declaration struct {
	record
	// offset is where it lies in the slot, and bits its size or 0. If it has steps, they start from the pointer at that offset.
	offset, bits int64
}

// Undeclare removes the records that say that variables are in some slots, and describes the plain data that stays there.
// The caller must describe the cells.
func Undeclare(f *gc.Func, chosen []*slots.Slot) *Declared {
	d, slotOf := &Declared{f, map[*slots.Slot][]declaration{}}, map[ir.Value]*slots.Slot{}
	for _, s := range chosen {
		slotOf[s.Memory] = s
		for _, address := range s.Addresses {
			slotOf[address] = s
		}
	}
	isAddress := func(v ir.Value) bool { return f.Type(v).HasPointerLanes() && slotOf[v] != nil }
	for r := range recordsOf(f.Func, isAddress) {
		switch {
		case r.kind == assignKind && len(r.operands) == 0:
			r.unknown(f.Func).write(f.Func)
		case r.kind == assignKind:
			r.write(f.Func)
		case len(r.steps) == 0 || r.list != nil || !slices.Contains(r.steps, opDeref): // the address is the value
		default:
			d.add(slotOf[r.operands[0]], r)
			f.Remove(r.instr)
		}
	}
	return d
}

func (d *Declared) add(s *slots.Slot, r record) {
	f := d.f
	memory, offset := startOf(f.Func, r.operands[0])
	added, steps := r.cutOffset()
	if memory != s.Memory || len(steps) == 0 || steps[0] != opDeref || s.IsMixed || len(s.Cells) > mostCells {
		r.unknown(f.Func).insert(f.Func, r.instr)
		return
	}
	r.steps = steps[1:]
	variable := declaration{r, offset + added, bitsOf(f.Module, r.variable)}
	isKnown := slices.ContainsFunc(d.variables[s], func(other declaration) bool {
		return other.variable == r.variable && other.location == r.location && other.part == r.part
	})
	if !isKnown && len(d.variables[s]) < mostVariables {
		d.variables[s] = append(d.variables[s], variable)
	}
	if len(r.steps) > 0 {
		if len(s.CellsIn(variable.offset, variable.offset+1)) == 0 { // a native pointer leads to it
			r.of(memory, expression{append(load(variable.offset), r.steps...), r.part}).insert(f.Func, r.instr)
		}
		return
	}
	start := variable.offset
	data := func(end int64) {
		if part, exists := r.part.within(variable.bits, start-variable.offset, end-start); exists {
			r.of(memory, expression{load(start), part}).insert(f.Func, r.instr)
		}
	}
	for _, c := range s.Cells {
		data(c.Offset)
		start = max(start, c.Offset+c.Size)
	}
	data(variable.offset + max(variable.bits, r.part.bits)/8)
}

// Assign says that a cell has a value from just before an instruction on.
func (d *Declared) Assign(s *slots.Slot, c slots.Cell, value, before ir.Value) {
	d.describe(s, c, value, nil, before)
}

// describe returns the records that it makes. The steps lead from the operand to the cell's content.
func (d *Declared) describe(s *slots.Slot, c slots.Cell, operand ir.Value, steps []string, before ir.Value) (made []ir.Value) {
	for _, v := range d.variables[s] {
		part, exists := v.part, v.offset == c.Offset
		if len(v.steps) == 0 {
			part, exists = v.part.within(v.bits, c.Offset-v.offset, c.Size)
		}
		if exists {
			made = append(made, v.of(operand, expression{slices.Concat(steps, v.steps), part}).insert(d.f.Func, before))
		}
	}
	return made
}

// Unreported describes the variables of slots that stay in memory and that the collector is not shown.
// The program does not read such a cell after a collection, and a debugger must not either.
func Unreported(f *gc.Func, collections []ir.Value, unreported []*slots.Slot) {
	if len(unreported) == 0 {
		return
	}
	d := Undeclare(f, unreported)
	var made []ir.Value
	for _, s := range unreported {
		if d.variables[s] == nil {
			continue
		}
		isFresh := func(cells []slots.Cell, before ir.Value) {
			for _, c := range cells {
				made = append(made, d.describe(s, c, s.Memory, load(c.Offset), before)...)
			}
		}
		if s.Passing == slots.ByVal {
			isFresh(s.Cells, f.First(f.Entry()))
		}
		for _, a := range s.Accesses {
			if showsContent(f.Func, a) {
				isFresh(s.CellsIn(a.Offset, a.End), f.Next(a.Instr))
			}
		}
	}
	if len(made) > 0 {
		follow(f, collections, Roots{}, made)
	}
}

// showsContent reports whether the cells that an access touches are sure to be good just after its instruction.
func showsContent(f *ir.Func, a slots.Access) bool {
	op, intrinsic := f.Op(a.Instr), f.Intrinsic(a.Instr)
	if !a.IsExact || op.IsTerminator() || intrinsic == ir.Lifetime {
		return false
	}
	return op == ir.OpLoad || op == ir.OpStore || a.Kind >= slots.Stores && (a.IsLate || intrinsic != 0)
}
