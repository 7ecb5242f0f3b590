package diag_test

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // the command line may override it
	m.Run()
}

func TestLocate(t *testing.T) {
	locator := diag.Locator{Source: "one\r\n\ntwo"}
	for _, test := range []struct {
		pos  diag.Pos
		want diag.Location
	}{
		{7, diag.Location{Line: 3, Column: 2, Text: "two"}},
		{2, diag.Location{Line: 1, Column: 3, Text: "one"}},
		{5, diag.Location{Line: 2, Column: 1}},
		{99, diag.Location{Line: 3, Column: 4, Text: "two"}},
		{-1, diag.Location{Line: 1, Column: 1, Text: "one"}},
	} {
		if got := locator.Locate(test.pos); got != test.want {
			t.Errorf("Locate(%d) = %+v, want %+v", test.pos, got, test.want)
		}
	}
}

func TestLocateInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		source := rapid.StringOf(rapid.SampledFrom([]rune("a \n"))).Draw(t, "source")
		locator := diag.Locator{Source: source}
		for _, pos := range rapid.SliceOf(rapid.IntRange(0, len(source))).Draw(t, "positions") {
			above := strings.Split(source[:pos], "\n")
			line := len(above)
			want := diag.Location{Line: line, Column: len(above[line-1]) + 1, Text: strings.Split(source, "\n")[line-1]}
			if got := locator.Locate(diag.Pos(pos)); got != want {
				t.Fatalf("Locate(%d) = %+v, want %+v", pos, got, want)
			}
		}
	})
}

func TestExcerpt(t *testing.T) {
	long := strings.Repeat("x", 120)
	for name, test := range map[string]struct {
		text   string
		column int
		want   string
	}{
		"tabs line up":       {"\tret void", 6, "\tret void\n\t    ^\n"},
		"wide characters":    {"é = x", 4, "é = x\n  ^\n"},
		"past the end":       {"ab", 9, "ab\n  ^\n"},
		"control characters": {"\x1b[2J\xff\u009b", 2, "\uFFFD[2J\uFFFD\uFFFD\n ^\n"},
		"long line":          {"aa" + long + long + "bb", 123, "..." + long + long + "...\n" + strings.Repeat(" ", 123) + "^\n"},
	} {
		if got := (diag.Location{Column: test.column, Text: test.text}).Excerpt(); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestSeverities(t *testing.T) {
	for want, d := range map[string]*diag.Diagnostic{"error: n=1": diag.Errorf(4, "n=%d", 1), "warning: n=2": diag.Warningf(4, "n=%d", 2)} {
		if got := d.Severity.String() + ": " + d.Error(); got != want || d.Pos != 4 {
			t.Errorf("got %q at %d, want %q at 4", got, d.Pos, want)
		}
	}
}
