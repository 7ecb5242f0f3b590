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
	forEachExample(t, func(t *testing.T, name string) {
		const size = "1024"
		plain := write(t, filepath.Join(t.TempDir(), name+".ll"), read(t, examplePath(name, ".ll")))
		want, got := runSized(t, c, plain, still, size), runSized(t, c, rewriteExample(t, name), normal, size)
		if got.stdout != want.stdout || got.stdout == read(t, examplePath(name, ".out")) {
			t.Errorf("got %q, want %q, which should depend on the size", got.stdout, want.stdout)
		}
		if got.statistics(t).moved == 0 && name != "polled-loop" { // whose loop never allocates
			t.Error("the heap did not fill")
		}
	})
}

func runSized(t *testing.T, c toolchain, path string, m mode, size string) output {
	t.Helper()
	executable, err := c.link(path, c.llc, m.optimization, "-filetype=obj")
	if err != nil {
		t.Fatal(err)
	}
	got, err := execute(executable, m, size)
	if err != nil {
		t.Fatal(err)
	}
	return got
}

// TestRunScript runs the examples that name flags of their own.
func TestRunScript(t *testing.T) {
	c := newToolchain(t)
	for _, name := range []string{"exceptions", "stack-object", "threads"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(examples, "features", name)
			env := []string{"RS4GC=" + rs4gc(t), "LLC=" + c.llc, "GC_MODE=stress", "GC_STATS=1"}
			got, err := command(env, filepath.Join(examples, "run"), path+".ll")
			if err != nil {
				t.Fatal(err)
			}
			if want := read(t, path+".out"); got.stdout != want || got.statistics(t).moved == 0 {
				t.Errorf("printed %q, want %q and some objects moved", got, want)
			}
		})
	}
}
