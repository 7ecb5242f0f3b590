package rewrite_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const callees = `
define void @sets(ptr %out, PTR %p) {
  store PTR %p, ptr %out
  ret void
}
define void @setsThenCollects(ptr %out, PTR %p) gc "statepoint-example" {
  store PTR %p, ptr %out
  call void @collect()
  ret void
}
define void @takes(ptr %from) gc "statepoint-example" {
  call void @collect()
  %p = load PTR, ptr %from
  store PTR null, ptr %from
  call void @collect()
  ret void
}
define void @copies(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}
define void @copiesBits(ptr %to, ptr %from) {
  %bits = load i64, ptr %from
  store i64 %bits, ptr %to
  ret void
}
define void @setsByCopy(ptr %out, PTR %p) {
  %own = alloca { i64, PTR }
  %field = getelementptr i8, ptr %own, i64 8
  store PTR %p, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %own, i64 16, i1 false)
  ret void
}
define void @returnsInterior(ptr sret(PTR) %out, PTR %p) {
  %d = getelementptr i8, PTR %p, i64 8
  store PTR %d, ptr %out
  ret void
}
define void @keepsResult(ptr sret(PTR) %out) {
  store ptr %out, ptr @kept
  ret void
}
@kept = global ptr null
@foreign = external global i8
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memchr(ptr, i32, i64)
declare i32 @_setjmp(ptr) returns_twice "gc-leaf-function"
declare void @collect()
declare void @lend(ptr)
declare void @use(PTR) "gc-leaf-function"
declare void @byValue(ptr byval(PTR))
`

// fate says what becomes of the slot %s, given the function's instructions.
func fate(t *testing.T, body string, roots rewrite.Roots) string {
	config := pipeline.DefaultConfig()
	var offsets []int64
	config.Jobs, config.Rewrite.Roots = 1, roots
	config.Rewrite.Trace = func(point rewrite.TracePoint, a *rewrite.Analysis) {
		if point != rewrite.Finished || a.Func.Global.Name != "f" || len(a.Decisions().Objects) == 0 {
			return
		}
		for _, word := range a.Decisions().Objects[0].Words {
			offsets = append(offsets, word.Offset)
		}
	}
	source := "define void @f(PTR %a, i64 %i) gc \"statepoint-example\" {\n" + strings.ReplaceAll(body, ";", "\n") + "\nret void\n}" + callees
	input, err := pipeline.Load(strings.ReplaceAll(source, "PTR", "ptr addrspace(1)"), &config)
	if err != nil {
		t.Fatal(err)
	}
	report, _ := pipeline.Run(t.Context(), input, nil, &config)
	switch {
	case report.Stats.PromotedSlots > 0:
		return "promoted"
	case slices.ContainsFunc(report.Diagnostics, func(d *diag.Diagnostic) bool {
		return strings.HasPrefix(d.Message, "in function @f:") || d.Name == diag.InteriorHandover
	}):
		return "told"
	case offsets != nil:
		return fmt.Sprint(offsets)
	}
	return "harmless"
}

