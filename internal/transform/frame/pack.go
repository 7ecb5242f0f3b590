package frame

import (
	"cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const (
	// mostLooseObjects is how many may each have a region, which costs three operands at every site.
	mostLooseObjects = 16
	// largestPacked bounds an object's plain data in bytes, since each word of a region costs a bit at every site.
	largestPacked = 512
)

// packObjects moves small allocas into one if there are many, and returns the objects as they are then.
func (fr *Frame) packObjects() []Object {
	if len(fr.Objects) <= mostLooseObjects {
		return fr.Objects
	}
	f := fr.f
	packed := Object{Memory: fr.newAlloca(ir.I8)}
	f.SetName(packed.Memory, "gc.objects")
	var loose []Object
	var end uint64
	for _, object := range fr.Objects {
		memory := object.Memory
		if f.Op(memory) != ir.OpAlloca || f.Type(memory) != f.Type(packed.Memory) || sizeOf(f.Func, memory) > largestPacked {
			loose = append(loose, object)
			continue
		}
		align := cmp.Or(f.Align(memory), f.DefaultAlign(memory))
		start := (end + align - 1) / align * align
		end = start + sizeOf(f.Func, memory)
		f.SetAlign(packed.Memory, max(f.Align(packed.Memory), align))
		for _, word := range object.Words {
			word.Offset += int64(start)
			packed.Words = append(packed.Words, word)
		}
		address := f.Emit(memory, ir.OpGEP, f.Type(memory), packed.Memory, f.Int(ir.I64, int64(start)))
		f.SetElemType(address, ir.I8)
		f.SetFlags(address, ir.InBounds) // only then does the back end find a declared variable
		f.NameAfter(address, memory, ".packed", "")
		f.Replace(memory, address)
	}
	if end == 0 {
		f.Remove(packed.Memory)
		return loose
	}
	f.SetElemType(packed.Memory, f.Module.Types.Array(end, ir.I8))
	f.ApplyReplacements()
	return append(loose, packed)
}

func sizeOf(f *ir.Func, alloca ir.Value) uint64 {
	return uint64(f.AllocaCount(alloca)) * f.Module.Layout.Size(f.ElemType(alloca))
}
