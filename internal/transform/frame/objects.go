package frame

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
	"github.com/rs4gc/rs4gc/internal/transform/undefined"
)

// An Object is an alloca or a byval parameter whose pointers the collector updates where they are.
// Wherever it is reported, they must be null or an object's start.
type Object struct {
	Memory ir.Value
	Words  []slots.Cell

	// markers are the starts and ends of its lifetime.
	markers []ir.Value
	// startsUnset is false if its words are given to it, as a parameter's are.
	startsUnset bool
	isScoped    bool
}

// Adopt readies the slots that are to be reported in place.
func Adopt(f *gc.Func, reported []*slots.Slot, sites []ir.Value) (objects []Object) {
	mustCopy := sync.OnceValue(func() bool { return backend.MisplacesByVal(f.Func, sites) })
	for _, s := range reported {
		object := Object{Memory: s.Memory, Words: s.Words(f.Module.Layout), startsUnset: s.Passing == slots.Alloca}
		if s.Passing == slots.ByVal && mustCopy() {
			object.Memory = copyParameter(f.Func, s)
		}
		if s.Passing == slots.Alloca {
			widest := slices.MaxFunc(object.Words, func(a, b slots.Cell) int { return cmp.Compare(a.Size, b.Size) })
			f.SetAlign(s.Memory, max(f.Align(s.Memory), f.DefaultAlign(s.Memory), uint64(widest.Size)))
		}
		for _, a := range s.Accesses {
			if f.Intrinsic(a.Instr) == ir.Lifetime {
				object.markers = append(object.markers, a.Instr)
			}
		}
		objects = append(objects, object)
	}
	return objects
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
	object := Object{Memory: memory, Words: whole.Words(f.Module.Layout)}
	undefined.SetNull(f.Func, memory, object.Words, f.Next(memory))
	fr.Objects = append(fr.Objects, object)
	return memory
}
