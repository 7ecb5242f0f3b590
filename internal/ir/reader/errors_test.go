package reader_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

func position(err error) (offset int, located bool) {
	var fault *diag.Diagnostic
	if !errors.As(err, &fault) {
		return 0, false
	}
	return int(fault.Pos), true
}

func describe(source string, err error) string {
	offset, _ := position(err)
	at := (&diag.Locator{Source: source}).Locate(diag.Pos(offset))
	return fmt.Sprintf("%d:%d: %v\n%s", at.Line, at.Column, err, at.Excerpt())
}

// inBody puts instructions in a function.
func inBody(code string) string {
	return "declare void @g()\ndefine void @f(i32 %i, ptr %p) {\n  " + code + "\n  ret void\n}\n"
}

func TestErrors(t *testing.T) {
	// Each source has a » where its error must point.
	for _, c := range []struct{ source, message string }{
		{"»int main() {}", "expected a definition or declaration"},
		{"@g = global i8 »“1”", "unexpected character"},
		{"@g = global i8»", "cut short"},
		{"@g =»", "cut short"},
		{"»/* open", "never closed"},
		{"source_filename = »\"a", "never closed"},
		{"source_filename = »\"a\ntarget triple = \"x86_64\"\n", "not closed on its line"},
		{inBody("call void @g() [ »\"deopt() ]") + "attributes #0 = { \"a\" }", "not closed on its line"},
		{"define void @f() »{\n  ret void\n\ndefine void @g() {\n  ret void\n}", "never closed"},
		{"define void @f() { »}", "at least one block"},
		{"target datalayout = »\"p:x\"", "malformed entry"},
		{"@g = global i8 0\n»@g = global i8 1", "defined twice"},
		{"@1 = global i8 0\n»@0 = global i8 1", "out of order"},
		{"@g = global ptr »@h", "undefined global '@h'"},
		{"@g = global i8 0, »comdat", "undefined comdat '$g'"},
		{"@g = external global »%t", "undefined type '%t'"},
		{"!0 = !{»!1}", "undefined metadata '!1'"},
		{"!0 = !{}\n»!0 = !{}", "defined twice"},
		{"!0 = !DILocation(line: 1 »column: 2)", "expected ',' or ')'"},
		{"!0 = !DILocation(line: », column: 2)", "value of a metadata field"},
		{"!0 = !DILocation(line: 1\n»!1 = !{}", "expected ',' or ')'"},
		{"»%t = type { %t }", "contains itself"},
		{"@g = external global %t\n»%t = type i8", "defined before it is used"},
		{"@g = external global ptr»*", "write ptr"},
		{"@g = external global »i0", "from 1 to"},
		{"@g = external global »<0 x i8>", "one or more lanes"},
		{"@g = global [2 x i8] »[i8 1]", "has 1 members"},
		{"@g = global [1 x i8] [»i16 1]", "this member has type 'i16'"},
		{"@g = global [1 x i8] »c\"ab\"", "has type '[2 x i8]'"},
		{"@g = global float »1", "a value of type 'float'"},
		{"@g = global i8 »add (i8 1)", "wrong number of operands"},
		{"@g = global i8 0, align »3", "power of two"},
		{"@g = global ptr »blockaddress(@f, %b)\ndeclare void @f()", "must name a function that this module defines"},
		{"@x = global ptr »blockaddress(@f, %b)\n" + inBody(""), "has no block '%b'"},
		{"attributes #0 = { cold\n»declare void @f()", "expected '}'"},
		{inBody("%a = add i32 »%b, 1"), "undefined value '%b'"},
		{inBody("br label »%b\nc:"), "undefined block '%b'"},
		{inBody("%a = add i64 »%i, 1"), "has type 'i32', but 'i64'"},
		{inBody("%a = add i64 »%b, 1\n%b = add i32 1, 1"), "defined below with type 'i32'"},
		{inBody("»%i = add i32 1, 1"), "defined twice"},
		{inBody("»%0 = add i32 1, 1"), "next free one is 1"},
		{inBody("»%a = call void @g()"), "gives no value"},
		{inBody("call void @g()\n»b:"), "does not end in a terminator"},
		{inBody("call void (i8) »@g()"), "has 0 arguments"},
		{inBody("call void @g(»...)"), "musttail"},
		{inBody("%a = extractvalue { i8 } undef, »1"), "has no member 1"},
		{inBody("%a = icmp »oeq i32 1, 1"), "an operation that icmp has"},
		{inBody("call void @g(), !dbg »!\"a\""), "a metadata node"},
		{inBody("%a = landingpad i8 »filter ptr null"), "takes an array"},
		{inBody("call void @g(metadata !{i32 »%i})"), "is a local value"},
		{"declare »nounwind void @f()", "attribute of a function"},
		{"declare ptr @f() »nonnull", "attribute of a parameter or a result"},
		{"declare void @f(ptr byval»)", "argument of byval"},
		{"declare void @f(ptr dereferenceable(»all))", "number of bytes"},
		{"@g = private »hidden global i8 0", "cannot be hidden"},
		{"@g = global i8 0 »align 4", "needs a comma"},
		{inBody("call void @g(label »%i)"), "has no block '%i'"},
		{"target datalayout = »\"" + strings.Repeat("i8:8-", 1000) + "e\"", "longer than 4096 bytes"},
		{"»\x1b[1mdeclare void @f()", "colour code"},
		{inBody("»#debug(i32 1)"), "a debug record"},

		// Mistyped words, where an unknown attribute could stand.
		{"declare »voi @f()", "unknown word 'voi'"},
		{"declare noundef »int @f()", "unknown word 'int'"},
		{"define »internl void @f() { ret void }", "did you mean 'internal'"},
		{"define fastcc »internal void @f() { ret void }", "out of place"},
		{"declare »declare void @f()", "out of place"},
		{"declare void @f(ptr »nocaptrue)", "did you mean 'nocapture'"},
		{"declare void @f(ptr »i32)", "missing comma"},
		{"declare void @f() »NoUnwind", "did you mean 'nounwind'"},
		{"declare void @f() »GC \"statepoint-example\"", "did you mean 'gc'"},
		{"declare void @f() »personalty ptr @f", "did you mean 'personality'"},
		{"declare void @f() »personal ptr @f", "unknown word 'personal'"},
		{"attributes #0 = { cold »nounwnd }", "did you mean 'nounwind'"},
		{"@g = »privat global i8 0", "or a linkage"},
		{"@g = »globl i8 0", "'global', 'constant'"},
		{"@g = thread_local(»fast) global i8 0", "'localdynamic'"},
		{"@g = global i8 0, »algn 4", "did you mean 'align'"},
		{"@g = global i8 0, »aligned 4", "unknown property"},
		{"$c = comdat »all", "selection kind"},
		{inBody("call void @g(ptr »nul)"), "unknown word 'nul'"},
		{inBody("call void @g(ptr nonnull »gep inbounds (i8, ptr @g, i8 1))"), "unknown word 'gep'"},
		{inBody("call »int %p()"), "unknown word 'int'"},
		{inBody("call »pointer addrspace(1) @g()"), "unknown word 'pointer'"},
		{inBody("invoke void @g() »too label %a unwind label %b"), "unknown word 'too'"},
		{inBody("call void @g() future\n»stor i32 1, ptr %p"), "expected an instruction"},
		{inBody("call void @g(i64 future »%i)"), "has type 'i32'"},
		{inBody("call void asm »volatile \"\", \"\"()"), "assembly code in quotes"},
	} {
		want := strings.Index(c.source, "»")
		source := strings.Replace(c.source, "»", "", 1)
		_, err := reprint(source, reader.Options{})
		if err == nil {
			t.Errorf("no error in:\n%s", c.source)
		} else if got, _ := position(err); got != want || !strings.Contains(err.Error(), c.message) {
			t.Errorf("want %q in:\n%s\ngot %s", c.message, c.source, describe(source, err))
		}
	}
}

