package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
)

type checkOptions struct {
	config   pipeline.Config
	warnings cmdline.Warnings
	profiles profiles
}

func checkCommand() *cli.Command {
	o := &checkOptions{}
	return &cli.Command{
		Name:      "check",
		Usage:     "find stale pointers and wrong bases in rewritten IR",
		ArgsUsage: "FILE|DIR|-...",
		Description: `Prints nothing and exits with 0 if it finds no fault. Examples:
   rs4gc check out.ll other.ll
   opt -S -passes=rewrite-statepoints-for-gc in.ll | rs4gc check -`,
		Flags:  slices.Concat([]cli.Flag{cmdline.GCFlag(&o.config), cmdline.JobsFlag(&o.config), cmdline.ReaderFlag(&o.config)}, o.warnings.Flags(), o.profiles.flags()),
		Action: o.run,
	}
}

func (o *checkOptions) run(ctx context.Context, cmd *cli.Command) error {
	paths, err := expandInputs(cmdline.Arguments(cmd))
	if err != nil {
		return err
	}
	if len(paths) == 0 {
		return cmdline.UsageErrorf("name the files to check, or - for standard input")
	}
	return o.profiles.around(func() (verdict error) {
		for _, path := range paths {
			err := o.checkFile(ctx, path)
			if err == nil {
				continue
			}
			verdict = cmdline.ErrReported
			if !errors.Is(err, cmdline.ErrReported) {
				fmt.Fprintf(os.Stderr, "rs4gc: error: %v\n", err)
			}
		}
		return verdict
	})
}

func (o *checkOptions) checkFile(ctx context.Context, path string) error {
	src, input, err := loadSource(ctx, path, &o.config)
	if err != nil {
		return err
	}
	report, err := pipeline.Check(ctx, input, &o.config)
	if err == nil && report.Managed == 0 && !o.warnings.Silent {
		fmt.Fprintf(os.Stderr, "%s: note: no function uses a statepoint collector, so there was nothing to check\n", src.Name)
	}
	return o.warnings.Conclude(src, report, err)
}
