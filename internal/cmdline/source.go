package cmdline

import (
	"errors"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Source is an input file, and the means to report on it.
type Source struct {
	Name string
	diag.Locator
	messages io.Writer
}

// NewSource returns the module that was read from path, or from standard input if path is "-".
func NewSource(path, text string, messages io.Writer) *Source {
	if path == "-" {
		path = "<stdin>"
	}
	return &Source{path, diag.Locator{Source: text}, messages}
}

// Load reads the module's top level.
func (s *Source) Load(config *pipeline.Config) (*pipeline.Input, error) {
	input, err := pipeline.Load(s.Source, config)
	return input, s.Reported(err)
}

// Report prints a diagnostic, with its line and a caret.
func (s *Source) Report(d *diag.Diagnostic) {
	at := s.Locate(d.Pos)
	fmt.Fprintf(s.messages, "%s:%d:%d: %s: %s\n%s", s.Name, at.Line, at.Column, d.Severity, diag.Printable(d.Message), at.Excerpt())
}

// Reported prints err if it is a diagnostic, and then returns ErrReported. Other errors pass through.
func (s *Source) Reported(err error) error {
	var located *diag.Diagnostic
	if !errors.As(err, &located) {
		return err
	}
	s.Report(located)
	return ErrReported
}
