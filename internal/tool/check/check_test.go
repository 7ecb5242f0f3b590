package check_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

// TestCases expects a finding on each line that ends in "; want REGEXP", and on no other.
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cases", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		got := findings(t, expand(string(text)))
		for i, line := range strings.Split(string(text), "\n") {
			_, want, wanted := strings.Cut(line, "; want ")
			if !wanted {
				want = "^$"
			}
			if !regexp.MustCompile(want).MatchString(got[i+1]) {
				t.Errorf("%s:%d: got %q, want %q", path, i+1, got[i+1], want)
			}
		}
	}
}

func TestGeneratedProgramsRewrittenByLLVM(t *testing.T) {
	opt := testtools.LLVM(t, "opt")
	rewritten := func(features progen.Features) string {
		command := exec.CommandContext(t.Context(), opt, "-S", "-passes=rewrite-statepoints-for-gc")
		command.Stdin = strings.NewReader(progen.Module([]uint64{1, 2, 3, 4, 5, 6, 7, 8}, progen.Options{Features: features}))
		out, err := command.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	if got := findings(t, rewritten(progen.RightInLLVM)); len(got) > 0 {
		t.Errorf("false alarms: %v", got)
	}
	for _, features := range []progen.Features{progen.Aggregates, progen.Intrinsics} {
		if got := fmt.Sprint(findings(t, rewritten(features))); !strings.Contains(got, "stale pointer") && !strings.Contains(got, "wrong base") {
			t.Errorf("%v, which LLVM gets wrong: got %s", features, got)
		}
	}
}

// longChain takes a pointer and its base through n safepoints, each of which may be skipped.
func longChain(n int) string {
	var text strings.Builder
	text.WriteString("define void @f(P %b0, i1 %c) gc \"statepoint-example\" {\nentry:\n  %d0 = getelementptr i8, P %b0, i64 8\n  br label %j0\nj0:\n")
	for i := range n {
		fmt.Fprintf(&text, `  br i1 %%c, label %%s%[1]d, label %%j%[2]d
s%[1]d:
  %%t%[1]d = SAFEPOINT(P %%b%[1]d, P %%d%[1]d)
  %%rb%[1]d = RELOCATE(%%t%[1]d, 0, 0)
  %%rd%[1]d = RELOCATE(%%t%[1]d, 0, 1)
  br label %%j%[2]d
j%[2]d:
  %%b%[2]d = phi P [ %%b%[1]d, %%j%[1]d ], [ %%rb%[1]d, %%s%[1]d ]
  %%d%[2]d = phi P [ %%rd%[1]d, %%s%[1]d ], [ %%d%[1]d, %%j%[1]d ]
`, i, i+1)
	}
	return expand(text.String() + "  ret void\n}\n")
}

// The walk warns when it has spent its linear budget, so silence here shows that it shares its work.
func TestLongChainStaysWithinBudget(t *testing.T) {
	if got := findings(t, longChain(2000)); len(got) > 0 {
		t.Error(got)
	}
}

func TestTolerances(t *testing.T) {
	interior, tagged := gc.Tolerances{InteriorPointers: true}, gc.Tolerances{Tag: gc.PointerTag{Mask: 1, Value: 1}}
	const inside, sum = "%p = getelementptr i8, P %a, i64 8\n", "%i = ptrtoint P %a to i64\n%j = add i64 %i, 16\n%p = inttoptr i64 %j to P\n"
	const asBase, inFrame = "%t = SAFEPOINT(P %p)\n%r = RELOCATE(%t, 0, 0)\n", "store P %p, ptr %frame\n%t = FRAMEPOINT(i32 1, ptr %frame, i32 264, i64 1)\n"
	const across = "%t = SAFEPOINT()\nstore P %p, ptr %to\n"
	for _, test := range []struct {
		name, body string
		gc.Tolerances
		isTolerated bool
	}{
		{"an interior base", inside + asBase, interior, true},
		{"an interior root", inside + inFrame, interior, true},
		{"an interior deopt operand", inside + `%t = SAFEPOINT(P %p), "deopt"(P %p)` + "\n", interior, true},
		{"a base in another object", inside + "%t = SAFEPOINT(P %b, P %p)\n%r = RELOCATE(%t, 0, 1)\n", interior, false},
		{"a sum of small integers as a base", sum + asBase, tagged, true},
		{"a sum of small integers as a root", sum + inFrame, tagged, true},
		{"a sum that is computed late", "%t = SAFEPOINT()\n" + sum + "store P %p, ptr %to\n", tagged, true},
		{"one that is dereferenced", "%t = SAFEPOINT()\n" + sum + "store i8 0, P %p\n", tagged, false},
		{"a tagged pointer as a root", "%p = getelementptr i8, P %a, i64 1\n" + inFrame, tagged, true},
		{"a field as a root", inside + inFrame, tagged, false},
		{"a small integer that is not relocated", "%j = shl i64 %n, 1\n%p = inttoptr i64 %j to P\n" + across, tagged, true},
		{"a tagged pointer that is not", "%j = or i64 %n, 1\n%p = inttoptr i64 %j to P\n" + across, tagged, false},
	} {
		source := expand("define void @f(P %a, P %b, i64 %n, ptr %to) gc \"statepoint-example\" {\n%frame = alloca P\nCAPTURE(%frame)\n" + test.body + "ret void\n}\n")
		if got := findings(t, source); len(got) == 0 {
			t.Errorf("%s is accepted with no tolerance", test.name)
		}
		if got := findingsUnder(t, source, &gc.Strategy{Spaces: gc.Default.Spaces, Tolerances: test.Tolerances}); (len(got) == 0) != test.isTolerated {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}

var optimizedPrograms = flag.Uint64("programs", 16, "how many generated programs of each form are checked after opt")

// TestOptimizedOutputIsAccepted lets LLVM unroll, merge and sink what the rewrite has made.
func TestOptimizedOutputIsAccepted(t *testing.T) {
	opt := testtools.LLVM(t, "opt")
	for roots, features := range map[rewrite.Roots]progen.Features{
		rewrite.RelocateRoots: progen.Lawful, rewrite.FrameRoots: progen.Lawful | progen.NeedFrame, rewrite.LinkedRoots: (progen.Lawful | progen.NeedFrame) &^ progen.Deopt,
	} {
		checked := uint64(0)
		for seed := range *optimizedPrograms {
			config := pipeline.DefaultConfig()
			config.Rewrite.Roots, config.Rewrite.Prune = roots, seed%3 == 0
			source := progen.Module([]uint64{seed}, progen.Options{Features: features, Swarm: seed/2%2 == 0, Target: progen.ImpliedLayout})
			var rewritten strings.Builder
			if _, err := pipeline.Run(t.Context(), load(t, source, &config), &rewritten, &config); err != nil {
				continue // it is refused
			}
			level := []string{"-O2", "-O3"}[seed%2]
			command := exec.CommandContext(t.Context(), opt, "-S", level)
			command.Stdin = strings.NewReader(rewritten.String())
			optimized, err := command.Output()
			if err != nil {
				t.Fatal(err)
			}
			got := findings(t, string(optimized))
			maps.DeleteFunc(got, func(_ int, finding string) bool { return strings.Contains(finding, "its live word is not sure") }) // a known limit
			if len(got) > 0 {
				t.Errorf("seed %d with %s roots, after %s: %v", seed, roots, level, got)
			}
			checked++
		}
		if t.Logf("%s roots: %d programs", roots, checked); 2*checked < *optimizedPrograms {
			t.Error("most programs were refused")
		}
	}
}

// The sizes here would take gigabytes if each word had a state.
func TestMemoryDoesNotFollowTheSizeOfObjects(t *testing.T) {
	const objects, words = 25, 1 << 24
	var body, regions strings.Builder
	for i := range objects {
		fmt.Fprintf(&body, "%%s%[1]d = alloca [%[2]d x P]\nCAPTURE(%%s%[1]d)\ncall void @llvm.memset.p0.i64(ptr %%s%[1]d, i8 0, i64 %[3]d, i1 false)\n", i, words, 8*words)
		fmt.Fprintf(&regions, ", ptr %%s%d, i32 0, i32 %d, i32 16, i32 264, i64 1", i, words/2)
	}
	source := expand(fmt.Sprintf("define void @f() gc \"statepoint-example\" {\n%s%%t = RUNPOINT(i32 %d%s)\nret void\n}\ndeclare void @llvm.memset.p0.i64(ptr, i8, i64, i1)\n", &body, objects, &regions))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := findings(t, source)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; len(got) > 0 || allocated > 10<<20 {
		t.Errorf("got %v, and allocated %d bytes", got, allocated)
	}
}

// manyRoots keeps n pointers in a frame across n calls, each of which may be skipped.
func manyRoots(n int) string {
	var text strings.Builder
	fmt.Fprintf(&text, "define void @f(ptr %%root, i1 %%c) gc \"statepoint-example\" {\n  %%frame = alloca [%d x P]\n  CAPTURE(%%frame)\n", n)
	for i := range n {
		fmt.Fprintf(&text, "  %%at%[1]d = getelementptr P, ptr %%frame, i64 %[1]d\n  %%p%[1]d = load P, ptr %%root\n  store P %%p%[1]d, ptr %%at%[1]d\n", i)
	}
	for i := range n {
		fmt.Fprintf(&text, `  br i1 %%c, label %%s%[1]d, label %%j%[1]d
s%[1]d:
  %%t%[1]d = FRAMEPOINT(i32 1, ptr %%frame, i32 %[2]d%[3]s)
  br label %%j%[1]d
j%[1]d:
  %%p%[1]d.reloaded = load P, ptr %%at%[1]d
  store i8 0, P %%p%[1]d.reloaded
`, i, n<<8|8, strings.Repeat(", i64 -1", n/64))
	}
	return text.String() + "  ret void\n}\n"
}

func TestWideFrame(t *testing.T) {
	source := manyRoots(256)
	if got := findings(t, expand(source)); len(got) > 0 {
		t.Errorf("false alarms: %v", got)
	}
	cleared := strings.Replace(source, "i64 -1, i64 -1)", "i64 -5, i64 -1)", 1)
	if got := fmt.Sprint(findings(t, expand(cleared))); !strings.Contains(got, "at byte 1040, which is stale") {
		t.Errorf("with word 130 cleared: got %s", got)
	}
}

func BenchmarkWideFrame(b *testing.B) {
	for _, n := range []int{1024, 4096} {
		source := expand(manyRoots(n))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				findings(b, source)
			}
		})
	}
}

func BenchmarkLongChain(b *testing.B) {
	for _, n := range []int{2000, 20000} {
		source := longChain(n)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				findings(b, source)
			}
		})
	}
}
