package linked

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

// A describer lays out the frame, and finds the live word of each site. Equal words are one value.
type describer struct {
	f       *ir.Func
	word    *ir.Type
	noRoots ir.Value
	// memory is the frame. Objects are the other memory that has roots, whose addresses follow the slots.
	memory    ir.Value
	objects   []ir.Value
	firstBase int64
	baseOf    map[ir.Value]int64

	masks       map[uint64]ir.Value
	descriptors map[string]ir.Value
	regions     []gc.Region
	fields      []uint32
	key         []byte
}

// describe returns the frame, or 0 if no site has a root.
func (d *describer) describe(f *ir.Func, placed *frame.Frame, liveAt *dense.Table[ir.Value, ir.Value]) ir.Value {
	if d.masks == nil {
		d.baseOf, d.masks, d.descriptors = map[ir.Value]int64{}, map[uint64]ir.Value{}, map[string]ir.Value{}
	}
	clear(d.baseOf)
	clear(d.masks)
	clear(d.descriptors)
	d.f, d.word, d.memory, d.objects = f, f.Module.Types.Int(f.Module.Layout.PointerBits(0)), placed.Linkable(), d.objects[:0]
	d.noRoots, d.firstBase = f.Int(d.word, 1), gc.HeaderWords
	slots := f.Module.Types.Array(0, ir.Ptr)
	if d.memory != 0 {
		slots = f.ElemType(d.memory)
		d.firstBase += int64(slots.Len)
	}
	for site, call := range placed.Sites {
		d.regions = placed.RegionsAt(d.regions[:0], site)
		liveAt.Set(call, d.liveWord())
	}
	if d.memory == 0 && len(d.objects) == 0 {
		return 0
	}
	if d.memory == 0 {
		d.memory = newAlloca(f, "gc.frame")
	}
	fields := []*ir.Type{f.Type(d.memory), d.word, slots}
	if len(d.objects) > 0 {
		fields = append(fields, f.Module.Types.Array(uint64(len(d.objects)), f.Type(d.memory)))
	}
	f.SetElemType(d.memory, f.Module.Types.Struct(false, fields...))
	f.Unlink(d.memory)
	f.Prepend(d.memory, f.Entry())
	d.storeAddresses(placed)
	return d.memory
}

func (d *describer) liveWord() ir.Value {
	if len(d.regions) == 0 {
		return d.noRoots
	}
	r := d.regions[0]
	if len(d.regions) > 1 || r.Start != d.memory || len(r.Live) > 1 || r.Live[0]>>(d.word.Bits-1) != 0 {
		return d.descriptor()
	}
	if d.masks[r.Live[0]] == 0 {
		unused := 64 - d.word.Bits
		d.masks[r.Live[0]] = d.f.Int(d.word, int64(r.Live[0]<<1|1)<<unused>>unused)
	}
	return d.masks[r.Live[0]]
}

// descriptor names the constant after its contents, so that functions share it, whichever is rewritten first.
func (d *describer) descriptor() ir.Value {
	d.fields = append(d.fields[:0], gc.DescriptorVersion, uint32(len(d.regions)))
	for _, r := range d.regions {
		if r.Start != d.memory && d.baseOf[r.Start] == 0 {
			d.baseOf[r.Start], d.objects = d.firstBase+int64(len(d.objects)), append(d.objects, r.Start)
		}
		d.fields = r.AppendFields(d.fields, d.baseOf[r.Start])
	}
	d.key = d.key[:0]
	for _, field := range d.fields {
		d.key = binary.LittleEndian.AppendUint32(d.key, field)
	}
	if known := d.descriptors[string(d.key)]; known != 0 {
		return known
	}
	m, hash := d.f.Module, sha256.Sum256(d.key)
	typ := m.Types.Array(uint64(len(d.fields)), ir.I32)
	text, separator := []byte("private unnamed_addr constant "+typ.String()), " [i32 "
	for _, field := range d.fields {
		text, separator = strconv.AppendInt(append(text, separator...), int64(int32(field)), 10), ", i32 "
	}
	address := d.f.Address(m.DeclareVariable(fmt.Sprintf("rs4gc.live.%x", hash[:12]), typ, string(text)+"], align 4"))
	d.descriptors[string(d.key)] = address
	return address
}

// storeAddresses puts the address of each object in the frame where its life starts.
func (d *describer) storeAddresses(placed *frame.Frame) {
	f, size := d.f, gc.WordSize(d.f.Module)
	starts := placed.LifetimeStarts()
	for _, object := range d.objects {
		after := starts[object]
		if after == nil && f.Op(object) == ir.OpAlloca {
			after = []ir.Value{object}
		} else if after == nil {
			after = []ir.Value{d.memory}
		}
		for _, v := range after {
			f.StoreAt(f.Next(v), d.memory, d.baseOf[object]*size, object, uint64(size))
		}
	}
}
