package deadcode_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
)

func TestStoreToNullEndsItsBlock(t *testing.T) {
	for attribute, calls := range map[string]int{
		"": 0, `"null-pointer-is-valid"="false"`: 0, `"null-pointer-is-valid"="true"`: 1, "null_pointer_is_valid": 1,
	} {
		f := irtest.Parse(t, "define void @f() "+attribute+" {\n store i8 0, ptr null\n call void @collect()\n ret void\n}")
		deadcode.Remove(f.Func.Func)
		f.ExpectCount("@collect", calls)
	}
}

func TestInvokeThatCannotUnwindBecomesACall(t *testing.T) {
	for flag, invokes := range map[string]int{"0": 0, "1": 1} {
		f := irtest.Parse(t, `
define void @f() personality ptr @personality {
  invoke void @collect() nounwind to label %done unwind label %pad
pad:
  landingpad token cleanup
  br label %done
done:
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"eh-asynch", i32 `+flag+"}")
		deadcode.Remove(f.Func.Func)
		f.ExpectCount("invoke", invokes)
	}
}

func TestOnlyTheResultOfATailCallIsReturnedEarly(t *testing.T) {
	for result, returns := range map[string]int{"%r": 2, "7": 1} {
		f := irtest.Parse(t, `
define tailcc i64 @f(i1 %c) {
entry:
  br i1 %c, label %again, label %exit
again:
  %r = tail call tailcc i64 @f(i1 false)
  br label %exit
exit:
  %result = phi i64 [ `+result+`, %again ], [ 0, %entry ]
  ret i64 %result
}`)
		deadcode.Remove(f.Func.Func)
		f.ExpectCount("ret i64", returns)
	}
}
