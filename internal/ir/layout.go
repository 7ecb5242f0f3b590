package ir

import (
	"fmt"
	"math/bits"
	"slices"
	"sort"
	"strconv"
	"strings"
	"sync"
)

// A DataLayout gives the sizes and alignments of types, in bytes.
// It is safe for concurrent use.
type DataLayout struct {
	// The default address spaces of code, stack objects and global variables.
	ProgramSpace, AllocaSpace, GlobalSpace uint32

	rules   []layoutRule // later rules win
	names   map[string]uint32
	structs sync.Map // *Type to *structLayout
}

// A layoutRule is one entry of a layout string. Its subject is a width in
// bits, or for pointers an address space.
type layoutRule struct {
	class           byte
	subject         uint64
	abi, preferred  uint64
	bits, indexBits uint64
}

type structLayout struct {
	size, align uint64
	offsets     []uint64
}

var defaultRules = rulesOf("p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128-a:0:64")

// rulesOf returns the rules of one of our own layouts.
func rulesOf(spec string) []layoutRule {
	var layout DataLayout
	if err := layout.read(spec); err != nil {
		panic(err)
	}
	return layout.rules
}

const longestLayout = 4096 // its entries are searched for each type

// ParseDataLayout reads the string of a "target datalayout" line.
func ParseDataLayout(spec string) (*DataLayout, error) {
	if len(spec) > longestLayout {
		return nil, fmt.Errorf("the data layout is longer than %d bytes, which is the limit; remove unused entries", longestLayout)
	}
	layout := &DataLayout{names: map[string]uint32{}, rules: slices.Clone(defaultRules)}
	if err := layout.read(spec); err != nil {
		return nil, err
	}
	return layout, nil
}

func (d *DataLayout) read(spec string) error {
	for entry := range strings.SplitSeq(spec, "-") {
		if entry == "" || !strings.ContainsRune("pifvaPAG", rune(entry[0])) {
			continue
		}
		var n []uint64
		for part := range strings.SplitSeq(strings.TrimLeft(entry[1:], "ue"), ":") {
			part, name, isNamed := strings.Cut(part, "(")
			number, err := strconv.ParseUint("0"+part, 10, 24)
			if err != nil {
				return fmt.Errorf("malformed entry %q in the data layout", entry)
			}
			if isNamed {
				d.names[strings.TrimSuffix(name, ")")] = uint32(number)
			}
			n = append(n, number)
		}
		switch entry[0] {
		case 'P':
			d.ProgramSpace = uint32(n[0])
		case 'A':
			d.AllocaSpace = uint32(n[0])
		case 'G':
			d.GlobalSpace = uint32(n[0])
		default:
			rule := layoutRule{class: entry[0], subject: n[0]}
			n = n[1:]
			if rule.class == 'p' && len(n) > 0 {
				rule.bits, rule.indexBits, n = n[0], n[0], n[1:]
			}
			if len(n) > 2 {
				rule.indexBits = n[2]
			}
			if len(n) == 0 || rule.class == 'p' && (rule.bits == 0 || rule.indexBits == 0) {
				return fmt.Errorf("entry %q in the data layout lacks a size or an alignment", entry)
			}
			rule.abi, rule.preferred = max(n[0]/8, 1), max(n[min(1, len(n)-1)]/8, 1)
			d.rules = append(d.rules, rule)
		}
	}
	return nil
}

// NamedSpace returns the address space that addrspace("name") stands for.
func (d *DataLayout) NamedSpace(name string) (space uint32, ok bool) {
	switch name {
	case "P":
		return d.ProgramSpace, true
	case "A":
		return d.AllocaSpace, true
	case "G":
		return d.GlobalSpace, true
	}
	space, ok = d.names[name]
	return space, ok
}

func (d *DataLayout) rule(class byte, subject uint64) *layoutRule {
	for i := len(d.rules) - 1; i >= 0; i-- {
		if rule := &d.rules[i]; rule.class == class && rule.subject == subject {
			return rule
		}
	}
	return nil
}

func (d *DataLayout) pointerRule(space uint32) *layoutRule {
	if rule := d.rule('p', uint64(space)); rule != nil {
		return rule
	}
	return d.rule('p', 0)
}

