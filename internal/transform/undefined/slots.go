package undefined

import (
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// An UnsetSlot is one from which a GC pointer may be taken that was never put there.
type UnsetSlot struct {
	*slots.Slot
	// words is nil if their number varies.
	words []slots.Cell
}

// Unset finds them. An alloca that is reported in place is left out, since its form of roots clears it.
func Unset(f *gc.Func, memory *slots.Memory, reported map[*slots.Slot]bool) (unset []UnsetSlot) {
	memory.WithPointers()
	for _, s := range memory.Slots {
		if f.IsGCPointer(s.Memory) || reported[s] && s.Passing != slots.SRet {
			continue
		}
		if words := memory.UnsetWords(s); words != nil || memory.IsUnsetArray(s) {
			unset = append(unset, UnsetSlot{s, words})
		}
	}
	return unset
}

// Slots sets the pointers of each slot to null wherever its life begins.
func Slots(f *gc.Func, unset []UnsetSlot) {
	for _, s := range unset {
		if s.words == nil {
			clearArray(f.Func, s.Memory)
			continue
		}
		SetNull(f.Func, s.Memory, s.words, f.PointAfter(s.Memory))
		for _, a := range s.Accesses {
			if f.IsLifetimeStart(a.Instr) {
				SetNull(f.Func, s.Memory, s.words, f.Next(a.Instr))
			}
		}
	}
}

// SetNull clears words whose slot holds nothing yet, or no longer.
func SetNull(f *ir.Func, memory ir.Value, words []slots.Cell, before ir.Value) {
	const mostStores = 8
	if len(words) <= mostStores {
		for _, word := range words {
			f.StoreAt(before, memory, word.Offset, f.Zero(word.Type), f.Align(memory))
		}
		return
	}
	last := words[len(words)-1]
	clearBytes(f, memory, f.Int(ir.I64, last.Offset+last.Size), before)
}

func clearArray(f *ir.Func, alloca ir.Value) {
	before, count := f.Next(alloca), f.Arg(alloca, 0)
	if f.Type(count).Bits < 64 {
		count = f.Emit(before, ir.OpZExt, ir.I64, count)
	}
	size := f.Int(f.Type(count), int64(f.Module.Layout.Size(f.ElemType(alloca))))
	clearBytes(f, alloca, f.Emit(before, ir.OpMul, f.Type(count), count, size), before)
}

func clearBytes(f *ir.Func, memory, size, before ir.Value) {
	m := f.Module
	memset := m.Declare("llvm.memset."+f.Type(memory).Mangled()+"."+f.Type(size).Mangled(), m.Types.Function(ir.Void, false, f.Type(memory), ir.I8, f.Type(size), ir.I1))
	call := f.Emit(before, ir.OpCall, ir.Void, memory, f.Int(ir.I8, 0), size, f.Zero(ir.I1), f.Address(memset))
	f.SetCall(call, f.StoreCall(&ir.Call{Signature: memset.ValueType}))
}
