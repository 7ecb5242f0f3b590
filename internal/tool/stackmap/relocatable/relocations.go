package relocatable

import (
	"debug/elf"
	"encoding/binary"
	"errors"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// A Relocation asks the linker to fill in a field.
type Relocation struct {
	Offset uint64
	Symbol SymbolIndex
	// Type has a meaning for each processor.
	Type   uint32
	Addend int64
}

const withAddends = elf.SHT_RELA //nolint:misspell // ELF spells it so

// relocationPrefixes has the types of section that hold relocations, and how their names start.
var relocationPrefixes = map[elf.SectionType]string{elf.SHT_REL: ".rel", withAddends: ".rela", CompactRelocations: ".crel"} //nolint:misspell // likewise

// HasAddends reports whether a type of section holds relocations that state their addends.
func HasAddends(kind elf.SectionType) bool { return kind == withAddends || kind == CompactRelocations }

// symbolShift is where the symbol starts in the word that it shares with the type.
func (e Encoding) symbolShift() int {
	if e.WordSize == 4 {
		return 8
	}
	return 32
}

// DecodeRelocations reads the content of a section of relocations.
func (e Encoding) DecodeRelocations(kind elf.SectionType, data []byte) (entries []Relocation, err error) {
	in := e.Cursor(data)
	if kind == CompactRelocations {
		entries, err = e.decodeCompact(in)
	} else {
		entries = e.decodePlain(in, HasAddends(kind))
	}
	if in.Err() != nil {
		return nil, damaged("a table of relocations is cut short")
	}
	return entries, err
}

func (e Encoding) decodePlain(in *stackmap.Cursor, hasAddends bool) []Relocation {
	entries := make([]Relocation, 0, len(in.Data)/(3*e.WordSize))
	for in.More() {
		offset, info := in.Uint(e.WordSize), in.Uint(e.WordSize)
		r := Relocation{Offset: offset, Symbol: SymbolIndex(info >> e.symbolShift()), Type: uint32(info & (1<<e.symbolShift() - 1))}
		if hasAddends {
			r.Addend = e.signed(in.Uint(e.WordSize))
		}
		entries = append(entries, r)
	}
	return entries
}

func (e Encoding) encodeRelocations(kind elf.SectionType, entries []Relocation) []byte {
	if kind == CompactRelocations {
		return e.encodeCompact(entries)
	}
	out := make([]byte, 0, 3*e.WordSize*len(entries))
	for _, r := range entries {
		out = e.Append(e.Append(out, e.WordSize, r.Offset), e.WordSize, uint64(r.Symbol)<<e.symbolShift()|uint64(r.Type))
		if HasAddends(kind) {
			out = e.Append(out, e.WordSize, uint64(r.Addend))
		}
	}
	return out
}

// CREL starts with the number count<<3 | compactAddends | shift. Each entry then has a number with the step
// in offset, divided by 1<<shift, above three flags. The flags say which of the other fields change,
// and the signed changes follow. All numbers are LEB128.
const (
	compactAddends   = 4
	compactShiftMask = 3

	symbolChanges, typeChanges, addendChanges = 1, 2, 4
	flagBits                                  = 3
	// firstStepBits is how much of the step shares a byte with the flags. A step back makes the number 67 bits long.
	firstStepBits = 7 - flagBits

	continues = 0x80
)

func (e Encoding) decodeCompact(in *stackmap.Cursor) (entries []Relocation, err error) {
	header, _ := readLEB128(in)
	if header&compactAddends == 0 && in.Err() == nil {
		return nil, errors.New("it has CREL relocations without addends, which rs4gc does not read; compile it without --crel")
	}
	change := func(flags, flag uint64) int64 {
		if flags&flag == 0 {
			return 0
		}
		value, bits := readLEB128(in)
		spare := max(64-bits, 0)
		return int64(value) << spare >> spare
	}
	var r Relocation
	for n := header >> 3; n > 0 && in.Err() == nil; n-- {
		first := in.Uint(1)
		step := first &^ continues >> flagBits
		if first&continues != 0 {
			rest, _ := readLEB128(in)
			step |= rest << firstStepBits
		}
		r.Offset += step << (header & compactShiftMask)
		if e.WordSize == 4 {
			r.Offset = uint64(uint32(r.Offset))
		}
		r.Symbol += SymbolIndex(change(first, symbolChanges))
		r.Type += uint32(change(first, typeChanges))
		r.Addend = e.signed(uint64(r.Addend + change(first, addendChanges)))
		entries = append(entries, r)
	}
	return entries, nil
}

func (e Encoding) encodeCompact(entries []Relocation) []byte {
	out := binary.AppendUvarint(nil, uint64(len(entries))<<3|compactAddends)
	var previous Relocation
	for _, r := range entries {
		step, first := r.Offset-previous.Offset, len(out)
		out = append(out, byte(step<<flagBits)&^continues)
		if rest := step >> firstStepBits; rest != 0 {
			out[first] |= continues
			out = binary.AppendUvarint(out, rest)
		}
		for i, change := range [...]int64{int64(int32(r.Symbol - previous.Symbol)), int64(int32(r.Type - previous.Type)), r.Addend - previous.Addend} {
			if change != 0 {
				out[first] |= 1 << i
				out = appendSLEB128(out, change)
			}
		}
		previous = r
	}
	return out
}

// readLEB128 returns the low 64 bits of a number, and how many bits it was written with.
func readLEB128(in *stackmap.Cursor) (value uint64, bits int) {
	for b := uint64(continues); b&continues != 0; bits += 7 {
		b = in.Uint(1)
		value |= b &^ continues << bits
	}
	return value, bits
}

func appendSLEB128(out []byte, value int64) []byte {
	for ; value < -64 || value >= 64; value >>= 7 {
		out = append(out, byte(value)|continues)
	}
	return append(out, byte(value)&^continues)
}
