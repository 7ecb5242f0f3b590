package stackmap_test

// Random maps, as llc would write them, with the ordinary records that they stand for.

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// frameID lacks the version.
const frameID = 0x7273346763460000

// A sample is a map as it is written, and as it is meant.
type sample struct{ written, meant stackmap.Map }

var (
	registers = rapid.SampledFrom([]uint16{7, 7, 7, 6, 31, 300})
	sizes     = rapid.SampledFrom([]uint16{8, 8, 8, 4, 16, 0})
	ids       = rapid.OneOf(rapid.Just[uint64](2882400000), rapid.Uint64Range(0, 1<<20), rapid.Uint64Range(1<<63, 1<<64-2))
	offsets   = rapid.OneOf(rapid.Map(rapid.Int32Range(-70, 70), func(word int32) int32 { return 8 * word }), rapid.Int32())

	slots = rapid.Custom(func(t *rapid.T) stackmap.Location {
		return stackmap.Location{Kind: stackmap.Indirect, Size: sizes.Draw(t, "size"), Register: registers.Draw(t, "register"), Value: int64(offsets.Draw(t, "offset"))}
	})
	allocas   = ofKind(stackmap.Direct)
	operands  = rapid.OneOf(slots, ofKind(stackmap.Register), rapid.Map(rapid.Int64(), stackmap.NewConstant))
	locations = rapid.OneOf(operands, allocas)
	pairs     = rapid.Custom(func(t *rapid.T) stackmap.Pair {
		if rapid.IntRange(0, 3).Draw(t, "is a base") > 0 {
			slot := slots.Draw(t, "slot")
			return stackmap.Pair{Base: slot, Derived: slot}
		}
		return stackmap.Pair{Base: locations.Draw(t, "base"), Derived: operands.Draw(t, "derived")}
	})
	liveOuts = rapid.Custom(func(t *rapid.T) stackmap.LiveOut {
		return stackmap.LiveOut{Register: registers.Draw(t, "register"), Size: rapid.Uint8().Draw(t, "size")}
	})
)

func ofKind(kind stackmap.Kind) *rapid.Generator[stackmap.Location] {
	return rapid.Map(slots, func(l stackmap.Location) stackmap.Location {
		l.Kind = kind
		return l
	})
}

var samples = rapid.Custom(func(t *rapid.T) (s sample) {
	for f := range rapid.IntRange(1, 4).Draw(t, "functions") {
		written := stackmap.Function{
			Start:     stackmap.Number{Expression: fmt.Sprintf("f%d", f)},
			FrameSize: rapid.SampledFrom([]uint64{0, 8, 4096, stackmap.DynamicFrame}).Draw(t, "frame size"),
		}
		meant, offset := written, uint64(0)
		for range rapid.IntRange(1, 5).Draw(t, "records") {
			offset += rapid.Uint64Range(0, 300).Draw(t, "step")
			record, meaning := drawRecord(t)
			record.Offset.Value, meaning.Offset.Value = offset, offset
			written.Records, meant.Records = append(written.Records, record), append(meant.Records, meaning)
		}
		s.written.Functions, s.meant.Functions = append(s.written.Functions, written), append(s.meant.Functions, meant)
	}
	return s
})

func drawRecord(t *rapid.T) (written, meant stackmap.Record) {
	meant = stackmap.Record{ID: ids.Draw(t, "id"), LiveOuts: rapid.SliceOfN(liveOuts, 0, 2).Draw(t, "live-outs")}
	form := rapid.SampledFrom([]string{"statepoint", "frame", "other"}).Draw(t, "form")
	if form == "other" {
		meant.Locations = rapid.SliceOfN(locations, 0, 4).Draw(t, "operands")
		return meant, meant
	}
	s := stackmap.Statepoint{
		Convention: rapid.Int64Range(0, 9).Draw(t, "convention"), Flags: rapid.Int64Range(0, 3).Draw(t, "flags"),
		Deopt: rapid.SliceOfN(locations, 0, 3).Draw(t, "deopt"), Pairs: rapid.SliceOfN(pairs, 0, 12).Draw(t, "pairs"),
		Allocas: rapid.SliceOfN(allocas, 0, 2).Draw(t, "allocas"),
	}
	meant.Locations = s.Locations()
	if form == "statepoint" {
		return meant, meant
	}
	regions := rapid.Int64Range(1, 3).Draw(t, "regions")
	record := []stackmap.Location{stackmap.NewConstant(int64(meant.ID)), stackmap.NewConstant(regions)}
	version := rapid.Uint64Range(1, 2).Draw(t, "version")
	var repeated, words []stackmap.Pair
	for range regions {
		region, live := drawRegion(t)
		if version == 2 {
			var count int64
			if region, live, count = drawRepetition(t, region, live); count > 1 {
				repeated, live = append(repeated, live...), nil
			}
		}
		record, words = append(record, region...), append(words, live...)
	}
	words = append(repeated, words...)
	frame := s
	frame.Deopt, s.Pairs = append(record, s.Deopt...), append(words, s.Pairs...)
	written, meant.Locations = meant, s.Locations()
	written.ID, written.Locations = rapid.SampledFrom([]uint64{frameID + version, frameID&(1<<32-1) + version}).Draw(t, "as llc 22 or 15 writes it"), frame.Locations()
	return written, meant
}

