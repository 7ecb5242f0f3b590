package offload_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/tool/offload"
)

var labelled = []string{"captures", "dataenv", "lambda", "mapper", "members", "strided"}

func analyze(t testing.TB, source string) *offload.Report {
	t.Helper()
	report, err := offload.Analyze(source)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, source)
	}
	return report
}

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// tables has the fields of the labelled files. Raw messages tell null from absent.
type tables struct {
	Calls []struct {
		Function    string
		RuntimeCall string `json:"runtime_call"`
		Entries     []struct {
			Name, Size, Offset, Mapper json.RawMessage
			MemberOf                   json.RawMessage `json:"member_of"`
			Flags                      []string
			Dims                       []map[string]json.RawMessage
		}
	}
}

func TestLabelledTables(t *testing.T) {
	for _, name := range labelled {
		t.Run(name, func(t *testing.T) {
			report := analyze(t, readFile(t, name+".ll"))
			var out bytes.Buffer
			if err := report.WriteJSON(&out); err != nil {
				t.Fatal(err)
			}
			var got, want tables
			if err := json.Unmarshal(out.Bytes(), &got); err != nil {
				t.Fatal(err)
			}
			if err := json.Unmarshal([]byte(readFile(t, name+".json")), &want); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
			checkNoWarnings(t, report)
		})
	}
}

func checkNoWarnings(t *testing.T, report *offload.Report) {
	t.Helper()
	for _, warning := range report.Warnings {
		t.Errorf("warning: %s", warning.Message)
	}
}

// keeps reports whether an optimized call has the flags and all the constants of a plain one.
func keeps(plain, optimized *offload.Call) bool {
	kept := func(a, b offload.Quantity) bool { return !a.IsConstant || a == b }
	sameDim := func(a, b offload.Dim) bool {
		return kept(a.Offset, b.Offset) && kept(a.Count, b.Count) && kept(a.Stride, b.Stride)
	}
	return plain.RuntimeCall == optimized.RuntimeCall && kept(plain.TripCount, optimized.TripCount) &&
		(plain.Location == nil || optimized.Location == nil || *plain.Location == *optimized.Location) &&
		slices.EqualFunc(plain.Entries, optimized.Entries, func(a, b offload.Entry) bool {
			return a.Type != nil && b.Type != nil && *a.Type == *b.Type && a.Mapper == b.Mapper &&
				kept(a.Size, b.Size) && kept(a.Offset, b.Offset) && slices.EqualFunc(a.Dims, b.Dims, sameDim)
		})
}

// checkAgreement pairs calls both ways, since inlining copies and moves them.
func checkAgreement(t *testing.T, plain, optimized *offload.Report) {
	t.Helper()
	checkNoWarnings(t, optimized)
	if len(plain.Calls) == 0 {
		t.Error("no calls")
	}
	for _, o := range optimized.Calls {
		if !slices.ContainsFunc(plain.Calls, func(p *offload.Call) bool { return keeps(p, o) }) {
			t.Errorf("no call at -O0 is like %+v", *o)
		}
	}
	for _, p := range plain.Calls {
		if !slices.ContainsFunc(optimized.Calls, func(o *offload.Call) bool { return keeps(p, o) }) {
			t.Errorf("no optimized call is like %+v", *p)
		}
	}
}

func TestOptimizedTablesAgree(t *testing.T) {
	for _, name := range labelled {
		t.Run(name, func(t *testing.T) {
			checkAgreement(t, analyze(t, readFile(t, name+".ll")), analyze(t, readFile(t, name+".O2.ll")))
		})
	}
}

