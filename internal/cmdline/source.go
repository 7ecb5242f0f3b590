package cmdline

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// A Source is an input file, and the means to report on it.
type Source struct {
	Name string
	diag.Locator
	// WrittenBy and ReadBy are as in files.Module.
	WrittenBy, ReadBy int
	reporter          Reporter
}

// Source returns the module that was read from path, or from standard input if path is "-".
func (r Reporter) Source(path, text string) *Source {
	if path == "-" {
		path = "<stdin>"
	}
	return &Source{Name: path, Locator: diag.Locator{Source: text}, reporter: r}
}

// ReadSource reads the module at path, or on stdin if path is "-".
func (r Reporter) ReadSource(ctx context.Context, path string, stdin io.Reader) (*Source, error) {
	module, err := files.Read(ctx, path, stdin)
	src := r.Source(path, module.Text)
	src.WrittenBy, src.ReadBy = module.WrittenBy, module.ReadBy
	return src, src.Reported(err)
}

// Load reads the module's top level.
func (s *Source) Load(config *pipeline.Config) (*pipeline.Input, error) {
	input, err := pipeline.Load(s.Source, config)
	if err != nil {
		return nil, s.Reported(err)
	}
	if s.WrittenBy != 0 && s.ReadBy > s.WrittenBy && !config.Upgrade {
		warning := diag.Warningf(0, "LLVM %d wrote this bitcode, but the result is LLVM %d's, which the older one may not read; put llvm-dis and llvm-as of your version, 15 or later, on PATH", s.WrittenBy, s.ReadBy)
		warning.Name = diag.BitcodeVersion
		input.Warnings = append(input.Warnings, warning)
	}
	return input, nil
}

// Report prints a diagnostic and its notes, each with its line and a caret.
func (s *Source) Report(d *diag.Diagnostic) {
	m := s.message(d.Severity.String(), diag.Note{Pos: d.Pos, Message: d.Message, Origin: d.Origin})
	m.Name = d.Name.String()
	for _, note := range d.Notes {
		m.Notes = append(m.Notes, s.message(noteSeverity, note))
	}
	s.reporter.print(m)
}

const noteSeverity = "note"

func (s *Source) message(severity string, note diag.Note) message {
	at := s.Locate(note.Pos)
	m := message{File: s.Name, Line: at.Line, Column: at.Column, Severity: severity, Message: note.Message, Source: origin(note.Origin)}
	if s.Source != "" { // which it is if the file could not be read as text
		m.excerpt = at.Excerpt()
	}
	return m
}

// Remark prints a note about the whole file, unless warnings are turned off.
func (s *Source) Remark(text string) {
	if !s.reporter.silent {
		s.reporter.print(message{File: s.Name, Severity: noteSeverity, Message: text})
	}
}

// Reported prints err if it is a diagnostic, and then returns ErrReported. Other errors pass through.
func (s *Source) Reported(err error) error {
	located, isLocated := errors.AsType[*diag.Diagnostic](err)
	if !isLocated {
		return err
	}
	s.Report(located)
	return ErrReported
}

// Conclude prints the diagnostics of a run, and turns its error into the command's.
func (s *Source) Conclude(report *pipeline.Report, err error) error {
	for _, d := range report.Diagnostics {
		s.Report(d)
	}
	if report.HiddenWarnings > 0 {
		s.reportLimit(fmt.Sprintf("%d more warnings are not shown", report.HiddenWarnings))
	}
	if report.IsFull() {
		s.reportLimit(fmt.Sprintf("stopped after %d errors", report.Errors))
	}
	if errors.Is(err, pipeline.ErrFailed) {
		return ErrReported
	}
	return err
}

func (s *Source) reportLimit(text string) {
	s.reporter.print(message{File: s.Name, Severity: noteSeverity, Message: text + "; --max-diagnostics=0 shows all"})
}
