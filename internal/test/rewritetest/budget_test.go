package rewritetest

import (
	"fmt"
	"strings"
	"testing"
)

// The walks from these loads to their stores are quadratic, so the last slots are judged with no budget left.
func TestSlotsPastTheBudgetArePromoted(t *testing.T) {
	const slots = 3000
	var stores, loads strings.Builder
	for i := range slots {
		fmt.Fprintf(&stores, "%%s%d = alloca ptr addrspace(1)\nstore ptr addrspace(1) %%a, ptr %%s%[1]d\n", i)
		fmt.Fprintf(&loads, "br label %%b%d\nb%[1]d:\n%%v%[1]d = load ptr addrspace(1), ptr %%s%[1]d\nstore i8 0, ptr addrspace(1) %%v%[1]d\n", i)
	}
	source := "define void @f(ptr addrspace(1) %a, ptr %g) gc \"statepoint-example\" {\n" + stores.String() + "call void %g()\n" + loads.String() + "ret void\n}\n"
	got := sample{"many slots", source}.rewriteAndExamine(t)
	if left := strings.Count(got.Output, "alloca"); left > 0 || got.Output == "" || got.Messages != "" {
		t.Errorf("%d slots are left, and the messages are %q", left, got.Messages)
	}
}

func TestPromotionHasABudget(t *testing.T) {
	copies := strings.Repeat("call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %g, i64 32000, i1 false)\n", 2000)
	source := "define ptr addrspace(1) @f(ptr %g) gc \"statepoint-example\" {\n%s = alloca [4000 x ptr addrspace(1)]\n" + copies +
		"call void %g()\n%p = load ptr addrspace(1), ptr %s\nret ptr addrspace(1) %p\n}\n"
	got := sample{"many copies", source}.rewriteAndExamine(t)
	if !strings.Contains(got.Messages, "too large to promote") || len(got.Output) > 2*len(source) {
		t.Errorf("%d bytes became %d, and the messages are %q", len(source), len(got.Output), got.Messages)
	}
}
