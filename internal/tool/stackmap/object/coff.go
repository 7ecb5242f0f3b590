package object

import (
	"bytes"
	"debug/pe"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

func (f *File) readCOFF(data []byte) error {
	const functionType = 0x20
	file, err := pe.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	image, isLinked := file.OptionalHeader.(*pe.OptionalHeader64)
	f.IsLinked = isLinked
	// Sections count from 1, and an image pads each on disk.
	addresses, sizes := map[int16]uint64{}, map[int16]uint64{}
	next := uint64(1)
	for i, section := range file.Sections {
		number := int16(i + 1)
		addresses[number], sizes[number] = next, uint64(section.Size)
		if isLinked {
			addresses[number], sizes[number] = image.ImageBase+uint64(section.VirtualAddress), uint64(section.VirtualSize)
		}
		if section.Characteristics&pe.IMAGE_SCN_CNT_UNINITIALIZED_DATA == 0 {
			next += sizes[number] + 1
		}
	}
	bySection := map[int16][]Symbol{}
	for _, s := range file.Symbols {
		if s.Type == functionType {
			bySection[s.SectionNumber] = append(bySection[s.SectionNumber], Symbol{Name: s.Name, Address: addresses[s.SectionNumber] + uint64(s.Value)})
		}
	}
	for i, section := range file.Sections {
		number := int16(i + 1)
		if section.Characteristics&pe.IMAGE_SCN_CNT_CODE != 0 {
			f.CodeSize += sizes[number]
			f.addSectionSymbols(bySection[number], addresses[number]+sizes[number])
		}
		content, isMap, err := f.addSection(section.Name, addresses[number], func() ([]byte, error) {
			padded, err := section.Data()
			return padded[:min(uint64(len(padded)), sizes[number])], err
		})
		if isMap {
			err = relocateCOFF(file, content, section.Relocs, addresses)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func relocateCOFF(file *pe.File, section stackmap.Section, relocations []pe.Reloc, addresses map[int16]uint64) error {
	widths := map[uint16]int{0x1: 8, 0x4: 4} // ADDR64 and REL32
	if file.Machine == pe.IMAGE_FILE_MACHINE_ARM64 {
		widths = map[uint16]int{0xe: 8, 0x11: 4}
	}
	for _, r := range relocations {
		width := widths[r.Type]
		if width == 0 || int(r.SymbolTableIndex) >= len(file.COFFSymbols) {
			return unknownRelocation(uint32(r.Type))
		}
		place, err := fieldAt(section, uint64(r.VirtualAddress), width)
		if err != nil {
			return err
		}
		s := file.COFFSymbols[r.SymbolTableIndex]
		value := place.get() + addresses[s.SectionNumber] + uint64(s.Value)
		if width == 4 {
			value -= section.Address + uint64(r.VirtualAddress) + 4 // from the field's end
		}
		place.set(value)
	}
	return nil
}
