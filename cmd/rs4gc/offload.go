package main

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/offload"
)

const emitOffloadCalls = "clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu --offload-host-only -S -emit-llvm -g prog.c -o host.ll"

func offloadCommand() *cli.Command {
	return &cli.Command{
		Name:      "offload",
		Usage:     "show the map tables of OpenMP offload calls",
		ArgsUsage: "FILE|-",
		Description: `Examples:
   ` + emitOffloadCalls + `
   rs4gc offload host.ll
   rs4gc offload --format=json host.ll`,
		Flags:  []cli.Flag{&cli.StringFlag{Name: "format", Value: "table", Usage: "write `FORMAT`: table or json"}},
		Action: runOffload,
	}
}

func runOffload(ctx context.Context, cmd *cli.Command) error {
	paths, format := cmdline.Arguments(cmd), cmd.String("format")
	if len(paths) != 1 {
		return cmdline.UsageErrorf("offload takes one input, as in: rs4gc offload host.ll")
	}
	if format != "table" && format != "json" {
		return cmdline.UsageErrorf("unknown format %q; the formats are table and json", format)
	}
	input, err := readSource(ctx, paths[0])
	if err != nil {
		return err
	}
	report, err := offload.Analyze(input.Source)
	if err != nil {
		return input.Reported(err)
	}
	note := ""
	if len(report.Calls)+len(report.Warnings) == 0 {
		note = diag.Printable(input.Name) + " has no offload calls. Clang emits them in the host's IR when it is given a target:\n  " + emitOffloadCalls + "\n"
	}
	err = files.Replace(ctx, "-", os.Stdout, func(out io.Writer) error {
		if format == "json" {
			fmt.Fprint(os.Stderr, note)
			return report.WriteJSON(out)
		}
		fmt.Fprint(out, note)
		return report.WriteTable(out)
	})
	for _, warning := range report.Warnings {
		input.Report(warning)
	}
	return err
}
