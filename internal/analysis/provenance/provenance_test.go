package provenance_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

func TestTraits(t *testing.T) {
	f := irtest.Parse(t, `
declare ptr @llvm.launder.invariant.group.p0(ptr)
define void @f(PTR %p, ptr %native, i64 %n, i1 %c) gc "statepoint-example" {
  %slot = alloca i64
  %field = getelementptr i8, PTR %p, i64 8
  %same = getelementptr i8, PTR %p, i64 0
  %adopted = addrspacecast ptr %native to PTR
  %unknown = inttoptr i64 %n to PTR
  %sum = add i64 40, 3
  %small = inttoptr i64 %sum to PTR
  %bits = ptrtoint ptr %slot to i64
  %local = inttoptr i64 %bits to PTR
  %laundered = call ptr @llvm.launder.invariant.group.p0(ptr %slot)
  %viewed = addrspacecast ptr %laundered to PTR
  %either = select i1 %c, PTR %local, PTR %field
  %lanes = insertelement <2 x PTR> poison, PTR %p, i64 0
  ret void
}`)
	traits := provenance.Spread(f.Func)
	for name, want := range map[string]provenance.Trait{
		"field":   provenance.Movable | provenance.Interior,
		"same":    provenance.Movable,
		"adopted": provenance.Movable | provenance.Fixed,
		"unknown": provenance.Movable | provenance.FromInteger,
		"small":   provenance.Fixed,
		"local":   provenance.Fixed | provenance.Stack,
		"viewed":  provenance.Fixed | provenance.Stack,
		"either":  provenance.Movable | provenance.Interior | provenance.Fixed | provenance.Stack,
		"lanes":   provenance.Movable | provenance.Undefined,
	} {
		if got := traits[f.Value(name)]; got != want {
			t.Errorf("%%%s has the traits %05b, want %05b", name, got, want)
		}
	}
}
