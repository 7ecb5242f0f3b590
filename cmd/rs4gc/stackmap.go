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
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/assembly"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/listing"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
)

func stackmapCommand() *cli.Command {
	return &cli.Command{
		Name:      "stackmap",
		Usage:     "show the stack maps of assembly or a binary, or convert those in llc's assembly",
		ArgsUsage: "FILE|-",
		Description: `Examples:
   rs4gc stackmap program
   rs4gc stackmap --to=packed in.s -o out.s`,
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "to", Usage: "convert to `FORM`: llvm, which expands frame records, or packed"},
			&cli.StringFlag{Name: "format", Value: "text", Usage: "show as `FORMAT`: text, json or summary"},
			&cli.StringFlag{Name: "o", Value: "-", TakesFile: true, Usage: "write to `FILE`"},
		},
		Action: runStackmap,
	}
}

var (
	stackmapForms = map[string]func(*assembly.File, io.Writer) error{
		"llvm":   (*assembly.File).WriteLLVM,
		"packed": (*assembly.File).WritePacked,
	}
	stackmapFormats = map[string]func(*listing.Listing, io.Writer) error{
		"text":    (*listing.Listing).WriteText,
		"json":    (*listing.Listing).WriteJSON,
		"summary": (*listing.Listing).WriteSummary,
	}
)

func runStackmap(ctx context.Context, cmd *cli.Command) error {
	paths := cmdline.Arguments(cmd)
	form, format := cmd.String("to"), cmd.String("format")
	convert, show := stackmapForms[form], stackmapFormats[format]
	switch {
	case len(paths) != 1:
		return cmdline.UsageErrorf("stackmap takes one input, as in: rs4gc stackmap --to=packed in.s -o out.s")
	case cmd.IsSet("to") && convert == nil:
		return cmdline.UsageErrorf("unknown form %q; the forms are llvm and packed", form)
	case show == nil:
		return cmdline.UsageErrorf("unknown format %q; the formats are text, json and summary", format)
	case cmd.IsSet("to") && cmd.IsSet("format"):
		return cmdline.UsageErrorf("--to writes assembly, so it takes no --format")
	}
	if err := cmdline.ProtectInputs(paths, cmd.String("o")); err != nil {
		return err
	}
	input, err := readMaps(ctx, paths[0])
	if err != nil {
		return input.Reported(err)
	}
	if convert != nil && input.assembly == nil {
		return fmt.Errorf("cannot convert %s: it is a binary file; convert the assembly that llc -filetype=asm writes", diag.Printable(input.Name))
	}
	err = files.ReplaceWithText(ctx, cmd.String("o"), os.Stdout, func(out io.Writer) error {
		if convert != nil {
			return convert(input.assembly, out)
		}
		shown, err := input.list()
		if err != nil {
			return err
		}
		return show(shown, out)
	})
	return input.Reported(err)
}

// A mapsInput is assembly, or else binary files.
type mapsInput struct {
	*cmdline.Source
	assembly *assembly.File
	objects  []*object.File
}

func readMaps(ctx context.Context, path string) (mapsInput, error) {
	input := mapsInput{Source: plainReporter().Source(path, "")}
	content, err := files.ReadRaw(ctx, path, os.Stdin)
	if err != nil {
		return input, err
	}
	if object.Is(content) {
		input.objects, err = object.Read([]byte(content))
		if err != nil {
			return input, fmt.Errorf("cannot read %s: %s", diag.Printable(input.Name), diag.Printable(err.Error()))
		}
		return input, nil
	}
	if files.IsBitcode(content) {
		return input, diag.Errorf(0, "this is LLVM bitcode, which has no stack map yet; compile it with llc first")
	}
	text, err := files.Decode(content)
	if err != nil {
		return input, err
	}
	input.Source = plainReporter().Source(path, text)
	input.assembly, err = assembly.Parse(text)
	return input, err
}

func (in mapsInput) list() (*listing.Listing, error) {
	if in.assembly == nil {
		return listing.New(in.objects)
	}
	maps, err := in.assembly.Maps()
	if err != nil {
		return nil, err
	}
	return listing.New([]*object.File{{Maps: maps}})
}
