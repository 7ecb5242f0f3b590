package apirecord

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "record additions to the API")

// TestAPI holds this module's packages against the record.
func TestAPI(t *testing.T) {
	lines, err := Exports("../../..")
	if err != nil {
		t.Fatal(err)
	}
	if err := Check("../../../api/go.txt", lines, *update); err != nil {
		t.Error(err)
	}
	if lines, err = JSONFields("../../.."); err != nil {
		t.Fatal(err)
	}
	if err := Check("../../../api/json.txt", lines, *update); err != nil {
		t.Error(err)
	}
	checkHeaders(t, "capi/rs4gc.h", "runtime/rs4gc_roots.h")
}

func checkHeaders(t *testing.T, headers ...string) {
	var lines []string
	for _, name := range headers {
		header, err := os.ReadFile("../../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, Declarations(string(header))...)
	}
	if err := Check("../../../api/c.txt", lines, *update); err != nil {
		t.Error(err)
	}
}

const library = `package lib
import "example.com/lib/internal/inner"
type Options struct{ Jobs int }
type Planner interface{ Plan(limit int) bool }
type Handle = inner.Handle
func Run(text string, options Options) error { return nil }
// inner:
package inner
type Handle struct{}
func (Handle) Cost() int { return 0 }
`

func exportsOf(t *testing.T, dir, source string) []string {
	t.Helper()
	outer, inner, _ := strings.Cut(source, "// inner:\n")
	for name, text := range map[string]string{"go.mod": "module example.com/lib\ngo 1.24\n", "lib.go": outer, "internal/inner/inner.go": inner} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	lines, err := Exports(dir)
	if err != nil {
		t.Fatal(err)
	}
	return lines
}

func TestChangesAreJudged(t *testing.T) {
	const incompatible, unrecorded = "incompatible change", "unrecorded addition"
	dir := t.TempDir()
	original := exportsOf(t, dir, library)
	for _, test := range []struct{ old, new, want string }{
		{"text string", "source string", ""},
		{"Jobs int", "Jobs int; Quiet bool", unrecorded},
		{"Jobs int", "Jobs int; names []string", incompatible},
		{"options Options", "options *Options", incompatible},
		{"limit int) bool", "limit int) bool; Name() string", incompatible},
		{"Cost() int", "Cost() int64", incompatible},
	} {
		record := filepath.Join(t.TempDir(), "go.txt")
		if err := Check(record, original, true); err != nil {
			t.Fatal(err)
		}
		changed := exportsOf(t, dir, strings.Replace(library, test.old, test.new, 1))
		got := ""
		if err := Check(record, changed, false); err != nil {
			got, _, _ = strings.Cut(err.Error(), ":")
		}
		if got != test.want {
			t.Errorf("%s to %s: got %q, want %q", test.old, test.new, got, test.want)
		}
		_ = Check(record, changed, true)
		if err := Check(record, changed, false); (err != nil) != (test.want == incompatible) {
			t.Errorf("%s to %s, after an update: %v", test.old, test.new, err)
		}
	}
}
