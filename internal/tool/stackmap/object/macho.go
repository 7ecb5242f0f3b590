package object

import (
	"bytes"
	"debug/macho"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

func (f *File) readMachO(data []byte) error {
	const hasInstructions = 0x80000400 // pure, or some
	const debugging = 0xe0
	file, err := macho.NewFile(bytes.NewReader(data))
	if err != nil {
		return err
	}
	f.IsLinked, f.SymbolPrefix = file.Type != macho.TypeObj, "_"
	if text := file.Segment("__TEXT"); text != nil && slices.ContainsFunc(file.Loads, isChainedFixups) {
		f.chainBase = &text.Addr
	}
	var symbols []macho.Symbol
	if file.Symtab != nil {
		symbols = file.Symtab.Syms
	}
	bySection := map[int][]Symbol{}
	for _, s := range symbols {
		if s.Type&debugging == 0 && !strings.HasPrefix(s.Name, "ltmp") { // which marks a section's start
			bySection[int(s.Sect)-1] = append(bySection[int(s.Sect)-1], Symbol{Name: s.Name, Address: s.Value})
		}
	}
	for i, section := range file.Sections {
		if section.Flags&hasInstructions != 0 {
			f.CodeSize += section.Size
			f.addSectionSymbols(bySection[i], section.Addr+section.Size)
		}
		content, isMap, err := f.addSection(section.Name, section.Addr, section.Data)
		if isMap {
			err = relocateMachO(file.Cpu, content, section.Relocs, symbols)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func relocateMachO(cpu macho.Cpu, section stackmap.Section, relocations []macho.Reloc, symbols []macho.Symbol) error {
	const adds = uint8(macho.X86_64_RELOC_UNSIGNED) // on AArch64 too
	subtracts := uint8(macho.X86_64_RELOC_SUBTRACTOR)
	if cpu == macho.CpuArm64 {
		subtracts = uint8(macho.ARM64_RELOC_SUBTRACTOR)
	}
	for _, r := range relocations {
		place, err := fieldAt(section, uint64(r.Addr), 1<<r.Len)
		switch {
		case err != nil:
			return err
		case r.Type != adds && r.Type != subtracts:
			return unknownRelocation(uint32(r.Type))
		case !r.Extern || int(r.Value) >= len(symbols): // the field has the address already
		case r.Type == adds:
			place.set(place.get() + symbols[r.Value].Value)
		default:
			place.set(place.get() - symbols[r.Value].Value)
		}
	}
	return nil
}

func isChainedFixups(load macho.Load) bool {
	return bytes.HasPrefix(load.Raw(), []byte("\x34\x00\x00\x80"))
}

// unchained returns the target of a link, which is an address or an offset from the file's start.
func unchained(link, base uint64) uint64 {
	target := link & (1<<36 - 1)
	if target < base {
		return base + target
	}
	return target
}
