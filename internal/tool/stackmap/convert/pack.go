package convert

// Packing turns the section of LLVM's map into the packed map's table, and appends sections for the code
// chunks. References lead to sections and not to functions, whose symbols may stand for another object's code.

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

const (
	packedSection = "rs4gc_stackmap"
	distanceSize  = 4
)

// relocationTypes has the types that packing reads and writes: a 64-bit address and a 32-bit distance.
type relocationTypes struct{ address, distance uint32 }

// processors has those whose linkers never shorten code, so that the distances between calls are known already.
var processors = map[elf.Machine]relocationTypes{
	elf.EM_X86_64:  {uint32(elf.R_X86_64_64), uint32(elf.R_X86_64_PC32)},
	elf.EM_AARCH64: {uint32(elf.R_AARCH64_ABS64), uint32(elf.R_AARCH64_PREL32)},
}

type packer struct {
	file  *relocatable.File
	types relocationTypes
	// table is the section of LLVM's map, and then of the table.
	table relocatable.SectionIndex
	// functions are those of all the maps. Each one's Start is its offset in its section of code.
	functions []stackmap.Function
	// byCode has the indexes of the functions in each section.
	byCode map[relocatable.SectionIndex][]int
	// byGroup has the section that the chunks of a group share, since the linker keeps or drops it whole.
	byGroup map[relocatable.SectionIndex]relocatable.SectionIndex
	// sectionSymbols has a symbol for the start of some sections.
	sectionSymbols map[relocatable.SectionIndex]relocatable.SymbolIndex
}

func pack(file *relocatable.File, sections []mapSection) (changed bool, err error) {
	if len(sections) == 0 {
		return false, nil
	}
	p, err := newPacker(file)
	if err != nil {
		return false, err
	}
	if len(sections) > 1 || file.Sections[sections[0].index].Group != 0 {
		return false, errors.New("its stack map is in several sections or in a group, which llc's never is; convert the object that llc wrote")
	}
	p.table = sections[0].index
	for range references(file, p.table) {
		return false, errors.New("something in it refers to LLVM's stack map, which packing removes; use --to=llvm, or find the map through the runtime library")
	}
	if err := p.placeFunctions(sections[0]); err != nil {
		return false, err
	}
	encoding, err := packed.Encode(&stackmap.Map{Functions: p.functions})
	if err != nil {
		return false, err
	}
	wasPacked := hasPackedMap(file)
	p.replaceWithTable(encoding.Table())
	for _, code := range slices.Sorted(maps.Keys(p.byCode)) {
		p.addChunk(encoding, code)
	}
	if !wasPacked {
		p.addNote()
	}
	return true, nil
}

func newPacker(file *relocatable.File) (*packer, error) {
	types, isKnown := processors[file.Machine]
	if !isKnown || file.Machine == elf.EM_AARCH64 && file.WordSize == 4 {
		return nil, fmt.Errorf("it is for the processor %v, and only objects for x86-64 and 64-bit AArch64 can be packed; pack the assembly that llc -filetype=asm writes", file.Machine)
	}
	p := &packer{
		file: file, types: types, byCode: map[relocatable.SectionIndex][]int{},
		byGroup: map[relocatable.SectionIndex]relocatable.SectionIndex{}, sectionSymbols: map[relocatable.SectionIndex]relocatable.SymbolIndex{},
	}
	for i, s := range file.Symbols {
		if s.Type == elf.STT_SECTION && s.Binding == elf.STB_LOCAL && s.Value == 0 {
			p.sectionSymbols[s.Section] = relocatable.SymbolIndex(i)
		}
	}
	return p, nil
}

// placeFunctions finds where each function is, and sorts those of each section.
func (p *packer) placeFunctions(section mapSection) error {
	relocations := p.file.Relocations(section.index)
	for _, r := range relocations {
		if r.Type != p.types.address {
			return fmt.Errorf("its stack map has a relocation of type %d, which packing does not support; pack its assembly instead", r.Type)
		}
	}
	for f, r := range section.functions(p.file) {
		if err := p.placeFunction(*f, placeOf(p.file, r), diag.Pos(r.Offset)); err != nil {
			return err
		}
	}
	if len(relocations) > len(p.functions) {
		return errors.New("its stack map leaves the place of a call to the linker, which packing does not support; pack its assembly instead")
	}
	for _, indexes := range p.byCode {
		slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(p.functions[a].Start.Value, p.functions[b].Start.Value) })
		for i := 1; i < len(indexes); i++ {
			before, f := &p.functions[indexes[i-1]], &p.functions[indexes[i]]
			if f.Start.Value < lastCall(before) {
				return errJoined
			}
		}
	}
	return nil
}

// errJoined is for a map that has outlived its code: "ld -r" keeps the records of each copy of a function, and one copy.
var errJoined = errors.New(`its stack map does not fit its code, as happens when "ld -r" drops a copy of a function; convert each object before you join them`)

