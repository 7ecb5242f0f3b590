// Package capi implements capi/rs4gc.h. Only export.go needs a C compiler.
//
// Each function acts as a command would with its input on standard input, and keeps no reference to that input.
package capi

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
)

// An Outcome is what a command would have printed, and its exit code.
type Outcome struct {
	Code     int
	Text     []byte
	Messages string
}

// capture runs a command, and keeps its text only if it succeeds.
func capture(command func(ctx context.Context, text, messages io.Writer) error) Outcome {
	var text bytes.Buffer
	var messages strings.Builder
	err := func() (err error) {
		defer diag.Catch(&err)
		return command(context.Background(), &text, &messages)
	}()
	outcome := Outcome{Code: cmdline.ExitCode(err, &messages)}
	outcome.Messages = strings.ReplaceAll(messages.String(), "\x00", `\00`) // C would stop there
	if err == nil {
		outcome.Text = text.Bytes()
	}
	return outcome
}

// Rewrite is "rs4gc opt".
func Rewrite(module []byte, flags []string) Outcome {
	return capture(func(ctx context.Context, text, messages io.Writer) error {
		opt, err := cmdline.ParseOpt(ctx, flags, messages)
		if err != nil {
			return err
		}
		if opt.Input != "-" || opt.Output != "-" {
			return cmdline.UsageErrorf("rs4gc_rewrite takes and returns the module in memory; name no input file and no -o")
		}
		start := time.Now()
		src, err := opt.Reporter.ReadSource(ctx, opt.Input, bytes.NewReader(module))
		if err == nil {
			err = opt.Transform(ctx, src, start, func(produce func(io.Writer) error) error { return produce(text) })
		}
		return opt.Reporter.Reported(err)
	})
}

// Check is "rs4gc check".
func Check(module []byte, flags []string) Outcome {
	return capture(func(ctx context.Context, _, messages io.Writer) error {
		check := cmdline.NewCheck(messages)
		cmd := &cli.Command{Name: "check", Flags: check.Flags(), HideHelp: true, Writer: io.Discard, ErrWriter: io.Discard}
		cmd.Action = func(ctx context.Context, cmd *cli.Command) error {
			if cmd.NArg() > 0 {
				return cmdline.UsageErrorf("rs4gc_check takes the module in memory; name no file")
			}
			if err := check.Settle(ctx, cmd); err != nil {
				return err
			}
			return check.File(ctx, "-", bytes.NewReader(module))
		}
		err := cmdline.Run(ctx, cmd, append([]string{cmd.Name}, flags...))
		return check.Reporter.Reported(err)
	})
}

// Convert is "rs4gc stackmap --to=FORM".
func Convert(compiled []byte, form string) Outcome {
	return capture(func(ctx context.Context, text, messages io.Writer) error {
		to, err := convert.ParseFormat(form)
		if err != nil {
			return cmdline.UsageErrorf("%w", err)
		}
		src := cmdline.Reporter{Out: messages}.Source("-", "")
		content, err := files.ReadRaw(ctx, "-", bytes.NewReader(compiled))
		if err != nil {
			return src.Reported(err)
		}
		return src.ConvertMaps(text, content, to)
	})
}
