package relocatable

import (
	"debug/elf"
	"encoding/binary"
	"slices"
)

// Bytes returns the file as it is stored.
func (f *File) Bytes() []byte {
	const firstReserved = SectionIndex(elf.SHN_LORESERVE)
	if f.extendedIndexes == 0 && slices.ContainsFunc(f.Symbols, func(s Symbol) bool { return s.Section >= firstReserved }) {
		f.extendedIndexes = f.AddSection(".symtab_shndx", Section{Type: elf.SHT_SYMTAB_SHNDX, Link: f.symbolTable, Align: 4, EntrySize: 4})
	}
	// GNU's linkers heed Retain only in a file that claims their extensions.
	if abi := &f.identity[elf.EI_OSABI]; *abi == byte(elf.ELFOSABI_NONE) && slices.ContainsFunc(f.Sections, func(s *Section) bool { return s.Flags&Retain != 0 }) {
		*abi = byte(elf.ELFOSABI_LINUX)
	}
	symbols := f.encodeSymbols()
	sections, size := make([]Section, len(f.Sections)), f.headerSize()
	for i, s := range f.Sections {
		sections[i] = f.encodeSection(*s, symbols)
		size += len(sections[i].Data) + f.WordSize + f.sectionHeaderSize()
	}
	count, names := SectionIndex(len(sections)), f.sectionNames
	if count >= firstReserved {
		sections[0].size, count = uint64(count), 0
	}
	if names >= firstReserved {
		sections[0].Link, names = names, SectionIndex(elf.SHN_XINDEX)
	}

	out, headers := make([]byte, f.headerSize(), size), f.appendSectionHeader(nil, &sections[0], 0)
	for i := 1; i < len(sections); i++ {
		out = f.padded(out, sections[i].Align)
		headers = f.appendSectionHeader(headers, &sections[i], len(out))
		out = append(out, sections[i].Data...)
	}
	out = f.padded(out, uint64(f.WordSize))
	copy(out, f.header(len(out), count, names))
	return append(out, headers...)
}

// padded aligns a section to a word at most. Only tables are read where they lie; a linker copies the rest.
func (f *File) padded(out []byte, align uint64) []byte {
	if align <= 1 {
		return out
	}
	return append(out, make([]byte, -len(out)&(f.WordSize-1))...)
}

// A field is a number and how many bytes it takes.
type field struct {
	width int
	value uint64
}

func (e Encoding) appendFields(out []byte, fields ...field) []byte {
	for _, field := range fields {
		out = e.Append(out, field.width, field.value)
	}
	return out
}

func (f *File) header(sectionHeaders int, count, names SectionIndex) []byte {
	word := f.WordSize
	return f.appendFields(slices.Clone(f.identity[:]),
		field{2, uint64(elf.ET_REL)}, field{2, uint64(f.Machine)}, field{4, uint64(elf.EV_CURRENT)},
		field{word, 0}, field{word, 0}, field{word, uint64(sectionHeaders)}, field{4, uint64(f.flags)},
		field{2, uint64(f.headerSize())}, field{2, 0}, field{2, 0},
		field{2, uint64(f.sectionHeaderSize())}, field{2, uint64(count)}, field{2, uint64(names)})
}

func (f *File) appendSectionHeader(out []byte, s *Section, offset int) []byte {
	word := f.WordSize
	return f.appendFields(out,
		field{4, uint64(s.name.offset)}, field{4, uint64(s.Type)}, field{word, uint64(s.Flags)}, field{word, s.address},
		field{word, uint64(offset)}, field{word, s.size + uint64(len(s.Data))},
		field{4, uint64(s.Link)}, field{4, uint64(s.info)}, field{word, s.Align}, field{word, s.EntrySize})
}

// storedSymbols is the symbols with the local ones first.
type storedSymbols struct {
	table, extendedIndexes []byte
	locals                 uint32
	// indexes has the new place of each of File.Symbols.
	indexes []SymbolIndex
}

func (f *File) encodeSymbols() *storedSymbols {
	stored := &storedSymbols{indexes: make([]SymbolIndex, len(f.Symbols))}
	count := SymbolIndex(0)
	for _, local := range [...]bool{true, false} {
		stored.locals = uint32(count)
		for i := range f.Symbols {
			if s := &f.Symbols[i]; !s.IsRemoved && local == (s.Binding == elf.STB_LOCAL) {
				f.appendSymbol(stored, s)
				stored.indexes[i] = count
				count++
			}
		}
	}
	return stored
}

func (f *File) appendSymbol(stored *storedSymbols, s *Symbol) {
	short, long := field{2, uint64(s.Section)}, uint64(0)
	if s.Section == 0 {
		short.value = uint64(s.Special)
	} else if s.Section >= SectionIndex(elf.SHN_LORESERVE) {
		short.value, long = uint64(elf.SHN_XINDEX), uint64(s.Section)
	}
	name, info, other := field{4, uint64(s.name.offset)}, field{1, uint64(elf.ST_INFO(s.Binding, s.Type))}, field{1, uint64(s.Other)}
	value, size := field{f.WordSize, s.Value}, field{f.WordSize, s.Size}
	if f.WordSize == 4 {
		stored.table = f.appendFields(stored.table, name, value, size, info, other, short)
	} else {
		stored.table = f.appendFields(stored.table, name, info, other, short, value, size)
	}
	stored.extendedIndexes = f.Append(stored.extendedIndexes, 4, long)
}

// encodeSection returns a section with the content that it is stored with.
func (f *File) encodeSection(s Section, symbols *storedSymbols) Section {
	switch _, holdsRelocations := relocationPrefixes[s.Type]; {
	case holdsRelocations:
		entries := slices.Clone(s.entries)
		for i := range entries {
			entries[i].Symbol = symbols.indexes[entries[i].Symbol]
		}
		s.Data = f.encodeRelocations(s.Type, entries)
	case s.Type == elf.SHT_SYMTAB:
		s.Data, s.info = symbols.table, symbols.locals
	case s.Type == elf.SHT_SYMTAB_SHNDX:
		s.Data = symbols.extendedIndexes
	case s.Type == elf.SHT_GROUP:
		s.info = uint32(symbols.indexes[s.info])
		for _, member := range s.members {
			s.Data = f.Append(s.Data, 4, uint64(member))
		}
	case s.Type == significantAddresses && s.Link == f.symbolTable: // a tool that leaves the table stale clears its link
		significant, _ := f.significantSymbols(&s) // Parse has checked them
		s.Data = nil
		for _, symbol := range significant {
			if !f.Symbols[symbol].IsRemoved {
				s.Data = binary.AppendUvarint(s.Data, uint64(symbols.indexes[symbol]))
			}
		}
	}
	return s
}
