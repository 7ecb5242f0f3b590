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
	"github.com/rs4gc/rs4gc/internal/tool/explain"
)

type explainOptions struct {
	config                 pipeline.Config
	function, value        string
	format, output, passes string
	reporter               cmdline.Reporter
	profiles               profiles
}

func explainCommand() *cli.Command {
	o := &explainOptions{config: pipeline.DefaultConfig(), reporter: plainReporter()}
	return &cli.Command{
		Name:      "explain",
		Usage:     "say why each pointer is live at each safepoint, and what its base is",
		ArgsUsage: "FILE|-",
		Description: `Give it the input and the flags that you give to opt. Examples:
   rs4gc explain in.ll --func main --value p
   rs4gc explain in.ll --statepoint-ids=unique --format=html -o in.html
   rs4gc explain in.ll --func main --format=dot | dot -Tsvg > main.svg`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "func", Usage: "explain only the function `NAME`", Destination: &o.function},
			&cli.StringFlag{Name: "value", Usage: "explain only the pointer `NAME`", Destination: &o.value},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "write `FORMAT`: text, json, dot or html", Destination: &o.format},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`", Destination: &o.output},
			&cli.StringFlag{Name: "passes", Aliases: []string{"p"}, Value: pipeline.RewriteStatepoints.String(), Destination: &o.passes,
				Usage: "run a `LIST` of passes that ends with the rewrite, as opt does"},
			cmdline.JobsFlag(&o.config), cmdline.ReaderFlag(&o.config),
		}, o.reporter.Flags(&o.config.Diagnostics), cmdline.TargetFlags(&o.config), cmdline.RewriteFlags(&o.config), cmdline.LeafFlags(&o.config), cmdline.PollFlags(&o.config), o.profiles.flags()),
		Action: func(ctx context.Context, cmd *cli.Command) error { return o.reporter.Reported(o.run(ctx, cmd)) },
	}
}

func (o *explainOptions) run(ctx context.Context, cmd *cli.Command) error {
	paths := cmdline.Arguments(cmd)
	if len(paths) != 1 {
		return cmdline.UsageErrorf("explain takes one input, as in: rs4gc explain in.ll")
	}
	write := map[string]func(*explain.Module, io.Writer) error{
		"text": (*explain.Module).WriteText, "json": (*explain.Module).WriteJSON,
		"dot": (*explain.Module).WriteDOT, "html": (*explain.Module).WriteHTML,
	}[o.format]
	if write == nil {
		return cmdline.UsageErrorf("unknown format %q; the formats are text, json, dot and html", cmdline.RestoreDash(o.format))
	}
	var err error
	o.config.Passes, err = pipeline.ParsePasses(o.passes)
	if err == nil {
		err = explain.CheckPasses(o.config.Passes)
	}
	if err != nil {
		return cmdline.UsageErrorf("%w", err)
	}
	if err := cmdline.ProtectInputs(paths, cmdline.RestoreDash(o.output)); err != nil {
		return err
	}
	return o.profiles.around(paths, func() error {
		explained, err := o.explain(ctx, paths[0])
		if err != nil {
			return err
		}
		return files.Replace(ctx, cmdline.RestoreDash(o.output), os.Stdout, func(out io.Writer) error { return write(explained, out) })
	})
}

func (o *explainOptions) explain(ctx context.Context, path string) (*explain.Module, error) {
	src, input, err := loadSource(ctx, path, o.reporter, &o.config)
	if err != nil {
		return nil, err
	}
	explained, report, err := explain.Explain(ctx, input, &o.config, explain.Options{
		File: src.Name, Func: cmdline.RestoreDash(o.function), Value: cmdline.RestoreDash(o.value), ForHTML: o.format == "html",
	})
	if err == nil && len(explained.Functions) == 0 {
		src.Remark("no function uses a statepoint collector, so there is nothing to explain")
	}
	return explained, src.Conclude(report, err)
}
