package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

func TestProfileIsSplitBetweenProgramAndCollector(t *testing.T) {
	const profile = `events: Ir
summary: 11127

ob=/lib/libc.so.6
fn=main
0 1000

ob=/build/program
fl=???
fn=main
0 3
cob=/lib/libc.so.6
cfn=printf
calls=1 0
0 10000
+2 4

fn=gc_alloc
* 100
-1 20

totals: 11127
`
	got, err := readProfile(profile, "program", []string{"main"})
	if want := (executed{program: 7, collector: 120}); err != nil || got != want {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := readProfile(profile, "other", []string{"main"}); err == nil {
		t.Error("a profile without the program was accepted")
	}
}

func TestTruthTableShowsLosses(t *testing.T) {
	got := truthRows([]string{"a", "b"}, []string{"none", "always --prune"},
		[][]outcome{{{codeBytes: 100}, {codeBytes: 50}}, {{codeBytes: 10}, {codeBytes: 80}}}, func(o outcome) uint64 { return o.codeBytes })
	want := [][]string{
		{"flags", "a", "b", "geometric mean"},
		{"none", "100", "10", "1.000x"},
		{"always --prune", "-50.0%", "+700.0%", "2.000x"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTruthCountsAndChecksAProgram(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("skipped: the example collector needs x86-64 Linux")
	}
	args := []string{"truth", "-examples", "../examples", "-variants", "--remat=none,--roots=frame",
		"-llc", testtools.LLVM(t, "llc"), "-cc", testtools.Program(t, "cc"), "-valgrind", testtools.Program(t, "valgrind")}
	rs4gc := filepath.Join(t.TempDir(), "rs4gc")
	if err := runTool(t.Context(), "go", "build", "-o", rs4gc, "../cmd/rs4gc"); err != nil {
		t.Fatal(err)
	}
	// The program is two instructions: one clears a register, and one returns.
	for name, test := range map[string]struct{ expected, want string }{
		"right output": {"", `(?m)^--remat=none +2 +1\.000x$`},
		"wrong output": {"42", `with --remat=none: it printed "", and should print "42"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "tiny")
			for suffix, content := range map[string]string{".out": test.expected, ".ll": `
declare void @gc_poll()
define i32 @main() {
  ret i32 0
}
define void @uncalled() gc "statepoint-example" {
  call void @gc_poll()
  ret void
}`} {
				if err := os.WriteFile(path+suffix, []byte(content), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			got, err := exec.Command("bench", append([]string{args[0], path + ".ll", "-rs4gc", rs4gc}, args[1:]...)...).CombinedOutput()
			if !regexp.MustCompile(test.want).Match(got) || (err != nil) != strings.HasPrefix(name, "wrong") {
				t.Errorf("got %v and\n%s\nwant %s", err, got, test.want)
			}
		})
	}
}
