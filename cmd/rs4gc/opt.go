package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

type optOptions struct {
	config           pipeline.Config
	passes, output   string
	textOnly         bool
	noOutput         bool
	verifySafepoints bool
	warnings         warningOptions
	stats, version   bool
	profiles         profiles
}

func optCommand() *cli.Command {
	o := &optOptions{config: pipeline.DefaultConfig()}
	config := &o.config
	return &cli.Command{
		Name:      "opt",
		Usage:     "rewrite a module; takes opt's own spelling of flags",
		ArgsUsage: "[FILE|-]",
		Description: `Examples:
   rs4gc opt in.ll -o out.ll
   rs4gc opt -passes=place-safepoints,rewrite-statepoints-for-gc < in.ll | llc`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`; a name that ends in .bc gets bitcode", Destination: &o.output},
			&cli.BoolFlag{Name: "S", Usage: "write text, as is done anyway unless the output is named *.bc", Destination: &o.textOnly},
			&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Value: pipeline.RewriteStatepoints.String(), Destination: &o.passes,
				Usage: "run a `LIST` of rewrite-statepoints-for-gc, place-safepoints, strip-gc-relocates, verify and verify<safepoint-ir>"},
			&cli.BoolFlag{Name: "disable-output", Usage: "write no module", Destination: &o.noOutput},
			&cli.BoolFlag{Name: "disable-verify", Usage: "verify only the input of managed functions", Destination: &config.SkipVerify},
			&cli.BoolFlag{Name: "verify-safepoint-ir", Usage: "run verify<safepoint-ir> last; alone, run nothing else", Destination: &o.verifySafepoints},
			&cli.BoolFlag{Name: "safepoint-ir-verifier-print-only", Usage: "print stale uses and go on", Destination: &config.SafepointsPrintOnly},
			&cli.BoolFlag{Name: "upgrade", Usage: "print attributes and constants as LLVM 22 spells them", Destination: &config.Upgrade},
			&cli.BoolFlag{Name: "stats", Usage: "print counts of what was done", Destination: &o.stats},
			&cli.BoolFlag{Name: "time-passes", Usage: "print the time spent in each phase", Destination: &config.Timed},
			&cli.BoolFlag{Name: "spp-print-liveset", Usage: "print what is live at each safepoint", Destination: &config.Print.LiveSets},
			&cli.BoolFlag{Name: "spp-print-liveset-size", Usage: "print the size of each live set", Destination: &config.Print.LiveSetSizes},
			&cli.BoolFlag{Name: "spp-print-base-pointers", Usage: "print the base of each live pointer", Destination: &config.Print.Bases},
			&cli.BoolFlag{Name: "version", Usage: "print the version", Destination: &o.version},
			jobsFlag(config), readerFlag(config),
		}, o.warnings.flags(), rewriteFlags(config), pollFlags(config), o.profiles.flags()),
		Action: o.run,
	}
}

func (o *optOptions) run(ctx context.Context, cmd *cli.Command) error {
	if o.version {
		cli.ShowVersion(cmd.Root())
		return nil
	}
	paths := append(arguments(cmd), "-")
	if len(paths) > 2 {
		return usageErrorf("opt takes one input, but %d were given; name the output with -o", len(paths)-1)
	}
	var err error
	if o.config.Passes, err = pipeline.ParsePasses(o.passes); err != nil {
		return usageError{err}
	}
	if o.verifySafepoints {
		if !cmd.IsSet("passes") {
			o.config.Passes = nil
		}
		o.config.Passes = append(o.config.Passes, pipeline.VerifySafepoints)
	}
	o.config.Log = os.Stderr
	return o.profiles.around(func() error { return o.transform(ctx, paths[0]) })
}

func (o *optOptions) transform(ctx context.Context, path string) error {
	start := time.Now()
	src, input, err := loadSource(ctx, path, &o.config)
	if err != nil {
		return err
	}
	loading := time.Since(start)

	var report *pipeline.Report
	produce := func(out io.Writer) (err error) {
		report, err = pipeline.Run(ctx, input, out, &o.config)
		return o.warnings.conclude(src, report, err)
	}
	switch {
	case o.noOutput:
		err = produce(nil)
	case o.textOnly:
		err = files.ReplaceWithText(ctx, restoreDash(o.output), os.Stdout, produce)
	default:
		err = files.Replace(ctx, restoreDash(o.output), os.Stdout, produce)
	}
	if err != nil {
		return err
	}
	if o.stats {
		printStats(input.Reader, report)
	}
	if o.config.Timed {
		printTimes(o.config.Passes, &report.Times, loading, time.Since(start))
	}
	return nil
}

type warningOptions struct{ silent, fatal bool }

func (w *warningOptions) flags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "no-warn", Usage: "print no warnings", Destination: &w.silent},
		&cli.BoolFlag{Name: "Werror", Usage: "treat warnings as errors", Destination: &w.fatal},
	}
}

// conclude prints the diagnostics of a run, and turns its error into the command's.
func (w *warningOptions) conclude(src *source, report *pipeline.Report, err error) error {
	for _, d := range report.Diagnostics {
		switch {
		case d.Severity == diag.Warning && w.fatal:
			src.report(diag.Errorf(d.Pos, "%s [--Werror]", d.Message))
		case d.Severity == diag.Error || !w.silent:
			src.report(d)
		}
	}
	if hidden := report.Warnings - pipeline.MaxWarnings; hidden > 0 && (w.fatal || !w.silent) {
		fmt.Fprintf(os.Stderr, "%s: %d more warnings are not shown\n", src.name, hidden)
	}
	if report.Errors >= pipeline.MaxErrors {
		fmt.Fprintf(os.Stderr, "%s: stopped after %d errors\n", src.name, pipeline.MaxErrors)
	}
	if errors.Is(err, pipeline.ErrFailed) || err == nil && w.fatal && report.Warnings > 0 {
		return errReported
	}
	return err
}
