package assembly

import (
	"io"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// WriteLLVM writes the file with its frame records expanded into LLVM's pairs. A map that
// has none is copied. Out must keep its first error, as a bufio.Writer does.
func (f *File) WriteLLVM(out io.Writer) error {
	if len(f.packedSections) > 0 {
		return diag.Errorf(diag.Pos(f.packedSections[0].start), "this stack map is packed already; convert the assembly that llc wrote")
	}
	copied := 0
	for _, located := range f.maps {
		expanded, changed, err := expand(located.Map)
		if err != nil {
			return err
		}
		if changed {
			_, _ = io.WriteString(out, f.text[copied:located.start])
			expanded.WriteLLVM(&fieldWriter{out: out, spelling: located.spelling})
			copied = located.end
		}
	}
	_, err := io.WriteString(out, f.text[copied:])
	return err
}

func expand(m *stackmap.Map) (expanded *stackmap.Map, changed bool, err error) {
	expanded = &stackmap.Map{Functions: slices.Clone(m.Functions)}
	for i := range expanded.Functions {
		records := slices.Clone(m.Functions[i].Records)
		for j, record := range records {
			changed = changed || record.IsFrame()
			records[j], err = record.Expanded()
			if err != nil {
				return nil, false, err
			}
			if count := len(records[j].Locations); count > stackmap.MaxLocations {
				return nil, false, diag.Errorf(record.Pos, "this call needs %d locations, and a record of LLVM's holds %d; use --to=packed", count, stackmap.MaxLocations)
			}
		}
		expanded.Functions[i].Records = records
	}
	return expanded, changed, nil
}
