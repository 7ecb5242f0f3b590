package backend_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/backend"
)

const (
	x86   = "x86_64-unknown-linux-gnu"
	arm   = "aarch64-unknown-linux-gnu"
	riscv = "riscv64-unknown-linux-gnu"

	framePointer = `"frame-pointer"="non-leaf"`
	realigned    = `"stackrealign"`
	loop         = "br label %loop\nloop:\nbr i1 %c, label %loop, label %exit\nexit:"
	dynamic      = "%bytes = alloca i8, i64 %n\n"
	aligned      = "%line = alloca i8, align 64\n"
)

// A function makes one call, after some code.
type function struct {
	triple, convention, attrs, code, callee, rest string
	hasRegions, hasNoRoots                        bool
}

func (c function) parse(t *testing.T) *irtest.Func {
	t.Helper()
	return irtest.Parse(t, fmt.Sprintf(`target triple = %q
define %s void @f(ptr %%p, i1 %%c, i64 %%n, PTR %%root) %s gc "statepoint-example" {
  %s
  call %s void @collect()
  ret void
}
%s`, c.triple, c.convention, c.attrs, c.code, c.callee, c.rest))
}

func (c function) mend(t *testing.T) (f *irtest.Func, said string) {
	t.Helper()
	f = c.parse(t)
	site := backend.Site{Call: f.Found.Sites[0], HasRegions: c.hasRegions}
	if !c.hasNoRoots {
		site.Listed = []ir.Value{f.Value("root")}
	}
	for _, message := range backend.Mend(f.Func.Func, []backend.Site{site}) {
		said += message.Message
	}
	return f, said
}

func TestAttributesAreAddedOnlyWhereNeeded(t *testing.T) {
	const scalable, fixed = "load <vscale x 2 x i64>, ptr %p", "load <8 x i64>, ptr %p"
	for c, want := range map[function]string{
		{triple: arm}:                                                                                        "",
		{triple: arm, attrs: "optsize"}:                                                                      "",
		{triple: x86, attrs: "minsize", hasRegions: true}:                                                    "",
		{triple: arm, attrs: "minsize"}:                                                                      `optsize "nooutline"`,
		{triple: riscv, attrs: "minsize"}:                                                                    `optsize "nooutline"`,
		{attrs: "minsize"}:                                                                                   `optsize "nooutline"`,
		{triple: arm, hasRegions: true}:                                                                      `"nooutline"`,
		{triple: arm, code: scalable}:                                                                        realigned,
		{triple: arm, code: scalable, attrs: `"frame-pointer"="all"`}:                                        realigned,
		{triple: arm, code: scalable, hasNoRoots: true}:                                                      "",
		{triple: riscv, code: scalable}:                                                                      "",
		{triple: arm, code: "alloca <vscale x 16 x i1>"}:                                                     realigned,
		{triple: arm, code: `alloca target("aarch64.svcount")`}:                                              realigned,
		{triple: arm, code: "store <vscale x 2 x i64> zeroinitializer, ptr %p"}:                              realigned,
		{triple: arm, convention: "aarch64_sve_vector_pcs"}:                                                  realigned,
		{triple: arm, attrs: `"aarch64_pstate_sm_enabled"`}:                                                  realigned,
		{triple: arm, code: fixed}:                                                                           "",
		{triple: arm, code: fixed, attrs: `"target-features"="+neon,+sve"`}:                                  realigned,
		{triple: arm, attrs: `"target-features"="+sve"`}:                                                     "",
		{triple: arm, code: loop, attrs: `"target-cpu"="neoverse-v1"`}:                                       realigned,
		{triple: arm, code: loop, attrs: `"target-cpu"="apple-m1"`}:                                          "",
		{triple: x86, callee: "tailcc", hasNoRoots: true}:                                                    framePointer,
		{triple: x86, callee: "cc 20", hasNoRoots: true}:                                                     framePointer,
		{triple: x86, callee: "ghccc"}:                                                                       `"frame-pointer"="none"`,
		{triple: x86, callee: "preserve_nonecc", code: dynamic}:                                              "",
		{triple: x86, callee: "preserve_nonecc", code: aligned}:                                              "",
		{triple: x86, attrs: "safestack"}:                                                                    "",
		{triple: x86, attrs: "sanitize_thread", hasRegions: true}:                                            "",
		{triple: x86, attrs: "sanitize_address", hasRegions: true, rest: "declare void @asan.module_ctor()"}: "",
	} {
		f, said := c.mend(t)
		if got := f.AttrEdit.Added.String(); got != want || said != "" {
			t.Errorf("%+v: got %q and the message %q, want %q", c, got, said, want)
		}
		if keepsMinSize := f.AttrEdit.Dropped == 0; keepsMinSize == strings.Contains(want, "optsize") {
			t.Errorf("%+v: minsize is kept: %v", c, keepsMinSize)
		}
		f.ExpectCount("asm", 0)
	}
}

