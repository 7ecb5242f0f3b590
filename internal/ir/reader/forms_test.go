package reader_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

// A reader parses a spelling twice, and from then on copies its form.
func TestCopiedFormsEqualParsedInstructions(t *testing.T) {
	_, cases := validCases(t)
	for _, c := range cases {
		file, err := reader.Read(c.source, c.options())
		if err != nil {
			t.Fatal(err)
		}
		for _, item := range file.Module.Items {
			if item.Global == nil || !item.Global.IsDefinedFunction() {
				continue
			}
			bodies := file.NewBodyReader()
			parsed := instructionsOf(t, bodies, item.Global)
			for range 3 {
				if diff := cmp.Diff(parsed, instructionsOf(t, bodies, item.Global)); diff != "" {
					t.Errorf("%s, %s:\n%s", c.name, item.Global.Ref, diff)
				}
			}
		}
	}
}

func instructionsOf(t *testing.T, bodies *reader.BodyReader, g *ir.Global) (lines []string) {
	t.Helper()
	var f ir.Func
	if err := bodies.Read(g, &f); err != nil {
		t.Fatal(err)
	}
	var p printer.Printer
	p.Number(&f)
	for v := range f.AllInstrs() {
		lines = append(lines, p.Instr(v))
	}
	return lines
}