func TestCapturedExpressions(t *testing.T) {
	call := analyze(t, readFile(t, "captures.ll")).Calls[0]
	var got []string
	for _, e := range call.Entries {
		got = append(got, e.Captured)
	}
	got = append(got, call.TripCount.String(), call.Entries[2].Size.String())
	want := []string{"", "", "", "", "chunk + 1", "hi > 4", "teams + 1", "2 * teams", "hi - lo - 2", "8 * hi"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// module wraps a body whose CALL passes a table of one entry: %object, and the size in %sizes.
func module(body string) string {
	return `
@types = constant [1 x i64] [i64 1]
@eight = constant [2 x i64] [i64 8, i64 16]
@changing = global [1 x i64] [i64 8]
@replaceable = weak constant [1 x i64] [i64 8]
@kept = global ptr null
declare void @__tgt_target_data_update_mapper(ptr, i64, i32, ptr, ptr, ptr, ptr, ptr, ptr)
declare void @unknown(ptr)
declare void @reads(ptr) memory(read)
declare i32 @setjmp(ptr) returns_twice
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.masked.scatter.v1i64.v1p0(<1 x i64>, <1 x ptr>, <1 x i1>)
define void @f(i1 %c, i1 %d, i64 %n, ptr %p) {
entry:
  %object = alloca [64 x i8]
  %bases = alloca [1 x ptr]
  %sizes = alloca [2 x i64]
  %other = alloca [2 x i64]
  store ptr %object, ptr %bases
` + strings.ReplaceAll(body, "CALL", callWith("%sizes")) + "\nret void\n}\n"
}

func callWith(sizes string) string {
	return "call void @__tgt_target_data_update_mapper(ptr null, i64 -1, i32 1, ptr %bases, ptr %bases, ptr " + sizes + ", ptr @types, ptr null, ptr null)"
}

func TestNeverGuesses(t *testing.T) {
	const eight = "store i64 8, ptr %sizes\n"
	for _, test := range []struct{ name, body, size, warning string }{
		{"a store", eight + "CALL", "8", ""},
		{"no store", "CALL", "", "nothing is seen to write it"},
		{"undef", "store i64 undef, ptr %sizes\nCALL", "", "not known"},
		{"one path", "br i1 %c, label %a, label %b\na:\n" + eight + "br label %b\nb:\nCALL", "", "depends on the path"},
		{"overwritten on one path", eight + "br i1 %c, label %a, label %b\na:\nstore i64 4, ptr %sizes\nbr label %b\nb:\nCALL", "", "depends on the path"},
		{"equal on both paths", "br i1 %c, label %a, label %b\na:\n" + eight + "br label %z\nb:\n" + eight + "br label %z\nz:\nCALL", "8", ""},
		{"the same condition", "br i1 %c, label %a, label %b\na:\n" + eight + "br label %b\nb:\nbr i1 %c, label %y, label %z\ny:\nCALL\nbr label %z\nz:", "8", ""},
		{"the same condition, after a shared tail", "br i1 %c, label %a, label %b\na:\n" + eight + "br i1 %d, label %tail, label %x\nb:\nbr i1 %d, label %tail, label %x\ntail:\nbr label %x\nx:\nbr i1 %c, label %y, label %z\ny:\nCALL\nbr label %z\nz:", "8", ""},
		{"the opposite condition", "br i1 %c, label %a, label %b\na:\n" + eight + "br label %b\nb:\nbr i1 %c, label %z, label %y\ny:\nCALL\nbr label %z\nz:", "", "depends on the path"},
		{"another condition", "br i1 %c, label %a, label %b\na:\n" + eight + "br label %b\nb:\nbr i1 %d, label %y, label %z\ny:\nCALL\nbr label %z\nz:", "", "depends on the path"},
		{"a later store in a loop", eight + "br label %a\na:\nCALL\nstore i64 4, ptr %sizes\nbr i1 %c, label %a, label %z\nz:", "", "a loop may change it"},
		{"a later escape in a loop", "br label %a\na:\n" + eight + "store i64 0, ptr %p\nCALL\nstore ptr %sizes, ptr @kept\nbr i1 %c, label %a, label %z\nz:", "", "escapes"},
		{"passed to a call", eight + "call void @unknown(ptr %sizes)\nCALL", "", "escapes"},
		{"passed to a reader", eight + "call void @reads(ptr %sizes)\nCALL", "8", ""},
		{"an unrelated call", eight + "call void @unknown(ptr %other)\nCALL", "8", ""},
		{"escapes afterwards", eight + "call void @unknown(ptr null)\nCALL\ncall void @unknown(ptr %sizes)", "8", ""},
		{"escapes inside another object", eight + "store ptr %sizes, ptr %other\ncall void @unknown(ptr %other)\nCALL", "", "escapes"},
		{"escapes as an integer", eight + "%i = ptrtoint ptr %sizes to i64\n%j = xor i64 %i, %n\n%q = inttoptr i64 %j to ptr\nstore i64 1, ptr %q\nCALL", "", "escapes"},
		{"a variable index", eight + "%q = getelementptr i64, ptr %sizes, i64 %n\nstore i64 1, ptr %q\nCALL", "", "escapes"},
		{"a selected address", eight + "%q = select i1 %c, ptr %sizes, ptr %other\nstore i64 1, ptr %q\nCALL", "", "escapes"},
		{"a scatter", eight + "%q = insertelement <1 x ptr> poison, ptr %sizes, i32 0\ncall void @llvm.masked.scatter.v1i64.v1p0(<1 x i64> <i64 1>, <1 x ptr> %q, <1 x i1> <i1 true>)\nCALL", "", "escapes"},
		{"an atomic", eight + "atomicrmw add ptr %sizes, i64 1 monotonic\nCALL", "", "escapes"},
		{"setjmp", eight + "call i32 @setjmp(ptr %p)\nCALL\nstore i64 4, ptr %sizes", "", "cannot recover"},
		{"one byte overwritten", eight + "store i8 1, ptr %sizes\nCALL", "", "in pieces"},
		{"loaded but never stored", "load i64, ptr %sizes\nCALL", "", "nothing is seen"},
		{"a copy of a constant", "call void @llvm.memcpy.p0.p0.i64(ptr %sizes, ptr getelementptr (i8, ptr @eight, i64 8), i64 8, i1 false)\nCALL", "16", ""},
		{"a copy of variable length", eight + "call void @llvm.memcpy.p0.p0.i64(ptr %sizes, ptr @eight, i64 %n, i1 false)\nCALL", "", "not known"},
		{"a memset", "call void @llvm.memset.p0.i64(ptr %sizes, i8 0, i64 16, i1 false)\nCALL", "0", ""},
		{"a vector", "%v = insertelement <2 x i64> <i64 0, i64 3>, i64 %n, i32 0\n%w = shl <2 x i64> %v, splat (i64 2)\n%x = shufflevector <2 x i64> %w, <2 x i64> poison, <2 x i32> <i32 1, i32 0>\nstore <2 x i64> %x, ptr %sizes\nCALL", "12", ""},
		{"an expression", "%a = sub i64 7, %n\n%b = sdiv i64 %a, 2\n%s = mul i64 %b, 4\nstore i64 %s, ptr %sizes\nCALL", "4 * ((7 - %n) / 2)", ""},
		{"a division by zero", "%s = sdiv i64 8, 0\nstore i64 %s, ptr %sizes\nCALL", "8 / 0", ""},
		{"a global variable", callWith("@changing"), "", "not a constant"},
		{"a weak constant", callWith("@replaceable"), "", "not a constant"},
		{"a parameter", callWith("%p"), "", "outside this function"},
		{"a null array", callWith("null"), "", "is null"},
		{"a short array", callWith("getelementptr (i8, ptr @eight, i64 16)"), "", "beyond the end"},
		{"the whole object", "store i64 64, ptr %sizes\nCALL", "64", ""},
		{"more than the object", "store i64 65, ptr %sizes\nCALL", "65", "outside its base object"},
		{"a negative size", "store i64 -4, ptr %sizes\nCALL", "-4", "negative"},
	} {
		t.Run(test.name, func(t *testing.T) {
			call := analyze(t, module(test.body)).Calls[0]
			if got := call.Entries[0].Size.String(); got != test.size {
				t.Errorf("size %q, want %q", got, test.size)
			}
			if got := strings.Join(call.Warnings, "\n"); !strings.Contains(got, test.warning) || test.warning == "" && got != "" {
				t.Errorf("warnings %q, want %q", got, test.warning)
			}
		})
	}
}

// A function with thousands of regions must fit in the budget of work.
func TestLongFunction(t *testing.T) {
	const regions = 3000
	var body strings.Builder
	for i := range regions {
		body.WriteString(strings.NewReplacer("#", fmt.Sprint(i)).Replace(`
  %s# = alloca i64
  br i1 %c, label %loop#, label %after#
loop#:
  store i64 8, ptr %s#
  call void @unknown(ptr %other)
  ` + callWith("%s#") + `
  br i1 %d, label %loop#, label %after#
after#:`))
	}
	report := analyze(t, module(body.String()))
	if len(report.Calls) != regions || len(report.Warnings) > 0 {
		t.Errorf("%d calls and %d warnings, want %d and none", len(report.Calls), len(report.Warnings), regions)
	}
}

func TestIntricateFunctionGetsAWarning(t *testing.T) {
	const depth = 3000
	var body strings.Builder
	for i := range depth {
		fmt.Fprintf(&body, "br label %%in%d\nin%[1]d:\n", i)
	}
	body.WriteString("CALL\n")
	for i := depth - 1; i >= 0; i-- {
		fmt.Fprintf(&body, "br i1 %%c, label %%in%d, label %%out%[1]d\nout%[1]d:\n", i)
	}
	call := analyze(t, module(body.String())).Calls[0]
	if call.Entries != nil || !strings.Contains(strings.Join(call.Warnings, ""), "too intricate") {
		t.Errorf("got %+v", *call)
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, name := range labelled {
		f.Add(readFile(f, name+".O2.ll"))
	}
	f.Add(module("store i64 8, ptr %sizes\nCALL"))
	f.Fuzz(func(t *testing.T, source string) {
		report, err := offload.Analyze(source)
		if err != nil {
			return
		}
		var out bytes.Buffer
		if err := report.WriteJSON(&out); err != nil || !json.Valid(out.Bytes()) {
			t.Errorf("bad JSON: %v", err)
		}
		if err := report.WriteTable(io.Discard); err != nil {
			t.Error(err)
		}
	})
}