func TestRefusals(t *testing.T) {
	for c, want := range map[function]string{
		{triple: x86, callee: "ghccc", attrs: `"frame-pointer"="all"`}:                                                                "clobbers the frame pointer",
		{triple: x86, callee: "cc 11", code: aligned}:                                                                                 "the alignment of %line",
		{triple: x86, callee: "cc10", code: "%v = load <4 x i64>, ptr %p"}:                                                            "the wide vector %v",
		{callee: "ghccc", code: dynamic}:                                                                                              "the dynamic alloca %bytes",
		{triple: x86, callee: "ghccc", code: loop + "%late = alloca i8"}:                                                              "the dynamic alloca %late",
		{triple: x86, callee: "preserve_nonecc", code: dynamic + aligned}:                                                             "clobbers the base pointer",
		{triple: x86, callee: "preserve_nonecc", code: dynamic, attrs: `"stackrealign"`}:                                              "clobbers the base pointer",
		{triple: arm, callee: "preserve_nonecc", code: dynamic}:                                                                       "clobbers the base pointer",
		{triple: arm, code: "alloca <vscale x 2 x i64>", attrs: `"no-realign-stack"`}:                                                 "no-realign-stack",
		{triple: arm, callee: "ghccc"}:                                                                                                "get no prologue",
		{triple: arm, convention: "ghccc"}:                                                                                            "gives no prologue",
		{triple: x86, attrs: "sanitize_address", hasRegions: true}:                                                                    "sanitize_address",
		{triple: arm, attrs: "sanitize_hwaddress", hasRegions: true}:                                                                  "sanitize_hwaddress",
		{triple: arm, attrs: "sanitize_memtag", hasRegions: true}:                                                                     "sanitize_memtag",
		{triple: x86, attrs: "safestack", hasRegions: true}:                                                                           "safestack",
		{triple: x86, code: `call void %p() "no_callee_saved_registers"`}:                                                             "no_callee_saved_registers",
		{triple: x86, callee: "ghccc", code: "call ptr @llvm.frameaddress.p0(i32 0)", rest: "declare ptr @llvm.frameaddress.p0(i32)"}: "llvm.frameaddress",
	} {
		if _, said := c.mend(t); !strings.Contains(said, want) {
			t.Errorf("%+v: the message %q lacks %q", c, said, want)
		}
	}
}

func TestRootsOfATailCallersFrameAreFoundFromItsFramePointer(t *testing.T) {
	f, _ := function{triple: x86, callee: "tailcc", code: aligned, hasRegions: true}.mend(t)
	f.Expect("%line = alloca", `%opaque = call i64 asm "", "=r,0"(i64 0)`, "%gc.varying = alloca i8, i64 %opaque", "asm sideeffect", "%gc.varying")
}

func TestAnUnmanagedCallerOfTailccKeepsItsFramePointer(t *testing.T) {
	for callee, want := range map[string]string{"tailcc": framePointer, "fastcc": ""} {
		f := function{triple: x86, callee: callee}.parse(t)
		backend.MendUnmanaged(f.Func.Func)
		if got := f.AttrEdit.Added.String(); got != want {
			t.Errorf("%s: got %q", callee, got)
		}
	}
}

func TestByValIsMisplaced(t *testing.T) {
	for c, want := range map[function]bool{
		{triple: x86}:                                    false,
		{triple: x86, callee: "tailcc"}:                  true,
		{triple: x86, callee: "win64cc"}:                 true,
		{triple: arm}:                                    false,
		{triple: arm, code: "alloca <vscale x 2 x i64>"}: true,
	} {
		if f := c.parse(t); backend.MisplacesByVal(f.Func.Func, f.Found.Sites) != want {
			t.Errorf("%+v: want %v", c, want)
		}
	}
}

func TestAConstantCannotBeSeenOnAnUnwindEdge(t *testing.T) {
	for code, want := range map[string]string{
		"%v = select i1 true, PTR null, PTR %p":                                                                "select i1 %opaque,",
		"%k = icmp ult i64 %n, 0\n%v = select i1 %k, PTR %p, PTR null":                                         "select i1 %opaque,",
		"%k = icmp eq i64 %n, %n\n%s = select i1 %k, PTR null, PTR %p\n%v = freeze PTR %s":                     "select i1 %opaque,",
		"%w = insertelement <2 x PTR> zeroinitializer, PTR %p, i32 0\n%v = extractelement <2 x PTR> %w, i32 1": "%w, i32 %opaque",
		"%k = and i64 %n, 0\n%v = inttoptr i64 %k to PTR":                                                      "inttoptr i64 %opaque",
		"%k = icmp eq i64 %n, 0\n%v = select i1 %k, PTR null, PTR %p":                                          "",
		"%q = load PTR, PTR %p\n%v = select i1 true, PTR %q, PTR %p":                                           "",
		"%w = insertelement <2 x PTR> zeroinitializer, PTR %p, i32 0\n%v = extractelement <2 x PTR> %w, i32 0": "",
		"%w = insertelement <2 x PTR> poison, PTR %p, i32 0\n%v = extractelement <2 x PTR> %w, i32 0":          "",
	} {
		f := irtest.Parse(t, `define PTR @f(PTR %p, i64 %n) gc "statepoint-example" personality ptr @personality {
`+code+`
  invoke void @collect() to label %done unwind label %pad
done:
  ret PTR null
pad:
  landingpad token cleanup
  ret PTR %v
}`)
		backend.Mend(f.Func.Func, []backend.Site{{Call: f.Found.Sites[0], Listed: []ir.Value{f.Value("v")}}})
		f.Expect(want)
		f.ExpectCount("asm", min(len(want), 1))
	}
}
