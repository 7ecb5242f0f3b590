package assembly

import (
	"io"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// cancelFrameReader ends the output, and returns its error. Converted frame records need no reader,
// so it defines the symbol by which the module asks for one.
func (f *File) cancelFrameReader(out io.Writer) error {
	_, err := out.Write(nil)
	before, _, asks := strings.Cut(f.text, gc.FrameReader)
	if !asks || strings.Contains(f.text, gc.FrameReader+", 0") || strings.Contains(f.text, gc.FrameReader+":") {
		return err
	}
	symbol := gc.FrameReader
	if strings.HasSuffix(before, "_") { // as Mach-O spells it
		symbol = "_" + symbol
	}
	ending := lineEnding(f.text, 0)
	_, err = io.WriteString(out, ending+"\t.set\t"+symbol+", 0"+ending)
	return err
}
