package exectest

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var rewriterFlag = flag.String("rewriter", "", "`command` to use in place of rs4gc opt; it gets in.ll -o out.ll")

// flagSets are the ways of rewriting that every program must survive.
var flagSets = []struct {
	name  string
	flags []string
}{
	{"default", nil},
	{"llvm pruned", []string{"--prune"}},
	{"none", []string{"--remat=none"}},
	{"none pruned", []string{"--remat=none", "--prune"}},
	{"always", []string{"--remat=always"}},
	{"always pruned", []string{"--remat=always", "--prune"}},
	{"offsets", []string{"--remat=offsets", "--forbid-derived"}},
	{"offsets pruned", []string{"--remat=offsets", "--forbid-derived", "--prune"}},
	{"mincut", []string{"--remat=mincut"}},
	{"mincut pruned", []string{"--remat=mincut", "--prune"}},
}

const (
	root     = "../../.."
	examples = root + "/examples"
	// A miscompiled program may loop for ever.
	commandTimeout = 3 * time.Minute
)

// buildDir holds what is built once for all the tests.
var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "rs4gc-exectest-build-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildDir)
	m.Run()
}

var buildCommand = sync.OnceValues(func() (string, error) {
	path := filepath.Join(buildDir, "rs4gc")
	_, err := command(nil, "go", "build", "-C", root, "-pgo=off", "-o", path, "./cmd/rs4gc")
	return path, err
})

var buildCollector = sync.OnceValues(func() ([]string, error) { return compileCollector(buildDir, []string{"cc"}) })

// compileCollector returns the objects of the example collector and the library.
func compileCollector(dir string, compiler []string, moreSources ...string) ([]string, error) {
	library, err := filepath.Glob(root + "/runtime/*.c")
	if err != nil {
		return nil, err
	}
	var objects []string
	for _, source := range slices.Concat(library, []string{examples + "/collector/gc.c"}, moreSources) {
		object := filepath.Join(dir, filepath.Base(source)+".o")
		if _, err := command(nil, slices.Concat(compiler, []string{"-O2", "-Wall", "-Wextra", "-Werror", "-c", source, "-o", object})...); err != nil {
			return nil, err
		}
		objects = append(objects, object)
	}
	return objects, nil
}

type output struct{ stdout, stderr string }

// command runs a program; the error of a failed one quotes its standard error.
func command(env []string, args ...string) (output, error) {
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Env = append(os.Environ(), env...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second
	err := cmd.Run()
	if errors.Is(err, exec.ErrWaitDelay) { // it succeeded, and Wine's server still has the pipes
		err = nil
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%.2000s", strings.Join(slices.Concat(env, args), " "), err, stderr.String())
	}
	return output{stdout.String(), stderr.String()}, err
}

// A toolchain takes IR to a running program.
type toolchain struct {
	llc       string
	collector []string // object files
	machine   machine
}

func newToolchain(t *testing.T) toolchain {
	t.Helper()
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		testtools.Skip(t, "the example collector needs x86-64 Linux")
	}
	llc := testtools.LLVM(t, "llc")
	testtools.Program(t, "cc")
	testtools.Program(t, "c++")
	collector, err := buildCollector()
	if err != nil {
		t.Fatal(err)
	}
	return toolchain{llc, collector, thisMachine}
}

// rs4gc returns the path of the command.
func rs4gc(t *testing.T) string {
	t.Helper()
	path, err := buildCommand()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// rewriter returns the command that rewrites with some flags.
func rewriter(t *testing.T, flags ...string) []string {
	t.Helper()
	if *rewriterFlag != "" {
		return slices.Concat(strings.Fields(*rewriterFlag), flags)
	}
	return slices.Concat([]string{rs4gc(t), "opt"}, flags)
}

// rewrite writes the rewritten form of one file to another. Sound code draws no warning.
func rewrite(rewriter []string, in, out string) error {
	printed, err := command(nil, slices.Concat(rewriter, []string{in, "-o", out})...)
	if err == nil && printed.stderr != "" {
		return fmt.Errorf("the rewriter complains of %s:\n%.2000s", in, printed.stderr)
	}
	return err
}

// A mode says how to compile and run a program.
type mode struct{ optimization, collector string }

var (
	still  = mode{"-O0", "still"}
	normal = mode{"-O2", "normal"}
	stress = mode{"-O2", "stress"}
)

// run compiles a file of IR, beside itself, and runs it.
func (c toolchain) run(path string, m mode) (output, error) {
	executable, err := c.link(path, c.llc, m.optimization, "-filetype=obj")
	if err != nil {
		return output{}, err
	}
	return c.execute(executable, m)
}

// link makes an executable beside a file, from which a compiler makes an object file.
func (c toolchain) link(path string, compiler ...string) (executable string, err error) {
	executable = strings.TrimSuffix(path, filepath.Ext(path))
	object := executable + ".o"
	if _, err := command(nil, slices.Concat(compiler, c.machine.llcArgs, []string{path, "-o", object})...); err != nil {
		return "", err
	}
	executable += c.machine.suffix
	_, err = command(nil, slices.Concat(c.machine.linker, []string{"-o", executable, object}, c.collector)...)
	return executable, err
}

// execute runs a program on the toolchain's machine.
func (c toolchain) execute(executable string, m mode, args ...string) (output, error) {
	words := slices.Concat(c.machine.runner, []string{executable}, args)
	return execute(words[0], m, words[1:]...)
}

func execute(executable string, m mode, args ...string) (output, error) {
	return command([]string{"GC_MODE=" + m.collector, "GC_STATS=1"}, append([]string{executable}, args...)...)
}

type statistics struct{ collections, moved, movedAtPolls int }

func (o output) statistics(t *testing.T) statistics {
	t.Helper()
	var s statistics
	const format = "gc: %d collections, %d objects moved, %d of them at polls"
	if _, err := fmt.Sscanf(o.stderr, format, &s.collections, &s.moved, &s.movedAtPolls); err != nil {
		t.Fatalf("no statistics in %q: %v", o.stderr, err)
	}
	return s
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
