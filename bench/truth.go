package main

// The truth command: what each heuristic costs at run time. Each example program
// is rewritten, compiled, linked with the example collector, and run under callgrind,
// whose counts do not depend on the machine's load. Every run must print what it should.

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rs4gc/rs4gc/internal/tool/bench"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// executed counts the instructions of one executable. Those of shared libraries are in neither count.
type executed struct{ program, collector uint64 }

type truth struct {
	harness
	llc, cc, valgrind, examples string
	collector                   []string // object files
}

func truthCommand(flags *flag.FlagSet) action {
	t := truth{harness: harness{runs: 1, noOpt: true}}
	flags.StringVar(&t.rs4gc, "rs4gc", "", "the rs4gc `program` to use (default: build this checkout's)")
	flags.StringVar(&t.llc, "llc", llvmTool("llc"), "LLVM's llc `program`")
	flags.StringVar(&t.cc, "cc", "cc", "the C compiler `program`")
	flags.StringVar(&t.valgrind, "valgrind", "valgrind", "the valgrind `program`")
	flags.StringVar(&t.examples, "examples", "examples", "the `folder` with the collector and the programs")
	flags.DurationVar(&t.timeout, "timeout", 2*time.Minute, "limit on one run of a program")
	flags.BoolVar(&t.markdown, "markdown", false, "print Markdown tables")
	heuristics := flags.String("remat", strings.Join(remat.Names(), ","), "the `list` of heuristics; the first is the baseline")
	return func(ctx context.Context, programs []string) error {
		names := strings.Split(*heuristics, ",")
		for _, name := range names {
			if _, err := remat.ByName(name, remat.DefaultSettings()); err != nil {
				return usageError{err}
			}
		}
		if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
			return errors.New("the example collector needs x86-64 Linux")
		}
		for _, tool := range []string{t.llc, t.cc, t.valgrind} {
			if _, err := exec.LookPath(tool); err != nil {
				return fmt.Errorf("%w: install it, or name it with -llc, -cc or -valgrind", err)
			}
		}
		variants := bench.Variants(names, []bool{false, true}, []int{remat.DefaultThreshold})
		return t.withScratch(ctx, func() error { return t.compare(ctx, programs, variants) })
	}
}

func (t *truth) filesIn(folder, suffix string) (paths []string, err error) {
	folder = filepath.Join(t.examples, folder)
	entries, _ := os.ReadDir(folder) // a missing folder gets the advice below
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), suffix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("found no %s files in %s: run from the repository, or pass -examples", suffix, folder)
	}
	return paths, nil
}

func (t *truth) compare(ctx context.Context, programs []string, variants []bench.Variant) error {
	sources, err := t.filesIn(filepath.Join("..", "runtime"), ".c")
	sources = append(sources, filepath.Join(t.examples, "collector", "gc.c"))
	if err == nil && len(programs) == 0 {
		programs, err = t.filesIn("programs", ".ll")
	}
	if err != nil {
		return err
	}
	for _, source := range sources {
		object := filepath.Join(t.scratch, filepath.Base(source)+".o")
		if err := runTool(ctx, t.cc, "-O2", "-c", source, "-o", object); err != nil {
			return fmt.Errorf("compiling %s: %w", source, err)
		}
		t.collector = append(t.collector, object)
	}
	var names []string
	var counts [][]executed
	for _, program := range programs {
		fmt.Fprintln(os.Stderr, "running", program)
		column, err := t.runVariants(ctx, program, variants)
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		names, counts = append(names, strings.TrimSuffix(filepath.Base(program), ".ll")), append(counts, column)
	}
	fmt.Print("Instructions of the program itself, with GC_MODE=normal:\n\n")
	printTable(os.Stdout, truthRows(names, variants, counts, func(e executed) uint64 { return e.program }), t.markdown)
	fmt.Print("\nInstructions of the collector, with GC_MODE=stress:\n\n")
	printTable(os.Stdout, truthRows(names, variants, counts, func(e executed) uint64 { return e.collector }), t.markdown)
	return nil
}

func (t *truth) runVariants(ctx context.Context, program string, variants []bench.Variant) ([]executed, error) {
	text, err := os.ReadFile(program)
	if err != nil {
		return nil, err
	}
	want, err := os.ReadFile(strings.TrimSuffix(program, ".ll") + ".out")
	if err != nil {
		return nil, fmt.Errorf("reading the expected output: %w", err)
	}
	passes := "-passes=rewrite-statepoints-for-gc"
	if bytes.Contains(text, []byte("@gc.safepoint_poll(")) {
		passes = "-passes=place-safepoints,rewrite-statepoints-for-gc"
	}
	var counts []executed
	byObject := map[string]executed{} // variants often give the same code
	for _, variant := range variants {
		object, err := t.compile(ctx, program, append(variant.Flags(), passes))
		if _, isKnown := byObject[string(object)]; err == nil && !isKnown {
			byObject[string(object)], err = t.linkAndRun(ctx, object, string(want))
		}
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", variant, err)
		}
		counts = append(counts, byObject[string(object)])
	}
	return counts, nil
}

