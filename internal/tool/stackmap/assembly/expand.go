package assembly

import (
	"io"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// WriteLLVM writes the file with its frame records expanded into LLVM's pairs. A map that
// has none is copied. Out must keep its first error, as a bufio.Writer does.
func (f *File) WriteLLVM(out io.Writer) error {
	if len(f.packedSections) > 0 {
		return diag.Errorf(diag.Pos(f.packedSections[0].start), "this stack map is packed already; convert the assembly that llc wrote")
	}
	copied := 0
	for _, located := range f.maps {
		expanded, changed, err := located.Expanded()
		if err != nil {
			return err
		}
		if changed {
			_, _ = io.WriteString(out, f.text[copied:located.start])
			expanded.WriteLLVM(&fieldWriter{out: out, spelling: located.spelling})
			copied = located.end
		}
	}
	_, _ = io.WriteString(out, f.text[copied:])
	return f.cancelFrameReader(out)
}
