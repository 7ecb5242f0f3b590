package bases_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
)

func TestOffsetOfNarrowPointerKeepsItsSign(t *testing.T) {
	f := irtest.Parse(t, `
target datalayout = "e-p:32:32-p1:32:32"
declare i64 @llvm.experimental.gc.get.pointer.offset.p1(PTR)
define i64 @f(PTR %p, i32 %n) gc "statepoint-example" {
  %field = getelementptr i8, PTR %p, i32 %n
  %offset = call i64 @llvm.experimental.gc.get.pointer.offset.p1(PTR %field)
  ret i64 %offset
}`)
	if err := bases.NewFinder(f.Func, f.Found).LowerQueries(f.Found.BaseQueries); err != nil {
		t.Fatal(err)
	}
	f.Expect("sub i32 %field.int, %p.int", "%offset = sext i32", "ret i64 %offset")
}