func drawRegion(t *rapid.T) (region []stackmap.Location, live []stackmap.Pair) {
	start := stackmap.Location{Kind: stackmap.Direct, Size: 8, Register: registers.Draw(t, "register"), Value: rapid.Int64Range(-2000, 2000).Draw(t, "start")}
	words, size := rapid.Int64Range(1, 140).Draw(t, "words"), rapid.SampledFrom([]int64{4, 8}).Draw(t, "word size")
	region = []stackmap.Location{start, stackmap.NewConstant(words<<8 | size)}
	for word := range words {
		if word%64 == 0 {
			region = append(region, stackmap.NewConstant(0))
		}
		if rapid.Bool().Draw(t, "is live") {
			region[len(region)-1].Value |= 1 << (word % 64)
			slot := stackmap.Location{Kind: stackmap.Indirect, Size: uint16(size), Register: start.Register, Value: start.Value + word*size}
			live = append(live, stackmap.Pair{Base: slot, Derived: slot})
		}
	}
	return region, live
}

// drawRepetition turns a region into one of version 2. Its live words come mask by mask.
func drawRepetition(t *rapid.T, region []stackmap.Location, once []stackmap.Pair) (_ []stackmap.Location, live []stackmap.Pair, count int64) {
	words, size := region[1].Value>>8, region[1].Value&0xff
	offset, count, stride := size*rapid.Int64Range(0, 70000).Draw(t, "offset"), rapid.Int64Range(1, 4).Draw(t, "count"), int64(0)
	if count > 1 {
		stride = size * (words + rapid.Int64Range(0, 100).Draw(t, "gap"))
	}
	for mask := range (words + 63) / 64 {
		for i := range count {
			for _, pair := range once {
				if slot := pair.Base; (slot.Value-region[0].Value)/size/64 == mask {
					slot.Value += offset + i*stride
					live = append(live, stackmap.Pair{Base: slot, Derived: slot})
				}
			}
		}
	}
	return slices.Insert(region, 1, stackmap.NewConstant(offset), stackmap.NewConstant(count), stackmap.NewConstant(stride)), live, count
}

// A dialect is how one object format spells what the samples need.
type dialect struct{ triple, local, mapSection, ownSection, function string }

var dialects = []dialect{
	{"x86_64-linux-gnu", ".L", `.llvm_stackmaps,"a",@progbits`, `.section .text.%s,"axG",@progbits,%[1]s,comdat`, ".type %s,@function"},
	{"aarch64-linux-gnu", ".L", `.llvm_stackmaps,"a",@progbits`, `.section .text.%s,"ax",@progbits`, ".type %s,@function"},
	{"aarch64_be-linux-gnu", ".L", `.llvm_stackmaps,"a",@progbits`, `.section .text.%s,"ax",@progbits`, ".type %s,@function"},
	{"x86_64-linux-gnux32", ".L", `.llvm_stackmaps,"a",@progbits`, `.section .text.%s,"axG",@progbits,%[1]s`, ".type %s,@function"},
	{"x86_64-apple-macosx", "L", "__LLVM_STACKMAPS,__llvm_stackmaps", ".weak_definition %s", ".globl %s"},
	{"arm64-apple-macosx", "L", "__LLVM_STACKMAPS,__llvm_stackmaps", ".weak_definition %s", ".globl %s"},
	{"x86_64-windows-msvc", ".L", `.llvm_stackmaps,"dr"`, `.section .text,"xr",discard,%s`, ".def %s\n.scl 2\n.type 32\n.endef"},
	{"aarch64-windows-msvc", ".L", `.llvm_stackmaps,"dr"`, `.section .text,"xr",discard,%s`, ".def %s\n.scl 2\n.type 32\n.endef"},
}

// assemblyOf writes functions whose calls are at the map's offsets, and then the map. Every second function has its own section.
func (d dialect) assemblyOf(m stackmap.Map) string {
	var out strings.Builder
	labelled := stackmap.Map{}
	for i, f := range m.Functions {
		name, at, records := f.Start.Expression, uint64(0), f.Records
		fmt.Fprintln(&out, ".text")
		if i%2 == 1 {
			fmt.Fprintf(&out, d.ownSection+"\n", name)
		}
		fmt.Fprintf(&out, d.function+"\n%[1]s:\n", name)
		f.Records = nil
		for _, record := range records {
			label := fmt.Sprintf("%s%s_%d_%d", d.local, name, len(f.Records), record.Offset.Value)
			fmt.Fprintf(&out, "\t.space %d\n%s:\n", record.Offset.Value-at, label)
			at, record.Offset = record.Offset.Value, stackmap.Number{Expression: label + "-" + name}
			f.Records = append(f.Records, record)
		}
		fmt.Fprintln(&out, "\t.space 4")
		labelled.Functions = append(labelled.Functions, f)
	}
	fmt.Fprintf(&out, "\t.section\t%s\n__LLVM_StackMaps:\n", d.mapSection)
	labelled.WriteLLVM(directives{&out})
	return out.String()
}

type directives struct{ out *strings.Builder }

func (d directives) Align() { d.out.WriteString("\t.p2align\t3\n") }

func (d directives) Int(width int, value int64) {
	d.Number(width, stackmap.Number{Expression: fmt.Sprint(value)})
}

func (d directives) Number(width int, number stackmap.Number) {
	fmt.Fprintf(d.out, "\t%s\t%s\n", [...]string{1: ".byte", 2: ".short", 4: ".long", 8: ".quad"}[width], number.Expression)
}
