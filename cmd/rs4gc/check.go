package main

import (
	"context"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

type checkOptions struct {
	*cmdline.Check
	profiles profiles
}

func checkCommand() *cli.Command {
	o := &checkOptions{Check: cmdline.NewCheck(os.Stderr)}
	return cmdline.WithGroupedHelp(&cli.Command{
		Name:      "check",
		Usage:     "find stale pointers and wrong bases in rewritten IR",
		ArgsUsage: "FILE|DIR|-...",
		Description: `Prints nothing and exits with 0 if it finds no fault. Examples:
   rs4gc check out.ll other.ll
   opt -S -passes=rewrite-statepoints-for-gc in.ll | rs4gc check -`,
		Flags:  slices.Concat(o.Flags(), o.profiles.flags()),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.Reporter.Reported(o.run(ctx, cmd)) },
	})
}

func (o *checkOptions) run(ctx context.Context, cmd *cli.Command) error {
	if err := o.Settle(ctx, cmd); err != nil {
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
			if err := o.File(ctx, path, os.Stdin); err != nil {
				verdict = o.Reporter.Reported(err)
			}
		}
		return verdict
	})
}
