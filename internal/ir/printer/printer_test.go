package printer_test

// How each construct is spelled is tested with the reader, which prints all that it reads.

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantText(t *testing.T, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func read(t *testing.T, source string) (m *ir.Module, bodies []*ir.Func) {
	file, err := reader.Read(source, reader.Options{})
	must(t, err)
	for _, item := range file.Module.Items {
		if g := item.Global; g != nil && g.IsDefinedFunction() {
			bodies = append(bodies, new(ir.Func))
			must(t, file.NewBodyReader().Read(g, bodies[len(bodies)-1]))
		}
	}
	return file.Module, bodies
}

// write prints the bodies last to first if backwards is set, as parallel workers might.
func write(t *testing.T, m *ir.Module, bodies []*ir.Func, options printer.Options, backwards bool) string {
	var out strings.Builder
	w := printer.NewWriter(&out, m, options)
	chunks := make([]printer.Chunk, len(bodies))
	for i, f := range slices.Backward(bodies) {
		if backwards {
			w.NewPrinter().Print(f, &chunks[i])
		}
	}
	for i, f := range bodies {
		if !backwards {
			w.NewPrinter().Print(f, &chunks[i])
		}
		must(t, w.WriteBody(&chunks[i]))
	}
	must(t, w.Finish())
	return out.String()
}

func TestNumbersFollowFirstUseWhateverIsPrintedFirst(t *testing.T) {
	const source = `
define void @a() { call void @b() cold, !x !{i8 1}
  ret void }
define void @b() nounwind { call void @a() hot, !x !{i8 2}
  call void @a() cold, !x !{i8 1}
  ret void }
!4 = !{}`
	const want = `define void @a() {
  call void @b() #1, !x !5
  ret void
}

; Function Attrs: nounwind
define void @b() #0 {
  call void @a() #2, !x !6
  call void @a() #1, !x !5
  ret void
}

attributes #0 = { nounwind }
attributes #1 = { cold }
attributes #2 = { hot }

!4 = !{}
!5 = !{i8 1}
!6 = !{i8 2}
`
	for _, backwards := range []bool{false, true} {
		m, bodies := read(t, source)
		wantText(t, want, write(t, m, bodies, printer.Options{}, backwards))
	}
}

func TestOnlyDeclarationsInUseAreAdded(t *testing.T) {
	m, bodies := read(t, "define ptr @a() { ret ptr null } define ptr @b() { ret ptr null }")
	signature := m.Types.Function(ir.Void, true, ir.I8)
	m.Declare("unused", signature)
	for _, f := range bodies {
		f.SetArg(f.First(f.Entry()), 0, f.Address(m.Declare("new one", signature, m.Attrs.Of("immarg"))))
	}
	wantText(t, `define ptr @a() {
  ret ptr @"new one"
}

define ptr @b() {
  ret ptr @"new one"
}

declare void @"new one"(i8 immarg, ...)
`, write(t, m, bodies, printer.Options{}, true))
}

func TestPrototypeOption(t *testing.T) {
	m, _ := read(t, "declare fastcc noalias ptr @f(ptr nonnull) cold")
	options := printer.Options{Prototype: func(g *ir.Global) ir.Prototype { return ir.Prototype{ParamAttrs: g.ParamAttrs} }}
	wantText(t, "declare ptr @f(ptr nonnull)\n", write(t, m, nil, options, false))
}

func TestDefaultAlignFollowsTheLayout(t *testing.T) {
	for heading, want := range map[string]string{
		``:                             "alloca i64, align 8\n",
		`target datalayout = "i64:16"`: "alloca i64, align 2\n",
		`target triple = "msp430"`:     "alloca i64, align 2\n",
	} {
		m, bodies := read(t, heading+" define void @f() { alloca i64 ret void }")
		if got := write(t, m, bodies, printer.Options{DefaultAlign: true}, false); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestTextForPeople(t *testing.T) {
	_, bodies := read(t, `
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
define void @f(ptr addrspace(1) %base, ptr addrspace(1) %7) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) null, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %base, ptr addrspace(1) %7) ]
  %9 = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1) #0, !x !{}
  ret void
}
attributes #0 = { nounwind }`)
	var p printer.Printer
	f := bodies[0]
	p.Number(f)
	relocate := slices.Collect(f.Instrs(f.Entry()))[1]
	wantText(t, "%2 = call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1) nounwind, !x !{} ; (%base, %0)", p.Instr(relocate))
	wantText(t, "%2 %1", p.Value(relocate)+" "+p.Block(f.Entry()))
}

type brokenWriter struct{ error }

func (w brokenWriter) Write([]byte) (int, error) { return 0, w.error }

func TestWriteErrorsAreReturned(t *testing.T) {
	m, _ := read(t, "declare void @f()")
	full := errors.New("full")
	if err := printer.NewWriter(brokenWriter{full}, m, printer.Options{}).Finish(); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
