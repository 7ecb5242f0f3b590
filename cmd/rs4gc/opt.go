package main

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

type optOptions struct {
	cmdline.Opt
	version  bool
	profiles profiles
}

func optCommand() *cli.Command {
	o := &optOptions{Opt: cmdline.Opt{Config: pipeline.DefaultConfig(), Reporter: plainReporter()}}
	version := &cli.BoolFlag{Name: "version", Usage: "print the version", Destination: &o.version}
	return &cli.Command{
		Name:      "opt",
		Usage:     "rewrite a module; takes opt's own spelling of flags",
		ArgsUsage: "[@FLAGS] [FILE|-]",
		Description: `Examples:
   rs4gc opt in.ll -o out.ll
   rs4gc opt -passes=place-safepoints,rewrite-statepoints-for-gc < in.ll | llc`,
		Flags:  slices.Concat(o.Flags(), o.profiles.flags(), []cli.Flag{version}),
		Action: o.run,
	}
}

func (o *optOptions) run(ctx context.Context, cmd *cli.Command) error {
	if o.version {
		cli.ShowVersion(cmd.Root())
		return nil
	}
	if err := o.Settle(cmd); err != nil {
		return err
	}
	err := o.profiles.around([]string{o.Input}, func() error { return o.transform(ctx) })
	return o.Reporter.Reported(err)
}

func (o *optOptions) transform(ctx context.Context) error {
	start := time.Now()
	src, err := readSourceFor(ctx, o.Input, o.Reporter)
	if err != nil {
		return err
	}
	assembler := &files.Assembler{SkipVerify: len(o.Config.Strategies) > 0 && o.Config.EmitGC == ""}
	if !o.Config.Upgrade {
		assembler.Version = src.ReadBy
	}
	replace := assembler.Replace
	if o.TextOnly {
		replace = files.ReplaceWithText
	}
	return o.Transform(ctx, src, start, func(produce func(io.Writer) error) error { return replace(ctx, o.Output, os.Stdout, produce) })
}
