package verify_test

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

// here marks the place in a test's source at which the error must point.
const here = "»"

// A rule is a module and a part of its error; a valid module has no mark and no error.
type rule struct{ name, source, want string }

const declarations = `
declare void @g()
declare i32 @h(i32)
declare void @take(ptr addrspace(1))
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare i32 @llvm.experimental.gc.result.i32(token)
`

const voidCall = "i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0"

func statepoint(args string) string {
	return "token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(" + args + ")"
}

// function returns a module whose function @f has these lines and then a ret, followed by any others.
func function(lines string, others ...string) string {
	return "%opaque = type opaque\n" +
		`define void @f(i1 %c, i32 %i, float %x, ptr %m, ptr addrspace(1) %p, <2 x i32> %v) gc "statepoint-example" personality ptr @g {` +
		"\nentry:\n  " + strings.ReplaceAll(lines, "; ", "\n  ") + "\n  ret void\n}\n" + declarations + strings.Join(others, "\n")
}

func readFunction(t testing.TB, source string) *ir.Func {
	t.Helper()
	file, err := reader.Read(source, reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := &ir.Func{}
	if err := file.NewBodyReader().Read(file.Module.Global("@f"), f); err != nil {
		t.Fatal(err)
	}
	return f
}

// firstError verifies a module, which the reader must accept.
func firstError(t *testing.T, verifier *verify.Verifier, source string) error {
	t.Helper()
	file, err := reader.Read(source, reader.Options{})
	if err != nil {
		t.Fatalf("the reader refuses it: %v", err)
	}
	if err := verify.Module(file.Module); err != nil {
		return err
	}
	var f ir.Func
	for _, item := range file.Module.Items {
		if g := item.Global; g != nil && g.IsDefinedFunction() {
			if err := file.NewBodyReader().Read(g, &f); err != nil {
				t.Fatalf("the reader refuses it: %v", err)
			}
			if err := verifier.Function(&f); err != nil {
				return err
			}
		}
	}
	return nil
}

func allRules() []rule {
	var rules []rule
	for _, group := range [][]rule{typeRules, memoryRules, flowRules, exceptionRules, callRules, statepointRules, moduleRules} {
		rules = append(rules, group...)
	}
	return rules
}

func TestRules(t *testing.T) {
	var verifier verify.Verifier // shared, since an error must leave nothing behind
	for _, rule := range allRules() {
		t.Run(rule.name, func(t *testing.T) {
			source := strings.Replace(rule.source, here, "", 1)
			err := firstError(t, &verifier, source)
			if rule.want == "" {
				if err != nil {
					t.Fatalf("a valid module is refused: %v", err)
				}
				return
			}
			located, ok := errors.AsType[*diag.Diagnostic](err)
			if !ok || !strings.Contains(located.Message, rule.want) {
				t.Fatalf("got %v, want an error with %q", err, rule.want)
			}
			if want := diag.Pos(strings.Index(rule.source, here)); located.Pos != want {
				locator := diag.Locator{Source: source}
				t.Errorf("the error is at %+v, want %+v", locator.Locate(located.Pos), locator.Locate(want))
			}
		})
	}
}

// The table's verdicts are LLVM's own.
func TestRulesAgreeWithLLVM(t *testing.T) {
	assembler := testtools.LLVM(t, "llvm-as")
	for _, rule := range allRules() {
		t.Run(rule.name, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), assembler, "-disable-output")
			cmd.Stdin = strings.NewReader(strings.Replace(rule.source, here, "", 1))
			if output, err := cmd.CombinedOutput(); (err == nil) != (rule.want == "") {
				t.Errorf("llvm-as disagrees: %v\n%s", err, output)
			}
		})
	}
}

