package exectest

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var (
	crossPrograms = flag.Uint64("cross-programs", 10, "how many programs each campaign for another machine generates")
	usesWine      = flag.Bool("wine", false, "run programs for Windows too, under Wine")
)

// A machine is a target, with the tools that build and run for it.
type machine struct {
	name   string
	target progen.Target
	// cc compiles the collector, and linker links it.
	cc, linker, llcArgs, runner []string
	suffix                      string
}

func crossMachine(name string, target progen.Target, prefix, runner string, llcArgs ...string) *machine {
	return &machine{
		name: name, target: target, llcArgs: llcArgs, runner: []string{runner},
		cc: []string{prefix + "-gcc", "-funwind-tables"}, linker: []string{prefix + "-g++", "-static", "-pthread"},
	}
}

var (
	thisMachine = machine{linker: []string{"c++", "-no-pie"}}
	armv7       = crossMachine("armv7", progen.ARMv7, "arm-linux-gnueabihf", "qemu-arm")
	i386        = crossMachine("i386", progen.I386, "i686-linux-gnu", "qemu-i386")
	riscv64     = crossMachine("riscv64", progen.RISCV64, "riscv64-linux-gnu", "qemu-riscv64", "-mattr=+m,+a,+f,+d,+c")
	windows     = &machine{
		name: "windows", target: progen.Windows, runner: []string{"wine"}, suffix: ".exe",
		cc: []string{"x86_64-w64-mingw32-gcc"}, linker: []string{"x86_64-w64-mingw32-g++", "-static", "-pthread", "-Wl,--stack,8388608"},
	}
	wasm32 = &machine{
		name: "wasm32", target: progen.Wasm32, llcArgs: []string{"-enable-emscripten-cxx-exceptions"}, suffix: ".wasm",
		cc:     []string{"clang-22", "--target=wasm32-wasi", "-mexception-handling", "-Wno-deprecated"},
		linker: []string{"clang-22", "--target=wasm32-wasi", "-Wno-deprecated", "-Wl,--allow-undefined,--export-table,--export=__stack_pointer,--export=__THREW__,-z,stack-size=8388608"},
		runner: []string{"node", "--no-warnings", examples + "/wasm/run.mjs"},
	}

	linkable = (framed | progen.Ordinary) &^ progen.Deopt
	portable = linkable &^ progen.TailCalls

	linkedCampaigns = []campaign{
		linkedCampaign("linked", nil, linkable, "", "-O2", "", fullLTO, "", thinLTO, "", "-O3", "", "", clangOs, ""),
		{name: "linked-lawless", machine: i386, features: portable | progen.Disguises | progen.Mistakes, rare: progen.Mistakes, flags: []string{linkedRoots, repair}, before: optimizers[:2], refusedPercent: 100},
		linkedCampaign("linked-wasm32", wasm32, portable&^(progen.CxxExceptions|progen.Setjmp), "", "-O2"),
		linkedCampaign("linked-armv7", armv7, portable, "", "-O2"),
		linkedCampaign("linked-i386", i386, portable, "", "-O2"),
		linkedCampaign("linked-riscv64", riscv64, portable, "", "-O2"),
		linkedCampaign("linked-windows", windows, portable, "", "-O2"),
	}
)

func linkedCampaign(name string, on *machine, features progen.Features, after ...string) campaign {
	return campaign{name: name, machine: on, features: features, flags: []string{linkedRoots}, before: optimizers[:2], after: after, refusedPercent: 5}
}

func (p *machine) isWanted() bool { return p != windows || *usesWine }

// withoutRewrite returns a module in a form that llc takes as it is.
func (p *machine) withoutRewrite(module string) string {
	if p.target == "" {
		return module
	}
	module = strings.ReplaceAll(module, "landingpad token", "landingpad { ptr, i32 }")
	if p.target != progen.Wasm32 {
		return module
	}
	return strings.NewReplacer(" addrspace(1)", "", "addrspacecast", "bitcast").Replace(module)
}

// collectors has a function that builds the objects once, by the command that compiles them.
var collectors sync.Map

