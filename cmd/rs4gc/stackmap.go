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
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/listing"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
)

func stackmapCommand() *cli.Command {
	return &cli.Command{
		Name:      "stackmap",
		Usage:     "show the stack maps of assembly or a binary, or convert those that llc wrote",
		ArgsUsage: "FILE|-",
		Description: `Examples:
   rs4gc stackmap program
   rs4gc stackmap --to=packed in.o -o out.o
   rs4gc stackmap --to=llvm in.s -o out.s`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "convert to `FORM`: llvm, which expands frame records, or packed"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "show as `FORMAT`: text, json or summary"},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`"},
		},
		Action: runStackmap,
	}
}

var stackmapFormats = map[string]func(*listing.Listing, io.Writer) error{
	"text":    (*listing.Listing).WriteText,
	"json":    (*listing.Listing).WriteJSON,
	"summary": (*listing.Listing).WriteSummary,
}

func runStackmap(ctx context.Context, cmd *cli.Command) error {
	paths, output := cmdline.Arguments(cmd), cmd.String("o")
	format := cmd.String("format")
	form, unknownForm := convert.ParseFormat(cmd.String("to"))
	show := stackmapFormats[format]
	switch {
	case len(paths) != 1:
		return cmdline.UsageErrorf("stackmap takes one input, as in: rs4gc stackmap --to=packed in.o -o out.o")
	case cmd.IsSet("to") && unknownForm != nil:
		return cmdline.UsageErrorf("%w", unknownForm)
	case show == nil:
		return cmdline.UsageErrorf("unknown format %q; the formats are text, json and summary", format)
	case cmd.IsSet("to") && cmd.IsSet("format"):
		return cmdline.UsageErrorf("--to writes assembly or an object, so it takes no --format")
	}
	if err := cmdline.ProtectInputs(paths, output); err != nil {
		return err
	}
	content, err := files.ReadRaw(ctx, paths[0], os.Stdin)
	src := plainReporter().Source(paths[0], "")
	if err != nil {
		return src.Reported(err)
	}
	return files.ReplaceWithText(ctx, output, os.Stdout, func(out io.Writer) error {
		if cmd.IsSet("to") {
			return src.ConvertMaps(out, content, form)
		}
		shown, err := listMaps(src, content)
		if err != nil {
			return src.Reported(err)
		}
		return show(shown, out)
	})
}

// listMaps leaves in src the text that its error points into.
func listMaps(src *cmdline.Source, content string) (*listing.Listing, error) {
	if object.Is(content) {
		objects, err := object.Read([]byte(content))
		if err != nil {
			return nil, fmt.Errorf("cannot read %s: %s", diag.Printable(src.Name), diag.Printable(err.Error()))
		}
		return listing.New(objects)
	}
	file, text, err := convert.ParseAssembly(content)
	src.Source = text
	if err != nil {
		return nil, err
	}
	maps, err := file.Maps()
	if err != nil {
		return nil, err
	}
	return listing.New([]*object.File{{Maps: maps}})
}
