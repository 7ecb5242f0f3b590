package debuginfo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/debuginfo"
)

// aliases returns a function in which n variables hold one pointer at a switch of n cases, each of which collects.
func aliases(n int) string {
	var text, cases, blocks strings.Builder
	text.WriteString("define void @f(ptr addrspace(1) %p, i32 %k) gc \"statepoint-example\" {\nentry:\n")
	for i := range n {
		fmt.Fprintf(&text, "#dbg_value(ptr addrspace(1) %%p, !DILocalVariable(name: \"v%d\", scope: !0), !DIExpression(), !DILocation(scope: !0))\n", i)
		fmt.Fprintf(&cases, "i32 %d, label %%b%[1]d\n", i)
		fmt.Fprintf(&blocks, "b%d:\ncall void @collect()\nret void\n", i)
	}
	return text.String() + "switch i32 %k, label %b0 [\n" + cases.String() + "]\n" + blocks.String() + "}\n!0 = distinct !DISubprogram(name: \"f\")\n"
}

// follow returns how many records then name the pointer, and how many do not.
func follow(t *testing.T, n int) (known, unknown int) {
	f := irtest.Parse(t, aliases(n))
	var calls []ir.Value
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpCall {
			calls = append(calls, v)
		}
	}
	debuginfo.Follow(f.Func, calls, debuginfo.Roots{})
	text := f.Text()
	return strings.Count(text, " %p, !DI"), strings.Count(text, " poison,")
}

func TestEveryPathIsTold(t *testing.T) {
	if known, unknown := follow(t, 10); known != 10 || unknown != 10*10 {
		t.Errorf("%d records name the pointer and %d do not; want 10, and one for each variable at each call", known, unknown)
	}
}

func TestCostIsLinear(t *testing.T) {
	const n = 2000
	known, unknown := follow(t, n)
	if known == 0 || unknown > 200*n {
		t.Errorf("%d records name the pointer and %d do not, for %d variables", known, unknown, n)
	}
	// Each variable is either given up at once, or ended at every call.
	if want := n - known + known*n; unknown != want {
		t.Errorf("%d records say that a variable is unknown, want %d", unknown, want)
	}
}
