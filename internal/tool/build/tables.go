package build

// A function that tail-calls one with more stack arguments starts by making room for them. If it has a frame
// pointer, llc 15 and 16 leave that room out of its unwind table on x86-64, so no exception could pass it:
//
//	subq  $48, %rsp
//	pushq %rbp
//	.cfi_def_cfa_offset 16    should be 64, as should each later ".cfi_def_cfa %rbp, 16"
//	.cfi_offset %rbp, -16     should be -64
//
// The rewrite gives such functions frame pointers, so this mends the object. runtime/unwind.c knows the same pattern.

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"
)

// Call frame instructions, from section 6.4 of DWARF 5. The first three have an operand in their low six bits.
const (
	cfaAdvance, cfaOffset, cfaRestore, cfaOperand = 0x40, 0x80, 0xc0, 0x3f

	cfaNop, cfaAdvance1, cfaAdvance2, cfaAdvance4 = 0x00, 0x02, 0x03, 0x04
	cfaRemember, cfaRecall                        = 0x0a, 0x0b
	cfaDefine, cfaDefineRegister, cfaDefineOffset = 0x0c, 0x0d, 0x0e
	cfaArgumentsSize                              = 0x2e

	framePointer = 6
)

var (
	errWrongTable = errors.New("it wrote a wrong unwind table for a function that tail-calls one with many more stack arguments; name llc 19 or later with --llc")
	wrongStart    = []byte{cfaDefineOffset, 16, cfaOffset | framePointer, 2}
)

// mendUnwindTables edits an object in place. One that it cannot read is left for others to judge.
func mendUnwindTables(object []byte) error {
	// Few objects have a push of the frame pointer that ends so far into its function.
	mayBeWrong := func(end byte) bool { return bytes.Contains(object, append([]byte{cfaAdvance | end}, wrongStart...)) }
	if !slices.ContainsFunc([]byte{5, 8, 9, 12}, mayBeWrong) {
		return nil
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || file.Machine != elf.EM_X86_64 || file.Class != elf.ELFCLASS64 {
		return nil //nolint:nilerr // another format has no such table
	}
	symbols, _ := file.Symbols()
	contents := func(section uint32) []byte {
		if int(section) >= len(file.Sections) {
			return nil
		}
		s := file.Sections[section]
		return part(object, s.Offset, s.FileSize)
	}
	const relocationSize, codeField = 24, 8
	for i, s := range file.Sections {
		if s.Name != ".rela.eh_frame" {
			continue
		}
		// Each entry has a relocation for the start of its function.
		tables, next := contents(s.Info), uint64(0)
		for rest := contents(uint32(i)); len(rest) >= relocationSize; rest = rest[relocationSize:] {
			at, info, addend := binary.LittleEndian.Uint64(rest), binary.LittleEndian.Uint64(rest[8:]), binary.LittleEndian.Uint64(rest[16:])
			for next+codeField < at && part(tables, next, codeField) != nil {
				next += 4 + uint64(binary.LittleEndian.Uint32(tables[next:]))
			}
			symbol := int(elf.R_SYM64(info)) - 1
			if next+codeField != at || part(tables, next, codeField) == nil || symbol < 0 || symbol >= len(symbols) || symbols[symbol].Section >= elf.SHN_LORESERVE {
				continue
			}
			code, start := contents(uint32(symbols[symbol].Section)), symbols[symbol].Value+addend
			entry := part(tables, next+4, uint64(binary.LittleEndian.Uint32(tables[next:])))
			if room := roomOf(code[min(start, uint64(len(code))):]); room > 0 && !mendEntry(instructionsOf(entry, elf.R_X86_64(elf.R_TYPE64(info))), room) {
				return errWrongTable
			}
		}
	}
	return nil
}

// part returns nil if the bytes are not all there.
func part(whole []byte, start, size uint64) []byte {
	if start > uint64(len(whole)) || size > uint64(len(whole))-start {
		return nil
	}
	return whole[start : start+size]
}

// roomOf returns what the first instruction of a function takes from the stack pointer.
func roomOf(code []byte) int {
	code = bytes.TrimPrefix(code, []byte{0xf3, 0x0f, 0x1e, 0xfa}) // endbr64
	switch {
	case len(code) < 7:
		return 0
	case bytes.HasPrefix(code, []byte{0x48, 0x83, 0xec}):
		return int(int8(code[3]))
	case bytes.HasPrefix(code, []byte{0x48, 0x81, 0xec}):
		return int(int32(binary.LittleEndian.Uint32(code[3:])))
	}
	return 0
}

// instructionsOf passes an entry's link to its CIE, the start and size of its code, and its augmentation.
func instructionsOf(entry []byte, start elf.R_X86_64) []byte {
	header := 4 + 2*4
	if start == elf.R_X86_64_PC64 || start == elf.R_X86_64_64 {
		header = 4 + 2*8
	}
	if len(entry) <= header {
		return nil
	}
	return entry[min(header+1+int(entry[header]), len(entry)):]
}

// mendEntry reports whether the instructions are right now. An operand cannot grow past its one byte.
func mendEntry(instructions []byte, room int) bool {
	if len(instructions) == 0 || !bytes.HasPrefix(instructions[1:], wrongStart) {
		return true
	}
	if 16+room >= 0x80 {
		return false
	}
	instructions[2], instructions[4] = byte(16+room), byte(2+room/8)
	for rest := instructions[1+len(wrongStart):]; len(rest) > 0; {
		if bytes.HasPrefix(rest, []byte{cfaDefine, framePointer, 16}) {
			rest[2] = byte(16 + room)
		}
		size := instructionSize(rest)
		if size == 0 || size > len(rest) {
			return false
		}
		rest = rest[size:]
	}
	return true
}

// instructionSize returns 0 for an instruction that llc does not write in such a function.
func instructionSize(instructions []byte) int {
	operation, operands := instructions[0], 0
	if operation > cfaOperand {
		operation &^= cfaOperand
	}
	switch operation {
	case cfaNop, cfaAdvance, cfaRestore, cfaRemember, cfaRecall:
	case cfaAdvance1, cfaAdvance2, cfaAdvance4:
		return 1 + 1<<(operation-cfaAdvance1)
	case cfaOffset, cfaDefineRegister, cfaDefineOffset, cfaArgumentsSize:
		operands = 1
	case cfaDefine:
		operands = 2
	default:
		return 0
	}
	size := 1
	for range operands {
		_, length := binary.Uvarint(instructions[size:])
		if length <= 0 {
			return 0
		}
		size += length
	}
	return size
}
