package rs4gc_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rs4gc/rs4gc"
)

const managed = `declare void @collect()
define i8 addrspace(1)* @f(i8 addrspace(1)* %p) gc "statepoint-example" {
  %q = getelementptr i8, i8 addrspace(1)* %p, i64 8
  call void @collect()
  ret i8 addrspace(1)* %q
}
`

func rewritten(t *testing.T, source string, options rs4gc.Options) string {
	t.Helper()
	result, err := rs4gc.Rewrite(t.Context(), []byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	return string(result.Text)
}

func failure(t *testing.T, result *rs4gc.Result, err error) *rs4gc.Error {
	t.Helper()
	var failed *rs4gc.Error
	if !errors.As(err, &failed) || result != nil {
		t.Fatalf("got the result %v and the error %v; want only an *Error", result, err)
	}
	return failed
}

func TestOptions(t *testing.T) {
	const relocate = "call coldcc ptr addrspace(1) @llvm.experimental.gc.relocate"
	ownCollector := strings.NewReplacer("statepoint-example", "mine", "addrspace(1)", "addrspace(7)").Replace(managed)
	costly := strings.NewReplacer("%p) gc", "%p, i64 %n) gc", "i64 8", "i64 %n").Replace(managed)
	library := `target triple = "x86_64-linux-gnu"` + "\n" + strings.ReplaceAll(managed, "void @collect", "i32 @getchar")
	polled := managed + "declare void @poll()\ndefine void @gc.safepoint_poll() {\n call void @poll()\n ret void\n}"
	for name, test := range map[string]struct {
		source     string
		options    rs4gc.Options
		has, lacks string
	}{
		"default":         {managed, rs4gc.Options{}, "%q.remat = ", "%q.relocated"},
		"no remat":        {managed, rs4gc.Options{RematThreshold: -1}, "%q.relocated = ", ".remat"},
		"threshold":       {costly, rs4gc.Options{RematThreshold: 1}, "%q.relocated = ", ".remat"},
		"below threshold": {costly, rs4gc.Options{RematThreshold: 3}, "%q.remat = ", "%q.relocated"},
		"deopt":           {managed, rs4gc.Options{RequireDeopt: true}, "call void @collect()", relocate},
		"leaves":          {managed, rs4gc.Options{Leaves: []string{"collect"}, InferLeaves: true}, `"gc-leaf-function"`, "gc.statepoint"},
		"builtins":        {library, rs4gc.Options{DisabledBuiltins: []string{"getchar"}}, relocate, "call i32 @getchar"},
		"no builtins":     {library, rs4gc.Options{NoBuiltins: true}, relocate, "call i32 @getchar"},
		"triple":          {library, rs4gc.Options{Triple: "aarch64-linux-gnu"}, `triple = "aarch64-unknown-linux-gnu"`, relocate},
		"layout":          {`target datalayout = "E"`, rs4gc.Options{DataLayout: "e"}, `datalayout = "e"`, `"E"`},
		"emit":            {ownCollector, rs4gc.Options{Collectors: map[string][]uint32{"mine": {7}}, EmitCollector: "coreclr"}, `gc "coreclr"`, "mine"},
		"unique ids":      {managed, rs4gc.Options{UniqueStatepointIDs: true}, "statepoint.p0(i64 1,", "2882400000"},
		"upgrade":         {"declare void @f() readonly", rs4gc.Options{Upgrade: true}, "memory(read)", "readonly"},
		"verify":          {managed, rs4gc.Options{Passes: []rs4gc.Pass{rs4gc.Verify}}, "call void @collect()", relocate},
		"strip":           {managed, rs4gc.Options{Passes: []rs4gc.Pass{rs4gc.RewriteStatepoints, rs4gc.StripRelocates}}, "gc-live", relocate},
		"check":           {managed, rs4gc.Options{Passes: []rs4gc.Pass{rs4gc.RewriteStatepoints, rs4gc.VerifySafepoints}}, relocate, "i8*"},
		"polls":           {polled, rs4gc.Options{Passes: []rs4gc.Pass{rs4gc.PlaceSafepoints}}, "call void @poll()\n  call void @collect()", relocate},
		"collector":       {ownCollector, rs4gc.Options{Collectors: map[string][]uint32{"mine": {7}}}, "gc.relocate.p7", relocate},
		"no verify":       {"define i32 @f() {\n ret i64 0\n}", rs4gc.Options{SkipVerify: true}, "ret i64 0", relocate},
	} {
		t.Run(name, func(t *testing.T) {
			if text := rewritten(t, test.source, test.options); !strings.Contains(text, test.has) || strings.Contains(text, test.lacks) {
				t.Errorf("want %q and no %q in:\n%s", test.has, test.lacks, text)
			}
		})
	}
}

func TestInvalidOptionsAreNoFaultOfTheModule(t *testing.T) {
	for _, options := range []rs4gc.Options{
		{Jobs: -1}, {Reader: "fast"}, {Passes: []rs4gc.Pass{"licm"}}, {Passes: []rs4gc.Pass{""}},
		{Collectors: map[string][]uint32{"mine": {0}}}, {Collectors: map[string][]uint32{"mine": nil}}, {Collectors: map[string][]uint32{"": {1}}},
	} {
		result, err := rs4gc.Rewrite(t.Context(), []byte(managed), options)
		if _, ofModule := errors.AsType[*rs4gc.Error](err); result != nil || err == nil || ofModule || !strings.Contains(err.Error(), "Options.") {
			t.Errorf("%+v gave the error %v", options, err)
		}
	}
}

func TestSavedFormsAndReadersGiveOneResult(t *testing.T) {
	want := rewritten(t, managed, rs4gc.Options{})
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(managed)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{managed, "\uFEFF" + managed, wide, strings.ReplaceAll(managed, "\n", "\r\n")} {
		for _, reader := range []rs4gc.Reader{rs4gc.AutoReader, rs4gc.LlirReader, rs4gc.NativeReader} {
			if diff := cmp.Diff(want, rewritten(t, source, rs4gc.Options{Reader: reader})); diff != "" {
				t.Errorf("%s on %.10q:\n%s", reader, source, diff)
			}
		}
	}
}

func TestErrorsAreLocated(t *testing.T) {
	source := managed + "define void @g() {\n\tbr label %nowhere\n}\ndefine i32 @h() {\n  ret i64 0\n}\n"
	result, err := rs4gc.Rewrite(t.Context(), []byte(source), rs4gc.Options{Filename: "in.ll"})
	got := failure(t, result, err).Diagnostics
	want := rs4gc.Diagnostic{
		File: "in.ll", Line: 8, Column: 11, Severity: rs4gc.SeverityError,
		Message: "use of undefined block '%nowhere' in function @g", LineText: "\tbr label %nowhere",
	}
	if len(got) != 2 || got[0] != want || got[1].Line != 11 || !strings.HasPrefix(err.Error(), want.String()+"\nin.ll:11:3: error: ") {
		t.Errorf("got %#v", got)
	}
	for source, want := range map[string]string{
		"BC\xc0\xde":             "<input>:1:1: error: this is LLVM bitcode",
		"\ndeclare void @f(ptr)": "<input>:2:17: error: llir does not expect 'ptr'",
	} {
		result, err = rs4gc.Rewrite(t.Context(), []byte(source), rs4gc.Options{Reader: rs4gc.LlirReader})
		if got := failure(t, result, err).Error(); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWarningsComeWithSuccessAndWithFailure(t *testing.T) {
	source := strings.Replace(managed, "call void @collect()", `call void @collect() "statepoint-id"="first"`, 1)
	result, err := rs4gc.Rewrite(t.Context(), []byte(source), rs4gc.Options{ErrorsAreWaived: true})
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Warnings) != 1 || !strings.HasPrefix(result.Warnings[0].String(), "<input>:4:3: warning: ") {
		t.Fatalf("got the warnings %v", result.Warnings)
	}
	warning := result.Warnings[0]
	result, err = rs4gc.Rewrite(t.Context(), []byte(source+"define i32 @g() {\n ret void\n}"), rs4gc.Options{ErrorsAreWaived: true})
	if got := failure(t, result, err).Diagnostics; len(got) != 2 || got[0] != warning || err.Error() != got[1].String() {
		t.Errorf("got %v and the message %q", got, err)
	}
}

// endsAfter is a context that ends once it has been asked a number of times whether it has.
type endsAfter struct {
	context.Context
	mu   sync.Mutex
	left int
}

func (c *endsAfter) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellationAtEveryStep(t *testing.T) {
	module := compile("x x cons")
	options := rs4gc.Options{Collectors: map[string][]uint32{"tiny-lisp": {1}}}
	for name, rewrite := range map[string]func(context.Context) (*rs4gc.Result, error){
		"text":   func(ctx context.Context) (*rs4gc.Result, error) { return rs4gc.Rewrite(ctx, []byte(managed), options) },
		"module": func(ctx context.Context) (*rs4gc.Result, error) { return rs4gc.RewriteModule(ctx, module, options) },
	} {
		steps := 0
		result, err := rewrite(&endsAfter{Context: t.Context()})
		for ; errors.Is(err, context.Canceled) && result == nil; steps++ {
			result, err = rewrite(&endsAfter{Context: t.Context(), left: steps})
		}
		if err != nil || steps < 3 {
			t.Errorf("%s: after %d steps, the error is %v", name, steps, err)
		}
	}
}

func TestConcurrentCallsShareTheirArguments(t *testing.T) {
	source, module := []byte(managed), compile("x x rest nil cons cons")
	options := rs4gc.Options{Collectors: map[string][]uint32{"tiny-lisp": {1}}}
	var outputs [8][]byte
	var group sync.WaitGroup
	for i := range outputs {
		group.Go(func() {
			options := options
			options.Jobs = i
			ofText, textErr := rs4gc.Rewrite(t.Context(), source, options)
			ofModule, moduleErr := rs4gc.RewriteModule(t.Context(), module, options)
			if err := errors.Join(textErr, moduleErr); err != nil {
				t.Error(err)
				return
			}
			outputs[i] = append(ofText.Text, ofModule.Text...)
		})
	}
	group.Wait()
	for _, output := range outputs {
		if !bytes.Equal(output, outputs[0]) {
			t.Errorf("outputs differ:\n%s\n%s", output, outputs[0])
		}
	}
}
