package undefined_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/undefined"
)

func TestNoUndefinedPointerReachesMemory(t *testing.T) {
	f := irtest.Parse(t, `define { PTR, PTR } @f(PTR %a, ptr %to, i1 %c) gc "statepoint-example" {
  %chosen = select i1 %c, PTR %a, PTR undef
  store PTR %chosen, ptr %to
  %lanes = insertelement <2 x PTR> poison, PTR %a, i32 0
  store <2 x PTR> %lanes, ptr %to
  store { PTR, i64 } { PTR undef, i64 3 }, ptr %to
  %pair = insertvalue { PTR, PTR } undef, PTR %a, 0
  ret { PTR, PTR } %pair
}`)
	undefined.Pointers(f.Func, nil, isCalled)
	f.Expect("PTR %a, PTR null", "<2 x PTR> zeroinitializer", "{ PTR null, i64 3 }", "{ PTR, PTR } zeroinitializer")
}

func TestAnUndefinedLaneIsMadeNoPointer(t *testing.T) {
	f := irtest.Parse(t, `define <4 x PTR> @f(i64 %word) gc "statepoint-example" {
  %one = insertelement <4 x i64> <i64 8, i64 undef, i64 16, i64 poison>, i64 %word, i32 1
  %sum = add <4 x i64> %one, splat (i64 8)
  %pointers = inttoptr <4 x i64> %sum to <4 x PTR>
  ret <4 x PTR> %pointers
}`)
	undefined.Pointers(f.Func, f.Found.MadePointers, isCalled)
	f.Expect("shufflevector <4 x i64> %sum, <4 x i64> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 2, i32 4>")
}

func isCalled(*ir.Global) bool { return true }