// intRule returns the rule for the narrowest integer that holds width bits, or else the widest.
func (d *DataLayout) intRule(width uint64) *layoutRule {
	if exact := d.rule('i', width); exact != nil {
		return exact
	}
	var fitting, widest uint64
	for _, rule := range d.rules {
		if rule.class != 'i' {
			continue
		}
		widest = max(widest, rule.subject)
		if rule.subject >= width && (fitting == 0 || rule.subject < fitting) {
			fitting = rule.subject
		}
	}
	if fitting == 0 {
		fitting = widest
	}
	return d.rule('i', fitting)
}

// PointerBits returns the width of a pointer in an address space.
func (d *DataLayout) PointerBits(space uint32) uint32 { return uint32(d.pointerRule(space).bits) }

// IndexBits returns the width of the offsets that getelementptr computes in an address space.
func (d *DataLayout) IndexBits(space uint32) uint32 { return uint32(d.pointerRule(space).indexBits) }

// SizeInBits returns the width of t without padding; of a scalable vector, the least.
func (d *DataLayout) SizeInBits(t *Type) uint64 {
	switch t.Kind {
	case PointerKind:
		return d.pointerRule(t.Space).bits
	case VectorKind:
		return t.Len * d.SizeInBits(t.Elem)
	case ArrayKind:
		return t.Len * d.Size(t.Elem) * 8
	case StructKind:
		return d.structOf(t).size * 8
	}
	return uint64(t.Bits)
}

// StoreSize returns the number of bytes that a store of t writes.
func (d *DataLayout) StoreSize(t *Type) uint64 { return (d.SizeInBits(t) + 7) / 8 }

// Size returns the distance between neighbours in an array of t.
func (d *DataLayout) Size(t *Type) uint64 { return roundUp(d.StoreSize(t), d.Align(t)) }

// FieldOffset returns the offset of member i in a struct or an array.
func (d *DataLayout) FieldOffset(t *Type, i uint64) uint64 {
	if t.Kind == StructKind {
		return d.structOf(t).offsets[i]
	}
	return i * d.Size(t.Elem)
}

// Align returns the alignment that the ABI requires of t.
func (d *DataLayout) Align(t *Type) uint64 {
	abi, _ := d.alignments(t)
	return abi
}

// PreferredAlign returns the alignment that a stack object of type t gets by default.
func (d *DataLayout) PreferredAlign(t *Type) uint64 {
	_, preferred := d.alignments(t)
	return preferred
}

func (d *DataLayout) alignments(t *Type) (abi, preferred uint64) {
	var rule *layoutRule
	switch t.Kind {
	case ArrayKind:
		return d.alignments(t.Elem)
	case StructKind:
		align, aggregate := d.structOf(t).align, d.rule('a', 0)
		if t.Packed {
			return 1, aggregate.preferred
		}
		return max(align, aggregate.abi), max(align, aggregate.preferred)
	case PointerKind:
		rule = d.pointerRule(t.Space)
	case IntKind:
		rule = d.intRule(uint64(t.Bits))
	case FloatKind:
		rule = d.rule('f', uint64(t.Bits))
	case VectorKind:
		rule = d.rule('v', d.SizeInBits(t))
	}
	if rule != nil {
		return rule.abi, rule.preferred
	}
	natural := uint64(1) << min(bits.Len64(max(d.StoreSize(t), 1)-1), 32)
	return natural, natural
}

func (d *DataLayout) structOf(t *Type) *structLayout {
	if known, ok := d.structs.Load(t); ok {
		return known.(*structLayout)
	}
	layout := &structLayout{align: 1}
	for _, field := range t.Fields {
		if !t.Packed {
			align := d.Align(field)
			layout.size, layout.align = roundUp(layout.size, align), max(layout.align, align)
		}
		layout.offsets = append(layout.offsets, layout.size)
		layout.size += d.Size(field)
	}
	layout.size = roundUp(layout.size, layout.align)
	d.structs.Store(t, layout)
	return layout
}

func roundUp(n, multiple uint64) uint64 { return (n + multiple - 1) / multiple * multiple }

// MemberAt returns the member of an aggregate at or before an offset, and the offset from that member's start.
// It returns nil and the same offset for any other type, and past the end.
func (d *DataLayout) MemberAt(t *Type, offset uint64) (member *Type, within uint64) {
	switch {
	case !t.IsAggregate() || offset >= d.Size(t):
		return nil, offset
	case t.Kind == ArrayKind:
		return t.Elem, offset % d.Size(t.Elem)
	}
	field := sort.Search(len(t.Fields), func(i int) bool { return d.FieldOffset(t, uint64(i)) > offset }) - 1
	return t.Fields[field], offset - d.FieldOffset(t, uint64(field))
}
