package exectest

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

type outcome int

const (
	right    outcome = iota // the rewrite and check accept it, and it runs right
	refused                 // the rewrite exits with 1 and a located error
	disputed                // the rewrite accepts it and it runs right, but check objects
	spoilt                  // opt has miscompiled it before the rewrite, so it shows nothing
	failed                  // anything else
)

type verdict struct {
	outcome outcome
	detail  string
}

const pollFunction = "\ndefine void @gc.safepoint_poll() {\n  call void @gc_poll()\n  ret void\n}\n"

// A module is text that can be cut down to some of its programs.
type module struct {
	common   string
	programs map[uint64]string
}

var programHeading = regexp.MustCompile(`^define [^@]*@p(\d+)\.`)

func splitModule(text string) module {
	var common strings.Builder
	programs := map[uint64]string{}
	for text != "" {
		end := strings.IndexByte(text, '\n') + 1
		if heading := programHeading.FindStringSubmatch(text[:end]); heading != nil {
			seed, _ := strconv.ParseUint(heading[1], 10, 64)
			end = strings.Index(text, "\n}\n") + len("\n}\n")
			programs[seed] += text[:end]
		} else {
			common.WriteString(text[:end])
		}
		text = text[end:]
	}
	return module{common.String(), programs}
}

func (m module) only(seeds []uint64) string {
	parts := []string{m.common}
	for _, seed := range seeds {
		parts = append(parts, m.programs[seed])
	}
	return strings.Join(parts, "") + pollFunction + progen.Main(seeds)
}

// A batch is programs that share a module and an executable, to spread the cost of starting the tools.
type batch struct {
	toolchain
	recipe
	t        *testing.T
	dir      string
	input    module
	verdicts map[uint64]verdict
}

func newBatch(t *testing.T, c toolchain, r recipe, seeds []uint64) *batch {
	t.Helper()
	b := &batch{toolchain: c, recipe: r, t: t, dir: t.TempDir(), verdicts: map[uint64]verdict{}}
	text := progen.Programs(seeds, r.Options)
	if r.before != "" {
		optimized, err := command(nil, testtools.LLVM(t, "opt"), "-S", r.before, b.write("generated.ll", text))
		if err != nil {
			t.Fatal(err)
		}
		text = optimized.stdout
	}
	b.input = splitModule(text)
	return b
}

func (b *batch) path(name string) string        { return filepath.Join(b.dir, name) }
func (b *batch) write(name, text string) string { return write(b.t, b.path(name), text) }

// judge gives each program its verdict.
func (b *batch) judge() map[uint64]verdict {
	b.judgeTogether(slices.Sorted(maps.Keys(b.input.programs)))
	for seed, v := range b.verdicts {
		if v.outcome == failed && b.before != "" && !b.survivesOptimizer(seed) {
			b.verdicts[seed] = verdict{spoilt, "it goes wrong with no rewrite at all"}
		}
	}
	return b.verdicts
}

// survivesOptimizer reports whether a program's reference prints the same after opt. LLVM's loop passes can
// break one whose landing pads are tokens.
func (b *batch) survivesOptimizer(seed uint64) bool {
	want := b.reference([]uint64{seed})
	got, err := b.runOptimized(b.before)
	return err == nil && got.stdout == want[0]
}

// runOptimized runs the last reference after opt, with nothing moving.
func (b *batch) runOptimized(passes string) (output, error) {
	optimized := b.path("optimized.ll")
	_, err := command(nil, testtools.LLVM(b.t, "opt"), "-S", passes, b.path("reference.ll"), "-o", optimized)
	if err != nil {
		b.t.Fatal(err)
	}
	return b.run(optimized, still)
}

var namedProgram = regexp.MustCompile(`in function @p(\d+)\.`)

// judgeTogether judges alone the programs that messages name, and the others together.
func (b *batch) judgeTogether(seeds []uint64) {
	if len(seeds) == 0 {
		return
	}
	v, messages := b.rewrite(seeds)
	if v.outcome == right {
		b.runQuiet(seeds)
		return
	}
	if len(seeds) == 1 {
		b.verdicts[seeds[0]] = b.settle(seeds[0], v)
		return
	}
	isNamed := map[string]bool{}
	for _, match := range namedProgram.FindAllStringSubmatch(messages, -1) {
		isNamed[match[1]] = true
	}
	var others []uint64
	for _, seed := range seeds {
		if isNamed[fmt.Sprint(seed)] || len(isNamed) == 0 {
			b.judgeTogether([]uint64{seed})
		} else {
			others = append(others, seed)
		}
	}
	b.judgeTogether(others)
}

// settle runs a program that is in dispute. If it is wrong, the rewrite has failed.
func (b *batch) settle(seed uint64, v verdict) verdict {
	if v.outcome != disputed {
		return v
	}
	b.runQuiet([]uint64{seed})
	if ran := b.verdicts[seed]; ran.outcome != right {
		return verdict{failed, v.detail + "\n" + ran.detail}
	}
	return v
}

var locatedError = regexp.MustCompile(`:\d+:\d+: (error: .*)`)

func isFinding(err error) bool {
	var exit *exec.ExitError
	return errors.As(err, &exit) && exit.ExitCode() == 1
}

