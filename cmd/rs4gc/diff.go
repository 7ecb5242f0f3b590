package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/irdiff"
)

type diffOptions struct {
	// shown is the most differences printed for one function; 0 is all.
	shown   int
	brief   bool
	options pipeline.Options
	against string
	optArgs []string
	timeout time.Duration
	keep    string
}

func diffCommand() *cli.Command {
	o := &diffOptions{options: pipeline.DefaultOptions()}
	o.options.ErrorsAreWaived = true
	againstFlags := slices.Concat([]cli.Flag{
		&cli.StringSliceFlag{Name: "opt-arg", Usage: "give `ARG` to OPT alone; may be repeated", Destination: &o.optArgs},
		&cli.DurationFlag{Name: "timeout", Value: 5 * time.Minute, Usage: "give up on OPT after `TIME` on one file", Destination: &o.timeout},
		&cli.StringFlag{Name: "keep", TakesFile: true, Usage: "save both rewrites of each file that differs in `DIR`", Destination: &o.keep},
		cmdline.JobsFlag(&o.options),
	}, cmdline.RewriteFlags(&o.options))
	return &cli.Command{
		Name:      "diff",
		Usage:     "compare two rewrites of a module, ignoring names and order",
		UsageText: "rs4gc diff [options] A.ll B.ll\nrs4gc diff --against OPT [options] FILE|DIR...",
		Description: `Reports differences in statepoints, live sets, bases, clones and other code.
Exit 0 if there are none, else 1.

Examples:
   rs4gc diff ours.ll theirs.ll
   rs4gc diff --against opt-22 --keep rewrites build/ir`,
		Flags: append([]cli.Flag{
			&cli.IntFlag{Name: "max", Value: 10, Usage: "show at most `N` differences in each function; 0 shows all", Destination: &o.shown, Validator: cmdline.NotNegative},
			&cli.BoolFlag{Name: "brief", Usage: "only count the differences in each function", Destination: &o.brief},
			&cli.StringFlag{Name: "against", TakesFile: true, Usage: "rewrite each file with rs4gc and with the program `OPT`, and compare", Destination: &o.against},
		}, againstFlags...),
		Action: func(ctx context.Context, cmd *cli.Command) error {
			if cmd.IsSet("against") {
				return o.compareWithOpt(ctx, cmd)
			}
			if i := slices.IndexFunc(againstFlags, cli.Flag.IsSet); i >= 0 {
				return cmdline.UsageErrorf("--%s applies only with --against", againstFlags[i].Names()[0])
			}
			return o.compareFiles(ctx, cmdline.Arguments(cmd))
		},
	}
}

func (o *diffOptions) compareFiles(ctx context.Context, paths []string) error {
	if len(paths) != 2 {
		return cmdline.UsageErrorf("diff takes two rewritten files; to compare with LLVM on an input, use --against OPT")
	}
	if paths[0] == "-" && paths[1] == "-" {
		return cmdline.UsageErrorf("only one of the two files can be standard input")
	}
	var sides [2]*cmdline.Source
	for i, path := range paths {
		var err error
		sides[i], err = readSource(ctx, path)
		if err != nil {
			return err
		}
	}
	result, err := irdiff.Compare(irdiff.Input{Name: sides[0].Name, Text: sides[0].Source}, irdiff.Input{Name: sides[1].Name, Text: sides[1].Source})
	if unreadable, ok := errors.AsType[*irdiff.ReadError](err); ok {
		return sides[unreadable.Side].Reported(err)
	}
	err = files.Replace(ctx, "-", os.Stdout, func(out io.Writer) error {
		o.printGroups(out, result, sides)
		_, err := fmt.Fprintln(out, verdict(result))
		return err
	})
	if err != nil || len(result.Groups) == 0 {
		return err
	}
	return cmdline.ErrReported
}

func (o *diffOptions) printGroups(out io.Writer, result *irdiff.Result, sides [2]*cmdline.Source) {
	for _, group := range result.Groups {
		fmt.Fprintf(out, "%s: %s\n", diag.Printable(group.Ref), countByKind(group))
		if o.brief {
			continue
		}
		shown := group.Differences[:min(cmp.Or(o.shown, len(group.Differences)), len(group.Differences))]
		for _, d := range shown {
			fmt.Fprintf(out, "  %s: %s\n", d.Kind, diag.Printable(d.Message))
			for i, side := range sides {
				if d.Pos[i] != irdiff.Nowhere {
					at := side.Locate(d.Pos[i])
					fmt.Fprintf(out, "    %s:%d:%d: %s\n", diag.Printable(side.Name), at.Line, at.Column, abridged(at.Text))
				}
			}
		}
		if hidden := len(group.Differences) - len(shown); hidden > 0 {
			fmt.Fprintf(out, "  and %d more; --max=0 shows all\n", hidden)
		}
	}
}

// abridged keeps both ends of a long line: a statepoint has its live set at the end.
func abridged(line string) string {
	const head, tail = 60, 100
	line = strings.TrimSpace(line)
	if len(line) > head+tail+10 {
		line = line[:head] + " ... " + line[len(line)-tail:]
	}
	return diag.Printable(line)
}

func countByKind(groups ...irdiff.Group) string {
	var counts [irdiff.NumKinds]int
	for _, group := range groups {
		for _, d := range group.Differences {
			counts[d.Kind]++
		}
	}
	var parts []string
	for kind, count := range counts {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%s %d", irdiff.Kind(kind), count))
		}
	}
	return strings.Join(parts, ", ")
}

func verdict(result *irdiff.Result) string {
	functions := fmt.Sprintf("%d functions", result.Functions)
	if result.Functions == 1 {
		functions = "1 function"
	}
	if len(result.Groups) == 0 {
		return "no differences in " + functions
	}
	return fmt.Sprintf("differences in %d of %s: %s", result.Differing, functions, countByKind(result.Groups...))
}
