package llirconv_test

import (
	"bytes"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/asm"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/llirconv"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/workload"
)

// run returns the output, or else the first error with its line, and the reader that was used.
func run(t *testing.T, source string, config pipeline.Config, choice pipeline.Reader) (string, pipeline.Reader, error) {
	t.Helper()
	located := func(d *diag.Diagnostic) error {
		return fmt.Errorf("line %d: %w", (&diag.Locator{Source: source}).Locate(d.Pos).Line, d)
	}
	config.Reader, config.CheckGraph = choice, true
	input, err := pipeline.Load(source, &config)
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return "", choice, located(d)
	} else if err != nil {
		t.Fatalf("an error without a position: %v", err)
	}
	var out strings.Builder
	if report, err := pipeline.Run(t.Context(), input, &out, &config); err != nil {
		return "", input.Reader, located(report.Diagnostics[0])
	}
	return out.String(), input.Reader, nil
}

func ownInputs(t *testing.T) map[string]string {
	inputs := map[string]string{}
	for _, name := range []string{"instructions.ll", "managed.ll"} {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		inputs[name] = string(text)
		inputs["CRLF "+name] = strings.ReplaceAll(string(text), "\n", "\r\n")
	}
	// Neither reader checks what a pointer points to, so any pointee will do.
	typed := strings.NewReplacer("ptr addrspace(1)", "i8 addrspace(1)*", "ptr %", "i8* %", "personality ptr", "personality i8*")
	for _, name := range workload.SyntheticNames() {
		text, err := workload.Synthetic(name, 0.005, 1)
		if err != nil {
			t.Fatal(err)
		}
		inputs[name] = typed.Replace(string(text))
	}
	return inputs
}

func TestReadersAgree(t *testing.T) {
	waiving := pipeline.DefaultConfig()
	waiving.Diagnostics.TreatAll(diag.Shown)
	upgrading := waiving
	upgrading.Upgrade = true
	configs := map[string]pipeline.Config{"print": {}, "rewrite": waiving, "upgrade": upgrading}
	for name, source := range ownInputs(t) {
		for mode, config := range configs {
			t.Run(name+"/"+mode, func(t *testing.T) {
				want, _, err := run(t, source, config, pipeline.NativeReader)
				if err != nil {
					t.Fatal(err)
				}
				got, used, err := run(t, source, config, pipeline.LlirReader)
				if err != nil || used != pipeline.LlirReader {
					t.Fatalf("read by %v: %v", used, err)
				}
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("-native +llir:\n%s", diff)
				}
			})
		}
	}
}

// Passes break ties by id, and diagnostics need positions.
func TestReadersAgreeOnOrderAndPositions(t *testing.T) {
	locals := func(f *ir.Func) (list []string) {
		for v := range ir.Value(f.NumValues()) {
			if f.Op(v).IsLocal() {
				list = append(list, fmt.Sprint(f.Op(v), f.Name(v), f.Pos(v), f.BlockOf(v)))
			}
		}
		for _, b := range f.Blocks() {
			list = append(list, fmt.Sprint(b, f.BlockPos(b), f.Preds(b), f.IsAddressed(b)))
		}
		return list
	}
	for name, source := range ownInputs(t) {
		file, err := reader.Read(source, reader.Options{})
		if err != nil {
			t.Fatal(name, err)
		}
		module, err := llirconv.Parse(file)
		if err != nil {
			t.Fatal(name, err)
		}
		var want, got ir.Func
		native, converted := file.NewBodyReader(), module.NewBodyReader()
		for _, g := range (&pipeline.Input{Module: file.Module}).Functions() {
			if err := errors.Join(native.Read(g, &want), converted.Read(g, &got)); err != nil {
				t.Fatal(name, err)
			}
			if diff := cmp.Diff(locals(&want), locals(&got)); diff != "" {
				t.Errorf("%s, %s: -native +llir:\n%s", name, g.Ref, diff)
			}
		}
	}
}

// function puts an instruction on line 2.
func function(instruction string) string {
	return "define void @f(i32* %p, <2 x i32>* %v) {\n  " + instruction + "\n  ret void\n}\n"
}

