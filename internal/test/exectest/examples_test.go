package exectest

import (
	"path/filepath"
	"strings"
	"testing"
)

func examplePath(name, extension string) string {
	return filepath.Join(examples, "programs", name+extension)
}

func forEachExample(t *testing.T, test func(t *testing.T, name string)) {
	paths, err := filepath.Glob(examplePath("*", ".ll"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".ll")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, name)
		})
	}
}

// runExample runs some form of an example, and checks what it prints.
func runExample(t *testing.T, c toolchain, name, path string, m mode) statistics {
	t.Helper()
	got, err := c.run(path, m)
	if err != nil {
		t.Fatal(err)
	}
	if want := read(t, examplePath(name, ".out")); got.stdout != want {
		t.Errorf("printed %q, want %q", got.stdout, want)
	}
	return got.statistics(t)
}

func rewriteExample(t *testing.T, name string, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+".ll")
	if err := rewrite(rewriter(t, flags...), examplePath(name, ".ll"), path); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExamplesWithNothingMoving(t *testing.T) {
	c := newToolchain(t)
	forEachExample(t, func(t *testing.T, name string) {
		path := write(t, filepath.Join(t.TempDir(), name+".ll"), read(t, examplePath(name, ".ll")))
		s := runExample(t, c, name, path, still)
		if s.moved != 0 {
			t.Errorf("%d objects moved", s.moved)
		}
	})
}

func TestExamplesUnderStress(t *testing.T) {
	c := newToolchain(t)
	forEachExample(t, func(t *testing.T, name string) {
		for _, set := range flagSets {
			t.Run(set.name, func(t *testing.T) {
				s := runExample(t, c, name, rewriteExample(t, name, set.flags...), stress)
				if s.moved == 0 {
					t.Error("nothing moved")
				}
			})
		}
	})
}

func TestPollsMoveObjects(t *testing.T) {
	const polledExample = "polled-loop"
	c := newToolchain(t)
	s := runExample(t, c, polledExample, rewriteExample(t, polledExample), stress)
	if s.movedAtPolls != 0 {
		t.Errorf("%d objects moved at polls before any poll was placed", s.movedAtPolls)
	}
	// The loop runs 524 times, with two objects live.
	const want = 2 * 523
	for _, set := range flagSets {
		t.Run(set.name, func(t *testing.T) {
			path := rewriteExample(t, polledExample, append([]string{withPolls}, set.flags...)...)
			s := runExample(t, c, polledExample, path, stress)
			if s.movedAtPolls < want {
				t.Errorf("%d objects moved at polls, want at least %d", s.movedAtPolls, want)
			}
		})
	}
}

func TestCollectsWhenFull(t *testing.T) {
	c := newToolchain(t)
	const name = "binary-trees"
	// 128 times as many trees overflow the heap.
	dir := t.TempDir()
	input := write(t, filepath.Join(dir, "input.ll"), strings.Replace(read(t, examplePath(name, ".ll")), "i64 256,", "i64 32768,", 1))
	want, err := c.run(input, still)
	if err != nil {
		t.Fatal(err)
	}
	rewritten := filepath.Join(dir, "rewritten.ll")
	if err := rewrite(rewriter(t), input, rewritten); err != nil {
		t.Fatal(err)
	}
	got, err := c.run(rewritten, normal)
	if err != nil {
		t.Fatal(err)
	}
	if got.stdout != want.stdout || got.statistics(t).moved == 0 {
		t.Errorf("got %q, want %q and some objects moved", got, want.stdout)
	}
}

func TestRunScript(t *testing.T) {
	c := newToolchain(t)
	const name = "string-scan"
	env := []string{"REWRITER=" + strings.Join(rewriter(t), " "), "LLC=" + c.llc, "GC_MODE=stress"}
	got, err := command(env, filepath.Join(examples, "run"), examplePath(name, ".ll"))
	if err != nil {
		t.Fatal(err)
	}
	if want := read(t, examplePath(name, ".out")); got.stdout != want {
		t.Errorf("printed %q, want %q", got.stdout, want)
	}
}