func collectorBuiltBy(t *testing.T, compiler []string, moreSources ...string) []string {
	t.Helper()
	build, _ := collectors.LoadOrStore(strings.Join(compiler, " "), sync.OnceValues(func() ([]string, error) {
		dir, err := os.MkdirTemp(buildDir, "")
		if err != nil {
			return nil, err
		}
		return compileCollector(dir, compiler, moreSources...)
	}))
	objects, err := build.(func() ([]string, error))()
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

// toolchainFor takes nil for this machine.
func toolchainFor(t *testing.T, p *machine) toolchain {
	t.Helper()
	tools := newToolchain(t)
	if p == nil {
		return tools
	}
	for _, words := range [][]string{p.cc, p.linker, p.runner} {
		testtools.Program(t, words[0])
	}
	var support []string
	if p == wasm32 {
		testtools.LLVM(t, "wasm-ld")
		support = []string{examples + "/wasm/support.c"}
	}
	return toolchain{tools.llc, collectorBuiltBy(t, p.cc, support...), *p}
}

// linkWithLTO lets the optimizer see the collector walk the chain.
func (b *batch) linkWithLTO(path string) (string, error) {
	clang := []string{testtools.LLVM(b.t, "clang"), "-O2", "-fexceptions", b.after, "-Wno-override-module"}
	tools := toolchain{b.llc, collectorBuiltBy(b.t, clang), machine{linker: slices.Concat(clang, []string{"--driver-mode=g++", "--ld-path=" + testtools.LLVM(b.t, "ld.lld")})}}
	return tools.link(path, append(clang, "-c")...)
}

func TestExamplesRunAsWebAssembly(t *testing.T) {
	t.Parallel()
	tools := toolchainFor(t, wasm32)
	programs, _ := filepath.Glob(examples + "/programs/*.ll")
	for _, program := range append(programs, examples+"/features/stack-object.ll") {
		rewritten := filepath.Join(t.TempDir(), filepath.Base(program))
		if err := rewrite(rewriter(t, linkedRoots, "--mtriple=wasm32-wasi"), program, rewritten); err != nil {
			t.Fatal(err)
		}
		got, err := tools.run(rewritten, stress)
		if want := read(t, strings.TrimSuffix(program, ".ll")+".out"); err != nil || got.stdout != want {
			t.Errorf("%s printed %q, want %q: %v", program, got.stdout, want, err)
		}
	}
}

func TestSafepointsInFunclets(t *testing.T) {
	inImage := func(global string) string {
		return "i32 trunc (i64 sub (i64 ptrtoint (ptr " + global + " to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32)"
	}
	for _, test := range []struct {
		on                                   *machine
		triple, personality, catchAll, throw string
		llcArgs, libraries                   []string
	}{{
		wasm32, "wasm32-wasi", "@__gxx_wasm_personality_v0", "[ptr null]",
		"declare void @gc_throw()\ndefine void @throw() {\n  call void @gc_throw()\n  unreachable\n}\n",
		[]string{"-wasm-enable-eh", "-exception-model=wasm", "-mattr=+exception-handling"}, nil,
	}, {
		windows, "x86_64-pc-windows-msvc", "@__CxxFrameHandler3", "[ptr null, i32 64, ptr null]",
		`@__ImageBase = external constant i8
@int = constant { ptr, ptr, [3 x i8] } { ptr null, ptr null, [3 x i8] c".H\00" }
@catchable = constant [7 x i32] [i32 1, ` + inImage("@int") + `, i32 0, i32 -1, i32 0, i32 4, i32 0]
@types = constant [2 x i32] [i32 1, ` + inImage("@catchable") + `]
@info = constant [4 x i32] [i32 0, i32 0, i32 0, ` + inImage("@types") + `]
declare void @_CxxThrowException(ptr, ptr)
define void @throw() {
  call void @_CxxThrowException(ptr @types, ptr @info)
  unreachable
}
`, nil, []string{"-lmsvcrt", "-lucrtbase"}, // the second only for the personality
	}} {
		if !test.on.isWanted() {
			continue
		}
		t.Run(test.on.name, func(t *testing.T) {
			t.Parallel()
			tools, dir := toolchainFor(t, test.on), t.TempDir()
			tools.machine.llcArgs, tools.collector = test.llcArgs, slices.Concat(tools.collector, test.libraries)
			text := strings.NewReplacer("PERSONALITY", test.personality, "CATCH_ALL", test.catchAll).Replace(read(t, "testdata/funclets.ll"))
			in, out := write(t, filepath.Join(dir, "in.ll"), text+test.throw), filepath.Join(dir, "out.ll")
			for _, flag := range []string{"--prune", "--chain=call"} {
				if err := rewrite(rewriter(t, linkedRoots, "--mtriple="+test.triple, flag), in, out); err != nil {
					t.Fatal(err)
				}
				if _, err := command(nil, rs4gc(t), "check", out); err != nil {
					t.Error(err)
				}
				got, err := tools.run(out, stress)
				if printed := strings.Join(strings.Fields(got.stdout), " "); err != nil || printed != "1 2 3 1" {
					t.Errorf("with %s it printed %q: %v", flag, printed, err)
				}
			}
		})
	}
}
