package hazards_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/hazards"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

func TestSharedTypeOfVarargIsWalkedOnce(t *testing.T) {
	const depth = 60
	for leaf, want := range map[string]int{"i8": 0, "float": 1} {
		var types strings.Builder
		for i := range depth {
			fmt.Fprintf(&types, "%%t%d = type { %%t%d, %%t%[2]d }\n", i, i+1)
		}
		f := irtest.Parse(t, fmt.Sprintf(`%s%%t%d = type { [0 x %s] }
declare void @log(...)
define void @f(%%t0 %%a) gc "statepoint-example" {
  call void (...) @log(%%t0 %%a)
  ret void
}`, &types, depth, leaf))
		if got := hazards.OfCalls(f.Func, f.Found, facts.ParseTarget("x86_64-linux-gnu")); len(got) != want {
			t.Errorf("%s: got %v, want %d warnings", leaf, got, want)
		}
	}
}

func TestLeavesInACycle(t *testing.T) {
	for last, want := range map[string]diag.Name{"@collect": diag.FalseLeaf, "@ping": diag.NoName} {
		f := irtest.Parse(t, `
define PTR @f(PTR %p) gc "statepoint-example" {
  call void @ping()
  ret PTR %p
}
define void @ping() "gc-leaf-function" {
  call void @pong()
  ret void
}
define void @pong() {
  call void @ping()
  call void `+last+`()
  ret void
}`)
		var summaries []*hazards.Summary
		read := func(g *ir.Global) *ir.Func {
			var body ir.Func
			f.ReadBody(g, &body)
			return &body
		}
		for name, strategy := range map[string]*gc.Strategy{"@f": gc.Default, "@ping": nil, "@pong": nil} {
			summaries = append(summaries, hazards.Summarize(read(f.Module.Global(name)), strategy, f.Policy.Leaves))
		}
		got := diag.NoName
		for _, warning := range hazards.OfModule(summaries, f.Policy.Leaves, read) {
			got = warning.Name
		}
		if got != want {
			t.Errorf("with %s: got the warning %q, want %q", last, got, want)
		}
	}
}
