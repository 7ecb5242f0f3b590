package convert

import (
	"errors"
	"slices"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// expand turns frame records into LLVM's pairs. The fields that the linker fills in keep their order, so
// their relocations only move, and no processor's need be understood.
func expand(file *relocatable.File, sections []mapSection) (changed bool, err error) {
	if hasPackedMap(file) {
		return false, errors.New("its stack map is packed already; convert the object that llc wrote")
	}
	for _, section := range sections {
		out := &mapWriter{Encoding: file.Encoding, mapSection: mapSection{starts: []uint64{0}}}
		hasFrames := false
		for _, m := range section.maps {
			expanded, differs, err := m.Expanded()
			if err != nil {
				return false, err
			}
			expanded.WriteLLVM(out)
			out.starts, hasFrames = append(out.starts, uint64(len(out.data))), hasFrames || differs
		}
		if !hasFrames {
			continue
		}
		if err := replace(file, section, out); err != nil {
			return false, err
		}
		changed = true
	}
	return changed, nil
}

// replace gives a section other content, and moves its symbols and relocations.
func replace(file *relocatable.File, old mapSection, out *mapWriter) error {
	errInside := errors.New("something in it refers to the middle of its stack map, which would move; convert each object before you join them")
	for r := range references(file, old.index) {
		// The assembler spells a local label as the section and an offset.
		if len(old.maps) > 1 && r.Addend > 0 {
			return errInside
		}
	}
	for i := range file.Symbols {
		if symbol := &file.Symbols[i]; symbol.Section == old.index {
			at, isStart := slices.BinarySearch(old.starts, symbol.Value)
			if !isStart {
				return errInside
			}
			symbol.Value = out.starts[at]
		}
	}
	relocations := file.Relocations(old.index)
	for i, r := range relocations {
		at, _ := slices.BinarySearch(old.numbers, r.Offset)
		relocations[i].Offset = out.numbers[at]
	}
	file.Sections[old.index].Data = out.data
	return nil
}

// A mapWriter is the stackmap.Sink for a section.
type mapWriter struct {
	relocatable.Encoding
	mapSection
	data []byte
}

func (w *mapWriter) Int(width int, value int64) { w.data = w.Append(w.data, width, uint64(value)) }
func (w *mapWriter) Align()                     { w.Int(-len(w.data)&7, 0) }

func (w *mapWriter) Number(width int, number stackmap.Number) {
	w.numbers = append(w.numbers, uint64(len(w.data)))
	w.data = w.Append(w.data, width, number.Value)
}
