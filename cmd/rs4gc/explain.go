package main

import (
	"context"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/explain"
)

type explainOptions struct {
	*cmdline.Opt
	function, value, format string
	profiles                profiles
}

func explainCommand(responseFiles cmdline.ResponseFiles) *cli.Command {
	o := &explainOptions{Opt: cmdline.NewOpt(os.Stderr, responseFiles)}
	return cmdline.WithGroupedHelp(&cli.Command{
		Name:      "explain",
		Usage:     "say why each pointer is live at each safepoint, and what its base is",
		ArgsUsage: "[@FLAGS] FILE|-",
		Description: `Give it the input that you give to opt, and the same flags, less those that only shape
opt's output or add to it, such as -S, --emit-gc and --stats. Examples:
   rs4gc explain in.ll --func main --value p
   rs4gc explain in.ll --statepoint-ids=unique --format=html -o in.html
   rs4gc explain in.ll --func main --format=dot | dot -Tsvg > main.svg`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "func", Usage: "explain only the function `NAME`", Destination: &o.function},
			&cli.StringFlag{Name: "value", Usage: "explain only the pointer `NAME`", Destination: &o.value},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "write `FORMAT`: text, json, dot or html", Destination: &o.format},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`", Destination: &o.Output},
		}, o.PipelineFlags(), o.profiles.flags()),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.Reporter.Reported(o.run(ctx, cmd)) },
	})
}

func (o *explainOptions) run(ctx context.Context, cmd *cli.Command) error {
	o.WaiveErrors()
	if err := o.Settle(ctx, cmd); err != nil {
		return err
	}
	paths := cmdline.Arguments(cmd)
	if len(paths) == 0 {
		return cmdline.UsageErrorf("explain takes one input, as in: rs4gc explain in.ll")
	}
	write := map[string]func(*explain.Module, io.Writer) error{
		"text": (*explain.Module).WriteText, "json": (*explain.Module).WriteJSON,
		"dot": (*explain.Module).WriteDOT, "html": (*explain.Module).WriteHTML,
	}[o.format]
	if write == nil {
		return cmdline.UsageErrorf("unknown format %q; the formats are text, json, dot and html", o.format)
	}
	if err := explain.CheckPasses(o.OurPasses()); err != nil {
		return cmdline.UsageErrorf("%w", err)
	}
	inputs := slices.Concat(paths, cmdline.LeafLists(cmd), o.ResponseFiles.Paths)
	if err := cmdline.ProtectInputs(inputs, o.Output); err != nil {
		return err
	}
	return o.profiles.around(ctx, inputs, o.Output, func() error {
		explained, err := o.explain(ctx)
		if err != nil {
			return err
		}
		return files.Replace(ctx, o.Output, os.Stdout, func(out io.Writer) error { return write(explained, out) })
	})
}

func (o *explainOptions) explain(ctx context.Context) (*explain.Module, error) {
	src, err := o.Reporter.ReadSource(ctx, o.Input, os.Stdin)
	if err != nil {
		return nil, err
	}
	src, config, err := o.RunUpToRewrite(ctx, src)
	if err != nil {
		return nil, err
	}
	input, err := src.Load(&config)
	if err != nil {
		return nil, err
	}
	explained, report, err := explain.Explain(ctx, input, &config, explain.Options{
		File: src.Name, Func: o.function, Value: o.value, ForHTML: o.format == "html",
	})
	if err == nil && len(explained.Functions) == 0 {
		src.Remark("no function uses a statepoint collector, so there is nothing to explain")
	}
	return explained, src.Conclude(report, err)
}
