// Package irtest gives the tests of one phase a function to work on.
package irtest

import (
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
)

// In the text of a test, and in what it is shown, PTR stands for a GC pointer.
const short, long = "PTR", "ptr addrspace(1)"

const declarations = `
declare void @collect()
declare void @lend(ptr)
declare PTR @make()
declare void @use(PTR) "gc-leaf-function"
declare i32 @personality(...)
`

// A Func is the function @f of a test, under the default collector.
type Func struct {
	*gc.Func
	Policy safepoints.Policy
	Found  *safepoints.Survey

	t    *testing.T
	file *reader.File
}

// Parse reads and verifies a module, which may call @collect, @lend, @make and the leaf @use.
func Parse(t *testing.T, text string) *Func {
	t.Helper()
	file, err := reader.Read(strings.ReplaceAll(text+declarations, short, long), reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := &Func{t: t, file: file, Policy: safepoints.Policy{Leaves: gc.NewLeaves(file.Module, nil)}}
	body := &ir.Func{}
	if isRead := f.ReadBody(file.Module.Global("@f"), body); !isRead {
		t.FailNow()
	}
	f.Func = gc.Manage(body, gc.Default)
	f.Found = f.Policy.Survey(f.Func)
	return f
}

// ReadBody reads and verifies any function of the module.
func (f *Func) ReadBody(g *ir.Global, body *ir.Func) bool {
	err := f.file.NewBodyReader().Read(g, body)
	if err == nil {
		err = new(verify.Verifier).Function(body)
	}
	if err != nil {
		f.t.Error(err)
	}
	return err == nil
}

// Contract returns the analysis of the module, all of whose functions have the default collector.
func (f *Func) Contract() *contract.Module {
	return &contract.Module{
		IR: f.Module, Policy: f.Policy, StrategyOf: func(*ir.Global) *gc.Strategy { return gc.Default },
		ReadInitializer: f.file.NewBodyReader().Initializer,
		EachBody: func(functions []*ir.Global, visit func(int, *ir.Func)) {
			for i, g := range functions {
				if body := new(ir.Func); f.ReadBody(g, body) {
					visit(i, body)
				}
			}
		},
	}
}

// Value returns the value of this name.
func (f *Func) Value(name string) ir.Value {
	f.t.Helper()
	v, _ := f.Lookup(name)
	if v == 0 {
		f.t.Fatalf("there is no %%%s", name)
	}
	return v
}

// Names returns the names of values, with spaces between them.
func (f *Func) Names(values []ir.Value) string {
	names := make([]string, len(values))
	for i, v := range values {
		names[i] = f.Name(v)
	}
	return strings.Join(names, " ")
}

// Text verifies the function as it is now, and returns its labels and instructions, one to a line.
func (f *Func) Text() string {
	f.t.Helper()
	body := f.Func.Func
	err := body.Check()
	if err == nil {
		err = new(verify.Verifier).Function(body)
	}
	if err != nil {
		f.t.Fatal(err)
	}
	var text printer.Printer
	text.Number(body)
	var lines []string
	for _, b := range f.Blocks() {
		lines = append(lines, text.Block(b)[1:]+":")
		for v := range f.Instrs(b) {
			lines = append(lines, text.Instr(v))
		}
	}
	return strings.ReplaceAll(strings.Join(lines, "\n"), long, short)
}

// Expect fails the test unless the text has the pieces in this order.
func (f *Func) Expect(pieces ...string) {
	f.t.Helper()
	text := f.Text()
	rest := text
	for _, piece := range pieces {
		_, after, found := strings.Cut(rest, piece)
		if !found {
			f.t.Fatalf("%q is not in its place in:\n%s", piece, text)
		}
		rest = after
	}
}

// ExpectCount fails the test unless the text has a piece so many times.
func (f *Func) ExpectCount(piece string, want int) {
	f.t.Helper()
	if text := f.Text(); strings.Count(text, piece) != want {
		f.t.Errorf("want %q %d times in:\n%s", piece, want, text)
	}
}
