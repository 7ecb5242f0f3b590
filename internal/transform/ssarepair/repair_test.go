package ssarepair_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

func TestPhisStandOnlyWhereTheVariableIsLive(t *testing.T) {
	f := irtest.Parse(t, `define void @f(PTR %a, i1 %c) {
entry:
  br label %loop
loop:
  call void @use(PTR %a)
  %new = call PTR @make()
  br i1 %c, label %loop, label %side
side:
  br i1 %c, label %other, label %exit
other:
  %late = call PTR @make()
  br label %exit
exit:
  ret void
}`)
	repair := ssarepair.Start(f.Func.Func)
	repair.Redefine(f.Value("a"), f.Value("new"))
	repair.Redefine(f.Value("a"), f.Value("late"))
	repair.Run()
	f.Expect("loop:\n%.0 = phi PTR [ %a, %entry ], [ %new, %loop ]", "@use(PTR %.0)")
	f.ExpectCount("phi", 1)
	if repair.VariableOf(f.Value(".0")) != f.Value("a") {
		t.Error("the phi does not stand for the variable")
	}
}
