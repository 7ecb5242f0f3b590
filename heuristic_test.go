package rs4gc_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/remat"
)

type panicking struct{}

func (panicking) Plan(remat.Function) ([]remat.Recomputation, error) { panic("oops") }

func TestHeuristicOptions(t *testing.T) {
	dear := rs4gc.DefaultCosts()
	dear.ConstantGEP = dear.Relocate + 1
	for name, test := range map[string]struct {
		options    rs4gc.Options
		has, lacks string
	}{
		"none":    {rs4gc.Options{Heuristic: rs4gc.RematNone}, "%p.relocated = ", ".remat"},
		"pruned":  {rs4gc.Options{Heuristic: rs4gc.RematNone, Prune: true}, "%q.relocated = ", "%p.relocated"},
		"always":  {rs4gc.Options{Heuristic: rs4gc.RematAlways, RematThreshold: -1}, "%q.remat = ", "%q.relocated"},
		"offsets": {rs4gc.Options{Heuristic: rs4gc.RematOffsets, ForbidDerived: true}, "%q.remat = ", "%q = "},
		"mincut":  {rs4gc.Options{Heuristic: rs4gc.RematMinCut}, "%q.remat = ", "%q = "},
		"costs":   {rs4gc.Options{Heuristic: rs4gc.RematMinCut, Costs: &dear}, "%q.relocated = ", ".remat"},
	} {
		if text := rewritten(t, managed, test.options); !strings.Contains(text, test.has) || strings.Contains(text, test.lacks) {
			t.Errorf("%s: want %q and no %q in:\n%s", name, test.has, test.lacks, text)
		}
	}
}

func TestHeuristicErrors(t *testing.T) {
	for _, test := range []struct {
		options  rs4gc.Options
		want     string
		ofModule bool
	}{
		{rs4gc.Options{Heuristic: "best"}, `Options.Heuristic: unknown heuristic "best"`, false},
		{rs4gc.Options{Costs: &rs4gc.Costs{Relocate: -1}}, "Options.Costs: ", false},
		{rs4gc.Options{Heuristic: rs4gc.RematNone, CustomHeuristic: panicking{}}, "set only one", false},
		{rs4gc.Options{CustomHeuristic: panicking{}}, "panicked: oops", true},
		{rs4gc.Options{Heuristic: rs4gc.RematNone, ForbidDerived: true}, "the derived pointer %q is relocated", true},
	} {
		_, err := rs4gc.Rewrite(t.Context(), []byte(managed), test.options)
		if _, ofModule := errors.AsType[*rs4gc.Error](err); err == nil || ofModule != test.ofModule || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}