func TestFates(t *testing.T) {
	const (
		read     = ";%r = load PTR, ptr %s"
		crosses  = read + "; call void @collect(); call void @use(PTR %r)"
		interior = "%s = alloca PTR; %d = getelementptr i8, PTR %a, i64 8;"
		filled   = "%t = alloca PTR; store PTR %a, ptr %t;"
		start    = "call void @llvm.lifetime.start.p0(ptr %s);"
		end      = "call void @llvm.lifetime.end.p0(ptr %s);"
	)
	for _, c := range []struct{ name, body, plain, inPlace string }{
		{"read at once", "%s = alloca PTR; store PTR %a, ptr %s" + read + "; call void @collect()", "harmless", "harmless"},
		{"read later", "%s = alloca PTR; store PTR %a, ptr %s; call void @collect()" + read, "promoted", "promoted"},
		{"plain data", "%s = alloca i64; call void @lend(ptr %s)", "harmless", "harmless"},
		{"lent", "%s = alloca { i64, PTR }, i32 2; call void @lend(ptr %s)", "told", "[8 24]"},
		{"set by a callee", "%s = alloca [16 x i8]; call void @sets(ptr %s, PTR %a)" + read, "harmless", "[0]"},
		{"set before a collection", "%s = alloca [16 x i8]; call void @setsThenCollects(ptr %s, PTR %a)" + read, "told", "[0]"},
		{"bytes at an index", "%s = alloca [32 x i8]; %at = getelementptr [16 x i8], ptr %s, i64 %i; store PTR %a, ptr %at; call void @collect()" + read, "told", "[0 16]"},
		{"union", "%s = alloca PTR; store i64 %i, ptr %s; call void @lend(ptr %s)", "told", "told"},
		{"packed", "%s = alloca <{ i8, PTR }>; call void @lend(ptr %s)", "told", "told"},
		{"interior", "%s = alloca PTR; %d = getelementptr i8, PTR %a, i64 8; store PTR %d, ptr %s; call void @lend(ptr %s)", "told", "told"},
		{"taken by a callee", "%s = alloca PTR; store PTR %a, ptr %s; call void @takes(ptr %s)", "told", "[0]"},
		{"bytes that a callee fills by a copy", "%s = alloca [16 x i8]; call void @setsByCopy(ptr %s, PTR %a); call void @lend(ptr %s)", "told", "[8]"},
		{"bytes that a callee copies to", "%s = alloca [8 x i8];" + filled + "call void @copies(ptr %s, ptr %t); call void @lend(ptr %s)", "told", "[0]"},
		{"bytes that the library copies to", "%s = alloca [8 x i8];" + filled + "call ptr @memcpy(ptr %s, ptr %t, i64 8); call void @lend(ptr %s)", "told", "[0]"},
		{"text of unknown length", "%s = alloca [16 x i8]; %t = alloca { [8 x i8], PTR }; call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %t, i64 %i, i1 false); call void @lend(ptr %s)", "harmless", "harmless"},
		{"found by the library", filled + "%s = call ptr @memchr(ptr %t, i32 0, i64 8); call void @collect()" + read, "told", "[0]"},
		{"kept as a result", "%s = alloca PTR; call void @keepsResult(ptr sret(PTR) %s); call void @collect()", "told", "[0]"},
		{"kept for one lifetime", "%s = alloca PTR;" + start + "store ptr %s, ptr @kept;" + end + "call void @collect()", "harmless", "harmless"},
		{"kept for a second", "%s = alloca PTR;" + start + "store ptr %s, ptr @kept;" + end + start + "call void @collect()", "told", "[0]"},
		{"set just before a longjmp", "%s = alloca PTR; %j = call i32 @_setjmp(ptr @kept); switch i32 %j, label %caught [i32 0, label %try]; try:; store volatile PTR %a, ptr %s; unreachable; caught:; call void @collect()" + read, "told", "[0]"},
		{"at an index less one", "%s = alloca { i64, [2 x PTR] }; store i64 %i, ptr %s; %x = getelementptr i8, ptr %s, i64 8; %y = getelementptr PTR, ptr %x, i64 %i; %z = getelementptr i8, ptr %y, i64 -8; store PTR %a, ptr %z; call void @lend(ptr %s)", "told", "[8 16]"},
		{"loaded with a pointer unset", "%s = alloca [2 x PTR]; store PTR %a, ptr %s; %r = load [2 x PTR], ptr %s; call void @collect(); store [2 x PTR] %r, ptr @kept", "promoted", "promoted"},
		{"loaded with a lane unset", "%s = alloca <2 x PTR>; store PTR %a, ptr %s; %r = load <2 x PTR>, ptr %s; call void @collect(); store <2 x PTR> %r, ptr @kept", "promoted", "promoted"},
		{"interior, set by a callee", interior + "call void @sets(ptr %s, PTR %d)" + crosses, "told", "told"},
		{"interior, copied by a callee", interior + "%t = alloca PTR; store PTR %d, ptr %t; call void @copies(ptr %s, ptr %t)" + crosses, "told", "told"},
		{"interior, as a result", "%s = alloca PTR; call void @returnsInterior(ptr sret(PTR) %s, PTR %a)" + crosses, "told", "told"},
		{"interior, by value", interior + "store volatile PTR %d, ptr %s; call void @byValue(ptr byval(PTR) %s)", "told", "told"},
		{"interior, by a kept address", interior + "store ptr %s, ptr @kept; %k = load ptr, ptr @kept; store PTR %d, ptr %k; call void @collect()", "told", "told"},
		{"a stack address", "%s = alloca PTR; %o = alloca i64; %c = addrspacecast ptr %o to PTR; store PTR %c, ptr %s" + crosses, "promoted", "promoted"},
		{"copied as an integer by a callee", "%s = alloca PTR;" + filled + "call void @copiesBits(ptr %s, ptr %t); call void @lend(ptr %s)", "told", "[0]"},
		{"given data by a callee", "%s = alloca PTR; %t = alloca i64; store i64 %i, ptr %t; call void @copiesBits(ptr %s, ptr %t); call void @lend(ptr %s)", "told", "told"},
		{"with its text filled", "%s = alloca { [8 x i8], PTR }; call void @llvm.memset.p0.i64(ptr %s, i8 32, i64 %i, i1 false); call void @lend(ptr %s)", "told", "[8]"},
		{"filled", "%s = alloca { [8 x i8], PTR }; call void @llvm.memset.p0.i64(ptr %s, i8 32, i64 16, i1 false); call void @lend(ptr %s)", "told", "told"},
		{"indexed from one short", "%s = alloca { i64, [2 x PTR] }; %at = getelementptr PTR, ptr %s, i64 %i; store PTR %a, ptr %at; call void @lend(ptr %s)", "told", "[8 16]"},
		{"indexed from its data", "%s = alloca { [4 x i64], PTR }; %at = getelementptr PTR, ptr %s, i64 %i; store PTR %a, ptr %at; call void @lend(ptr %s)", "told", "told"},
		{"bytes behind an integer", "%s = alloca [16 x i8]; %n = ptrtoint ptr %s to i64; %at = inttoptr i64 %n to ptr; store PTR %a, ptr %at; call void @collect()", "told", "told"},
		{"new in each round", "br label %loop; loop:; %s = alloca PTR; call void @setsThenCollects(ptr %s, PTR %a)" + read + "; br i1 poison, label %loop, label %end; end:", "told", "[0]"},
		{"kept from each round", "br label %loop; loop:; %s = alloca PTR; call void @lend(ptr %s); br i1 poison, label %loop, label %end; end:", "told", "told"},
		{"set before a setjmp", interior + "store PTR %d, ptr %s; call i32 @_setjmp(ptr @kept)" + read + "; call void @collect()", "told", "promoted"},
		{"set after a setjmp", "%s = alloca PTR; call i32 @_setjmp(ptr @kept)" + read + "; store PTR %a, ptr %s; call void @collect()", "told", "[0]"},
		{"of any size", "%s = alloca PTR, i64 %i; call void @lend(ptr %s)", "told", "told"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if plain, inPlace := fate(t, c.body, rewrite.RelocateRoots), fate(t, c.body, rewrite.FrameRoots); plain != c.plain || inPlace != c.inPlace {
				t.Errorf("got %s and %s, want %s and %s", plain, inPlace, c.plain, c.inPlace)
			}
		})
	}
}

func TestPromotionHasABudget(t *testing.T) {
	const copied = "; call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr @foreign, i64 32000, i1 false)"
	const fetched = "; call void @llvm.memcpy.p0.p0.i64(ptr @foreign, ptr %s, i64 32000, i1 false)"
	const call = "; call void @collect()"
	for body, want := range map[string]string{
		copied + call + fetched:                       "promoted",
		strings.Repeat(copied, 200) + call + fetched:  "told",
		copied + strings.Repeat(call, 2000) + fetched: "told",
	} {
		if got := fate(t, "%s = alloca [4000 x PTR]"+body, rewrite.RelocateRoots); got != want {
			t.Errorf("a body of %d bytes: got %s, want %s", len(body), got, want)
		}
	}
}
