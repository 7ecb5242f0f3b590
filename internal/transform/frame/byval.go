package frame

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// In a frame that llc realigns, a byval parameter is found from the frame pointer. If a call's
// arguments are pushed, llc adds their size to that offset in the stack map all the same.
// So in a function that may push, the parameter is copied to an alloca, which is reported instead.
// So it is where a convention passes only the address of the caller's copy, which is no place in this frame.

// mustCopyParameters reports whether a stack map may fail to place the byval parameters of f.
func mustCopyParameters(f *ir.Func, sites []ir.Value) bool {
	target := facts.ParseTarget(f.Module.Triple)
	isInFrame := target.Arch() != facts.OtherArch && !target.IsWindows() && f.Global.CallConv != "win64cc"
	return !isInFrame || slices.ContainsFunc(sites, func(site ir.Value) bool { return mayPassOnStack(f, site) })
}

func mayPassOnStack(f *ir.Func, call ir.Value) bool {
	const fewestRegisters = 4 // that a 64-bit convention has for arguments
	args := f.CallArgs(call)
	for i, arg := range args {
		_, isCopied := f.Call(call).Param(i).Find(string(slots.ByVal))
		if callee := f.CalledFunction(call); callee != nil && !isCopied {
			_, isCopied = callee.Param(i).Find(string(slots.ByVal))
		}
		if typ := f.Type(arg); isCopied || typ.IsAggregate() || typ.IsVector() || typ.Bits > 64 {
			return true
		}
	}
	return len(args) > fewestRegisters
}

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
