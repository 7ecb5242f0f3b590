package files

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var errProduce = errors.New("the producer failed")

func writes(text string) func(io.Writer) error {
	return func(out io.Writer) error {
		_, err := io.WriteString(out, text)
		return err
	}
}

// failsLate writes more than any buffer holds.
func failsLate(out io.Writer) error {
	return errors.Join(writes(strings.Repeat("; text\n", 100_000))(out), errProduce)
}

// withOldOutput returns the path of a file that says "old", alone in its folder.
func withOldOutput(t *testing.T, name string) string {
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, []byte("old"), 0o666))
	return path
}

// wantAlone checks the content of a file, and that nothing lies beside it.
func wantAlone(t *testing.T, path, content string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Dir(path))
	must(t, err)
	got := map[string]string{}
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(filepath.Dir(path), entry.Name()))
		must(t, err)
		got[entry.Name()] = string(data)
	}
	if diff := cmp.Diff(map[string]string{filepath.Base(path): content}, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	path := withOldOutput(t, "out.ll")
	if err := Replace(t.Context(), path, nil, failsLate); !errors.Is(err, errProduce) {
		t.Errorf("got %v", err)
	}
	wantAlone(t, path, "old")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := Replace(ctx, path, nil, writes("new")); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	wantAlone(t, path, "old")

	must(t, Replace(t.Context(), path, nil, writes("new")))
	wantAlone(t, path, "new")
}

func TestStandardOutputIsAllOrNothing(t *testing.T) {
	for _, path := range []string{"-", "/dev/stdout"} {
		var stdout strings.Builder
		wantError(t, Replace(t.Context(), path, &stdout, failsLate), errProduce.Error())
		if must(t, Replace(t.Context(), path, &stdout, writes("new"))); stdout.String() != "new" {
			t.Errorf("%s got %d bytes", path, stdout.Len())
		}
	}
}

func TestReplaceExplainsBadNames(t *testing.T) {
	dir := t.TempDir()
	for path, message := range map[string]string{
		"":                                   "the name is empty",
		dir:                                  "it is a folder",
		filepath.Join(dir, "absent", "a.ll"): "its folder does not exist",
	} {
		wantError(t, Replace(t.Context(), path, nil, writes("new")), message)
	}
}

func TestSpoolSpills(t *testing.T) {
	for _, canSpill := range []bool{true, false} {
		dir := t.TempDir()
		temporary := dir
		if !canSpill {
			temporary = filepath.Join(dir, "absent")
		}
		t.Run(temporary, func(t *testing.T) {
			t.Setenv("TMPDIR", temporary)
			t.Setenv("TMP", temporary)
			var out strings.Builder
			s := &spool{limit: 4, to: &out}
			for _, piece := range []string{"abc", "def", "ghi", "jkl"} {
				must(t, writes(piece)(s))
			}
			if spilled := s.tail.Load() != nil; spilled != canSpill || out.Len() > 0 {
				t.Errorf("spilled: %v, written early: %q", spilled, out.String())
			}
			must(t, s.publish())
			s.discard()
			if left, _ := os.ReadDir(dir); out.String() != "abcdefghijkl" || len(left) > 0 {
				t.Errorf("got %q, and %d files are left", out.String(), len(left))
			}
		})
	}
}

func TestBitcodeNeedsTools(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	_, err := readText(t.Context(), "-", strings.NewReader("BC\xc0\xde"))
	wantLocatedError(t, err, "needs llvm-dis on PATH; install LLVM")

	path := withOldOutput(t, "out.bc")
	wantError(t, Replace(t.Context(), path, nil, writes(module)), "needs llvm-as on PATH; install LLVM")
	wantAlone(t, path, "old")
}

func TestBitcode(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testtools.LLVM(t, "llvm-as")))
	path := withOldOutput(t, "out.bc")
	wantError(t, Replace(t.Context(), path, nil, failsLate), errProduce.Error())
	wantError(t, Replace(t.Context(), path, nil, writes("nonsense")), "expected top-level entity")
	wantAlone(t, path, "old")

	for triple, magic := range map[string]string{"x86_64-unknown-linux-gnu": "BC\xc0\xde", "arm64-apple-macosx": "\xde\xc0\x17\x0b"} {
		must(t, Replace(t.Context(), path, nil, writes(`target triple = "`+triple+`" declare ptr @f()`)))
		bitcode, err := os.ReadFile(path)
		must(t, err)
		text, err := readText(t.Context(), path, nil)
		if must(t, err); !strings.HasPrefix(string(bitcode), magic) || !strings.Contains(text, "\ndeclare ptr @f()\n") {
			t.Errorf("%s: bitcode starting %q reads as:\n%s", triple, bitcode[:4], text)
		}
		_, err = readText(t.Context(), "-", strings.NewReader(string(bitcode[:40])))
		wantLocatedError(t, err, "this bitcode is damaged")
	}
}
