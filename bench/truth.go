package main

// The truth command: what each way to rewrite costs in the running program. Programs run under
// callgrind, whose counts do not depend on the machine's load, and must all print the same.

import (
	"bytes"
	"cmp"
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

// An outcome is what was measured of one program, rewritten in one way.
type outcome struct {
	executed
	codeBytes, mapBytes uint64
	printed             string
}

type truth struct {
	harness
	llc, cc, valgrind, examples string
	size                        int
	collector                   []string // object files
}

func defaultVariants() (variants []string) {
	for _, name := range remat.Names() {
		variants = append(variants, "--remat="+name, "--remat="+name+" --prune")
	}
	return append(variants, "--roots=frame", "--roots=frame --prune")
}

func truthCommand(flags *flag.FlagSet) action {
	t := truth{harness: harness{runs: 1, noOpt: true}}
	flags.StringVar(&t.rs4gc, "rs4gc", "", "the rs4gc `program` to use (default: build this checkout's)")
	flags.StringVar(&t.llc, "llc", llvmTool("llc"), "LLVM's llc `program`")
	flags.StringVar(&t.cc, "cc", "cc", "the C compiler `program`")
	flags.StringVar(&t.valgrind, "valgrind", "valgrind", "the valgrind `program`")
	flags.StringVar(&t.examples, "examples", "examples", "the `folder` with the collector and the programs")
	flags.IntVar(&t.size, "size", 1, "the argument `N` of each program")
	flags.DurationVar(&t.timeout, "timeout", 10*time.Minute, "limit on one run of a program")
	flags.BoolVar(&t.markdown, "markdown", false, "print Markdown tables")
	variants := flags.String("variants", strings.Join(defaultVariants(), ","), "the `list` of flags for rs4gc opt; the first are the baseline")
	return func(ctx context.Context, programs []string) error {
		if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
			return errors.New("the programs need x86-64 Linux")
		}
		for _, tool := range []string{t.llc, t.cc, t.valgrind} {
			if _, err := exec.LookPath(tool); err != nil {
				return fmt.Errorf("%w: install it, or name it with -llc, -cc or -valgrind", err)
			}
		}
		return t.withScratch(ctx, func() error { return t.compare(ctx, programs, strings.Split(*variants, ",")) })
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

func (t *truth) compileCollector(ctx context.Context) error {
	sources, err := t.filesIn(filepath.Join("..", "runtime"), ".c")
	if err != nil {
		return err
	}
	for _, source := range append(sources, filepath.Join(t.examples, "collector", "gc.c")) {
		object := filepath.Join(t.scratch, filepath.Base(source)+".o")
		if err := runTool(ctx, t.cc, "-O2", "-c", source, "-o", object); err != nil {
			return fmt.Errorf("compiling %s: %w", source, err)
		}
		t.collector = append(t.collector, object)
	}
	return nil
}

func (t *truth) compare(ctx context.Context, programs, variants []string) error {
	err := t.compileCollector(ctx)
	if err == nil && len(programs) == 0 {
		programs, err = t.filesIn("programs", ".ll")
	}
	if err != nil {
		return err
	}
	var names []string
	var columns [][]outcome
	for _, program := range programs {
		fmt.Fprintln(os.Stderr, "running", program)
		column, err := t.runVariants(ctx, program, variants)
		if err != nil {
			return fmt.Errorf("%s: %w", program, err)
		}
		names, columns = append(names, strings.TrimSuffix(filepath.Base(program), filepath.Ext(program))), append(columns, column)
	}
	show := func(title string, of func(outcome) uint64) {
		fmt.Printf("%s:\n\n", title)
		printTable(os.Stdout, truthRows(names, variants, columns, of), t.markdown)
		fmt.Println()
	}
	show("Instructions of the program itself", func(o outcome) uint64 { return o.program })
	show("Instructions of the program and its runtime", func(o outcome) uint64 { return o.program + o.collector })
	show("Bytes of the program's code", func(o outcome) uint64 { return o.codeBytes })
	show("Bytes of its packed stack map", func(o outcome) uint64 { return o.mapBytes })
	return nil
}

func (t *truth) runVariants(ctx context.Context, program string, variants []string) (column []outcome, err error) {
	byCode := map[string]outcome{} // variants often give the same
	for _, variant := range variants {
		got, err := t.runVariant(ctx, program, variant, byCode)
		if err == nil && len(column) > 0 && got.printed != column[0].printed {
			err = fmt.Errorf("it printed %q, and with %s %q", got.printed, variants[0], column[0].printed)
		}
		if err != nil {
			return nil, fmt.Errorf("with %s: %w", variant, err)
		}
		column = append(column, got)
	}
	return column, nil
}

func (t *truth) runVariant(ctx context.Context, program, variant string, byCode map[string]outcome) (got outcome, err error) {
	executable, objectPath, err := t.build(ctx, program, variant)
	if err != nil {
		return got, err
	}
	object, err := os.ReadFile(objectPath)
	if err != nil {
		return got, err
	}
	own, err := functionsIn(object)
	if err := errors.Join(err, got.addSizes(object)); err != nil {
		return got, err
	}
	code, err := os.ReadFile(executable)
	if known, isKnown := byCode[string(code)]; isKnown || err != nil {
		return known, err
	}
	got.executed, got.printed, err = t.count(ctx, executable, t.size, own)
	byCode[string(code)] = got
	return got, err
}

func (o *outcome) addSizes(object []byte) error {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return err
	}
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			o.codeBytes += section.Size
		} else if section.Type == elf.SHT_PROGBITS && strings.Contains(section.Name, "stackmap") {
			o.mapBytes += section.Size
		}
	}
	return nil
}

// truthRows has a row for each variant and a column for each program. Rows but the first give the change from that.
func truthRows(programs, variants []string, columns [][]outcome, of func(outcome) uint64) [][]string {
	rows := [][]string{slices.Concat([]string{"flags"}, programs, []string{"geometric mean"})}
	for v, variant := range variants {
		row, logSum := []string{variant}, 0.0
		for _, column := range columns {
			count, base := of(column[v]), of(column[0])
			cell := strconv.FormatUint(count, 10)
			if v > 0 {
				cell = cmp.Or(bench.FormatChange(float64(count), float64(base)), "0")
			}
			row, logSum = append(row, cell), logSum+math.Log(float64(count)/float64(base))
		}
		rows = append(rows, append(row, fmt.Sprintf("%.3fx", math.Exp(logSum/float64(len(columns))))))
	}
	return rows
}
