package check_test

import (
	"cmp"
	"regexp"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

// expand spells out the shorthand of these tests, and keeps the numbers of lines:
//
//	P, V                    a GC pointer, a vector of two
//	SAFEPOINT(operands)     a statepoint with this gc-live; INVOKEPOINT is its invoke
//	RELOCATE(%t, 0, 1)      a gc.relocate; VRELOCATE gives a V
//	FRAMEPOINT(operands)    a statepoint with a frame record, from the count of its regions on
//	RUNPOINT(operands)      the same, with a record of version 2
//	CAPTURE(%slot)          empty assembly that takes an address
func expand(text string) string {
	const statepoint = `token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"($1) ]`
	for _, macro := range [][2]string{
		{`SAFEPOINT\(([^;\n]*)\)`, "call " + statepoint},
		{`FRAMEPOINT\(([^;\n]*)\)`, `call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 8246992961297317889, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "deopt"(i64 0, $1) ]`},
		{`RUNPOINT\(([^;\n]*)\)`, `call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 8246992961297317890, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "deopt"(i64 0, $1) ]`},
		{`CAPTURE\((\S+)\)`, `call void asm sideeffect "", "r"(ptr $1)`},
		{`INVOKEPOINT\((.*)\)`, "invoke " + statepoint},
		{`VRELOCATE\((\S+), (\d+), (\d+)\)`, "call V @llvm.experimental.gc.relocate.v2p1(token $1, i32 $2, i32 $3)"},
		{`RELOCATE\((\S+), (\d+), (\d+)\)`, "call P @llvm.experimental.gc.relocate.p1(token $1, i32 $2, i32 $3)"},
	} {
		text = regexp.MustCompile(macro[0]).ReplaceAllString(text, macro[1])
	}
	text += `
declare void @collect()
declare i32 @personality(...)
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare P @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare V @llvm.experimental.gc.relocate.v2p1(token, i32, i32)
`
	return strings.NewReplacer("P ", "ptr addrspace(1) ", "P,", "ptr addrspace(1),", "P)", "ptr addrspace(1))", "P]", "ptr addrspace(1)]",
		"P>", "ptr addrspace(1)>", "P\n", "ptr addrspace(1)\n", "V ", "<2 x ptr addrspace(1)> ", "V)", "<2 x ptr addrspace(1)>)").Replace(text)
}

func load(t testing.TB, source string, config *pipeline.Config) *pipeline.Input {
	t.Helper()
	input, err := pipeline.Load(source, config)
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	return input
}

// findings returns what this package says of a valid module, by line.
func findings(t testing.TB, source string) map[int]string {
	t.Helper()
	return findingsUnder(t, source, gc.Default)
}

func findingsUnder(t testing.TB, source string, strategy *gc.Strategy) map[int]string {
	t.Helper()
	input := load(t, source, &pipeline.Config{})
	bodies, validate := input.NewBodyReader(), check.New(gc.NewLeaves(input.Module, nil), diag.DefaultLimit)
	byLine, locator := map[int]string{}, diag.Locator{Source: source}
	var f ir.Func
	var verifier verify.Verifier
	for _, g := range input.Functions() {
		err := bodies.Read(g, &f)
		if err == nil {
			err = verifier.Function(&f)
		}
		if err != nil {
			t.Fatalf("%s: %v", g.Ref, err)
		}
		if g.GC == "" {
			continue
		}
		for _, d := range validate(&f, strategy) {
			byLine[locator.Locate(d.Pos).Line] += cmp.Or(d.Name.String(), "error") + ": " + d.Message
		}
	}
	return byLine
}
