package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir/verify"
)

// wideModule has a function in which a switch, a phi and the pointers live at two statepoints all number n.
func wideModule(n int) string {
	var text strings.Builder
	repeat := func(format string) {
		for i := range n {
			fmt.Fprintf(&text, format, i)
		}
	}
	text.WriteString("define void @f(ptr addrspace(1) %p, i32 %n) gc \"statepoint-example\" {\nentry:\n")
	repeat("%%p%[1]d = getelementptr { i8, i64 }, ptr addrspace(1) %%p, i64 %[1]d, i32 1\n")
	for _, token := range []string{"s", "t"} {
		text.WriteString("%" + token + " = call " + statepoint(voidCall) + ` [ "gc-live"(`)
		repeat("ptr addrspace(1) %%p%d, ")
		text.WriteString("ptr addrspace(1) %p) ]\n")
		repeat("%%" + token + "%[1]d = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %%" + token + ", i32 0, i32 %[1]d)\n")
	}
	text.WriteString("switch i32 %n, label %join [\n")
	repeat("i32 %[1]d, label %%b%[1]d\n")
	text.WriteString("]\n")
	repeat("b%d:\nbr label %%join\n")
	text.WriteString("join:\n%r = phi ptr addrspace(1) ")
	repeat("[ %%t%[1]d, %%b%[1]d ], ")
	text.WriteString("[ null, %entry ]\ncall void @take(ptr addrspace(1) noundef nonnull %r)\nret void\n}\n")
	return text.String() + declarations
}

func TestNoAllocationOnceWarm(t *testing.T) {
	f := readFunction(t, wideModule(300))
	var verifier verify.Verifier
	allocations := testing.AllocsPerRun(5, func() {
		if err := verifier.Function(f); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("verifying a function again made %v allocations", allocations)
	}
}

func BenchmarkWideFunction(b *testing.B) {
	for _, n := range []int{1000, 10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			f := readFunction(b, wideModule(n))
			var verifier verify.Verifier
			for b.Loop() {
				if err := verifier.Function(f); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*f.NumValues()), "ns/value")
		})
	}
}
