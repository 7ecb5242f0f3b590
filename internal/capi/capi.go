// Package capi implements capi/rs4gc.h. Only export.go needs a C compiler.
package capi

import (
	"bytes"
	"context"
	"io"
	"strings"
	"time"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An Outcome is what "rs4gc opt" would have printed, and its exit code.
type Outcome struct {
	Code     int
	Text     []byte
	Messages string
}

// Rewrite is "rs4gc opt" with a module on standard input. It keeps no reference to the module.
func Rewrite(module []byte, flags []string) Outcome {
	var text bytes.Buffer
	var messages strings.Builder
	err := run(context.Background(), module, flags, &text, &messages)
	outcome := Outcome{Code: cmdline.ExitCode(err, &messages)}
	outcome.Messages = strings.ReplaceAll(messages.String(), "\x00", `\00`) // C would stop there
	if err == nil {
		outcome.Text = text.Bytes()
	}
	return outcome
}

func run(ctx context.Context, module []byte, flags []string, text, messages io.Writer) (err error) {
	defer diag.Catch(&err)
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
}
