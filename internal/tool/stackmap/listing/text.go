package listing

import (
	"cmp"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// WriteText writes a line for each function and safepoint, and then the summary.
// Out must keep its first error, as a bufio.Writer does.
func (l *Listing) WriteText(out io.Writer) error {
	for _, m := range l.Maps {
		fmt.Fprintf(out, "%s map", m.Format)
		if m.Member != "" {
			fmt.Fprintf(out, " of %s", diag.Printable(m.Member))
		}
		fmt.Fprintln(out)
		for _, f := range m.Functions {
			f.writeText(out)
		}
		fmt.Fprintln(out)
	}
	return l.WriteSummary(out)
}

func (f Function) writeText(out io.Writer) {
	fmt.Fprint(out, diag.Printable(cmp.Or(f.Name, "(no name)")))
	if f.Address != 0 {
		fmt.Fprintf(out, " at %#x", f.Address)
	}
	if f.FrameSize == nil {
		fmt.Fprintln(out, ": a frame of varying size")
	} else {
		fmt.Fprintf(out, ": a frame of %d bytes\n", *f.FrameSize)
	}
	for _, s := range f.Safepoints {
		s.writeText(out)
	}
}

func (s Safepoint) writeText(out io.Writer) {
	place := diag.Printable(s.Label)
	if s.Offset != nil {
		place = fmt.Sprintf("+%d", *s.Offset)
	}
	fmt.Fprintf(out, "  %-8s %s %d", place, s.Form, s.ID)
	if len(s.Roots) > 0 {
		fmt.Fprint(out, "  roots:")
	}
	for _, root := range s.Roots {
		if root.Derived == nil {
			fmt.Fprint(out, " ", root.Base)
		} else {
			fmt.Fprintf(out, " %v<-%v", root.Derived, root.Base)
		}
	}
	for _, run := range s.Runs {
		writeLocations(out, fmt.Sprintf("%d times, %d apart", run.Count, run.Stride), run.Slots)
	}
	writeLocations(out, "allocas", s.Allocas)
	writeLocations(out, "values", s.Values)
	writeLocations(out, "live-outs", s.LiveOuts)
	fmt.Fprintln(out)
}

func writeLocations(out io.Writer, title string, locations []stackmap.Location) {
	if len(locations) > 0 {
		fmt.Fprintf(out, "  %s:", title)
	}
	for _, l := range locations {
		fmt.Fprint(out, " ", l)
	}
}

// WriteSummary writes the counts, and the sizes that are known.
func (l *Listing) WriteSummary(out io.Writer) error {
	s := l.Summary
	if s.Functions == 0 {
		_, err := fmt.Fprintln(out, "no stack map")
		return err
	}
	fmt.Fprintf(out, "functions: %d, safepoints: %d, roots: %d\nbytes:", s.Functions, s.Safepoints, s.Roots)
	if s.CodeBytes != 0 {
		fmt.Fprintf(out, " %d of code,", s.CodeBytes)
	}
	if s.MapBytes != 0 {
		fmt.Fprintf(out, " %d of maps,", s.MapBytes)
	}
	_, err := fmt.Fprintf(out, " %d as LLVM's pairs\n", s.LLVMBytes)
	return err
}
