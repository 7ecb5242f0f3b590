package bases_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
)

func TestBaseOf(t *testing.T) {
	f := irtest.Parse(t, `
define void @f(PTR %p, PTR %q, <2 x PTR> %pair, i1 %c) gc "statepoint-example" {
  %slot = alloca i64
  %field = getelementptr i8, PTR %p, i64 8
  %own = select i1 %c, PTR %p, PTR %q
  %shared = select i1 %c, PTR %p, PTR %field
  %conflict = select i1 %c, PTR %q, PTR %field
  %local = addrspacecast ptr %slot to PTR
  %mixed = select i1 %c, PTR %local, PTR %q
  %small = inttoptr i64 43 to PTR
  %wide = shufflevector <2 x PTR> %pair, <2 x PTR> %pair, <3 x i32> <i32 1, i32 poison, i32 3>
  ret void
}`)
	finder := bases.NewFinder(f.Func, f.Found)
	for name, want := range map[string]string{
		"field": "%p", "own": "%own", "shared": "%p", "conflict": "%conflict.base",
		"local": "null", "mixed": "%mixed.base", "small": "null", "wide": "%wide",
	} {
		if got := f.Describe(finder.BaseOf(f.Value(name))); got != want {
			t.Errorf("the base of %%%s is %s, want %s", name, got, want)
		}
	}
	f.Expect("%conflict.base = select i1 %c, PTR %q, PTR %p", "%mixed.base = select i1 %c, PTR null, PTR %q", "<i32 1, i32 0, i32 3>")
}
