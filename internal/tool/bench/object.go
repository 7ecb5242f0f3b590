package bench

// ELF, Mach-O and COFF objects, reduced to what they have in common. The stack map
// names its functions only by relocations, so those are resolved to places in the code.

import (
	"bytes"
	"debug/elf"
	"debug/macho"
	"debug/pe"
	"encoding/binary"
	"errors"
	"slices"
)

// A place is an offset in a section.
type place struct {
	section int
	offset  uint64
}

type symbol struct {
	place
	size uint64
}

type object struct {
	order        binary.ByteOrder
	codeSize     uint64
	symbols      map[string]symbol
	symbolPrefix string
	stackMap     []byte
	// targets has what each address in the stack map points at, by its offset there.
	targets map[uint64]place
}

func readObject(data []byte) (*object, error) {
	o := &object{order: binary.LittleEndian, symbols: map[string]symbol{}, targets: map[uint64]place{}}
	if len(data) == 0 {
		return nil, errors.New("it is empty")
	}
	if file, err := elf.NewFile(bytes.NewReader(data)); err == nil {
		return o, o.readELF(file)
	}
	if file, err := macho.NewFile(bytes.NewReader(data)); err == nil {
		return o, o.readMachO(file)
	}
	if file, err := pe.NewFile(bytes.NewReader(data)); err == nil {
		return o, o.readCOFF(file)
	}
	return nil, errors.New("it is not an ELF, Mach-O or COFF object; name another target with --llc-arg=-mtriple=TRIPLE")
}

func (o *object) readELF(file *elf.File) (err error) {
	o.order = file.ByteOrder
	symbols, err := file.Symbols()
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return err
	}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC {
			o.symbols[s.Name] = symbol{place{int(s.Section), s.Value}, s.Size}
		}
	}
	for _, section := range file.Sections {
		switch {
		case section.Flags&elf.SHF_EXECINSTR != 0:
			o.codeSize += section.Size
		case section.Name == ".llvm_stackmaps":
			if o.stackMap, err = section.Data(); err != nil {
				return err
			}
		case section.Name == ".rela.llvm_stackmaps" && file.Class == elf.ELFCLASS64:
			for entries := section.Open(); ; {
				var entry elf.Rela64
				if binary.Read(entries, o.order, &entry) != nil {
					break
				}
				if i := int(elf.R_SYM64(entry.Info)) - 1; i >= 0 && i < len(symbols) { // Symbols omits the null symbol
					o.targets[entry.Off] = place{int(symbols[i].Section), symbols[i].Value + uint64(entry.Addend)}
				}
			}
		}
	}
	return nil
}

func (o *object) readMachO(file *macho.File) (err error) {
	const hasInstructions = 0x80000400 // pure, or some
	o.order, o.symbolPrefix = file.ByteOrder, "_"
	var symbols []macho.Symbol
	if file.Symtab != nil {
		symbols = file.Symtab.Syms
	}
	for _, s := range symbols {
		o.symbols[s.Name] = symbol{place: place{int(s.Sect), s.Value}}
	}
	ends := map[int]uint64{}
	for i, section := range file.Sections {
		ends[i+1] = section.Addr + section.Size
		if section.Flags&hasInstructions != 0 {
			o.codeSize += section.Size
		}
		if section.Name != "__llvm_stackmaps" {
			continue
		}
		if o.stackMap, err = section.Data(); err != nil {
			return err
		}
		for _, r := range section.Relocs {
			if r.Extern && int(r.Value) < len(symbols) {
				o.targets[uint64(r.Addr)] = place{int(symbols[r.Value].Sect), symbols[r.Value].Value}
			}
		}
	}
	o.sizeByGaps(ends)
	return nil
}

func (o *object) readCOFF(file *pe.File) (err error) {
	const functionType = 0x20
	for _, s := range file.Symbols {
		if s.Type == functionType {
			o.symbols[s.Name] = symbol{place: place{int(s.SectionNumber), uint64(s.Value)}}
		}
	}
	ends := map[int]uint64{}
	for i, section := range file.Sections {
		ends[i+1] = uint64(section.Size)
		if section.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0 {
			o.codeSize += uint64(section.Size)
		}
		if section.Name != ".llvm_stackmaps" {
			continue
		}
		if o.stackMap, err = section.Data(); err != nil {
			return err
		}
		for _, r := range section.Relocs {
			if int(r.SymbolTableIndex) < len(file.COFFSymbols) && file.COFFSymbols[r.SymbolTableIndex].Type == functionType {
				s := file.COFFSymbols[r.SymbolTableIndex]
				o.targets[uint64(r.VirtualAddress)] = place{int(s.SectionNumber), uint64(s.Value)}
			}
		}
	}
	o.sizeByGaps(ends)
	return nil
}

// sizeByGaps lets each symbol reach to the next, or to the end of its section, for formats that record no sizes.
func (o *object) sizeByGaps(ends map[int]uint64) {
	bounds := map[int][]uint64{}
	for _, s := range o.symbols {
		bounds[s.section] = append(bounds[s.section], s.offset)
	}
	for _, p := range o.targets { // which may have no symbol
		bounds[p.section] = append(bounds[p.section], p.offset)
	}
	for section, starts := range bounds {
		bounds[section] = slices.Sorted(slices.Values(append(starts, ends[section])))
	}
	for name, s := range o.symbols {
		if next, _ := slices.BinarySearch(bounds[s.section], s.offset+1); next < len(bounds[s.section]) {
			o.symbols[name] = symbol{s.place, bounds[s.section][next] - s.offset}
		}
	}
}

// stackMapShares returns the bytes that each function has in a stack map of
// version 3: its entry and its records. The header and the constants are no one's.
func (o *object) stackMapShares() (map[place]uint64, error) {
	const headerSize, entrySize, constantSize, recordHeaderSize, locationSize, liveOutSize = 16, 24, 8, 16, 12, 4
	data, size := o.stackMap, uint64(len(o.stackMap))
	if size == 0 {
		return nil, nil
	}
	errMalformed := errors.New("its stack map is not a whole one of version 3")
	if size < headerSize || data[0] != 3 {
		return nil, errMalformed
	}
	entriesEnd := headerSize + entrySize*uint64(o.order.Uint32(data[4:]))
	at := entriesEnd + constantSize*uint64(o.order.Uint32(data[8:]))
	// skip passes a list whose header ends in its length, and the padding after it.
	skip := func(header, element uint64) bool {
		if at+header > size {
			return false
		}
		at = (at + header + element*uint64(o.order.Uint16(data[at+header-2:])) + 7) &^ 7
		return at <= size
	}
	if at > size {
		return nil, errMalformed
	}
	shares := map[place]uint64{}
	for entry := uint64(headerSize); entry < entriesEnd; entry += entrySize {
		start := at
		for range o.order.Uint64(data[entry+16:]) {
			if !skip(recordHeaderSize, locationSize) || !skip(4, liveOutSize) {
				return nil, errMalformed
			}
		}
		if function, known := o.targets[entry]; known {
			shares[function] = entrySize + at - start
		}
	}
	return shares, nil
}
