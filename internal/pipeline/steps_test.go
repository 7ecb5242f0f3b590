package pipeline

import (
	"fmt"
	"strings"
	"testing"
)

var pipelines = map[string]string{
	"module(function(place-safepoints), verify)":                      "[place-safepoints verify]",
	"always-inline,function(mem2reg,sccp),rewrite-statepoints-for-gc": "always-inline,function(mem2reg,sccp) [rewrite-statepoints-for-gc]",
	"function(sroa<modify-cfg>,place-safepoints,loop(licm)),ipsccp":   "function(sroa<modify-cfg>) [place-safepoints] module(function(loop(licm)),ipsccp)",
	"verify<safepoint-ir>,default<O2>":                                "[verify<safepoint-ir>] default<O2>",
	"cgscc(function(place-safepoints))":                               "error: cannot hold place-safepoints",
	"verify,":                                                         `error: unknown pass ""`,
	"function(verify":                                                 "error: do not match",
	"verify)":                                                         "error: do not match",
	"loop(licm":                                                       "error: do not match",
	"loop(licm)dce":                                                   "error: do not match",
}

func TestParseSteps(t *testing.T) {
	for text, want := range pipelines {
		steps, err := ParseSteps(text)
		var got []string
		for _, step := range steps {
			got = append(got, strings.TrimSuffix(step.Foreign+fmt.Sprintf("%v", step.Passes), "[]"))
		}
		cause, isError := strings.CutPrefix(want, "error: ")
		if isError != (err != nil) || isError && !strings.Contains(err.Error(), cause) || !isError && strings.Join(got, " ") != want {
			t.Errorf("%s: got %q and %v, want %s", text, got, err, want)
		}
	}
}

func FuzzParseSteps(f *testing.F) {
	for text := range pipelines {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		steps, _ := ParseSteps(text)
		for _, step := range steps {
			if strings.Count(step.Foreign, "(") != strings.Count(step.Foreign, ")") || strings.Contains(step.Foreign, RewriteStatepoints.String()) {
				t.Errorf("LLVM would be given %q", step.Foreign)
			}
		}
	})
}
