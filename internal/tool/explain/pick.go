package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// isCalled reports whether asked names what the file spells as spelled. Its sigil may
// be left out, and a quoted name may be given in any spelling or as its plain text.
func isCalled(spelled, asked string) bool {
	if spelled == "" {
		return false
	}
	plain, bare := ir.Unquote(spelled[1:]), strings.TrimPrefix(asked, spelled[:1])
	return spelled == asked || plain == asked || plain == bare || strings.HasSuffix(bare, `"`) && plain == ir.Unquote(bare)
}

// pickFunctions returns the managed functions, or the one of them that is asked for.
func pickFunctions(input *pipeline.Input, strategies gc.Strategies, asked string) ([]*ir.Global, error) {
	// A function whose collector is unknown stays, for the rewrite to report.
	managed := slices.DeleteFunc(input.Functions(), func(g *ir.Global) bool {
		strategy, err := strategies.For(g)
		return strategy == nil && err == nil
	})
	if asked == "" {
		return managed, nil
	}
	var names []string
	for _, g := range managed {
		if isCalled(g.Ref, asked) {
			return []*ir.Global{g}, nil
		}
		names = append(names, g.Ref)
	}
	for _, item := range input.Module.Items {
		switch g := item.Global; {
		case g == nil || g.Kind != ir.Function || !isCalled(g.Ref, asked):
		case !g.IsDefinedFunction():
			return nil, fmt.Errorf("%s is only declared here; explain the module that defines it", g.Ref)
		default:
			return nil, fmt.Errorf(`%s uses no statepoint collector, so it is not rewritten; give it one, as in: gc "statepoint-example"`, g.Ref)
		}
	}
	return nil, fmt.Errorf("there is no function %s; %s", withSigil("@", asked), suggest("managed functions", names, asked))
}

// A search is what one function has under the name that Options.Value gives.
type search struct {
	// name and typ are those of the input's value, if there is one.
	name, typ   string
	holdsGC     bool
	liveAtCalls []string // the names that would have picked something
}

func (f *Function) isEmpty() bool {
	return len(f.Safepoints)+len(f.StackObjects)+len(f.Warnings)+len(f.Repairs) == 0
}

// keepPicked drops the functions in which the value is not live, and says why if that is all of them.
func (m *Module) keepPicked(options Options) error {
	all := slices.Clone(m.Functions)
	m.Functions = slices.DeleteFunc(m.Functions, (*Function).isEmpty)
	if len(m.Functions) > 0 {
		return nil
	}
	var names []string
	var other *Function
	for _, f := range all {
		if f.search.holdsGC {
			m.Functions = append(m.Functions, f)
		} else if f.search.name != "" && other == nil {
			other = f
		}
		names = append(names, f.search.liveAtCalls...)
	}
	advice := suggest("pointers that are live at a safepoint", names, options.Value)
	switch {
	case len(m.Functions) > 0: // that it is live nowhere is an answer
		return nil
	case other != nil:
		return fmt.Errorf("%s in %s has type '%s', which is not a GC pointer; %s", other.search.name, other.Name, other.search.typ, advice)
	case options.Func != "":
		return fmt.Errorf("there is no value %s in %s; %s", withSigil("%", options.Value), all[0].Name, advice)
	}
	return fmt.Errorf("there is no value %s in any managed function; %s", withSigil("%", options.Value), advice)
}

func withSigil(sigil, asked string) string {
	return diag.Printable(sigil + strings.TrimPrefix(asked, sigil))
}

// suggest lists the names that share the most with the one asked for.
func suggest(what string, names []string, asked string) string {
	const most = 8
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) == 0 {
		return "there are no " + what
	}
	if len(names) <= most {
		return "the " + what + " are " + strings.Join(names, ", ")
	}
	likeness := map[string]int{}
	asked = strings.ToLower(asked)
	for _, name := range names {
		lower := strings.ToLower(name)
		for i := 0; i+2 <= len(asked); i++ {
			if strings.Contains(lower, asked[i:i+2]) {
				likeness[name]++
			}
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Or(likeness[b]-likeness[a], len(a)-len(b)) })
	return fmt.Sprintf("of the %d %s, the nearest are %s", len(names), what, strings.Join(names[:most], ", "))
}
