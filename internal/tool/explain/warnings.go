package explain

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// listed returns a warning about g, unless it is ignored or does not name the value that is asked for.
func (e *explainer) listed(g *ir.Global, d *diag.Diagnostic) []Warning {
	warning := Warning{Note: Note{e.text.line(d.Pos), strings.TrimPrefix(d.Message, "in function "+g.Ref+": ")}, Name: d.Name.String()}
	for _, note := range d.Notes {
		warning.Notes = append(warning.Notes, Note{e.text.line(note.Pos), note.Message})
	}
	isPicked := e.options.Value == "" || e.namesValue(warning.Note) || slices.ContainsFunc(warning.Notes, e.namesValue)
	if !isPicked || d.Severity != diag.Warning || e.config.Diagnostics.Of(d.Name) == diag.Ignored {
		return nil
	}
	return []Warning{warning}
}

// addModuleWarning also lists a function that has no collector, if it should have one.
func (e *explainer) addModuleWarning(g *ir.Global, d *diag.Diagnostic) (isWanted bool) {
	warnings := e.listed(g, d)
	if e.results[g] == nil && e.options.Func == "" && warnings != nil {
		e.addFunction(g).drawUnmanaged(e.text, g)
	}
	if f := e.results[g]; f != nil {
		f.Warnings = append(f.Warnings, warnings...)
	}
	return e.options.Func == "" || e.results[g] != nil
}

var localNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%("[^"]*"|[-\w$.]+)`) })

func (e *explainer) namesValue(note Note) bool {
	return slices.ContainsFunc(localNames().FindAllString(note.Message, -1), func(name string) bool { return isCalled(name, e.options.Value) })
}
