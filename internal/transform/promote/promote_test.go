package promote_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/promote"
)

func promoted(t *testing.T, text string) *irtest.Func {
	f := irtest.Parse(t, text)
	promote.Slots(f.Func, f.Found, promote.Choose(f.Func, slots.Context{}.Find(f.Func, f.Found), promote.Policy{}))
	return f
}

func TestAnUnsetCellIsNull(t *testing.T) {
	f := promoted(t, `define PTR @f(PTR %a, i1 %c) gc "statepoint-example" {
entry:
  %s = alloca PTR
  br i1 %c, label %set, label %join
set:
  store PTR %a, ptr %s
  br label %join
join:
  call void @collect()
  %r = load PTR, ptr %s
  ret PTR %r
}`)
	f.Expect("phi PTR [ %a, %set ], [ null, %entry ]")
	f.ExpectCount("alloca", 0)
}

func TestPlainDataStaysInMemory(t *testing.T) {
	f := promoted(t, `define { PTR, i64 } @f({ PTR, i64 } %a) gc "statepoint-example" {
  %s = alloca { PTR, i64 }
  store { PTR, i64 } %a, ptr %s
  call void @collect()
  %r = load { PTR, i64 }, ptr %s
  ret { PTR, i64 } %r
}`)
	f.Expect("store i64", "@collect", "load i64")
	f.ExpectCount("load", 1)
}
