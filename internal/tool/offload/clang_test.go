package offload_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/offload"
)

func clang(t *testing.T, source string, flags ...string) *exec.Cmd {
	t.Helper()
	driver := "clang"
	if filepath.Ext(source) == ".cpp" {
		driver = "clang++"
	}
	cmd := exec.CommandContext(t.Context(), testtools.LLVM(t, driver),
		append([]string{"-fopenmp", "-fopenmp-targets=x86_64-pc-linux-gnu", source}, flags...)...)
	cmd.Dir = "testdata"
	return cmd
}

func compile(t *testing.T, source string, flags ...string) *offload.Report {
	t.Helper()
	cmd := clang(t, source, append(flags, "--offload-host-only", "-S", "-emit-llvm", "-o", "-")...)
	cmd.Stderr = t.Output()
	ir, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return analyze(t, string(ir))
}

func TestFlagsOfClangDoNotMatter(t *testing.T) {
	for _, source := range []string{"shapes.c", "classes.cpp", "awkward.cpp"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			plain := compile(t, source, "-O0", "-g")
			checkNoWarnings(t, plain)
			for _, flags := range [][]string{{"-O0"}, {"-O2", "-g"}, {"-O2"}} {
				checkAgreement(t, plain, compile(t, source, flags...))
			}
		})
	}
}

func TestTaskCreatedTwice(t *testing.T) {
	calls := compile(t, "awkward.cpp", "-O2").Calls
	e := calls[len(calls)-1].Entries[0]
	if e.Size.IsConstant || e.Size.String() != "12 or 20" || e.Offset.String() != "8" {
		t.Errorf("size %+v and offset %+v, want 12 or 20, and 8", e.Size, e.Offset)
	}
}

func TestAgreesWithTheRuntime(t *testing.T) {
	heading := regexp.MustCompile(`info: .* at (\S+) with \d+ arguments:`)
	argument := regexp.MustCompile(`info: \w+\((.*)\)\[(\d+)\]`)
	for _, source := range []string{"shapes.c", "classes.cpp"} {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			logged := map[string][][]string{} // by location: a region logs the same table each time
			var rows [][]string
			for line := range strings.Lines(runWithLog(t, source)) {
				if match := heading.FindStringSubmatch(line); match != nil {
					rows = [][]string{{match[1]}}
					logged[match[1]] = nil
				} else if match := argument.FindStringSubmatch(line); match != nil && rows != nil {
					rows = append(rows, match[1:])
					logged[rows[0][0]] = rows[1:]
				}
			}
			for _, level := range []string{"-O0", "-O2"} {
				seen := map[string]bool{}
				for _, call := range compile(t, source, level, "-g").Calls {
					at := call.Location.String()
					seen[at] = true
					if !slices.EqualFunc(call.Entries, logged[at], func(e offload.Entry, row []string) bool {
						return e.Name == row[0] && (e.Size.Expression != "" || strconv.FormatInt(e.Size.Value, 10) == row[1])
					}) {
						t.Errorf("%s, %s: the runtime logs %v, but the table is %+v", level, at, logged[at], call.Entries)
					}
				}
				if len(seen) == 0 || len(seen) != len(logged) {
					t.Errorf("%s: calls at %d places, but the runtime logs %d", level, len(seen), len(logged))
				}
			}
		})
	}
}

// runWithLog builds and runs a program with the host as its device.
func runWithLog(t *testing.T, source string) string {
	t.Helper()
	compiler, err := filepath.EvalSymlinks(testtools.LLVM(t, "clang"))
	if err != nil {
		t.Fatal(err)
	}
	libraries := filepath.Join(filepath.Dir(compiler), "..", "lib")
	for _, library := range []string{"libomp.so", "libomptarget.so"} {
		if _, err := os.Stat(filepath.Join(libraries, library)); err != nil {
			testtools.Skip(t, library+" of LLVM 22 is not installed")
		}
	}
	testtools.LLVM(t, "clang-linker-wrapper")
	program := filepath.Join(t.TempDir(), "program")
	if out, err := clang(t, source, "-g", "-o", program, "-Wl,-rpath,"+libraries).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.CommandContext(t.Context(), program)
	// Without helper threads, the lines of two tasks cannot interleave.
	cmd.Env = append(os.Environ(), "OMP_TARGET_OFFLOAD=MANDATORY", "LIBOMPTARGET_INFO=1", "LIBOMP_USE_HIDDEN_HELPER_TASK=0")
	log, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return string(log)
}
