// Package object finds the stack maps in ELF, Mach-O and COFF files, and in archives of them.
//
// A map names its functions by relocations until it is linked. So each format's reader gives every
// section an address and applies the maps' relocations, after which all files look linked.
package object

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// A File is one object, library or executable.
type File struct {
	// Member is its name in an archive, if it came from one.
	Member string
	// IsLinked is false if its addresses were made up here.
	IsLinked bool
	CodeSize uint64
	// Symbols are those of the code, by address. SymbolPrefix is what the format puts before a name of the IR.
	Symbols      []Symbol
	SymbolPrefix string
	Maps         []*stackmap.Map

	sections    [stackmap.Packed + 1][]stackmap.Section // by format
	isBigEndian bool
	// chainBase is where a Mach-O file starts, if its addresses are links in a chain of fixups.
	chainBase *uint64
}

// A Symbol is a function.
type Symbol struct {
	Name          string
	Address, Size uint64
}

// ErrUnknownFormat is the error for a file of any other format.
var ErrUnknownFormat = errors.New("it is not an ELF, Mach-O or COFF object")

type reader func(*File, []byte) error

// readerFor returns nil for data that is in no format of ours.
func readerFor(data []byte) reader {
	const coffAMD64, coffARM64, coffI386, coffARM = "\x64\x86", "\x64\xaa", "\x4c\x01", "\xc4\x01"
	startsWith := func(marks ...string) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) })
	}
	switch {
	case startsWith("\x7fELF"):
		return (*File).readELF
	case startsWith("\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe"):
		return (*File).readMachO
	case startsWith("MZ", coffAMD64, coffARM64, coffI386, coffARM):
		return (*File).readCOFF
	}
	return nil
}

// MarkSize is how many bytes Is looks at.
const MarkSize = 64

// Is reports whether some content starts as a file that Read takes. Text has no zero byte.
func Is(content string) bool {
	start := []byte(content[:min(len(content), MarkSize)])
	return IsArchive(start) || readerFor(start) != nil && bytes.IndexByte(start, 0) >= 0
}

// Read returns the one file that data is, or the objects of an archive.
func Read(data []byte) ([]*File, error) {
	if IsArchive(data) {
		return readArchive(data)
	}
	file, err := ReadFile(data)
	return []*File{file}, err
}

// ReadFile reads one object, library or executable.
func ReadFile(data []byte) (_ *File, err error) {
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	read := readerFor(data)
	if read == nil {
		return nil, ErrUnknownFormat
	}
	// The standard library's readers say that they may panic on a damaged file.
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("it is damaged: %v", failure)
		}
	}()
	f := &File{}
	err = read(f, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("it is cut short or damaged: its headers point past its end, at byte %d", len(data))
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(f.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	return f, f.decode()
}

// addSection keeps a section if its name is that of a map's, and returns what to apply its relocations to.
func (f *File) addSection(name string, address uint64, read func() ([]byte, error)) (section stackmap.Section, isMap bool, err error) {
	for format := range f.sections {
		if stackmap.Format(format).HasSection(name) {
			section.Address, section.IsBigEndian = address, f.isBigEndian
			section.Data, err = read()
			f.sections[format] = append(f.sections[format], section)
			return section, err == nil, err
		}
	}
	return section, false, nil
}

func (f *File) decode() error {
	for _, section := range f.sections[stackmap.LLVM] {
		maps, err := stackmap.DecodeLLVM(section)
		if err != nil {
			return Located(err, stackmap.LLVM)
		}
		f.Maps = append(f.Maps, maps...)
	}
	if sections := f.sections[stackmap.Packed]; len(sections) > 0 {
		m, err := packed.Decode(sections)
		if err != nil {
			return Located(err, stackmap.Packed)
		}
		f.Maps = append(f.Maps, m)
	}
	for _, m := range f.Maps {
		for i := range m.Functions {
			for _, record := range m.Functions[i].Records {
				if _, err := record.Resolved(); err != nil {
					return Located(err, m.Format)
				}
			}
			start := &m.Functions[i].Start
			if m.Format == stackmap.LLVM && f.chainBase != nil {
				start.Value = unchained(start.Value, *f.chainBase)
			}
			at, found := slices.BinarySearchFunc(f.Symbols, start.Value, func(s Symbol, address uint64) int { return cmp.Compare(s.Address, address) })
			if found {
				start.Expression = f.Symbols[at].Name
			}
		}
	}
	return nil
}

// Located puts the position of a fault in a map into the message, since there is no line to show.
func Located(err error, format stackmap.Format) error {
	var fault *diag.Diagnostic
	if !errors.As(err, &fault) {
		return err
	}
	return fmt.Errorf("at byte %d of its %s map: %s", fault.Pos, format, fault.Message)
}

// A field is the place of a relocation in a map.
type field stackmap.Section

func fieldAt(section stackmap.Section, offset uint64, width int) (field, error) {
	if offset > uint64(len(section.Data)) || uint64(len(section.Data))-offset < uint64(width) {
		return field{}, errors.New("a relocation lies outside its stack map")
	}
	section.Data = section.Data[offset:][:width]
	return field(section), nil
}

func (f field) get() uint64 {
	return (&stackmap.Cursor{Section: stackmap.Section(f)}).Uint(len(f.Data))
}

func (f field) set(value uint64) {
	copy(f.Data, relocatable.Encoding{IsBigEndian: f.IsBigEndian}.Append(nil, len(f.Data), value))
}

func unknownRelocation(kind uint32) error {
	return fmt.Errorf("its stack map has a relocation of type %d, which rs4gc does not know for this processor; show its assembly instead", kind)
}

// addSectionSymbols adds the symbols of a section of code in a format that records no sizes. Each reaches to the next.
func (f *File) addSectionSymbols(symbols []Symbol, end uint64) {
	slices.SortStableFunc(symbols, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	for i := len(symbols) - 1; i >= 0; i-- {
		if i+1 < len(symbols) && symbols[i+1].Address > symbols[i].Address {
			end = symbols[i+1].Address
		}
		symbols[i].Size = end - symbols[i].Address
	}
	f.Symbols = append(f.Symbols, symbols...)
}
