package cmdline

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Warnings is what the flags say about warnings.
type Warnings struct{ Silent, fatal bool }

// Flags returns the flags that fill w.
func (w *Warnings) Flags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "no-warn", Usage: "print no warnings", Destination: &w.Silent},
		&cli.BoolFlag{Name: "Werror", Usage: "treat warnings as errors", Destination: &w.fatal},
	}
}

// Conclude prints the diagnostics of a run, and turns its error into the command's.
func (w *Warnings) Conclude(src *Source, report *pipeline.Report, err error) error {
	for _, d := range report.Diagnostics {
		switch {
		case d.Severity == diag.Warning && w.fatal:
			src.Report(diag.Errorf(d.Pos, "%s [--Werror]", d.Message))
		case d.Severity == diag.Error || !w.Silent:
			src.Report(d)
		}
	}
	if hidden := report.Warnings - pipeline.MaxWarnings; hidden > 0 && (w.fatal || !w.Silent) {
		fmt.Fprintf(src.messages, "%s: %d more warnings are not shown\n", src.Name, hidden)
	}
	if report.Errors >= pipeline.MaxErrors {
		fmt.Fprintf(src.messages, "%s: stopped after %d errors\n", src.Name, pipeline.MaxErrors)
	}
	if errors.Is(err, pipeline.ErrFailed) || err == nil && w.fatal && report.Warnings > 0 {
		return ErrReported
	}
	return err
}
