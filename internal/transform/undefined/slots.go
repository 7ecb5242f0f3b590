package undefined

import (
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// An UnsetSlot is one from which a GC pointer may be taken that was never put there.
type UnsetSlot struct {
	*slots.Slot
	words []slots.Cell
}

// Unset finds them. An alloca that is reported in place is left out, since its form of roots clears it.
func Unset(f *gc.Func, memory *slots.Memory, reported map[*slots.Slot]bool) (unset []UnsetSlot) {
	memory.WithPointers()
	for _, s := range memory.Slots {
		if f.IsGCPointer(s.Memory) || reported[s] && s.Passing != slots.SRet {
			continue
		}
		if words := memory.UnsetWords(s); words != nil {
			unset = append(unset, UnsetSlot{s, words})
		}
	}
	return unset
}

// Slots sets the pointers of each slot to null wherever its life begins.
func Slots(f *gc.Func, unset []UnsetSlot) {
	for _, s := range unset {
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
	m, last := f.Module, words[len(words)-1]
	memset := m.Declare("llvm.memset."+f.Type(memory).Mangled()+".i64", m.Types.Function(ir.Void, false, f.Type(memory), ir.I8, ir.I64, ir.I1))
	call := f.Emit(before, ir.OpCall, ir.Void, memory, f.Int(ir.I8, 0), f.Int(ir.I64, last.Offset+last.Size), f.Zero(ir.I1), f.Address(memset))
	f.SetCall(call, f.StoreCall(&ir.Call{Signature: memset.ValueType}))
}
