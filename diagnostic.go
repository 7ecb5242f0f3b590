package rs4gc

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Severity tells errors from warnings.
type Severity int

// The severities.
const (
	SeverityError Severity = iota
	SeverityWarning
)

// String returns "error" or "warning".
func (s Severity) String() string {
	if s == SeverityWarning {
		return "warning"
	}
	return "error"
}

// A Diagnostic is a message about one place in a module.
type Diagnostic struct {
	// File is Options.Filename.
	File string
	// Line and Column start at 1, and Column counts bytes of UTF-8. Both are 0
	// if there is no text to point into, as for a module that llir cannot print.
	Line, Column int
	Severity     Severity
	Message      string
	// LineText is the line that Line counts to, without its ending.
	LineText string
	// Name is what Options.WaivedErrors and its like call the diagnostic. An error that cannot be waived has none.
	Name string
	// Source is the "file:line:column" that debug information gives for the place, or "".
	Source string
	// Notes has a line for each further place that bears on it, as "file:line:column: note: message".
	Notes string
}

const unnamedFile = "<input>"

// String returns "file:line:column: severity: message". A file without a name is "<input>".
func (d Diagnostic) String() string {
	place := cmp.Or(d.File, unnamedFile)
	if d.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", place, d.Line, d.Column)
	}
	return fmt.Sprintf("%s: %s: %s", place, d.Severity, d.Message)
}

// An Error says why a module could not be rewritten.
type Error struct {
	// Diagnostics has the first errors and warnings, up to Options.MaxDiagnostics of each, in function order.
	// At least one is an error.
	Diagnostics []Diagnostic
}

// Error returns the errors among the diagnostics, one on each line.
func (e *Error) Error() string {
	var lines []string
	for _, d := range e.Diagnostics {
		if d.Severity == SeverityError {
			lines = append(lines, d.String())
		}
	}
	return strings.Join(lines, "\n")
}

func locate(filename, text string, found ...*diag.Diagnostic) (located []Diagnostic) {
	locator := diag.Locator{Source: text}
	for _, d := range found {
		at, severity := locator.Locate(d.Pos), SeverityError
		if d.Severity == diag.Warning {
			severity = SeverityWarning
		}
		// The clone lets go of the whole source.
		public := Diagnostic{
			File: filename, Line: at.Line, Column: at.Column, Severity: severity,
			Message: diag.Printable(d.Message), LineText: strings.Clone(at.Text), Name: d.Name.String(),
		}
		if d.Origin.Line > 0 {
			public.Source = d.Origin.String()
		}
		for _, note := range d.Notes {
			at := locator.Locate(note.Pos)
			public.Notes += fmt.Sprintf("%s:%d:%d: note: %s\n", cmp.Or(filename, unnamedFile), at.Line, at.Column, diag.Printable(note.Message))
			if note.Origin.Line > 0 {
				public.Notes += note.Origin.String() + ": note: compiled from here\n"
			}
		}
		located = append(located, public)
	}
	return located
}
