package runtimetest

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var (
	programs  = flag.Uint64("programs", 3, "how many programs to generate for each kind of roots")
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first program")
	fuzzRuns  = flag.Int("fuzz-runs", 20_000, "how many inputs to try on the C readers")
)

// root is the checkout, and built has rs4gc, gc.o, and the library: as libroots.a, in objects/ and as arm.o.
var root, built string

func TestMain(m *testing.M) {
	var err error
	root, err = filepath.Abs("../../..")
	if err == nil {
		built, err = os.MkdirTemp("", "rs4gc-runtimetest-")
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(built)
	m.Run()
}

// shell runs a script in a folder, with the variables that the test scripts have.
func shell(dir, script string) (string, error) {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), variables()...)
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", script, err, printed)
	}
	return string(printed), nil
}

func variables() []string {
	return []string{
		"ROOT=" + root, "C=" + filepath.Join(root, "internal/test/runtimetest/testdata/c"),
		"LIBRARY=" + filepath.Join(built, "libroots.a"), "COLLECTOR=" + filepath.Join(built, "gc.o"),
		"ARM_LIBRARY=" + filepath.Join(built, "arm.o"),
		"CPATH=" + filepath.Join(root, "runtime"), "PATH=" + built + ":" + os.Getenv("PATH"),
	}
}

var build = sync.OnceValue(func() error {
	_, err := shell(built, `go build -C "$ROOT" -pgo=off -o "$PWD/rs4gc" ./cmd/rs4gc
		cc -O2 -fPIC -c "$ROOT"/runtime/*.c
		ar rc libroots.a *.o
		mkdir objects && mv *.o objects
		cc -O2 -c "$ROOT"/examples/collector/gc.c`)
	return err
})

var buildForArm = sync.OnceValue(func() error {
	_, err := shell(built, `aarch64-linux-gnu-gcc -O1 -mbranch-protection=standard -r "$ROOT"/runtime/*.c -o "$ARM_LIBRARY"`)
	return err
})

func prepare(t testing.TB, tools ...string) {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		testtools.Skip(t, "the scripts need x86-64 Linux")
	}
	for _, tool := range append(tools, "sh", "cc", "ar", "llc-22") {
		testtools.Program(t, tool)
	}
	if err := build(); err != nil {
		t.Fatal(err)
	}
	if slices.Contains(tools, "qemu-aarch64") {
		if err := buildForArm(); err != nil {
			t.Fatal(err)
		}
	}
}

// runScripts gives the scripts some files, and two commands:
//
//	compile FORMAT IN.ll OUT.s [FLAG]...  rewrites and compiles; FORMAT is packed or llvm, and LLC has flags for llc
//	sorted FILE                           sorts the lines of the last command's output into a file
func runScripts(t *testing.T, dir string, files map[string]string, env ...string) {
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"compile": compile, "sorted": sorted},
		Setup: func(e *testscript.Env) error {
			e.Vars = slices.Concat(e.Vars, variables(), env, []string{"GC_MODE=stress", "GC_STATS=1"})
			for name, text := range files {
				if err := os.WriteFile(filepath.Join(e.WorkDir, name), []byte(text), 0o666); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func compile(ts *testscript.TestScript, _ bool, args []string) {
	format, in, out := args[0], args[1], args[2]
	ts.Check(ts.Exec("rs4gc", append([]string{"opt", "--Werror", in, "-o", out + ".ll"}, args[3:]...)...))
	ts.Check(ts.Exec("llc-22", append([]string{"-relocation-model=pic", out + ".ll", "-o", out}, strings.Fields(ts.Getenv("LLC"))...)...))
	if format == "packed" {
		ts.Check(ts.Exec("rs4gc", "stackmap", "--to=packed", out, "-o", out+".packed"))
		ts.Check(os.Rename(ts.MkAbs(out+".packed"), ts.MkAbs(out)))
	}
}

func sorted(ts *testscript.TestScript, _ bool, args []string) {
	lines := slices.Sorted(strings.Lines(ts.ReadFile("stdout")))
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Join(lines, "")), 0o666))
}

func TestScripts(t *testing.T) {
	t.Parallel()
	prepare(t, "clang-22", "ld.lld-22", "opt-22", "readelf", "objcopy", "aarch64-linux-gnu-gcc", "qemu-aarch64",
		"llc-15", "llc-16", "llc-19", "c++", "ld.gold", "mold", "patchelf", "musl-gcc", "llvm-jitlink-22", "ld64.lld-22",
		"i686-linux-gnu-gcc", "arm-linux-gnueabihf-gcc", "riscv64-linux-gnu-gcc", "wasm-ld-22", "node")
	runScripts(t, "testdata", nil, "FUZZ_RUNS="+strconv.Itoa(*fuzzRuns))
}

func TestFilesHaveNoCycle(t *testing.T) {
	t.Parallel()
	prepare(t, "nm", "join", "tsort")
	// tsort fails on a loop among the pairs of a file that uses a symbol and the file that defines it.
	order, err := shell(filepath.Join(built, "objects"), `
		export LC_ALL=C
		symbols() { nm -A -P -g "$1" *.o | cut -d' ' -f1,2 | sort -k2; }
		symbols --defined-only >defined
		symbols --undefined-only | join -j2 -o 1.1,2.1 - defined | tsort`)
	if err != nil || !strings.Contains(order, "walk.o") {
		t.Errorf("the order is %q: %v", order, err)
	}
}

// mutableGlobal matches up to the place in a definition where "thread_local" would stand.
var mutableGlobal = regexp.MustCompile(`(?m)^(@\S+ = (?:internal )?)global `)

func TestGeneratedPrograms(t *testing.T) {
	t.Parallel()
	prepare(t, "c++", "clang-22", "ld.lld-22", "llvm-config-22", "aarch64-linux-gnu-g++", "qemu-aarch64")
	// The collector takes every base for an object, and the programs' jump buffers are x86-64's.
	const plain = progen.Lawful &^ progen.NonObjects
	for roots, features := range map[rs4gc.Roots]progen.Features{rs4gc.RelocateRoots: plain, rs4gc.FrameRoots: plain | progen.NeedFrame&^progen.Setjmp} {
		t.Run(string(roots), func(t *testing.T) {
			t.Parallel()
			seeds := soundSeeds(t, roots, features)
			program := module(seeds, progen.Options{Features: features})
			runScripts(t, "testdata/generated", map[string]string{
				"reference.ll": module(seeds, progen.Options{Features: features, Reference: true}),
				"program.ll":   program,
				"threaded.ll":  mutableGlobal.ReplaceAllString(program, "${1}thread_local global "),
			}, "ROOTS=--roots="+string(roots))
		})
	}
}

// soundSeeds passes over the few programs that the rewrite warns of.
func soundSeeds(t *testing.T, roots rs4gc.Roots, features progen.Features) (seeds []uint64) {
	for seed := *firstSeed; uint64(len(seeds)) < *programs; seed++ {
		program := progen.Programs([]uint64{seed}, progen.Options{Features: features})
		result, err := rs4gc.Rewrite(t.Context(), []byte(program), rs4gc.Options{Roots: roots})
		if err != nil || seed-*firstSeed > 2**programs+10 {
			t.Fatalf("at seed %d, only %d programs were rewritten without a message: %v", seed, len(seeds), err)
		}
		if len(result.Warnings) == 0 {
			seeds = append(seeds, seed)
		}
	}
	return seeds
}

// module returns programs whose entry is @run_all.
func module(seeds []uint64, options progen.Options) string {
	return progen.Programs(seeds, options) + strings.Replace(progen.Main(seeds), "@main(", "@run_all(", 1)
}
