package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/explain"
)

type explainOptions struct {
	config                 pipeline.Config
	function, value        string
	format, output, passes string
	warnings               warningOptions
	profiles               profiles
}

func explainCommand() *cli.Command {
	o := &explainOptions{config: pipeline.DefaultConfig()}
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
			jobsFlag(&o.config), readerFlag(&o.config),
		}, o.warnings.flags(), rewriteFlags(&o.config), pollFlags(&o.config), o.profiles.flags()),
		Action: o.run,
	}
}

func (o *explainOptions) run(ctx context.Context, cmd *cli.Command) error {
	paths := arguments(cmd)
	if len(paths) != 1 {
		return usageErrorf("explain takes one input, as in: rs4gc explain in.ll")
	}
	write := map[string]func(*explain.Module, io.Writer) error{
		"text": (*explain.Module).WriteText, "json": (*explain.Module).WriteJSON,
		"dot": (*explain.Module).WriteDOT, "html": (*explain.Module).WriteHTML,
	}[o.format]
	if write == nil {
		return usageErrorf("unknown format %q; the formats are text, json, dot and html", restoreDash(o.format))
	}
	var err error
	if o.config.Passes, err = pipeline.ParsePasses(o.passes); err == nil {
		err = explain.CheckPasses(o.config.Passes)
	}
	if err != nil {
		return usageError{err}
	}
	return o.profiles.around(func() error {
		explained, err := o.explain(ctx, paths[0])
		if err != nil {
			return err
		}
		return files.Replace(ctx, restoreDash(o.output), os.Stdout, func(out io.Writer) error { return write(explained, out) })
	})
}

func (o *explainOptions) explain(ctx context.Context, path string) (*explain.Module, error) {
	src, input, err := loadSource(ctx, path, &o.config)
	if err != nil {
		return nil, err
	}
	explained, report, err := explain.Explain(ctx, input, &o.config, explain.Options{
		File: src.name, Func: restoreDash(o.function), Value: restoreDash(o.value), ForHTML: o.format == "html",
	})
	if err == nil && len(explained.Functions) == 0 && !o.warnings.silent {
		fmt.Fprintf(os.Stderr, "%s: note: no function uses a statepoint collector, so there is nothing to explain\n", src.name)
	}
	return explained, o.warnings.conclude(src, report, err)
}