func lines(n int, line func(i int) string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	nested := func(opening, core, closing string, depth int) string {
		return strings.Repeat(opening, depth) + core + strings.Repeat(closing, depth)
	}
	const deep, tooDeep = 100_000, "nested more than 1000 levels"
	for name, c := range map[string]struct{ source, message string }{
		"struct":                      {"@g = external global " + nested("{", "i8", "}", deep), tooDeep},
		"array":                       {inBody("alloca " + nested("[1 x ", "i8", "]", deep)), tooDeep},
		"function type":               {"@g = external global " + nested("i8 (", "i8", ")*", deep), tooDeep},
		"target type":                 {"@g = external global " + nested(`target("t", `, "i8", ")", deep), tooDeep},
		"named types":                 {lines(2000, func(i int) string { return fmt.Sprintf("%%t%d = type { %%t%d }", i, i+1) }) + "%t2000 = type {}", tooDeep},
		"named types, inner first":    {"%t0 = type {}\n" + lines(2000, func(i int) string { return fmt.Sprintf("%%t%d = type { [1 x %%t%d] }", i+1, i) }), tooDeep},
		"named types in literal ones": {lines(2000, func(i int) string { return fmt.Sprintf("%%t%d = type { { %%t%d } }", i, i+1) }) + "%t2000 = type {}", tooDeep},
		"typed pointer":               {inBody("alloca i8" + strings.Repeat("*", deep)), tooDeep},
		"attribute":                   {"declare void @f() memory" + nested("(", "", ")", deep), tooDeep},
		"expression":                  {inBody("store i8 " + nested("add (i8 1, i8 ", "1", ")", deep) + ", ptr %p"), tooDeep},
		"tuple":                       {"!0 = " + nested("!{", "", "}", deep), tooDeep},
		"node":                        {inBody("#dbg_value(" + nested("!A(a: ", "1", ")", deep) + ")"), tooDeep},
		"doubling type names": {
			"%t0 = type i8\n" + lines(60, func(i int) string { return fmt.Sprintf("%%t%d = type [1 x { %%t%d, %%t%[2]d }]", i+1, i) }),
			"stands for more than 4096 bytes",
		},
		"deep and wide type": {
			"@g = external global " + nested("{", `target("`+strings.Repeat("x", 1<<20)+`")`, "}", 900), "types take more than",
		},
		"deep and wide constant": {
			"@g = global i8 " + nested("add (i8 1, i8\t", strings.Repeat("1", 1<<20), ")", 900), "too large for how deeply it is nested",
		},
	} {
		if _, err := reprint(c.source, reader.Options{}); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: got error %v, want %q", name, err, c.message)
		}
	}
	mustReprint(t, "@g = external global "+nested("{", "i8", "}", 999), reader.Options{})
	// A pointer ends a chain.
	mustReprint(t, lines(2000, func(i int) string { return fmt.Sprintf("%%t%d = type { %%t%d* }", i, (i+1)%2000) }), reader.Options{})
}

func TestSparseMetadataNumbersTakeLittleMemory(t *testing.T) {
	source := lines(16, func(i int) string { return fmt.Sprintf("!%d = !{}", 1<<(16+i)) })
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	mustReprint(t, source, reader.Options{})
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 16<<20 {
		t.Errorf("16 nodes took %d bytes", after.TotalAlloc-before.TotalAlloc)
	}
}

func TestMessagesStayShort(t *testing.T) {
	_, err := reprint("@g = global {"+strings.Repeat("i8, ", 10_000)+"i8} 1", reader.Options{})
	if err == nil || len(err.Error()) > 500 {
		t.Errorf("got a message of %d bytes", len(fmt.Sprint(err)))
	}
}
