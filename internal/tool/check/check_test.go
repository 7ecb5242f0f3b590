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
