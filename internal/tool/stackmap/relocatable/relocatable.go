// Package relocatable edits ELF object files, which the standard library can only read.
//
// A File is a list of sections and a list of symbols. Both grow only at the end, so an index stays
// good through all edits, and sections that nothing here understands keep their meaning. ELF wants
// local symbols first, so Bytes sorts the symbols, and renumbers all that refers to them:
// relocations, the signatures of groups, and LLVM's table of significant addresses.
package relocatable

import (
	"debug/elf"
	"fmt"
)

// What LLVM has added to ELF.
const (
	// CompactRelocations is the type of a section of relocations in the form CREL.
	CompactRelocations   elf.SectionType = 0x40000014
	significantAddresses elf.SectionType = 0x6fff4c03
	// callGraphProfile names its symbols by relocations.
	callGraphProfile elf.SectionType = 0x6fff4c09
)

// Retain is SHF_GNU_RETAIN, which keeps a section under --gc-sections.
const Retain elf.SectionFlag = 0x200000

// A SectionIndex is a place in File.Sections. 0 stands for no section.
type SectionIndex uint32

// A SymbolIndex is a place in File.Symbols. 0 stands for no symbol.
type SymbolIndex uint32

// A File is an object file.
type File struct {
	Encoding
	Machine  elf.Machine
	Sections []*Section
	Symbols  []Symbol

	identity [elf.EI_NIDENT]byte
	flags    uint32
	// The sections that hold the tables. extendedIndexes is 0 until a symbol needs it.
	symbolTable, extendedIndexes, sectionNames SectionIndex
	// addedNames has where each added name is, so that it is stored once.
	addedNames map[addedName]name
}

// A Section is a header and its content.
type Section struct {
	Type             elf.SectionType
	Flags            elf.SectionFlag
	Link             SectionIndex
	Align, EntrySize uint64
	// Data is nil for SHT_NOBITS. It may be part of what Parse was given, so replace it and do not write to it.
	Data []byte
	// Group is the section of the group that this one is in.
	Group SectionIndex

	name          name
	info          uint32
	address, size uint64
	// relocations is the section that relocates this one.
	relocations SectionIndex
	// entries and members are the content of a section of relocations and of a group.
	entries []Relocation
	members []SectionIndex
}

// Name returns the section's name, or the start of a very long one.
func (s *Section) Name() string { return s.name.text }

// A Symbol is a name, or just a place.
type Symbol struct {
	Binding elf.SymBind
	Type    elf.SymType
	// Other has the visibility in its low two bits.
	Other uint8
	// Section is 0 if the symbol is in none. Special then says whether it is undefined, absolute or common.
	Section     SectionIndex
	Special     elf.SectionIndex
	Value, Size uint64
	// IsRemoved leaves the symbol out of the stored file. What refers to it then refers to none.
	IsRemoved bool

	name name
}

// Name returns the symbol's name, or the start of a very long one.
func (s *Symbol) Name() string { return s.name.text }

// A name is written as its offset in a table of strings. Its text serves only to know it and to report it.
type name struct {
	offset uint32
	text   string
}

type addedName struct {
	table SectionIndex
	text  string
}

func (f *File) addName(table SectionIndex, text string) name {
	key := addedName{table, text}
	if _, known := f.addedNames[key]; !known && text != "" {
		strings := f.Sections[table]
		f.addedNames[key] = name{uint32(len(strings.Data)), text}
		strings.Data = append(append(strings.Data, text...), 0)
	}
	return f.addedNames[key]
}

// AddSection appends a section, and enters it in its group.
func (f *File) AddSection(name string, s Section) SectionIndex {
	index := SectionIndex(len(f.Sections))
	s.name = f.addName(f.sectionNames, name)
	if s.Group != 0 {
		s.Flags |= elf.SHF_GROUP
		f.Sections[s.Group].members = append(f.Sections[s.Group].members, index)
	}
	f.Sections = append(f.Sections, &s)
	return index
}

// AddCOMDAT appends an empty group, of which the linker keeps one for each signature.
func (f *File) AddCOMDAT(signature string) SectionIndex {
	const comdat = 1
	group := Section{Type: elf.SHT_GROUP, Link: f.symbolTable, Align: 4, EntrySize: 4, Data: f.Append(nil, groupFlagsSize, comdat)}
	group.info = uint32(f.AddSymbol(signature, Symbol{Section: SectionIndex(len(f.Sections))}))
	return f.AddSection(".group", group)
}

// RenameSection gives a section, and that of its relocations, another name.
func (f *File) RenameSection(index SectionIndex, name string) {
	s := f.Sections[index]
	s.name = f.addName(f.sectionNames, name)
	if table := f.Sections[s.relocations]; s.relocations != 0 {
		table.name = f.addName(f.sectionNames, relocationPrefixes[table.Type]+name)
	}
}

// AddSymbol appends a symbol.
func (f *File) AddSymbol(name string, s Symbol) SymbolIndex {
	s.name = f.addName(f.Sections[f.symbolTable].Link, name)
	f.Symbols = append(f.Symbols, s)
	return SymbolIndex(len(f.Symbols) - 1)
}

// Relocations returns those of a section.
func (f *File) Relocations(index SectionIndex) []Relocation {
	return f.Sections[f.Sections[index].relocations].entries
}

// StatesAddends reports whether a section's relocations have addends, as new ones do. Otherwise those are in its data.
func (f *File) StatesAddends(index SectionIndex) bool {
	return f.Sections[f.Sections[index].relocations].Type != elf.SHT_REL
}

// SetRelocations replaces those of a section.
func (f *File) SetRelocations(index SectionIndex, entries []Relocation) {
	s := f.Sections[index]
	if s.relocations == 0 {
		s.relocations = f.AddSection(relocationPrefixes[withAddends]+s.Name(), Section{
			Type: withAddends, Flags: elf.SHF_INFO_LINK, Link: f.symbolTable, info: uint32(index), Group: s.Group,
			Align: uint64(f.WordSize), EntrySize: 3 * uint64(f.WordSize),
		})
	}
	f.Sections[s.relocations].entries = entries
}

// damaged returns the error for a file that breaks the rules of its format.
func damaged(format string, args ...any) error {
	return fmt.Errorf("it is damaged: "+format, args...)
}