// rewrite writes rewritten.ll, and judges by the messages alone.
func (b *batch) rewrite(seeds []uint64) (v verdict, messages string) {
	in, out := b.write("input.ll", b.input.only(seeds)), b.path("rewritten.ll")
	printed, err := command(nil, append(rewriter(b.t, b.flags...), in, "-o", out)...)
	if err != nil {
		message := locatedError.FindStringSubmatch(printed.stderr)
		if message == nil || !isFinding(err) || strings.Contains(message[1], "internal error") {
			return verdict{failed, err.Error()}, printed.stderr
		}
		return verdict{refused, message[1]}, printed.stderr
	}
	// A warning excuses nothing: the program must run right all the same.
	checked, err := command(nil, slices.Concat([]string{rs4gc(b.t), "check", out}, b.facts())...)
	finding := locatedError.FindStringSubmatch(checked.stderr)
	switch {
	case err == nil:
		v = verdict{outcome: right}
	case finding == nil || !isFinding(err):
		v = verdict{failed, err.Error()}
	default:
		v = verdict{disputed, "only check objects: " + finding[1]}
	}
	return v, checked.stderr
}

// facts returns those of the rewrite's flags that describe the program, which check must be told too.
func (b *batch) facts() []string {
	return slices.DeleteFunc(slices.Clone(b.flags), func(flag string) bool { return flag != progen.TagFlag })
}

// runQuiet runs rewritten.ll with every object moving at every safepoint.
func (b *batch) runQuiet(seeds []uint64) {
	executable, err := b.build(b.path("rewritten.ll"))
	switch {
	case err != nil && len(seeds) == 1:
		b.verdicts[seeds[0]] = verdict{failed, "it cannot be built: " + err.Error()}
	case err != nil:
		b.judgeTogether(seeds[:len(seeds)/2])
		b.judgeTogether(seeds[len(seeds)/2:])
	default:
		b.compare(executable, seeds, b.reference(seeds))
	}
}

// reference returns the line that each program prints as it was generated, with nothing moving.
func (b *batch) reference(seeds []uint64) []string {
	options := b.Options
	options.Reference = true
	path := b.write("reference.ll", b.machine.withoutRewrite(progen.Module(seeds, options)))
	executable, err := b.link(path, b.llc, still.optimization, "-filetype=obj")
	var got output
	if err == nil {
		got, err = b.execute(executable, still)
	}
	lines := slices.Collect(strings.Lines(got.stdout))
	if err != nil || len(lines) != len(seeds) {
		b.t.Fatalf("the reference prints %d checksums for %d programs: %v", len(lines), len(seeds), err)
	}
	return lines
}

func (b *batch) llcOfVersion() string {
	if b.version == "" {
		return b.llc
	}
	return testtools.Program(b.t, "llc-"+b.version)
}

// build takes rewritten IR to an executable.
func (b *batch) build(path string) (string, error) {
	compiler := []string{b.llcOfVersion(), b.level}
	switch b.after {
	case "":
	case fullLTO, thinLTO:
		return b.linkWithLTO(path)
	case clangOs:
		compiler = []string{testtools.LLVM(b.t, "clang"), "-Os", "-fno-pic", "-Wno-override-module"}
	default:
		optimized := b.path("optimized.bc")
		_, err := command(nil, testtools.LLVM(b.t, "opt"), b.after, path, "-o", optimized)
		if err != nil {
			return "", err
		}
		path = optimized
	}
	if b.after == clangOs && slices.Contains(b.flags, linkedRoots) {
		return b.link(path, append(compiler, "-c")...)
	}
	if !slices.Contains(b.flags, frameRoots) {
		return b.link(path, append(compiler, "-filetype=obj")...)
	}
	if b.after == clangOs {
		compiler = append(compiler, "-S")
	}
	assembly, converted := b.path("frame.s"), b.path("converted.s")
	for _, step := range [][]string{
		append(compiler, path, "-o", assembly),
		{rs4gc(b.t), "stackmap", "--to=llvm", assembly, "-o", converted},
	} {
		if _, err := command(nil, step...); err != nil {
			return "", err
		}
	}
	return b.link(converted, testtools.LLVM(b.t, "llvm-mc"), "-triple=x86_64-unknown-linux-gnu", "-filetype=obj")
}

// compare runs an executable, and starts it again after each program that crashes.
func (b *batch) compare(executable string, seeds []uint64, want []string) {
	for next := 0; next < len(seeds); next++ {
		got, err := b.execute(executable, stress, slices.Repeat([]string{"skip"}, next)...)
		for line := range strings.Lines(got.stdout) {
			b.verdicts[seeds[next]] = verdict{outcome: right}
			if line != want[next] {
				b.verdicts[seeds[next]] = verdict{failed, fmt.Sprintf("silently wrong: it prints %q, but with nothing moving %q", line, want[next])}
			}
			next++
		}
		if next < len(seeds) {
			b.verdicts[seeds[next]] = verdict{failed, fmt.Sprintf("silently wrong: %v", err)}
		}
	}
}

// save writes a program, as the rewrite got it, to a file that outlives the test.
func (b *batch) save(seed uint64) string {
	dir, err := os.MkdirTemp("", fmt.Sprintf("rs4gc-seed-%d-", seed))
	if err != nil {
		b.t.Fatal(err)
	}
	return write(b.t, filepath.Join(dir, "input.ll"), b.input.only([]uint64{seed}))
}
