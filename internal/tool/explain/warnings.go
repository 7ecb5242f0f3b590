package explain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// listWarnings keeps those that are not ignored and, if a value is asked for, that name it.
func (w *watcher) listWarnings(warnings []*diag.Diagnostic) {
	for _, d := range warnings {
		warning := Warning{Note: Note{w.text.line(d.Pos), strings.TrimPrefix(d.Message, "in function "+w.f.Global.Ref+": ")}, Name: d.Name.String()}
		for _, note := range d.Notes {
			warning.Notes = append(warning.Notes, Note{w.text.line(note.Pos), note.Message})
		}
		isPicked := w.options.Value == "" || w.namesValue(warning.Note) || slices.ContainsFunc(warning.Notes, w.namesValue)
		if isPicked && d.Severity == diag.Warning && w.config.Diagnostics.Of(d.Name) != diag.Ignored {
			w.out.Warnings = append(w.out.Warnings, warning)
		}
	}
}

var localNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%("[^"]*"|[-\w$.]+)`) })

func (w *watcher) namesValue(note Note) bool {
	return slices.ContainsFunc(localNames().FindAllString(note.Message, -1), func(name string) bool { return isCalled(name, w.options.Value) })
}
