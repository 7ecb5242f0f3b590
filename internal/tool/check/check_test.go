package check_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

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
	for _, features := range []progen.Features{progen.Aggregates, progen.Slots, progen.Intrinsics} {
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

// manyCopies copies a slot of n pointers to and fro n times, with a safepoint in the middle.
func manyCopies(n int) string {
	copies := strings.Repeat(fmt.Sprintf(`  call void @llvm.memcpy.p0.p0.i64(ptr %%t, ptr %%s, i64 %[1]d, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %%s, ptr %%t, i64 %[1]d, i1 false)
`, 8*n), n/4)
	return expand(fmt.Sprintf(`define P @f(P %%a) gc "statepoint-example" {
  %%s = alloca [%d x P]
  %%t = alloca [%d x i8]
  store P %%a, ptr %%s
%s  %%token = SAFEPOINT()
%[3]s  %%p = load P, ptr %%t
  ret P %%p
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
`, n, 8*n, copies))
}

func TestSlotPastTheBudgetIsStillSuspect(t *testing.T) {
	if got := fmt.Sprint(findings(t, manyCopies(4000))); !strings.Contains(got, "it waited in %s, which") && !strings.Contains(got, "it waited in %t, which") {
		t.Errorf("got %s, want a finding about a whole slot", got)
	}
}

func TestPointerIntoTooManySlotsLetsThemEscape(t *testing.T) {
	var text strings.Builder
	text.WriteString("define void @f(P %a, i1 %c) gc \"statepoint-example\" {\n  %any0 = alloca P\n")
	for i := 1; i <= 20; i++ {
		fmt.Fprintf(&text, "  %%s%[1]d = alloca P\n  %%any%[1]d = select i1 %%c, ptr %%any%[2]d, ptr %%s%[1]d\n", i, i-1)
	}
	text.WriteString("  store P %a, ptr %any20\n  %t = SAFEPOINT()\n  ret void\n}\n")
	if got := fmt.Sprint(findings(t, expand(text.String()))); !strings.Contains(got, "has escaped") {
		t.Errorf("got %s", got)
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
