// Package diag has located errors and warnings.
package diag

import (
	"errors"
	"fmt"
	"strings"
)

// Pos is a byte offset into a module's source.
type Pos int32

// Severity tells errors from warnings.
type Severity uint8

// The severities.
const (
	Error Severity = iota
	Warning
)

func (s Severity) String() string {
	if s == Warning {
		return "warning"
	}
	return "error"
}

// A Diagnostic is a message about one place in the source.
type Diagnostic struct {
	Severity Severity
	Pos      Pos
	Message  string
	Name     Name
	// Notes point at the other places that bear on it.
	Notes []Note
	// Origin is filled in by the pipeline, as are those of the notes.
	Origin Origin
}

// A Note is a remark about a further place.
type Note struct {
	Pos     Pos
	Message string
	Origin  Origin
}

// An Origin is a place in the program that the IR was compiled from. Line is 0 if it is not known.
type Origin struct {
	File         string
	Line, Column int
}

func (o Origin) String() string {
	if o.Column == 0 {
		return fmt.Sprintf("%s:%d", Printable(o.File), o.Line)
	}
	return fmt.Sprintf("%s:%d:%d", Printable(o.File), o.Line, o.Column)
}

// Notef adds a note to d, which it returns.
func (d *Diagnostic) Notef(pos Pos, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{Pos: pos, Message: fmt.Sprintf(format, args...)})
	return d
}

// All returns the diagnostics in an error, which errors.Join may have made of several.
func All(err error) (all []*Diagnostic) {
	if joined, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		for _, part := range joined.Unwrap() {
			all = append(all, All(part)...)
		}
	} else if located, isLocated := errors.AsType[*Diagnostic](err); isLocated {
		all = append(all, located)
	}
	return all
}

func (d *Diagnostic) Error() string { return d.Message }

// Errorf returns an error at pos.
func Errorf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Error, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning at pos.
func Warningf(pos Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: Warning, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// A Location is a position as people count it. Line and Column start at 1.
type Location struct {
	Line, Column int
	// Text is the whole line, without its ending.
	Text string
}

// A Locator turns positions into locations. It goes over the source once, as far as it is asked to.
type Locator struct {
	Source string
	// lineEnds counts those before each stretch of the source.
	lineEnds []int
}

// Locate returns the location of pos.
func (l *Locator) Locate(pos Pos) Location {
	offset := min(max(int(pos), 0), len(l.Source))
	start := strings.LastIndexByte(l.Source[:offset], '\n') + 1
	text, _, _ := strings.Cut(l.Source[start:], "\n")
	return Location{l.linesBefore(offset) + 1, offset - start + 1, strings.TrimSuffix(text, "\r")}
}

func (l *Locator) linesBefore(offset int) int {
	const stretch = 4 << 10
	if l.lineEnds == nil {
		l.lineEnds = []int{0}
	}
	for i := len(l.lineEnds); i <= offset/stretch; i++ {
		l.lineEnds = append(l.lineEnds, l.lineEnds[i-1]+strings.Count(l.Source[(i-1)*stretch:i*stretch], "\n"))
	}
	return l.lineEnds[offset/stretch] + strings.Count(l.Source[offset-offset%stretch:offset], "\n")
}

// Excerpt returns the line, cut to a readable width, and a caret under the column.
func (l Location) Excerpt() string {
	const reach = 120
	column := min(max(l.Column-1, 0), len(l.Text))
	before, after := l.Text[:column], l.Text[column:]
	if len(before) > reach {
		before = "..." + before[len(before)-reach:]
	}
	if len(after) > reach {
		after = after[:reach] + "..."
	}
	before = Printable(before)
	indent := strings.Map(func(r rune) rune {
		if r == '\t' {
			return r
		}
		return ' '
	}, before)
	return before + Printable(after) + "\n" + indent + "^\n"
}

// Printable replaces control characters and broken UTF-8, which would act on a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && (r < ' ' || r >= 0x7f && r < 0xa0) {
			return '\uFFFD'
		}
		return r
	}, text)
}
