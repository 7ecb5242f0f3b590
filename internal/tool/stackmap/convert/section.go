package convert

import (
	"debug/elf"
	"errors"
	"iter"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// A mapSection is a section in LLVM's format. It has several maps if "ld -r" has joined objects.
type mapSection struct {
	index relocatable.SectionIndex
	maps  []*stackmap.Map
	// starts has the offset of each map, and then of the section's end.
	starts []uint64
	// numbers has the offset of each field that the linker may fill in: for each map, the
	// starts of its functions and then the offsets of its records.
	numbers []uint64
}

// A numberCursor notes where the fields are that the linker may fill in.
type numberCursor struct {
	*stackmap.Cursor
	numbers []uint64
}

func (c *numberCursor) Number(width int) stackmap.Number {
	c.numbers = append(c.numbers, uint64(c.At))
	return c.Cursor.Number(width)
}

func readMaps(file *relocatable.File) (sections []mapSection, err error) {
	names := functionNames(file)
	for i, s := range file.Sections {
		if !stackmap.LLVM.HasSection(s.Name()) {
			continue
		}
		if s.Type != elf.SHT_PROGBITS || s.Flags&elf.SHF_COMPRESSED != 0 {
			return nil, errors.New("its stack map is compressed or left out; convert the object that llc wrote")
		}
		section, err := readSection(file, relocatable.SectionIndex(i))
		if err != nil {
			return nil, object.Located(err, stackmap.LLVM)
		}
		for f, r := range section.functions(file) {
			f.Start.Expression = names[placeOf(file, r)]
		}
		sections = append(sections, section)
	}
	isRenamed := func(s relocatable.Symbol) bool {
		return s.Name() == "__LLVM_StackMaps" && s.Section != 0 && !stackmap.LLVM.HasSection(file.Sections[s.Section].Name())
	}
	if slices.ContainsFunc(file.Symbols, isRenamed) {
		return nil, errors.New("its stack map is not in the section that llc put it in; convert it before you rename the section")
	}
	return sections, nil
}

func readSection(file *relocatable.File, index relocatable.SectionIndex) (mapSection, error) {
	section := mapSection{index: index, starts: []uint64{0}}
	in := &numberCursor{Cursor: file.Cursor(file.Sections[index].Data)}
	for in.More() {
		m, err := stackmap.ReadLLVM(in)
		if err != nil {
			return section, err
		}
		section.maps, section.starts = append(section.maps, m), append(section.starts, uint64(in.At))
	}
	section.numbers = in.numbers
	for _, r := range file.Relocations(index) {
		if _, found := slices.BinarySearch(section.numbers, r.Offset); !found {
			return section, diag.Errorf(diag.Pos(min(r.Offset, uint64(in.At))), "the stack map is damaged: a relocation is not at the address of a function or a call")
		}
	}
	return section, nil
}

// functions yields each function with the relocation of its address. That is zero, but for its offset, if there is none.
func (s *mapSection) functions(file *relocatable.File) iter.Seq2[*stackmap.Function, relocatable.Relocation] {
	return func(yield func(*stackmap.Function, relocatable.Relocation) bool) {
		byOffset := map[uint64]relocatable.Relocation{}
		for _, r := range file.Relocations(s.index) {
			byOffset[r.Offset] = r
		}
		for i, m := range s.maps {
			for j := range m.Functions {
				field := s.starts[i] + stackmap.LLVMHeaderSize + uint64(j)*stackmap.LLVMFunctionSize
				r := byOffset[field]
				r.Offset = field
				if !yield(&m.Functions[j], r) {
					return
				}
			}
		}
	}
}

// A place is an offset in a section.
type place struct {
	section relocatable.SectionIndex
	offset  uint64
}

func placeOf(file *relocatable.File, r relocatable.Relocation) place {
	symbol := &file.Symbols[r.Symbol]
	return place{symbol.Section, symbol.Value + uint64(r.Addend)}
}

func functionNames(file *relocatable.File) map[place]string {
	names := map[place]string{}
	for i := range file.Symbols {
		if symbol := &file.Symbols[i]; symbol.Type == elf.STT_FUNC {
			names[place{symbol.Section, symbol.Value}] = symbol.Name()
		}
	}
	return names
}

// references yields the relocations of other sections that lead into a section.
func references(file *relocatable.File, to relocatable.SectionIndex) iter.Seq[relocatable.Relocation] {
	return func(yield func(relocatable.Relocation) bool) {
		for from := range relocatable.SectionIndex(len(file.Sections)) {
			for _, r := range file.Relocations(from) {
				if file.Symbols[r.Symbol].Section == to && !yield(r) {
					return
				}
			}
		}
	}
}

func hasPackedMap(file *relocatable.File) bool {
	return slices.ContainsFunc(file.Sections, func(s *relocatable.Section) bool { return stackmap.Packed.HasSection(s.Name()) })
}
