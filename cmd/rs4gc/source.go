package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// A source is an input file, and the means to report on it.
type source struct {
	name    string
	text    string
	locator diag.Locator
}

// readSource reads the module at path, or on standard input if path is "-".
func readSource(ctx context.Context, path string) (*source, error) {
	text, err := files.Read(ctx, path, os.Stdin)
	s := &source{name: path, text: text, locator: diag.Locator{Source: text}}
	if path == "-" {
		s.name = "<stdin>"
	}
	return s, s.reported(err)
}

// loadSource is readSource, and then reads the module's top level.
func loadSource(ctx context.Context, path string, config *pipeline.Config) (*source, *pipeline.Input, error) {
	src, err := readSource(ctx, path)
	if err != nil {
		return nil, nil, err
	}
	input, err := pipeline.Load(src.text, config)
	return src, input, src.reported(err)
}

// report prints a diagnostic, with its line and a caret, to standard error.
func (s *source) report(d *diag.Diagnostic) {
	at := s.locator.Locate(d.Pos)
	fmt.Fprintf(os.Stderr, "%s:%d:%d: %s: %s\n%s", s.name, at.Line, at.Column, d.Severity, diag.Printable(d.Message), at.Excerpt())
}

// reported prints err if it is a diagnostic, and then returns errReported. Other errors pass through.
func (s *source) reported(err error) error {
	var located *diag.Diagnostic
	if !errors.As(err, &located) {
		return err
	}
	s.report(located)
	return errReported
}
