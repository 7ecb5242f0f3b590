package facts

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

// The complete triples are those that LLVM 22's opt prints.
func TestCompleteTriple(t *testing.T) {
	for short, want := range map[string]string{
		"":                         "",
		"x86_64-windows-msvc":      "x86_64-unknown-windows-msvc",
		"x86_64-linux-gnu":         "x86_64-unknown-linux-gnu",
		"aarch64-linux-android21":  "aarch64-unknown-linux-android21",
		"x86_64":                   "x86_64",
		"x86_64-linux":             "x86_64-unknown-linux",
		"x86_64-windows":           "x86_64-unknown-windows-msvc",
		"x86_64-pc-win32":          "x86_64-pc-windows-msvc",
		"x86_64-w64-mingw32":       "x86_64-w64-windows-gnu",
		"x86_64-mingw32":           "x86_64-unknown-windows-gnu",
		"x86_64-pc-cygwin":         "x86_64-pc-windows-cygnus",
		"arm64-macos":              "arm64-unknown-macos",
		"arm64-apple-macosx14.0.0": "arm64-apple-macosx14.0.0",
		"arm64-ios15-simulator":    "arm64-unknown-ios15-simulator",
		"wasm32-wasi":              "wasm32-unknown-wasi",
		"riscv64-elf":              "riscv64-unknown-unknown-elf",
		"arm-none-eabi":            "arm-unknown-none-eabi",
		"x86_64--linux-gnu":        "x86_64-unknown-linux-gnu",
		"x86_64--":                 "x86_64-unknown-unknown",
		"x86_64-apple":             "x86_64-apple",
		"x86_64-windows-gnu":       "x86_64-unknown-windows-gnu",
		"x86_64-pc-windows-elf":    "x86_64-pc-windows-elf",
		"aarch64-none-linux-gnu":   "aarch64-none-linux-gnu",
		"x86_64-foo-linux":         "x86_64-foo-linux",
	} {
		if got := CompleteTriple(short); got != want {
			t.Errorf("%q became %q, want %q", short, got, want)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for _, c := range []struct {
		triple  string
		arch    Arch
		windows bool
	}{
		{"", NoArch, false},
		{"nonsense", NoArch, false},
		{"x86_64-pc-linux-gnu", X86_64, false},
		{"x86_64-w64-windows-gnu", X86_64, true},
		{"i686-pc-win32", X86, true},
		{"arm64-apple-macosx14.0.0", AArch64, false},
		{"wasm32-unknown-wasi", Wasm, false},
		{"armv7-unknown-linux-gnueabihf", OtherArch, false},
		{"nvptx64-nvidia-cuda", OtherArch, false},
	} {
		if got := ParseTarget(c.triple); got.Arch() != c.arch || got.IsWindows() != c.windows {
			t.Errorf("%q: got %+v, want arch %d, windows %t", c.triple, got, c.arch, c.windows)
		}
	}
}

func TestIsLibraryFunction(t *testing.T) {
	malloc := Signature{Result: Param{Kind: Pointer}, Params: []Param{{Int, 64}}}
	for _, c := range []struct {
		name, triple string
		sizeBits     int
		want         bool
	}{
		{"malloc", "", 64, true},
		{"malloc", "x86_64-pc-linux-gnu", 64, true},
		{"malloc", "i386-pc-linux-gnu", 32, false},
		{"malloc", "amdgcn-amd-amdhsa", 64, false},
		{"malloc", "arm64-apple-ios", 64, true},
		{"malloc", "aarch64-linux-android21", 64, true},
		{"free", "", 64, false},
		{"allocate", "", 64, false},
	} {
		if got := IsLibraryFunction(c.name, malloc, ParseTarget(c.triple), c.sizeBits); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestLookupIntrinsic(t *testing.T) {
	for name, want := range map[string]string{
		"llvm.memcpy.p0.p0.i64":                          "llvm.memcpy",
		"llvm.memcpy.element.unordered.atomic.p1.p1.i32": "llvm.memcpy.element.unordered.atomic",
		"llvm.dbg.value":                                 "llvm.dbg.value",
		"llvm.trap":                                      "llvm.trap",
		"llvm.trap.i32":                                  "",
		"llvm.memcpyx":                                   "",
		"llvm.":                                          "",
		"memcpy":                                         "",
	} {
		if got, ok := LookupIntrinsic(name); got.Name != want || ok != (want != "") {
			t.Errorf("%s: got %q, %t; want %q", name, got.Name, ok, want)
		}
	}
	for _, run := range intrinsics {
		for _, ending := range run.endings {
			name := "llvm." + run.prefix + ending
			want := intrinsicAttrs[run.attrs]
			want.Name = name
			if got, _ := LookupIntrinsic(name); !cmp.Equal(got, want) {
				t.Errorf("%s: found %+v", name, got)
			}
			if got, ok := LookupIntrinsic(name + "_"); ok && got.Name == name {
				t.Errorf("%s_ was taken for %[1]s", name)
			}
		}
	}
}

func BenchmarkLookupIntrinsic(b *testing.B) {
	for b.Loop() {
		for _, name := range [...]string{"llvm.memcpy.p0.p0.i64", "llvm.smax.i32", "llvm.assume", "llvm.x86.sse2.pause", "llvm.aarch64.sve.mls.nxv4i32"} {
			LookupIntrinsic(name)
		}
	}
}

func tryOpt(t *testing.T, module string, args ...string) (string, error) {
	t.Helper()
	cmd := exec.Command(testtools.LLVM(t, "opt"), append(args, "-S")...)
	cmd.Stdin = strings.NewReader(module)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func runOpt(t *testing.T, module string, args ...string) string {
	t.Helper()
	out, err := tryOpt(t, module, args...)
	if err != nil {
		t.Fatalf("opt: %v\n%s", err, out)
	}
	return out
}

func TestIntrinsicsAgreeWithOpt(t *testing.T) {
	for _, c := range []struct {
		result, name string
		params       []string
	}{
		{"void", "llvm.memcpy.p0.p0.i64", []string{"ptr", "ptr", "i64", "i1"}},
		{"void", "llvm.assume", []string{"i1"}},
		{"void", "llvm.x86.sse2.pause", nil},
		{"void", "llvm.wasm.throw", []string{"i32", "ptr"}},
		{"i64", "llvm.aarch64.ldxr.p0", []string{"ptr"}},
		{"i32", "llvm.scmp.i32.i64", []string{"i64", "i64"}},
		{"ptr", "llvm.thread.pointer.p0", nil},
		{"ptr", "llvm.threadlocal.address.p0", []string{"ptr"}},
		{"ptr", "llvm.experimental.gc.relocate.p0", []string{"token", "i32", "i32"}},
	} {
		out := runOpt(t, fmt.Sprintf("declare %s @%s(%s)", c.result, c.name, strings.Join(c.params, ", ")))
		want := regexp.MustCompile(`(?m)^(declare|attributes) .*`).FindAllString(out, -1)
		in, _ := LookupIntrinsic(c.name)
		for i, attrs := range in.ParamAttrs {
			c.params[i] = strings.TrimSpace(c.params[i] + " " + attrs)
		}
		got := []string{
			fmt.Sprintf("declare %s @%s(%s) #0", strings.TrimSpace(in.ResultAttrs+" "+c.result), c.name, strings.Join(c.params, ", ")),
			"attributes #0 = { " + in.FnAttrs + " }",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Error(diff)
		}
	}
}

var probeTypes = []Param{{Int, 32}, {Int, 64}, {Int, 16}, {Int, 8}, {Int, 128}, {Kind: Pointer},
	{Kind: Double}, {Kind: Float}, {Kind: LongDouble}, {Kind: Other}}

func spell(p Param) string {
	if p.Kind == Int {
		return fmt.Sprintf("i%d", p.Bits)
	}
	return [...]string{Void: "void", Pointer: "ptr", Float: "float", Double: "double", LongDouble: "fp128", Other: "<2 x i8>"}[p.Kind]
}

// prototype returns a right prototype for variant 0, and mostly wrong ones for the others.
func prototype(f libraryFunction, widths cWidths, variant int) Signature {
	letters, variadic := strings.CutSuffix(f.prototype, ".")
	var types []Param
	previous := Param{}
	for _, letter := range []byte(letters) {
		i := slices.IndexFunc(probeTypes, func(p Param) bool { return widths.fits(letter, p, previous) })
		previous = Param{}
		if i >= 0 {
			previous = probeTypes[i]
		}
		types = append(types, previous)
	}
	switch change := variant - 4; {
	case variant == 1:
		variadic, types[0] = !variadic, Param{} // a statepoint cannot wrap a variadic call with a result
	case variant == 2:
		types = append(types, Param{Int, 32})
	case variant == 3:
		types = types[:max(1, len(types)-1)]
	case change >= 0:
		types[change/len(probeTypes)%len(types)] = probeTypes[change%len(probeTypes)]
	}
	return Signature{Result: types[0], Params: types[1:], Variadic: variadic}
}

func compareLibraryWithOpt(t *testing.T, triple string, sizeBits, variant int) {
	t.Helper()
	target := ParseTarget(triple)
	widths := cWidths{libraries[target.library].intBits, sizeBits}
	var b strings.Builder
	fmt.Fprintf(&b, "target datalayout = \"p:%d:%[1]d\"\ntarget triple = %q\n", sizeBits, triple)
	for i, f := range libraryFunctions {
		sig := prototype(f, widths, variant)
		var params, args []string
		for _, p := range sig.Params {
			params, args = append(params, spell(p)), append(args, spell(p)+" zeroinitializer")
		}
		if sig.Variadic {
			params = append(params, "...")
		}
		fmt.Fprintf(&b, "declare %s @%q(%s)\ndefine void @probe%d() gc \"statepoint-example\" {\ncall %[1]s (%[3]s) @%[2]q(%[5]s)\nret void\n}\n",
			spell(sig.Result), f.name, strings.Join(params, ", "), i, strings.Join(args, ", "))
	}
	bodies := strings.Split(runOpt(t, b.String(), "-disable-verify", "-passes=rewrite-statepoints-for-gc"), "\ndefine ")[1:]
	for i, f := range libraryFunctions {
		sig := prototype(f, widths, variant)
		want := !strings.Contains(bodies[i], "%statepoint_token")
		if got := IsLibraryFunction(f.name, sig, target, sizeBits); got != want {
			t.Errorf("%q: %s %v: got %t, opt says %t", triple, f.name, sig, got, want)
		}
	}
}

func TestLibrariesAgreeWithOpt(t *testing.T) {
	for _, triple := range []string{"", "x86_64", "x86_64-linux-gnu", "x86_64-pc-linux", "x86_64-pc-linux-gnu",
		"x86_64-alpine-linux-musl", "aarch64-unknown-linux-gnu", "aarch64-unknown-linux-musl",
		"x86_64-apple-darwin", "x86_64-apple-darwin11", "arm64-apple-darwin23.1.0", "x86_64-apple-macosx",
		"x86_64-apple-macosx10.11.0", "x86_64-apple-macosx10.15.0", "arm64-apple-macosx14.0.0", "arm64-apple-ios17.0",
		"x86_64-pc-windows-msvc", "x86_64-pc-windows-msvc19.33.0", "aarch64-pc-windows-msvc", "x86_64-pc-win32",
		"x86_64-w64-windows-gnu", "x86_64-w64-mingw32", "riscv64-unknown-linux-gnu", "riscv64-unknown-elf",
		"x86_64-unknown-freebsd14.0", "ppc64le-unknown-linux-gnu", "aarch64-unknown-linux-android",
		"aarch64-linux-android21", "arm64-apple-ios", "arm64-apple-tvos17.0-simulator", "x86_64-scei-ps4", "x86_64-unknown-fuchsia"} {
		compareLibraryWithOpt(t, triple, 64, 0)
	}
	for _, triple := range []string{"i386-pc-linux-gnu", "i686-pc-windows-msvc", "i686-w64-windows-gnu",
		"arm-unknown-linux-gnueabi", "armv7-unknown-linux-musleabihf", "thumbv7m-unknown-none-eabi",
		"wasm32-unknown-unknown", "wasm32-unknown-wasip1", "wasm32-unknown-emscripten"} {
		compareLibraryWithOpt(t, triple, 32, 0)
	}
	compareLibraryWithOpt(t, "avr", 16, 0)
}

var randomTriples = flag.Int("triples", 40, "how many random triples to compare with opt")

// someTriples returns the same random triples on every run. Each component is often a common one.
func someTriples(n int) []string {
	random := rand.New(rand.NewPCG(1, 1))
	common := [components][]string{
		{"x86_64", "x86_64h", "i686", "arm64", "arm64e", "armv7a", "armv7eb", "thumbv8m.main", "riscv64", "mips64r6el"},
		{"unknown", "apple", "pc", "w64"},
		{"linux", "none", "windows", "ios", "macosx", "darwin"},
		{"gnu", "eabi", "android", "msvc"},
		{"elf"},
	}
	triples := make([]string, n)
	for i := range triples {
		var parts []string
		for c := range component(3 + random.IntN(3)) {
			part := common[c][random.IntN(len(common[c]))]
			if random.IntN(2) == 0 {
				part = spellings[c][random.IntN(len(spellings[c]))].name
			}
			if (c == system || c == environment) && random.IntN(2) == 0 {
				part += fmt.Sprintf("%d.%d.1", 1+random.IntN(25), random.IntN(16))
			}
			parts = append(parts, part)
		}
		triples[i] = strings.Join(parts, "-")
	}
	return triples
}

func TestRandomTriplesAgreeWithOpt(t *testing.T) {
	stated := regexp.MustCompile(`datalayout = "(.*)"`)
	sizeEntry := regexp.MustCompile(`\b[pifvaPAG]\d*(:\d+)*\b`)
	refused := 0
	for _, triple := range someTriples(*randomTriples) {
		out, err := tryOpt(t, fmt.Sprintf("target triple = %q\ndefine void @f() gc \"statepoint-example\" {\nret void\n}", triple), "-passes=rewrite-statepoints-for-gc")
		if err != nil {
			refused++ // some back ends stop at a system or a format that they lack
			continue
		}
		compareLibraryWithOpt(t, triple, 64, 0)
		var want []string
		if m := stated.FindStringSubmatch(out); m != nil {
			want = sizeEntry.FindAllString(regexp.MustCompile(`-m:\w`).ReplaceAllString(m[1], ""), -1)
		}
		if got := ParseTarget(triple).Layout(); got != strings.Join(want, "-") {
			t.Errorf("%s: got layout %q, opt says %q", triple, got, want)
		}
	}
	if refused > *randomTriples/4 {
		t.Errorf("opt refused %d triples of %d", refused, *randomTriples)
	}
}

func TestWrongPrototypesAgreeWithOpt(t *testing.T) {
	for variant := 1; variant < 4+5*len(probeTypes); variant++ {
		compareLibraryWithOpt(t, "x86_64-pc-linux-gnu", 64, variant)
	}
}
