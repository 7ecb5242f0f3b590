package frame

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const (
	// mostLooseObjects is how many may each have regions, which cost some operands at every site.
	// That holds of those that are always reported, and again of the scoped ones at each site.
	mostLooseObjects = 16
	// largestPack keeps offsets well within 32 bits.
	largestPack = 1 << 30
)

// packObjects moves the allocas of objects into one if there are many. It returns the words of each memory as they are then.
func (fr *Frame) packObjects(objects []Object) (memories [][]wordSet) {
	f := fr.f
	space := f.Module.Types.Pointer(f.Module.Layout.AllocaSpace)
	var packable []Object
	var total uint64
	for _, object := range objects {
		memory := object.Memory
		if len(objects) > mostLooseObjects && f.Op(memory) == ir.OpAlloca && f.Type(memory) == space {
			if room := sizeOf(f.Func, memory) + alignOf(f.Func, memory); total+room <= largestPack {
				packable, total = append(packable, object), total+room
				continue
			}
		}
		memories = append(memories, addWords(nil, memory, 0, object))
	}
	if len(packable) == 0 {
		return memories
	}
	return append(memories, fr.pack(groupByLayout(f.Func, packable)))
}

func (fr *Frame) pack(objects []Object) (words []wordSet) {
	f, packed := fr.f, fr.newAlloca(ir.I8)
	f.SetName(packed, "gc.objects")
	var end uint64
	for _, object := range objects {
		memory, align := object.Memory, alignOf(f.Func, object.Memory)
		start := (end + align - 1) / align * align
		end = start + sizeOf(f.Func, memory)
		f.SetAlign(packed, max(f.Align(packed), align))
		words = addWords(words, packed, int64(start), object)
		address := f.Emit(memory, ir.OpGEP, f.Type(memory), packed, f.Int(ir.I64, int64(start)))
		f.SetElemType(address, ir.I8)
		f.SetFlags(address, ir.InBounds) // only then does the back end find a declared variable
		f.NameAfter(address, memory, ".packed", "")
		f.Replace(memory, address)
	}
	f.SetElemType(packed, f.Module.Types.Array(end, ir.I8))
	f.ApplyReplacements()
	return words
}

// groupByLayout puts like objects side by side, where they make one repeated region.
func groupByLayout(f *ir.Func, objects []Object) []Object {
	var groups [][]Object
	numbers, key := map[string]int{}, []byte(nil)
	for _, object := range objects {
		key = binary.AppendUvarint(binary.AppendUvarint(key[:0], sizeOf(f, object.Memory)), alignOf(f, object.Memory))
		for _, word := range object.Words {
			key = append(binary.AppendVarint(key, word.Offset), byte(word.Size))
		}
		number, isKnown := numbers[string(key)]
		if !isKnown {
			number, groups = len(groups), append(groups, nil)
			numbers[string(key)] = number
		}
		groups[number] = append(groups[number], object)
	}
	return slices.Concat(groups...)
}

func sizeOf(f *ir.Func, alloca ir.Value) uint64 {
	return uint64(f.AllocaCount(alloca)) * f.Module.Layout.Size(f.ElemType(alloca))
}

func alignOf(f *ir.Func, alloca ir.Value) uint64 {
	return cmp.Or(f.Align(alloca), f.DefaultAlign(alloca))
}
