package frame

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
)

// An Object is an alloca or a byval parameter whose pointers the collector updates where they are.
// They are reported at every safepoint, so they must always be null or an object's start.
type Object struct {
	Memory ir.Value
	Words  []slots.Cell
}

// Adopt readies the slots that are to be reported in place.
func Adopt(f *gc.Func, reported []*slots.Slot, sites []ir.Value) (objects []Object) {
	mustCopy := sync.OnceValue(func() bool { return backend.MisplacesByVal(f.Func, sites) })
	for _, s := range reported {
		object := Object{s.Memory, s.Words(f.Module.Layout)}
		if s.Passing == slots.ByVal && mustCopy() {
			object.Memory = copyParameter(f.Func, s)
		}
		objects = append(objects, object)
		if s.Passing == slots.Alloca {
			widest := slices.MaxFunc(object.Words, func(a, b slots.Cell) int { return cmp.Compare(a.Size, b.Size) })
			f.SetAlign(s.Memory, max(f.Align(s.Memory), f.DefaultAlign(s.Memory), uint64(widest.Size)))
		}
		for _, a := range s.Accesses {
			if f.Intrinsic(a.Instr) != ir.Lifetime {
				continue
			}
			if a.IsExact && !f.IsLifetimeStart(a.Instr) {
				setNull(f.Func, s.Memory, object.Words, a.Instr)
			}
			f.Remove(a.Instr) // the back end would let another slot share the memory
		}
		if s.Passing == slots.Alloca {
			top := f.First(f.Entry())
			if top != s.Memory {
				f.Unlink(s.Memory)
				f.InsertBefore(s.Memory, top)
			}
			setNull(f.Func, s.Memory, object.Words, f.Next(s.Memory))
		}
	}
	return objects
}

// setNull clears words whose slot holds nothing yet, or no longer.
func setNull(f *ir.Func, memory ir.Value, words []slots.Cell, before ir.Value) {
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

func (fr *Frame) newAlloca(typ *ir.Type) ir.Value {
	f, layout := fr.f, fr.f.Module.Layout
	alloca := f.NewValue(ir.OpAlloca, f.Module.Types.Pointer(layout.AllocaSpace))
	f.SetElemType(alloca, typ)
	f.SetAlign(alloca, layout.StoreSize(typ.Scalar()))
	f.Prepend(alloca, f.Entry())
	return alloca
}

// newObject makes an object that can hold v.
func (fr *Frame) newObject(v ir.Value) ir.Value {
	f, typ := fr.f, fr.f.Type(v)
	memory := fr.newAlloca(typ)
	f.NameAfter(memory, v, ".root", "gc.root")
	whole := slots.Slot{Cells: []slots.Cell{{Size: int64(f.Module.Layout.StoreSize(typ)), Type: typ}}}
	object := Object{memory, whole.Words(f.Module.Layout)}
	setNull(f.Func, memory, object.Words, f.Next(memory))
	fr.Objects = append(fr.Objects, object)
	return memory
}
