package rewritetest

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "write the golden outputs anew")

// TestGolden holds NAME.ll against NAME.golden: the diagnostics, as comments, and then the output.
func TestGolden(t *testing.T) {
	for _, s := range readSamples(t, "golden/*.ll") {
		t.Run(s.name, func(t *testing.T) {
			result := s.rewriteAndExamine(t)
			var got strings.Builder
			for line := range strings.Lines(result.Messages) {
				got.WriteString("; " + line)
			}
			got.WriteString(result.Output)
			path := filepath.Join(testdata, "golden", s.name+".golden")
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("the result is not the golden one (-want +got); if it is right, run with -update:\n%s", diff)
			}
		})
	}
}
