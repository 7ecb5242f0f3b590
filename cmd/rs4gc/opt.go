package main

import (
	"context"
	"io"
	"os"
	"slices"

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
		ArgsUsage: "[FILE|-]",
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
	replace := files.Replace
	if o.TextOnly {
		replace = files.ReplaceWithText
	}
	read := func() (*cmdline.Source, error) { return readSourceFor(ctx, o.Input, o.Reporter) }
	publish := func(produce func(io.Writer) error) error { return replace(ctx, o.Output, os.Stdout, produce) }
	err := o.profiles.around(func() error { return o.Transform(ctx, read, publish) })
	return o.Reporter.Reported(err)
}
