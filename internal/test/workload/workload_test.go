package workload

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

func generate(t *testing.T, name string, scale float64, seed uint64) []byte {
	t.Helper()
	text, err := Synthetic(name, scale, seed)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func runOpt(t *testing.T, pass string, text []byte) string {
	t.Helper()
	out, err := filter(t.Context(), testtools.LLVM(t, "opt"), "-S -passes="+pass, string(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func TestSyntheticIsLaidOutAsOptPrintsIt(t *testing.T) {
	for _, name := range SyntheticNames() {
		for _, scale := range []float64{1e-9, 0.01} {
			text := generate(t, name, scale, 1)
			if diff := cmp.Diff(runOpt(t, "verify", text), string(text)); diff != "" {
				t.Errorf("%s at scale %g:\n%s", name, scale, diff)
			}
		}
	}
}

func TestRewrittenFormGrowsLinearly(t *testing.T) {
	for _, name := range SyntheticNames() {
		relocates := func(scale float64) float64 {
			out := runOpt(t, "rewrite-statepoints-for-gc", generate(t, name, scale, 1))
			return float64(strings.Count(out, "call coldcc"))
		}
		small, large := relocates(0.008), relocates(0.016)
		if small == 0 || large < 1.5*small || large > 2.5*small {
			t.Errorf("%s: doubling the scale takes %g relocates to %g", name, small, large)
		}
	}
}

func TestSeedDecidesTheText(t *testing.T) {
	if !bytes.Equal(generate(t, "web", 0.01, 1), generate(t, "web", 0.01, 1)) {
		t.Error("one seed gave two texts")
	}
	if bytes.Equal(generate(t, "web", 0.01, 1), generate(t, "web", 0.01, 2)) {
		t.Error("two seeds gave one text")
	}
}

func TestBadArgumentsAreRefused(t *testing.T) {
	for _, scale := range []float64{0, -1, math.NaN(), math.Inf(1)} {
		if _, err := Synthetic("web", scale, 1); err == nil {
			t.Errorf("scale %g was accepted", scale)
		}
	}
	if _, err := Synthetic("json", 1, 1); err == nil {
		t.Error("a real workload was taken for a synthetic one")
	}
	if _, err := Real(t.Context(), "stb", Tools{Clang: "no-such-clang"}); err == nil || !strings.Contains(err.Error(), "libstb-dev") {
		t.Errorf("the error does not say what to install: %v", err)
	}
}

func TestCompiledCodeBecomesManaged(t *testing.T) {
	sample := library{name: "sample", flags: "-xc++", source: `
struct Span { char *p; long n; };
struct Guard { ~Guard(); };
extern "C" int report(const char *, ...);
extern "C" void callback();
Span cut(char *, void (*)());
Span sample(char *(*f)(char *), char *p) {
  Guard g;
  Span s = cut(f(p), callback);
  return {s.p + 1, report("%s", s.p)};
}`}
	text, err := sample.compile(t.Context(), Tools{Clang: testtools.LLVM(t, "clang"), Opt: testtools.LLVM(t, "opt")})
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{gcClause, leafAttr, "landingpad token", "call ptr addrspace(1) @rt_alloc",
		"call void @rt_rethrow", "@closure.0 = private addrspace(1) constant ptr @callback", "load ptr, ptr addrspace(1)",
		"= inttoptr i64", "= ptrtoint ptr addrspace(1)"} {
		if !bytes.Contains(text, []byte(want)) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if !strings.Contains(runOpt(t, "rewrite-statepoints-for-gc", text), "gc.relocate") {
		t.Error("the rewritten module relocates nothing")
	}
}