func TestAutoFallsBackAndLlirSaysWhy(t *testing.T) {
	var logged bytes.Buffer
	log.SetOutput(&logged)
	defer log.SetOutput(os.Stderr)
	for _, test := range []struct{ source, why string }{
		{function("atomicrmw add i32* %p, i32 1 monotonic, align 64"), "line 2: llir would alter the alignment of this atomicrmw: it drops 'align'"},
		{function("cmpxchg i32* %p, i32 1, i32 2 monotonic monotonic, align 64"), "line 2: llir would alter the alignment"},
		{function(`call void asm unwind "", ""()`), "line 2: llir would alter an operand of this call: it drops 'unwind'"},
		{function("fneg double 0x7FF8000000000001"), "line 2: llir would alter an operand of this fneg: it does not keep every bit"},
		{function("fneg <1 x half> <half 0xH7E01>"), "line 2: llir would alter an operand"},
		{function("fneg fp128 0xL7FFF8000000000000000000000000001"), "line 2: llir would alter an operand"},
		{function("fneg half 1.0e10"), "llir would round the constant 'half 1.0e10'"},
		{function("call cc 1 void @f(i32* %p, <2 x i32>* %v)"), "line 2: llir would alter the signature, attributes or bundles"},
		{function("add i1 -1, 0"), "line 2: llir cannot handle this"},
		{function("load i32, ptr %p"), "line 2: llir does not expect 'ptr'"},
		{function("%\"42\" = add i32 0, 0\n add i32 %\"42\", 0"), "line 2: llir cannot find an instruction"},
		{function("call void @llvm.assume(i1 true)"), "line 2: llir refuses the module"},
		{function("getelementptr <2 x i32>, <2 x i32>* %v, i64 0, i64 1"), "line 2: llir would log"},
		{"%t = type { i8, [1 x <2 x i8>] }\n@g = global i8* getelementptr (%t, %t* null, i64 0, i32 1, i64 0, i64 1)", "line 2: llir would log"},
		{"%a = type { i8* }\n%b = type %a", "line 2: llir mistakes a type"},
		{"@g = external global i8" + strings.Repeat("*", 100), "line 1: this is nested too deeply"},
		{"@g = external global i8" + strings.Repeat(" addrspace(1)*", 100), "line 1: this is nested too deeply"},
		{"@g = external global i8" + strings.Repeat("()*", 100), "line 1: this is nested too deeply"},
		{"@g = external global " + strings.Repeat("{", 100) + "i8*" + strings.Repeat("}", 100), "line 1: this is nested too deeply"},
		{function("add i32 0, " + strings.Repeat("1", 2000)), "line 2: a number of more than"},
		{"define void @f() {\nbr label %b\nb:\n" + strings.Repeat("freeze i8* blockaddress(@f, %b)\n", 1001) + "ret void\n}", "too many for llir"},
	} {
		t.Run(test.why, func(t *testing.T) {
			config := pipeline.Config{SkipVerify: true}
			if _, _, err := run(t, test.source, config, pipeline.NativeReader); err != nil {
				t.Fatal(err)
			}
			if _, _, err := run(t, test.source, config, pipeline.LlirReader); err == nil || !strings.Contains(err.Error(), test.why) {
				t.Errorf("llir gave the error %v", err)
			}
			if logged.Len() > 0 {
				t.Errorf("llir logged %q", logged.Next(logged.Len()))
			}
		})
	}
}

func TestInvalidTextGetsOneMessageFromAllReaders(t *testing.T) {
	for _, source := range []string{
		function("load i32, i32* %missing"),
		function("%x = add i32 %x, 1"),
		function("add i64 %p, 1"), // llir ignores the stated type of a local
		function("freeze " + strings.Repeat("[1 x ", 100_000)),
		function("freeze i8" + strings.Repeat("*", 1_000_000) + " null"),
	} {
		_, _, want := run(t, source, pipeline.Config{}, pipeline.NativeReader)
		for _, choice := range []pipeline.Reader{pipeline.AutoReader, pipeline.LlirReader} {
			if _, _, got := run(t, source, pipeline.Config{}, choice); want == nil || got == nil || got.Error() != want.Error() {
				t.Errorf("%v gave %v; native gave %v", choice, got, want)
			}
		}
	}
}

// The witness must find alterations that nobody has listed. Here llir is given one text and the witness another.
func TestWitnessFindsAnyAlteration(t *testing.T) {
	source := ownInputs(t)["instructions.ll"]
	file, err := reader.Read(source, reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, change := range [][2]string{
		{"sub nuw", "sub nsw"}, {"urem", "srem"}, {"icmp slt", "icmp ult"}, {"%3, 007", "%2, 007"}, {"%3, 007", "%3, 8"},
		{"i64 4096)", "i64 4097)"}, {"-0.0", "0.0"}, {"0xH3C00", "0xH3C01"}, {"%less", "%fewer"}, {`"agent"`, `"wave"`},
		{"align 16", "align 8"}, {"alloca %pair", "alloca i8"}, {"!range !1", "!range !0"}, {"!range", "!other"},
		{"to i16 addrspace(2)*", "to i16 addrspace(1)*"}, {"zeroext 1", "signext 1"}, {") #0", ")"}, {`"other"`, `"another"`},
		{"cc42", "cc43"}, {"sideeffect ", ""}, {"i8* null, i32 %c", "i8* null, i32 %n"}, {"uconst, 8", "uconst, 9"},
		{"[label %one, label %1]", "[label %1, label %one]"}, {"cleanup catch", "catch"}, {"  fence seq_cst\n", ""},
		{"  fence seq_cst\n", "  fence seq_cst\n  fence seq_cst\n"}, {"%list", "%rest"},
	} {
		parsed, err := asm.ParseString("", strings.ReplaceAll(source, change[0], change[1]))
		if err != nil {
			t.Fatal(change, err)
		}
		module, err := llirconv.Pair(file, parsed)
		if err != nil {
			t.Fatal(change, err)
		}
		refusals, bodies := 0, module.NewBodyReader()
		for _, g := range (&pipeline.Input{Module: file.Module}).Functions() {
			if _, ok := errors.AsType[*llirconv.Refusal](bodies.Read(g, &ir.Func{})); ok {
				refusals++
			}
		}
		if refusals != 1 {
			t.Errorf("%q for %q: %d functions were refused", change[1], change[0], refusals)
		}
	}
}
