package main

import (
	"context"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/assembly"
)

func stackmapCommand() *cli.Command {
	return &cli.Command{
		Name:      "stackmap",
		Usage:     "show stack maps, or convert those in llc's assembly",
		ArgsUsage: "FILE|-",
		Description: `Examples:
   rs4gc stackmap --to=llvm in.s -o out.s`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "convert the maps to `FORM`: llvm or packed"},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`"},
		},
		Action: runStackmap,
	}
}

func runStackmap(ctx context.Context, cmd *cli.Command) error {
	paths := cmdline.Arguments(cmd)
	if len(paths) != 1 || cmd.String("to") != "llvm" {
		return cmdline.UsageErrorf("stackmap takes one input, as in: rs4gc stackmap --to=llvm in.s -o out.s")
	}
	input, err := readSource(ctx, paths[0])
	if err != nil {
		return err
	}
	file, err := assembly.Parse(input.Source)
	if err != nil {
		return input.Reported(err)
	}
	return input.Reported(files.ReplaceWithText(ctx, cmdline.RestoreDash(cmd.String("o")), os.Stdout, file.WriteLLVM))
}
