package frame

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// copyParameter returns an alloca that takes the place of a byval parameter.
func copyParameter(f *ir.Func, s *slots.Slot) ir.Value {
	m, pointer, top := f.Module, f.Type(s.Memory), f.First(f.Entry())
	memory := f.Emit(top, ir.OpAlloca, pointer)
	f.SetElemType(memory, s.Type)
	f.NameAfter(memory, s.Memory, ".copy", "")
	var align uint64
	if stated, isStated := f.Global.Param(slices.Index(f.Params, s.Memory)).Find("align"); isStated {
		align, _ = strconv.ParseUint(stated.Value(), 10, 64) // the reader has checked it
	}
	f.SetAlign(memory, max(align, f.DefaultAlign(memory), m.Layout.StoreSize(s.Cells[0].Type.Scalar())))
	for v := range f.AllInstrs() {
		for i, arg := range f.Args(v) {
			if arg == s.Memory {
				f.SetArg(v, i, memory)
			}
		}
	}
	memcpy := m.Declare("llvm.memcpy."+pointer.Mangled()+"."+pointer.Mangled()+".i64", m.Types.Function(ir.Void, false, pointer, pointer, ir.I64, ir.I1))
	call := f.Emit(top, ir.OpCall, ir.Void, memory, s.Memory, f.Int(ir.I64, int64(m.Layout.Size(s.Type))), f.Zero(ir.I1), f.Address(memcpy))
	f.SetCall(call, f.StoreCall(&ir.Call{Signature: memcpy.ValueType}))
	return memory
}
