package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/bench"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

type benchOptions struct {
	options                pipeline.Options
	experiment             bench.Experiment
	heuristics, thresholds []string
	top                    int
	format, output         string
	llcProgram             optionalValue
	llc                    bench.LLC
	status                 *bench.StatusLine
	// measuring is held while llc may be running.
	measuring sync.Mutex
}

func benchCommand() *cli.Command {
	o := &benchOptions{options: pipeline.DefaultOptions()}
	o.options.ErrorsAreWaived, o.options.Diagnostics.Quiet = true, true
	return &cli.Command{
		Name:      "bench",
		Usage:     "compare rematerialization heuristics on your own IR",
		ArgsUsage: "FILE|DIR...",
		Description: `Rewrites each file under each heuristic, with and without --prune, and over a sweep
of thresholds. Reports totals, and the functions that differ most.

Examples:
   rs4gc bench build/ir
   rs4gc bench --llc -o report.html build/ir
   rs4gc bench --remat=llvm,none --thresholds=6 --prune --format=csv in.ll`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "remat", Usage: "compare the heuristics in `LIST`; the first is the baseline", DefaultText: strings.Join(remat.Names(), ","), Destination: &o.heuristics},
			&cli.StringSliceFlag{Name: "roots", Usage: "compare the forms of roots in `LIST`", DefaultText: "relocate, and frame unless --remat is given"},
			&cli.BoolFlag{Name: "prune", Usage: "measure only with pruning; --prune=false measures only without", DefaultText: "both"},
			&cli.StringSliceFlag{
				Name: "thresholds", Usage: "run llvm with each threshold in `LIST`", Destination: &o.thresholds,
				DefaultText: strings.ReplaceAll(strings.Trim(fmt.Sprint(bench.DefaultThresholds()), "[]"), " ", ","),
			},
			&cli.IntFlag{Name: "top", Value: 5, Usage: "list the `N` functions that differ most; 0 lists every function", Destination: &o.top, Validator: cmdline.NotNegative},
			&cli.StringFlag{Name: "format", Usage: "write a `FORMAT`: table, csv, json or html", DefaultText: "as the output's name ends, else table", Destination: &o.format},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`", Destination: &o.output},
			optionalFlag{&cli.GenericFlag{Name: "llc", Value: &o.llcProgram, Usage: "measure frames, stack maps and code too, with PROGRAM or the newest llc on PATH"}},
			&cli.StringSliceFlag{Name: "llc-arg", Usage: "give `ARG` to llc; may be repeated", Destination: &o.llc.Args},
			&cli.DurationFlag{Name: "timeout", Value: 10 * time.Minute, Usage: "give up on one run of llc after `TIME`", Destination: &o.llc.Timeout},
			cmdline.GCFlag(&o.options), cmdline.JobsFlag(&o.options),
		}, cmdline.LeafFlags(&o.options), cmdline.CostFlags(&o.options.Rewrite.Costs)),
		Action: o.run,
	}
}

// An optionalFlag stands alone, or takes the name of a program after "=".
type optionalFlag struct{ *cli.GenericFlag }

func (f optionalFlag) String() string   { return "--" + f.Name + "[=PROGRAM]\t" + f.Usage }
func (f optionalFlag) TakesValue() bool { return false }

// An optionalValue is "true" if its flag stands alone.
type optionalValue struct{ text string }

func (v *optionalValue) Set(text string) error { v.text = text; return nil }
func (v *optionalValue) String() string        { return v.text }
func (v *optionalValue) Get() any              { return v.text }
func (v *optionalValue) IsBoolFlag() bool      { return true }

func (o *benchOptions) run(ctx context.Context, cmd *cli.Command) error {
	if cmd.NArg() == 0 {
		return cmdline.UsageErrorf("name the files or folders to measure, as in: rs4gc bench in.ll")
	}
	write, err := o.chooseFormat()
	if err != nil {
		return err
	}
	o.experiment.Config, err = cmdline.Configure(ctx, cmd, &o.options)
	if err != nil {
		return err
	}
	if err := o.chooseVariants(cmd); err != nil {
		return err
	}
	if err := o.chooseLLC(ctx, cmd); err != nil {
		return err
	}
	paths, err := expandInputs(cmdline.Arguments(cmd))
	if err != nil {
		return err
	}
	if err := cmdline.ProtectInputs(append(cmdline.LeafLists(cmd), paths...), o.output); err != nil {
		return err
	}
	if info, err := os.Stderr.Stat(); err == nil && info.Mode()&os.ModeCharDevice != 0 {
		o.status = bench.NewStatusLine(os.Stderr, 500*time.Millisecond)
	}

	// Measuring within Replace finds an output that cannot be written before the long part.
	work, stop := context.WithCancel(ctx)
	var report *bench.Report
	err = files.Replace(ctx, o.output, os.Stdout, func(out io.Writer) (err error) {
		if report, err = o.measureAll(work, paths); err != nil {
			return err
		}
		return write(report, out)
	})
	// After an interrupt, llc must not outlive us.
	stop()
	o.measuring.Lock()
	defer o.measuring.Unlock()
	if err == nil && len(report.Failed) > 0 {
		return cmdline.ErrReported
	}
	return err
}

func (o *benchOptions) chooseFormat() (func(*bench.Report, io.Writer) error, error) {
	formats := map[string]func(*bench.Report, io.Writer) error{
		"table": (*bench.Report).WriteTable, "csv": (*bench.Report).WriteCSV, "json": (*bench.Report).WriteJSON, "html": (*bench.Report).WriteHTML,
	}
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(o.output), "."))
	switch {
	case extension == "ll" || extension == "bc":
		return nil, cmdline.UsageErrorf("bench writes a report, not a module; give -o a name such as report.html")
	case formats[o.format] != nil:
		return formats[o.format], nil
	case o.format != "":
		return nil, cmdline.UsageErrorf("unknown format %q; the formats are table, csv, json and html", o.format)
	case formats[extension] != nil:
		return formats[extension], nil
	}
	return formats["table"], nil
}

// splitLists returns the items of a flag that takes commas and may be repeated.
func splitLists(lists []string) (items []string) {
	for item := range strings.SplitSeq(strings.Join(lists, ","), ",") {
		items = append(items, strings.TrimSpace(item))
	}
	return items
}

func (o *benchOptions) chooseVariants(cmd *cli.Command) error {
	heuristics, prune, thresholds := remat.Names(), []bool{false, true}, bench.DefaultThresholds()
	if cmd.IsSet("remat") {
		heuristics = splitLists(o.heuristics)
	}
	for _, name := range heuristics {
		if _, err := remat.ByName(name, remat.DefaultSettings()); err != nil {
			return cmdline.UsageErrorf("--remat: %w", err)
		}
	}
	heuristics, err := withRoots(cmd, heuristics)
	if err != nil {
		return err
	}
	if cmd.IsSet("prune") {
		prune = []bool{cmd.Bool("prune")}
	}
	if cmd.IsSet("thresholds") {
		if !slices.Contains(heuristics, bench.Swept) {
			return cmdline.UsageErrorf("only %s has a threshold; add it to --remat, or leave out --thresholds", bench.Swept)
		}
		thresholds = nil
		for _, item := range splitLists(o.thresholds) {
			threshold, err := strconv.Atoi(item)
			if err != nil || threshold < 0 {
				return cmdline.UsageErrorf("--thresholds takes whole numbers from 0 up, as in 0,6,12; %q is not one", item)
			}
			thresholds = append(thresholds, threshold)
		}
	}
	o.experiment.Variants = bench.Variants(heuristics, prune, thresholds)
	return nil
}

// withRoots puts the other forms beside the heuristics, or in their place.
func withRoots(cmd *cli.Command, heuristics []string) (chosen []string, err error) {
	forms := []string{string(rewrite.RelocateRoots), bench.Frame}
	if cmd.IsSet("roots") {
		forms = splitLists(cmd.StringSlice("roots"))
	} else if cmd.IsSet("remat") {
		return heuristics, nil
	}
	for _, form := range forms {
		switch roots, err := rewrite.ParseRoots(form); {
		case err != nil:
			return nil, cmdline.UsageErrorf("--roots: %w", err)
		case roots != rewrite.RelocateRoots:
			chosen = append(chosen, form)
		default:
			chosen = append(chosen, heuristics...)
		}
	}
	return chosen, nil
}

func (o *benchOptions) chooseLLC(ctx context.Context, cmd *cli.Command) (err error) {
	switch program := o.llcProgram.text; {
	case !cmd.IsSet("llc") || program == "false":
		if cmd.IsSet("llc-arg") || cmd.IsSet("timeout") {
			return cmdline.UsageErrorf("--llc-arg and --timeout apply only with --llc")
		}
		return nil
	case o.llc.Timeout <= 0:
		return cmdline.UsageErrorf("--timeout must be positive, such as 30s")
	case program != "true":
		if o.llc.Path, err = exec.LookPath(program); err != nil {
			return cmdline.UsageErrorf("--llc=PROGRAM takes the name or path of a program, and --llc-arg its arguments: %w", err)
		}
	default:
		for _, arg := range cmdline.Arguments(cmd) {
			if name := filepath.Base(arg); strings.HasPrefix(name, "llc") && filepath.Ext(name) != ".ll" && filepath.Ext(name) != ".bc" {
				if _, err := exec.LookPath(arg); err == nil {
					return cmdline.UsageErrorf("to name the program, write --llc=%s", arg)
				}
			}
		}
		o.llc.Path = files.FindTool(ctx, "llc")
		if o.llc.Path == "" {
			return errors.New("--llc needs llc on PATH; install LLVM (the package llvm), or name the program with --llc=PROGRAM")
		}
	}
	o.experiment.LLC = &o.llc
	return nil
}

// measureAll fails only if no file could be measured.
func (o *benchOptions) measureAll(ctx context.Context, paths []string) (*bench.Report, error) {
	var measured []*bench.File
	var failed []string
	for i, path := range paths {
		o.experiment.Progress = func(step string) {
			o.status.Show(fmt.Sprintf("[%d/%d] %s: %s", i+1, len(paths), step, filepath.Base(path)))
		}
		src, err := readSource(ctx, path)
		var file *bench.File
		if err == nil {
			o.measuring.Lock()
			file, err = o.experiment.Measure(ctx, src.Name, src.Source)
			o.status.Show("")
			o.measuring.Unlock()
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			o.reportFailure(src, err)
			failed = append(failed, src.Name)
		default:
			measured = append(measured, file)
		}
	}
	if len(measured) == 0 {
		return nil, cmdline.ErrReported
	}
	return o.experiment.Report(measured, failed, o.top), nil
}

func (o *benchOptions) reportFailure(src *cmdline.Source, err error) {
	if failure, ok := errors.AsType[*bench.RewriteError](err); ok {
		err = src.Conclude(failure.Report, failure.Cause)
		if failure.Variant != o.experiment.Variants[0] {
			fmt.Fprintf(os.Stderr, "%s: note: that was with %s; choose other heuristics with --remat\n", diag.Printable(src.Name), failure.Variant)
		}
	}
	err = src.Reported(err)
	if !errors.Is(err, cmdline.ErrReported) {
		fmt.Fprintf(os.Stderr, "%s: error: %s\n", diag.Printable(src.Name), diag.Printable(err.Error()))
	}
}
