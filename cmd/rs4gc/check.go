package main

import (
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

type checkOptions struct {
	options  pipeline.Options
	reporter cmdline.Reporter
	profiles profiles
}

func checkCommand() *cli.Command {
	o := &checkOptions{options: pipeline.DefaultOptions(), reporter: plainReporter()}
	return &cli.Command{
		Name:      "check",
		Usage:     "find stale pointers and wrong bases in rewritten IR",
		ArgsUsage: "FILE|DIR|-...",
		Description: `Prints nothing and exits with 0 if it finds no fault. Examples:
   rs4gc check out.ll other.ll
   opt -S -passes=rewrite-statepoints-for-gc in.ll | rs4gc check -`,
		Flags:  slices.Concat(cmdline.CollectorFlags(&o.options), []cli.Flag{cmdline.LeafFlag(), cmdline.JobsFlag(&o.options), cmdline.ReaderFlag(&o.options)}, o.reporter.Flags(&o.options), cmdline.TargetFlags(&o.options), o.profiles.flags()),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.reporter.Reported(o.run(ctx, cmd)) },
	}
}

func (o *checkOptions) run(ctx context.Context, cmd *cli.Command) error {
	config, err := cmdline.Configure(ctx, cmd, &o.options)
	if err != nil {
		return err
	}
	paths, err := expandInputs(cmdline.Arguments(cmd))
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return cmdline.UsageErrorf("name the files to check, or - for standard input")
	}
	return o.profiles.around(ctx, append(cmdline.LeafLists(cmd), paths...), "", func() (verdict error) {
		for _, path := range paths {
			if err := o.checkFile(ctx, path, &config); err != nil {
				verdict = o.reporter.Reported(err)
			}
		}
		return verdict
	})
}

func (o *checkOptions) checkFile(ctx context.Context, path string, config *pipeline.Config) error {
	src, err := o.reporter.ReadSource(ctx, path, os.Stdin)
	if err != nil {
		return err
	}
	input, err := src.Load(config)
	if err != nil {
		return err
	}
	report, err := pipeline.Check(ctx, input, config, check.New)
	if err == nil && report.Managed == 0 {
		src.Remark("no function uses a statepoint collector, so there was nothing to check")
	}
	return src.Conclude(report, err)
}
