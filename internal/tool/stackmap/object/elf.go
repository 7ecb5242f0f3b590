package object

import (
	"bytes"
	"debug/elf"
	"errors"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

func (f *File) readELF(data []byte) error {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	f.IsLinked, f.isBigEndian = file.Type != elf.ET_REL, file.Data == elf.ELFDATA2MSB
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	dynamic, err := file.DynamicSymbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	relocated := dynamic
	if !f.IsLinked {
		placeELFSections(file, symbols)
		relocated = symbols
	}
	if len(symbols) == 0 {
		symbols = dynamic
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			f.Symbols = append(f.Symbols, Symbol{s.Name, s.Value, s.Size})
		}
	}

	maps := map[uint32]stackmap.Section{}
	for i, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			f.CodeSize += section.Size
		}
		content, isMap, err := f.addSection(section.Name, section.Addr, section.Data)
		if err != nil {
			return err
		}
		if isMap {
			maps[uint32(i)] = content
		}
	}
	return f.relocateELF(file, maps, relocated)
}

// placeELFSections gives addresses to the sections of an object, and so to its symbols.
func placeELFSections(file *elf.File, symbols []elf.Symbol) {
	next := uint64(1)
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC != 0 && section.Type != elf.SHT_NOBITS {
			section.Addr = next
			next += section.Size + 1
		}
	}
	indexes := extendedIndexes(file)
	for i := range symbols {
		index := uint32(symbols[i].Section)
		if symbols[i].Section == elf.SHN_XINDEX && 4*(i+2) <= len(indexes) {
			index = file.ByteOrder.Uint32(indexes[4*(i+1):])
		}
		if int(index) < len(file.Sections) {
			symbols[i].Value += file.Sections[index].Addr
		}
	}
}

// extendedIndexes returns the table that has the symbols' sections when there are more than 16 bits of them.
func extendedIndexes(file *elf.File) []byte {
	section := file.SectionByType(elf.SHT_SYMTAB_SHNDX)
	if section == nil {
		return nil
	}
	data, _ := section.Data() // without it, some functions have no name
	return data
}

// relocateELF applies an object's relocations of each map, or a linked file's dynamic ones that fall in a map.
func (f *File) relocateELF(file *elf.File, maps map[uint32]stackmap.Section, symbols []elf.Symbol) error {
	for _, section := range file.Sections {
		var targets []stackmap.Section
		switch target, isMap := maps[section.Info]; {
		case !relocatable.HasAddends(section.Type):
			continue
		case f.IsLinked && section.Flags&elf.SHF_ALLOC != 0:
			targets = f.sections[stackmap.LLVM]
		case !f.IsLinked && isMap:
			targets = append(targets, target)
		}
		for _, target := range targets {
			if err := f.applyELF(file, section, target, symbols); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *File) applyELF(file *elf.File, table *elf.Section, target stackmap.Section, symbols []elf.Symbol) error {
	data, err := table.Data()
	if err != nil {
		return err
	}
	entries, err := relocatable.EncodingOf(file.Class, file.Data).DecodeRelocations(table.Type, data)
	if err != nil {
		return err
	}
	for _, r := range entries {
		offset, value := r.Offset, uint64(r.Addend)
		if f.IsLinked {
			offset -= target.Address
		}
		if f.IsLinked && offset >= uint64(len(target.Data)) {
			continue
		}
		if i := int(r.Symbol) - 1; i >= 0 && i < len(symbols) { // the null symbol is left out
			value += symbols[i].Value
		}
		if err := applyOneELF(elfType{file.Machine, r.Type}, target, offset, value); err != nil {
			return err
		}
	}
	return nil
}

type elfType struct {
	machine elf.Machine
	number  uint32
}

func applyOneELF(kind elfType, target stackmap.Section, offset, value uint64) error {
	const x86, arm, riscv, loong = elf.EM_X86_64, elf.EM_AARCH64, elf.EM_RISCV, elf.EM_LOONGARCH
	width, adds := 4, false
	switch kind {
	case elfType{x86, uint32(elf.R_X86_64_64)}, elfType{x86, uint32(elf.R_X86_64_RELATIVE)},
		elfType{arm, uint32(elf.R_AARCH64_ABS64)}, elfType{arm, uint32(elf.R_AARCH64_RELATIVE)},
		elfType{riscv, uint32(elf.R_RISCV_64)}, elfType{loong, uint32(elf.R_LARCH_64)}:
		width = 8
	case elfType{x86, uint32(elf.R_X86_64_PC32)}, elfType{arm, uint32(elf.R_AARCH64_PREL32)}:
		value -= target.Address + offset
	// Where the linker may shorten code, even an offset in a function is left to it.
	case elfType{riscv, uint32(elf.R_RISCV_ADD32)}, elfType{loong, uint32(elf.R_LARCH_ADD32)}:
		adds = true
	case elfType{riscv, uint32(elf.R_RISCV_SUB32)}, elfType{loong, uint32(elf.R_LARCH_SUB32)}:
		adds, value = true, -value
	default:
		return unknownRelocation(kind.number)
	}
	place, err := fieldAt(target, offset, width)
	if err != nil {
		return err
	}
	if adds {
		value += place.get()
	}
	place.set(value)
	return nil
}