func (p *packer) placeFunction(f stackmap.Function, start place, pos diag.Pos) error {
	code := p.file.Sections[start.section]
	if code.Type != elf.SHT_PROGBITS || code.Flags&elf.SHF_EXECINSTR == 0 {
		return diag.Errorf(pos, "this function is not among the object's code; convert the object that llc wrote")
	}
	if !p.file.StatesAddends(start.section) || !p.file.StatesAddends(p.table) {
		return errors.New("it has relocations without addends, which packing does not support; pack its assembly instead")
	}
	f.Start.Value = start.offset
	byOffset := func(a, b stackmap.Record) int { return cmp.Compare(a.Offset.Value, b.Offset.Value) }
	if !slices.IsSortedFunc(f.Records, byOffset) {
		return diag.Errorf(pos, "the calls of this function are not in the order of their addresses")
	}
	if size := min(uint64(len(code.Data)), math.MaxInt32); f.Start.Value > size || lastCall(&f) > size {
		return errJoined
	}
	p.byCode[start.section] = append(p.byCode[start.section], len(p.functions))
	p.functions = append(p.functions, f)
	return nil
}

// lastCall returns the offset of a function's last return address in its section.
func lastCall(f *stackmap.Function) uint64 {
	if len(f.Records) == 0 {
		return f.Start.Value
	}
	return f.Start.Value + f.Records[len(f.Records)-1].Offset.Value
}

func (p *packer) sectionSymbol(section relocatable.SectionIndex) relocatable.SymbolIndex {
	if p.sectionSymbols[section] == 0 {
		p.sectionSymbols[section] = p.file.AddSymbol("", relocatable.Symbol{Type: elf.STT_SECTION, Section: section})
	}
	return p.sectionSymbols[section]
}

func (p *packer) replaceWithTable(table []byte) {
	p.file.RenameSection(p.table, packedSection)
	p.file.SetRelocations(p.table, nil)
	section := p.file.Sections[p.table]
	section.Flags, section.Align, section.Data = elf.SHF_ALLOC|relocatable.Retain, 1, table
	for i := range p.file.Symbols {
		if symbol := &p.file.Symbols[i]; symbol.Section == p.table && symbol.Type != elf.STT_SECTION {
			symbol.IsRemoved = true
		}
	}
}

// addChunk adds the chunk of a section of code, which the linker keeps for as long as that code.
func (p *packer) addChunk(encoding *packed.Encoding, code relocatable.SectionIndex) {
	section := p.file.Sections[code]
	index := p.byGroup[section.Group]
	if index == 0 || section.Group == 0 {
		index = p.file.AddSection(packedSection, relocatable.Section{Type: elf.SHT_PROGBITS, Flags: elf.SHF_ALLOC, Align: 1, Group: section.Group})
		p.byGroup[section.Group] = index
	}
	chunks := p.file.Sections[index]
	// The code ends in a reference to its chunk. That also keeps a linker from folding it with equal code (--icf), whose roots may be others.
	tie := relocatable.Relocation{Offset: uint64(len(section.Data)), Symbol: p.sectionSymbol(index), Type: p.types.distance, Addend: int64(len(chunks.Data))}
	out := &chunkWriter{packer: p, code: code, data: chunks.Data, relocations: p.file.Relocations(index)}
	encoding.WriteCode(out, p.byCode[code])
	chunks.Data = out.data
	p.file.SetRelocations(index, out.relocations)
	section.Data = p.file.Append(section.Data, distanceSize, 0)
	p.file.SetRelocations(code, append(p.file.Relocations(code), tie))
}

// A chunkWriter is the packed.Sink for one section of code.
type chunkWriter struct {
	*packer
	code        relocatable.SectionIndex
	data        []byte
	relocations []relocatable.Relocation
}

func (w *chunkWriter) Bytes(data []byte) { w.data = append(w.data, data...) }

func (w *chunkWriter) Sized(body func()) {
	start, first := len(w.data), len(w.relocations)
	body()
	size := binary.AppendUvarint(nil, uint64(len(w.data)-start))
	w.data = slices.Insert(w.data, start, size...)
	for i := range w.relocations[first:] {
		w.relocations[first+i].Offset += uint64(len(size))
	}
}

func (w *chunkWriter) TableReference()           { w.refer(w.table, 0) }
func (w *chunkWriter) Reference(to packed.Place) { w.refer(w.code, w.offset(to)) }

func (w *chunkWriter) Distance(from, to packed.Place) {
	w.data = binary.AppendUvarint(w.data, w.offset(to)-w.offset(from))
}

func (w *chunkWriter) refer(to relocatable.SectionIndex, offset uint64) {
	w.relocations = append(w.relocations, relocatable.Relocation{Offset: uint64(len(w.data)), Symbol: w.sectionSymbol(to), Type: w.types.distance, Addend: int64(offset)})
	w.data = w.file.Append(w.data, distanceSize, 0)
}

func (w *chunkWriter) offset(at packed.Place) uint64 {
	f := &w.functions[at.Function]
	if at.Record == packed.FunctionStart {
		return f.Start.Value
	}
	return f.Start.Value + f.Records[at.Record].Offset.Value
}
