package explain

import (
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

func TestStackMapRecordsLeadBackToCalls(t *testing.T) {
	llc, readobj := testtools.LLVM(t, "llc"), testtools.LLVM(t, "llvm-readobj")
	source, config, object := readFile(t, "sum.ll"), uniqueIDs(), filepath.Join(t.TempDir(), "sum.o")
	compile := exec.CommandContext(t.Context(), llc, "-mtriple=x86_64-linux-gnu", "-filetype=obj", "-o", object)
	compile.Stdin = strings.NewReader(written(t, func(out io.Writer) error {
		_, err := pipeline.Run(t.Context(), load(t, source, config), out, config)
		return err
	}))
	if output, err := compile.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	dump, err := exec.CommandContext(t.Context(), readobj, "--stackmap", object).Output()
	if err != nil {
		t.Fatal(err)
	}
	got, want := map[string]string{}, map[string]string{}
	for _, match := range regexp.MustCompile(`Record ID: (\d+).*\n\s*(\d+) locations`).FindAllStringSubmatch(string(dump), -1) {
		got[match[1]] = match[2]
	}
	// A record has three constants, and then a base and a derived pointer for each relocate.
	for _, r := range recordsOf(explained(t, source, config, Options{})) {
		want[strconv.FormatUint(r.ID, 10)] = strconv.Itoa(3 + 2*r.Listed)
	}
	if diff := cmp.Diff(want, got); diff != "" || len(got) != 2 {
		t.Errorf("locations by id, -explain +stack map:\n%s", diff)
	}
}
