package aggregates_test

import (
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/aggregates"
)

func split(t *testing.T, middle string) (*irtest.Func, int) {
	f := irtest.Parse(t, `define PTR @f(PTR %a) gc "statepoint-example" {
  %d = getelementptr i8, PTR %a, i64 8
  %first = insertvalue { PTR } poison, PTR %d, 0
  %e = extractvalue { PTR } %first, 0
  %second = insertvalue [1 x PTR] poison, PTR %e, 0
  %r = extractvalue [1 x PTR] %second, 0
`+middle+`
  ret PTR %r
}`)
	count, err := aggregates.Split(f.Func, f.Found)
	if err != nil {
		t.Fatal(err)
	}
	return f, count
}

func TestEveryWebThatHidesABaseIsSplit(t *testing.T) {
	f, count := split(t, "call void @collect()")
	f.Expect("ret PTR %d")
	if count != 2 {
		t.Errorf("%d aggregates were split", count)
	}
}

func TestOthersAreLeft(t *testing.T) {
	f, _ := split(t, "")
	f.ExpectCount("insertvalue", 2)
}

func TestSplittingHasABudget(t *testing.T) {
	f := irtest.Parse(t, `define void @f([4000 x PTR] %wide, ptr %to) gc "statepoint-example" {
  call void @collect()
`+strings.Repeat("store [4000 x PTR] %wide, ptr %to\n", 2000)+"ret void\n}")
	if _, err := aggregates.Split(f.Func, f.Found); err == nil || !strings.Contains(err.Error(), "would make more than") {
		t.Errorf("the error is %v", err)
	}
}