// What only later or earlier versions than LLVM 22 accept cannot be in the table.
func TestFormsOfOtherVersions(t *testing.T) {
	for name, source := range map[string]string{
		"retired expression": function("%a = add i32 %i, udiv (i32 ptrtoint (ptr @g to i32), i32 2)"),
		"unknown attribute":  function("call i32 @h(i32 fromthefuture %i)"),
		"typed pointers": `declare token @llvm.experimental.gc.statepoint.p0f_isVoidf(i64, i32, void ()*, i32, i32, ...)
			define void @f(void ()* %g) gc "statepoint-example" {
			  call token (i64, i32, void ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_isVoidf(i64 0, i32 0, void ()* %g, i32 0, i32 0, i32 0, i32 0)
			  ret void
			}`,
	} {
		if err := firstError(t, &verify.Verifier{}, source); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// The reader cannot build these faults, but a pass can.
func TestFaultsOfPasses(t *testing.T) {
	source := function("%a = add i32 %i, 1; %b = call i32 @h(i32 %a); %q = getelementptr i8, ptr addrspace(1) %p, i32 1; " +
		"%e = icmp eq i32 %i, 0; %d = add i32 %i, 2; #dbg_value(i32 %d, !{}, !DIExpression(), !{}); br label %next; " +
		"next:; %phi = phi i32 [ %b, %entry ]")
	for _, test := range []struct {
		want  string
		fault func(f *ir.Func, named func(string) ir.Value)
	}{
		{"call %b uses a value that was removed", func(f *ir.Func, named func(string) ir.Value) { f.Remove(named("a")) }},
		{"call %b uses a value that was removed or is in no block", func(f *ir.Func, named func(string) ir.Value) { f.Unlink(named("a")) }},
		{"phi %phi uses a value that was removed", func(f *ir.Func, named func(string) ir.Value) { f.Remove(named("b")) }},
		{"this #dbg uses a value that was removed", func(f *ir.Func, named func(string) ir.Value) { f.Remove(named("d")) }},
		{"add %a uses a value that was removed", func(f *ir.Func, named func(string) ir.Value) { f.SetArg(named("a"), 1, 0) }},
		{"call %b needs 'i32', but %p has type", func(f *ir.Func, named func(string) ir.Value) { f.SetArg(named("b"), 0, named("p")) }},
		{"phi %phi needs 'i32', but %p has type", func(f *ir.Func, named func(string) ir.Value) { f.SetArg(named("phi"), 0, named("p")) }},
		{"add %a needs 'i32', but %x has type", func(f *ir.Func, named func(string) ir.Value) { f.SetArg(named("a"), 1, named("x")) }},
		{"add %a is not an instruction with the right number", func(f *ir.Func, named func(string) ir.Value) { f.SetArgs(named("a")) }},
		{"call %b has 0 arguments", func(f *ir.Func, named func(string) ir.Value) { f.SetArgs(named("b"), f.Callee(named("b"))) }},
		{"call %b has type 'i64', but its operands give 'i32'", func(f *ir.Func, named func(string) ir.Value) { f.SetType(named("b"), ir.I64) }},
		{"%q has type 'ptr', but its operands give 'ptr addrspace(1)'", func(f *ir.Func, named func(string) ir.Value) { f.SetType(named("q"), ir.Ptr) }},
		{"%e has type 'i8', but its operands give 'i1'", func(f *ir.Func, named func(string) ir.Value) { f.SetType(named("e"), ir.I8) }},
		{"phi %phi has unequal numbers", func(f *ir.Func, named func(string) ir.Value) { f.SetTargets(named("phi")) }},
		{"%entry does not end in a terminator", func(f *ir.Func, _ func(string) ir.Value) { f.Remove(f.Last(f.Entry())) }},
		{"this br has the wrong number of destinations", func(f *ir.Func, _ func(string) ir.Value) { f.SetTargets(f.Last(f.Entry())) }},
		{"leads to a block that is not in the function", func(f *ir.Func, named func(string) ir.Value) { f.RemoveBlock(f.BlockOf(named("phi"))) }},
		{"is a terminator in the middle of %entry", func(f *ir.Func, named func(string) ir.Value) { f.Emit(named("b"), ir.OpUnreachable, ir.Void) }},
	} {
		f := readFunction(t, source)
		var verifier verify.Verifier
		if err := verifier.Function(f); err != nil {
			t.Fatal(err)
		}
		test.fault(f, func(name string) ir.Value {
			v, _ := f.Lookup(name)
			return v
		})
		if err := verifier.Function(f); err == nil || !strings.Contains(err.Error(), test.want) || !strings.HasPrefix(err.Error(), "in function @f: ") {
			t.Errorf("got %v, want an error in @f with %q", err, test.want)
		}
	}
}
