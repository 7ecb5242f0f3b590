package debuginfo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// RebaseFields describes each pointer that lies at a constant offset in an object by that object, which often outlives it.
func RebaseFields(f *gc.Func) {
	Rebase(f, func(v ir.Value) (base, offset ir.Value) {
		if f.Op(v) != ir.OpGEP || !f.IsGCPointer(v) {
			return 0, 0
		}
		base, bytes := startOf(f.Func, v)
		if flow, _ := provenance.FlowOf(f.Func, base); flow != provenance.Origin || !mayMove(f, base) {
			return 0, 0
		}
		return base, f.Int(ir.I64, bytes)
	})
}

// Rebase describes derived pointers as a base plus an integer, where split returns those. Else it returns 0.
func Rebase(f *gc.Func, split func(ir.Value) (base, offset ir.Value)) {
	isSplit := func(v ir.Value) bool {
		base, _ := split(v)
		return base != 0 && !f.Type(v).IsVector()
	}
	for r := range recordsOf(f.Func, isSplit) {
		if !slices.ContainsFunc(r.operands, isSplit) {
			continue
		}
		for i, v := range r.operands {
			if isSplit(v) {
				base, offset := split(v)
				r = r.rebased(f.Func, i, base, offset)
			}
		}
		r.write(f.Func)
	}
}

func (r record) rebased(f *ir.Func, operand int, base, offset ir.Value) record {
	bytes, isConstant := f.IntValue(offset)
	if !isConstant || bytes != 0 {
		r.expression = r.computed()
	}
	if isConstant {
		return r.with(f, operand, base, plus(bytes))
	}
	if r.list == nil {
		r.list = ir.Template{"!DIArgList(" + f.Type(base).String() + " ", ")"}
		if !slices.Contains(r.steps, opArg) {
			r.steps = slices.Concat([]string{opArg, "0"}, r.steps)
		}
	}
	last := len(r.list) - 1
	r.list = append(r.list[:last:last], strings.TrimSuffix(strings.TrimSpace(r.list[last]), ")")+", "+f.Type(offset).String()+" ", ")")
	r.operands = append(slices.Clip(r.operands), offset)
	return r.with(f, operand, base, []string{opArg, strconv.Itoa(r.placeOf(last)), "DW_OP_plus"})
}

// Split describes each aggregate for which parts returns its fields by those.
func Split(f *gc.Func, parts func(ir.Value) []ir.Value) {
	for r := range recordsOf(f.Func, func(v ir.Value) bool { return parts(v) != nil }) {
		if r.list != nil || len(r.operands) != 1 || parts(r.operands[0]) == nil || len(r.steps) > 0 {
			continue
		}
		whole, bits := r.operands[0], bitsOf(f.Module, r.variable)
		for i, field := range f.FieldsOf(f.Type(whole)) {
			if part, exists := r.part.within(bits, field.Offset, int64(f.Module.Layout.StoreSize(field.Type))); exists {
				r.of(parts(whole)[i], expression{part: part}).insert(f.Func, r.instr)
			}
		}
		f.Remove(r.instr)
	}
}
