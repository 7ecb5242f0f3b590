package convert

// What an object tells the runtime library beside its map.

import (
	"debug/elf"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// dropFrameReader leaves 0 where the object asks for gc.FrameReader.
func dropFrameReader(file *relocatable.File) (changed bool) {
	at := slices.IndexFunc(file.Symbols, func(s relocatable.Symbol) bool {
		return s.Name() == gc.FrameReader && s.Section == 0 && s.Special == elf.SHN_UNDEF
	})
	if at < 0 {
		return false
	}
	file.Symbols[at].IsRemoved = true
	asks := func(r relocatable.Relocation) bool { return r.Symbol == relocatable.SymbolIndex(at) }
	for section := range relocatable.SectionIndex(len(file.Sections)) {
		if relocations := file.Relocations(section); slices.ContainsFunc(relocations, asks) {
			file.SetRelocations(section, slices.DeleteFunc(relocations, asks))
		}
	}
	return true
}

// addNote lets the runtime library find the linked section where it cannot read the file. The linker keeps one copy.
func (p *packer) addNote() {
	const noteName, mapNote = "rs4gc\x00\x00\x00", 1
	file := p.file
	var note []byte
	for _, word := range []uint64{6, 8, mapNote} {
		note = file.Append(note, 4, word)
	}
	note = append(note, noteName...)
	var relocations []relocatable.Relocation
	for _, bound := range []string{"__start_", "__stop_"} {
		symbol := file.AddSymbol(bound+packedSection, relocatable.Symbol{Binding: elf.STB_GLOBAL, Other: uint8(elf.STV_HIDDEN)})
		relocations = append(relocations, relocatable.Relocation{Offset: uint64(len(note)), Symbol: symbol, Type: p.types.distance})
		note = file.Append(note, distanceSize, 0)
	}
	group := file.AddCOMDAT("rs4gc.stackmap.note")
	section := relocatable.Section{Type: elf.SHT_NOTE, Flags: elf.SHF_ALLOC | relocatable.Retain, Align: 4, Data: note, Group: group}
	file.SetRelocations(file.AddSection(".note.rs4gc", section), relocations)
}
