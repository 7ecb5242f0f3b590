package rs4gc_test

import (
	"bytes"
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/test/progen"
)

func addSeeds(f *testing.F) {
	f.Add([]byte(managed))
	f.Add([]byte(progen.Module([]uint64{1}, progen.Options{})))
	for _, pattern := range []string{"testdata/seeds/*.ll", "internal/ir/llirconv/testdata/*.ll", "examples/programs/*.ll"} {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			f.Fatalf("no seeds in %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(text)
		}
	}
}

// FuzzRewrite reads, rewrites, prints and reads again. Input may be refused, but
// only with a located error that blames it, and both readers must do the same.
func FuzzRewrite(f *testing.F) {
	addSeeds(f)
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	f.Fuzz(func(t *testing.T, source []byte) {
		result, err := rs4gc.Rewrite(t.Context(), source, rs4gc.Options{Jobs: 1})
		if logged.Len() > 0 {
			t.Fatalf("logged %q", logged.Next(logged.Len()))
		}
		native, nativeErr := rs4gc.Rewrite(t.Context(), source, rs4gc.Options{Jobs: 1, Reader: rs4gc.NativeReader})
		if err != nil {
			failed, ok := errors.AsType[*rs4gc.Error](err)
			if !ok || nativeErr == nil || nativeErr.Error() != err.Error() {
				t.Fatalf("auto: %v\nnative: %v", err, nativeErr)
			}
			for _, d := range failed.Diagnostics {
				if d.Line < 1 || strings.HasPrefix(d.Message, "internal error") {
					t.Fatal(d)
				}
			}
			return
		}
		if nativeErr != nil || !bytes.Equal(result.Text, native.Text) {
			t.Fatalf("the native reader differs (%v) from:\n%s", nativeErr, result.Text)
		}
		if _, err := rs4gc.Rewrite(t.Context(), result.Text, rs4gc.Options{Jobs: 1, Passes: []rs4gc.Pass{rs4gc.Verify}}); err != nil {
			t.Fatalf("the output does not read back: %v\n%s", err, result.Text)
		}
	})
}