func (t *truth) compile(ctx context.Context, program string, flags []string) ([]byte, error) {
	rewritten, object := filepath.Join(t.scratch, "program.ll"), filepath.Join(t.scratch, "program.o")
	if err := runTool(ctx, t.rs4gc, append([]string{"opt", program, "-o", rewritten}, flags...)...); err != nil {
		return nil, fmt.Errorf("rewriting: %w", err)
	}
	if err := runTool(ctx, t.llc, "-O2", "-filetype=obj", rewritten, "-o", object); err != nil {
		return nil, fmt.Errorf("compiling: %w", err)
	}
	return os.ReadFile(object)
}

// linkAndRun links the object that compile left, whose content is given.
func (t *truth) linkAndRun(ctx context.Context, object []byte, want string) (executed, error) {
	executable := filepath.Join(t.scratch, "program")
	if err := runTool(ctx, t.cc, append([]string{"-no-pie", "-o", executable, executable + ".o"}, t.collector...)...); err != nil {
		return executed{}, fmt.Errorf("linking: %w", err)
	}
	own, err := functionsIn(object)
	if err != nil {
		return executed{}, err
	}
	linked, err := os.ReadFile(executable)
	if err != nil {
		return executed{}, err
	}
	all, err := functionsIn(linked)
	if err != nil {
		return executed{}, err
	}
	for _, name := range own {
		if slices.Contains(all[slices.Index(all, name)+1:], name) {
			return executed{}, fmt.Errorf("the collector too has a function named %s, so their counts would be mixed; rename yours", name)
		}
	}
	normal, err := t.profile(ctx, executable, "normal", want, own)
	if err != nil {
		return executed{}, err
	}
	stress, err := t.profile(ctx, executable, "stress", want, own)
	return executed{normal.program, stress.collector}, err
}

func functionsIn(object []byte) (names []string, err error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names, err
}

func (t *truth) profile(ctx context.Context, executable, mode, want string, own []string) (executed, error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.valgrind, "-q", "--tool=callgrind", "--callgrind-out-file=profile", "--vgdb=no", "--compress-strings=no",
		"--separate-recs=1", "--skip-plt=no", "--demangle=no", executable)
	cmd.Dir, cmd.Stderr, cmd.Env = t.scratch, os.Stderr, append(os.Environ(), "GC_MODE="+mode, "GC_STATS=0")
	got, err := cmd.Output()
	if err != nil {
		return executed{}, fmt.Errorf("running with GC_MODE=%s: %w", mode, errors.Join(err, ctx.Err()))
	}
	if string(got) != want {
		return executed{}, fmt.Errorf("with GC_MODE=%s it printed %q, and should print %q", mode, got, want)
	}
	profile, err := os.ReadFile(filepath.Join(t.scratch, "profile"))
	if err != nil {
		return executed{}, err
	}
	return readProfile(string(profile), filepath.Base(executable), own)
}

// readProfile sums the cost that each function of the executable has by itself. A
// line of cost is a position and a count; the one after "calls=" is the callee's.
func readProfile(profile, executable string, own []string) (counts executed, err error) {
	var inExecutable, inProgram, afterCall bool
	for line := range strings.Lines(profile) {
		key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		fields := strings.Fields(line)
		switch {
		case key == "ob":
			inExecutable = filepath.Base(value) == executable
		case key == "fn":
			inProgram = slices.Contains(own, value)
		case !isSetting && !afterCall && inExecutable && len(fields) == 2 && strings.ContainsAny(line[:1], "0123456789+-*"):
			count, err := strconv.ParseUint(fields[1], 10, 64)
			if err != nil {
				return counts, fmt.Errorf("reading callgrind's profile: %w", err)
			}
			if inProgram {
				counts.program += count
			} else {
				counts.collector += count
			}
		}
		afterCall = key == "calls"
	}
	if counts.program == 0 {
		return counts, errors.New("callgrind's profile has none of the program's functions")
	}
	return counts, nil
}

// truthRows has a row for each variant and a column for each program. The first variant is the baseline.
func truthRows(programs []string, variants []bench.Variant, counts [][]executed, of func(executed) uint64) [][]string {
	rows := [][]string{slices.Concat([]string{"heuristic"}, programs, []string{"geometric mean"})}
	for v, variant := range variants {
		row, logSum := []string{variant.String()}, 0.0
		for _, column := range counts {
			count, base := of(column[v]), of(column[0])
			cell := strconv.FormatUint(count, 10)
			if change := bench.FormatChange(float64(count), float64(base)); change != "" {
				cell += " (" + change + ")"
			}
			row, logSum = append(row, cell), logSum+math.Log(float64(count)/float64(base))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.3fx", math.Exp(logSum/float64(len(counts))))))
	}
	return rows
}
