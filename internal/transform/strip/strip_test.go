package strip_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/strip"
)

func TestPromisesAboutMemoryGo(t *testing.T) {
	f := irtest.Parse(t, `
declare ptr @llvm.invariant.start.p1(i64, PTR)
define void @f(PTR noalias nonnull %p) nofree nounwind gc "statepoint-example" {
  %token = call ptr @llvm.invariant.start.p1(i64 8, PTR %p)
  %field = load PTR, PTR %p, !invariant.load !0, !nonnull !0
  call void @use(PTR nonnull dereferenceable(8) %field)
  ret void
}
!0 = !{}`)
	if deleted := strip.Body(f.Func.Func); !deleted {
		t.Error("nothing was deleted")
	}
	f.ExpectCount("invariant", 0)
	f.Expect("!nonnull", "@use(PTR nonnull %field)")
	prototype := strip.Prototype(f.Module, f.Global)
	if got := prototype.Param(0).String() + " " + prototype.FnAttrs.String(); got != "nonnull nounwind" {
		t.Errorf("the prototype keeps %q", got)
	}
}
