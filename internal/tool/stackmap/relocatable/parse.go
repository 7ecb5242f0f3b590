package relocatable

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Is reports whether data starts as an ELF file of any type.
func Is(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Parse reads an object file, and checks every index in it. It never writes to data.
func Parse(data []byte) (*File, error) {
	f := &File{addedNames: map[addedName]name{}}
	for _, step := range []func([]byte) error{f.readSections, f.readSymbols, f.readReferences} {
		if err := step(data); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func cutShort(data []byte) error {
	return fmt.Errorf("it is cut short or damaged: its headers point past its end, at byte %d", len(data))
}

// readHeader returns where the section headers are, and how many. 0 stands for more than 16 bits can count.
func (f *File) readHeader(data []byte) (offset, count uint64, err error) {
	copy(f.identity[:], data)
	class, order := elf.Class(f.identity[elf.EI_CLASS]), elf.Data(f.identity[elf.EI_DATA])
	if !Is(data) || class != elf.ELFCLASS32 && class != elf.ELFCLASS64 || order != elf.ELFDATA2LSB && order != elf.ELFDATA2MSB {
		return 0, 0, damaged("it does not start as an ELF file does")
	}
	f.Encoding = EncodingOf(class, order)
	in := f.Cursor(data)
	in.Take(elf.EI_NIDENT)
	kind := elf.Type(in.Uint(2))
	f.Machine = elf.Machine(in.Uint(2))
	in.Take(4 + 2*uint64(f.WordSize)) // the version, the entry point and where the segments are
	offset, f.flags = in.Uint(f.WordSize), uint32(in.Uint(4))
	in.Take(4) // the sizes of this header and of a segment's
	segments, headerSize := in.Uint(2), in.Uint(2)
	count, f.sectionNames = in.Uint(2), SectionIndex(in.Uint(2))
	switch {
	case in.Err() != nil:
		err = cutShort(data)
	case kind != elf.ET_REL || segments != 0:
		err = errors.New("it is linked already; convert each object before you link them")
	case f.Machine == elf.EM_MIPS:
		err = errors.New("it is for MIPS, whose relocations rs4gc does not read")
	case headerSize != uint64(f.sectionHeaderSize()):
		err = damaged("its section headers have %d bytes each", headerSize)
	}
	return offset, count, err
}

func (f *File) readSections(data []byte) error {
	offset, count, err := f.readHeader(data)
	if err != nil {
		return err
	}
	in, word := f.Cursor(data), f.WordSize
	in.Take(offset)
	total := 0
	for len(f.Sections) == 0 || uint64(len(f.Sections)) < count {
		s := &Section{name: name{offset: uint32(in.Uint(4))}, Type: elf.SectionType(in.Uint(4)), Flags: elf.SectionFlag(in.Uint(word)), address: in.Uint(word)}
		content := f.Cursor(data)
		start, size := in.Uint(word), in.Uint(word)
		s.Link, s.info, s.Align, s.EntrySize = SectionIndex(in.Uint(4)), uint32(in.Uint(4)), in.Uint(word), in.Uint(word)
		switch {
		case len(f.Sections) == 0: // it has what does not fit in the file's header
			if count == 0 {
				count = size
			}
			if f.sectionNames == SectionIndex(elf.SHN_XINDEX) {
				f.sectionNames = s.Link
			}
			s = &Section{}
		case s.Type == elf.SHT_NOBITS:
			s.size = size
		case s.Type != elf.SHT_NULL:
			content.Take(start)
			s.Data = slices.Clip(content.Take(size))
		}
		if in.Err() != nil || content.Err() != nil {
			return cutShort(data)
		}
		if total += len(s.Data); total > len(data) {
			return damaged("its sections overlap")
		}
		f.Sections = append(f.Sections, s)
	}
	names, err := f.stringTable(f.sectionNames)
	for _, s := range f.Sections {
		if err == nil {
			err = names.resolve(&s.name)
		}
	}
	return err
}

// A stringTable is the content of a section of names.
type stringTable string

func (f *File) stringTable(index SectionIndex) (stringTable, error) {
	if !f.hasSection(index) || f.Sections[index].Type != elf.SHT_STRTAB {
		return "", damaged("section %d is not a table of names", index)
	}
	return stringTable(f.Sections[index].Data), nil
}

func (f *File) hasSection(index SectionIndex) bool {
	return index != 0 && uint64(index) < uint64(len(f.Sections))
}

func (t stringTable) resolve(n *name) error {
	// Names may share their ends, so reading each whole could take quadratic time.
	const longest = 256
	if uint64(n.offset) >= uint64(len(t)) {
		return damaged("a name lies outside its table")
	}
	rest := string(t[n.offset:])
	n.text, _, _ = strings.Cut(rest[:min(len(rest), longest)], "\x00")
	return nil
}

func (f *File) readSymbols([]byte) error {
	for i, s := range f.Sections {
		switch {
		case s.Type == elf.SHT_SYMTAB && f.symbolTable != 0, s.Type == elf.SHT_SYMTAB_SHNDX && f.extendedIndexes != 0:
			return damaged("it has two tables of symbols")
		case s.Type == elf.SHT_SYMTAB:
			f.symbolTable = SectionIndex(i)
		case s.Type == elf.SHT_SYMTAB_SHNDX:
			f.extendedIndexes = SectionIndex(i)
		}
	}
	if f.symbolTable == 0 {
		return errors.New("it has no table of symbols; convert it before you strip it")
	}
	table := f.Sections[f.symbolTable]
	names, err := f.stringTable(table.Link)
	if err != nil {
		return err
	}
	if len(table.Data) == 0 || len(table.Data)%f.symbolSize() != 0 {
		return damaged("its table of symbols is cut short")
	}
	f.Symbols = make([]Symbol, len(table.Data)/f.symbolSize())
	in, extended := f.Cursor(table.Data), f.Cursor(f.Sections[f.extendedIndexes].Data)
	for i := range f.Symbols {
		s := &f.Symbols[i]
		s.name.offset = uint32(in.Uint(4))
		if f.WordSize == 4 {
			s.Value, s.Size = in.Uint(4), in.Uint(4)
		}
		info, other, short, long := uint8(in.Uint(1)), uint8(in.Uint(1)), elf.SectionIndex(in.Uint(2)), extended.Uint(4)
		if f.WordSize == 8 {
			s.Value, s.Size = in.Uint(8), in.Uint(8)
		}
		s.Binding, s.Type, s.Other = elf.ST_BIND(info), elf.ST_TYPE(info), other
		switch {
		case short == elf.SHN_XINDEX:
			s.Section = SectionIndex(long)
		case short == elf.SHN_UNDEF || short >= elf.SHN_LORESERVE:
			s.Special, short = short, elf.SHN_UNDEF
		default:
			s.Section = SectionIndex(short)
		}
		if short != elf.SHN_UNDEF && !f.hasSection(s.Section) {
			return damaged("symbol %d is in a section that the file does not have", i)
		}
		if err := names.resolve(&s.name); err != nil {
			return err
		}
	}
	f.Symbols[0] = Symbol{}
	return nil
}

// readReferences reads the sections that refer to symbols.
func (f *File) readReferences([]byte) (err error) {
	for i, s := range f.Sections {
		switch _, holdsRelocations := relocationPrefixes[s.Type]; {
		case holdsRelocations:
			err = f.readRelocations(SectionIndex(i))
		case s.Type == elf.SHT_GROUP:
			err = f.readGroup(SectionIndex(i))
		case s.Type == significantAddresses && s.Link == f.symbolTable:
			_, err = f.significantSymbols(s)
		case s.Link == f.symbolTable && s.Type != elf.SHT_SYMTAB_SHNDX && s.Type != callGraphProfile:
			err = fmt.Errorf("its section %s, of type %#x, refers to symbols in a way that rs4gc does not know; convert its assembly instead", diag.Printable(s.Name()), uint32(s.Type))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) checkSymbol(index uint64, user *Section) error {
	if index >= uint64(len(f.Symbols)) {
		return damaged("its section %s names symbol %d, and there are %d", diag.Printable(user.Name()), index, len(f.Symbols))
	}
	return nil
}

func (f *File) readRelocations(index SectionIndex) (err error) {
	table := f.Sections[index]
	if !f.hasSection(SectionIndex(table.info)) {
		return damaged("its relocations %s are for no section", diag.Printable(table.Name()))
	}
	target := f.Sections[table.info]
	if target.relocations != 0 {
		return fmt.Errorf("its section %s has two tables of relocations, which rs4gc does not support; convert its assembly instead", diag.Printable(target.Name()))
	}
	target.relocations = index
	table.entries, err = f.DecodeRelocations(table.Type, table.Data)
	for _, r := range table.entries {
		if err == nil {
			err = f.checkSymbol(uint64(r.Symbol), table)
		}
	}
	return err
}

// groupFlagsSize is the bytes of a group before its members.
const groupFlagsSize = 4

func (f *File) readGroup(index SectionIndex) error {
	group := f.Sections[index]
	in := f.Cursor(group.Data)
	group.Data = slices.Clip(in.Take(groupFlagsSize))
	for in.More() {
		member := SectionIndex(in.Uint(4))
		if !f.hasSection(member) {
			return damaged("group %d has a section that the file does not have", index)
		}
		f.Sections[member].Group, group.members = index, append(group.members, member)
	}
	if in.Err() != nil {
		return damaged("group %d is cut short", index)
	}
	return f.checkSymbol(uint64(group.info), group)
}

// significantSymbols returns the symbols whose addresses matter, which keeps a linker from folding their sections.
func (f *File) significantSymbols(table *Section) (symbols []SymbolIndex, err error) {
	for in := f.Cursor(table.Data); in.More() && err == nil; {
		index, _ := readLEB128(in)
		symbols, err = append(symbols, SymbolIndex(index)), f.checkSymbol(index, table)
	}
	return symbols, err
}
