package passes_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/tool/explain"
	"github.com/rs4gc/rs4gc/passes"
	"github.com/rs4gc/rs4gc/ssa"
)

const merge = `declare void @poll()
define void @f(ptr addrspace(2) %a, ptr addrspace(2) %b, i1 %which) gc "mine" {
entry:
  %inside = getelementptr i8, ptr addrspace(2) %a, i64 8
  br i1 %which, label %other, label %join
other:
  br label %join
join:
  %either = phi ptr addrspace(2) [ %inside, %entry ], [ %b, %other ]
  br label %use
use:
  call void @poll()
  store i8 0, ptr addrspace(2) %either
  ret void
}
define void @unmanaged(ptr addrspace(1) %p) {
  call void @poll()
  store i8 0, ptr addrspace(1) %p
  ret void
}`

func funcsOf(t *testing.T, source string) []*ssa.Func {
	t.Helper()
	m, err := ssa.Parse("in.ll", source)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Collect(m.Funcs())
}

func instrsOf(fn *ssa.Func) (instrs []ssa.Value) {
	for block := range fn.Blocks() {
		instrs = slices.AppendSeq(instrs, block.Instrs())
	}
	return instrs
}

func TestNewBasesLeaveTheFunctionAlone(t *testing.T) {
	fn := funcsOf(t, merge)[0]
	before := instrsOf(fn)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			a, err := passes.Analyze(fn, passes.Options{Collectors: map[string][]uint32{"mine": {2}}})
			if err != nil {
				t.Error(err)
				return
			}
			either := before[3]
			base, ok := a.PointerToBase().Of(either)
			if !ok || base.Name() != "either.base" || base.LLIR() != nil || slices.Contains(before, base) {
				t.Errorf("the base of %s is %s", either.Name(), base.Name())
			}
			if in := a.Live().LiveIn(slices.Collect(fn.Blocks())[3]); len(in) != 2 || !slices.Contains(in, base) || !slices.Contains(in, either) {
				t.Errorf("the last block has %d live-ins", len(in))
			}
			if _, ok := a.PointerToBase().Of(before[1]); ok {
				t.Error("a branch has a base")
			}
		})
	}
	group.Wait()
	if !slices.Equal(before, instrsOf(fn)) {
		t.Error("the function changed")
	}
}

func TestCollectors(t *testing.T) {
	fns := funcsOf(t, merge)
	if _, err := passes.Analyze(fns[0], passes.Options{}); err == nil || !strings.HasPrefix(err.Error(), "in.ll:2:13: error: in function @f: unsupported GC") {
		t.Errorf("an unknown collector gives %v", err)
	}
	if _, err := passes.Analyze(fns[0], passes.Options{Collectors: map[string][]uint32{"mine": {0}}}); err == nil || !strings.HasPrefix(err.Error(), "Options.Collectors") {
		t.Errorf("a bad declaration gives %v", err)
	}
	a, err := passes.Analyze(fns[1], passes.Options{})
	if err != nil || len(a.Safepoints())+len(a.Live().At(instrsOf(fns[1])[0])) > 0 {
		t.Errorf("a function with no collector has safepoints or GC pointers: %v", err)
	}
}

func TestRemovedInstructionsHaveSets(t *testing.T) {
	fn := funcsOf(t, `declare void @poll()
define void @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot
  br i1 true, label %use, label %dead
use:
  call void @poll()
  %loaded = load ptr addrspace(1), ptr %slot
  store i8 0, ptr addrspace(1) %loaded
  ret void
dead:
  store i8 1, ptr addrspace(1) %p
  ret void
}`)[0]
	a, err := passes.Analyze(fn, passes.Options{})
	if err != nil {
		t.Fatal(err)
	}
	p := slices.Collect(fn.Params())
	for i, want := range [][]ssa.Value{p, p, p, p, p, p, nil, nil, nil} {
		if got := a.Live().At(instrsOf(fn)[i]); !slices.Equal(got, want) {
			t.Errorf("instruction %d has %d live pointers, want %d", i, len(got), len(want))
		}
	}
	if len(a.Live().At(p[0]))+len(a.Live().At(ssa.Value{})) > 0 {
		t.Error("what is no instruction has a set")
	}
}

func TestNilFunction(t *testing.T) {
	if a, err := passes.Analyze(nil, passes.Options{}); a != nil || err == nil {
		t.Errorf("got %v, %v", a, err)
	}
}

// explain watches the real rewrite, so it must see as many pointers and bases at each safepoint.
func TestAgreesWithTheRewrite(t *testing.T) {
	paths, _ := filepath.Glob("../examples/programs/*.ll")
	for _, name := range []string{"aggregates", "bases", "invokes", "slots", "dead-code"} {
		paths = append(paths, "../testdata/golden/"+name+".ll")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(explained(t, string(text)), analyzed(t, string(text))); diff != "" {
			t.Errorf("%s: -explain +passes:\n%s", path, diff)
		}
	}
}

func describe(function string, pointers, derived int) string {
	return fmt.Sprintf("%s: %d pointers, %d derived", function, pointers, derived)
}

func analyzed(t *testing.T, source string) (sites []string) {
	for _, fn := range funcsOf(t, source) {
		a, err := passes.Analyze(fn, passes.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for _, site := range a.Safepoints() {
			live := a.Live().At(site)
			derived := slices.DeleteFunc(slices.Clone(live), func(v ssa.Value) bool {
				base, _ := a.PointerToBase().Of(v)
				return base == v
			})
			sites = append(sites, describe("@"+fn.Name(), len(live), len(derived)))
		}
	}
	return sites
}

func explained(t *testing.T, source string) (sites []string) {
	config := pipeline.DefaultConfig()
	input, err := pipeline.Load(source, &config)
	if err != nil {
		t.Fatal(err)
	}
	m, _, err := explain.Explain(t.Context(), input, &config, explain.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range m.Functions {
		for _, s := range f.Safepoints {
			derived := slices.DeleteFunc(slices.Clone(s.Live), func(l explain.Live) bool { return l.Base == l.Name })
			sites = append(sites, describe(f.Name, len(s.Live), len(derived)))
		}
	}
	return sites
}
