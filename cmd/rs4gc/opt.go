package main

import (
	"context"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

type optOptions struct {
	*cmdline.Opt
	version  bool
	profiles profiles
}

func optCommand(responseFiles cmdline.ResponseFiles) *cli.Command {
	o := &optOptions{Opt: cmdline.NewOpt(os.Stderr, responseFiles)}
	version := &cli.BoolFlag{Name: "version", Usage: "print the version", Destination: &o.version}
	return cmdline.WithGroupedHelp(&cli.Command{
		Name:      "opt",
		Usage:     "rewrite a module; takes opt's own spelling of flags",
		ArgsUsage: "[@FLAGS] [FILE|-]",
		Description: `Examples:
   rs4gc opt in.ll -o out.ll
   rs4gc opt -passes=place-safepoints,rewrite-statepoints-for-gc < in.ll | llc`,
		Flags:  slices.Concat(o.Flags(), o.profiles.flags(), []cli.Flag{version}),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.Reporter.Reported(o.run(ctx, cmd)) },
	})
}

func (o *optOptions) run(ctx context.Context, cmd *cli.Command) error {
	if o.version {
		cli.ShowVersion(cmd.Root())
		return nil
	}
	if err := o.Settle(ctx, cmd); err != nil {
		return err
	}
	// The result may replace the module, but no other input.
	lists := append(cmdline.LeafLists(cmd), o.ResponseFiles.Paths...)
	if err := cmdline.ProtectInputs(lists, o.Output); err != nil {
		return err
	}
	return o.profiles.around(ctx, append(lists, o.Input), o.Output, func() error { return o.transform(ctx) })
}

func (o *optOptions) transform(ctx context.Context) error {
	start := time.Now()
	src, err := o.Reporter.ReadSource(ctx, o.Input, os.Stdin)
	if err != nil {
		return err
	}
	assembler := &files.Assembler{SkipVerify: len(o.Config.Strategies) > 0}
	if !o.Config.Upgrade {
		assembler.Version = src.ReadBy
	}
	replace := assembler.Replace
	if o.TextOnly {
		replace = files.ReplaceWithText
	}
	return o.Transform(ctx, src, start, func(produce func(io.Writer) error) error { return replace(ctx, o.Output, os.Stdout, produce) })
}
