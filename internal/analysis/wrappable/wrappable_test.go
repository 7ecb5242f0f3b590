package wrappable_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/wrappable"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

func TestSharedTypeOfVarargIsWalkedOnce(t *testing.T) {
	const depth = 60
	for leaf, want := range map[string]int{"i8": 0, "float": 1} {
		var types strings.Builder
		for i := range depth {
			fmt.Fprintf(&types, "%%t%d = type { %%t%d, %%t%[2]d }\n", i, i+1)
		}
		f := irtest.Parse(t, fmt.Sprintf(`%s%%t%d = type { [0 x %s] }
declare void @log(...)
define void @f(%%t0 %%a) gc "statepoint-example" {
  call void (...) @log(%%t0 %%a)
  ret void
}`, &types, depth, leaf))
		if got := wrappable.OfCalls(f.Func, f.Found, facts.ParseTarget("x86_64-linux-gnu")); len(got) != want {
			t.Errorf("%s: got %v, want %d warnings", leaf, got, want)
		}
	}
}
