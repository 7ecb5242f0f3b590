package ssa_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/ssa"
)

const unnamed = `declare void @declared()
define void @"a b"(i32) {
  switch i32 %0, label %7 [ i32 1, label %7
                            i32 2, label %9 ]
7:
  %8 = add i32 %0, 1
  br label %7
9:
  ret void
dead:
  br label %9
}`

func parseFunc(t *testing.T, source, name string) *ssa.Func {
	t.Helper()
	m, err := ssa.Parse("in.ll", []byte(source))
	if err != nil {
		t.Fatal(err)
	}
	fn, err := m.Func(name)
	if err != nil {
		t.Fatal(err)
	}
	return fn
}

func TestNamesAreTheSources(t *testing.T) {
	fn := parseFunc(t, "\uFEFF"+strings.ReplaceAll(unnamed, "\n", "\r\n"), "a b")
	names := []string{fn.Name(), slices.Collect(fn.Params())[0].Name()}
	for block := range fn.Blocks() {
		names = append(names, block.Name()+":")
		for instr := range block.Instrs() {
			names = append(names, instr.Name())
		}
	}
	if diff := cmp.Diff([]string{"a b", "0", "1:", "", "7:", "8", "", "9:", "", "dead:", ""}, names); diff != "" {
		t.Error(diff)
	}
}

func TestCFG(t *testing.T) {
	fn := parseFunc(t, unnamed, "a b")
	g, blocks := fn.CFG(), slices.Collect(fn.Blocks())
	entry, loop, exit := blocks[0].ID(), blocks[1].ID(), blocks[2].ID()
	if g.Nodes().Len() != 4 || g.From(entry).Len() != 2 || g.To(loop).Len() != 2 || g.To(exit).Len() != 2 || g.From(99).Len() != 0 {
		t.Error("nodes or neighbours are miscounted")
	}
	if g.Node(0) != nil || g.Edge(exit, entry) != nil || !g.HasEdgeBetween(exit, entry) || g.Edge(loop, loop).To() != blocks[1] {
		t.Error("a node or an edge is misreported")
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"\nnonsense":                           "in.ll:2:1: error: ",
		"define i32 @f() {\n  ret i32 %x\n}":   "in.ll:2:11: error: ",
		"define void @f() {\nb: br label %b }": "in.ll:2:",
	} {
		if m, err := ssa.Parse("in.ll", source); m != nil || err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", source, err, want)
		}
	}
	m, err := ssa.Parse("in.ll", unnamed)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"declared", "missing", ""} {
		if fn, err := m.Func(name); fn != nil || err == nil {
			t.Errorf("%q was found", name)
		}
	}
	if _, err := ssa.FromLLIR(nil); err == nil {
		t.Error("a nil module was read")
	}
}
