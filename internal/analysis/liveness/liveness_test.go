package liveness

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/test/workload"
)

// read returns the last function of a module, and a query for its calls and GC pointers.
func read(t *testing.T, source string) (*ir.Func, Query) {
	t.Helper()
	file, err := reader.Read(source, reader.Options{})
	if err != nil {
		t.Fatal(err)
	}
	f := &ir.Func{}
	for _, item := range file.Module.Items {
		if item.Global != nil && item.Global.IsDefinedFunction() {
			if err := file.NewBodyReader().Read(item.Global, f); err != nil {
				t.Fatalf("%v\n%s", err, source)
			}
		}
	}
	query := Query{Tracks: func(v ir.Value) bool { return f.Type(v) == ir.Ptr1 }}
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() {
			query.Sites = append(query.Sites, v)
		}
	}
	return f, query
}

func names(f *ir.Func, sets Sets) (all []string) {
	for _, set := range sets {
		var text []string
		for _, v := range set {
			text = append(text, f.Name(v))
		}
		all = append(all, strings.Join(text, " "))
	}
	return all
}

func TestOrderArgumentsAndHeldValues(t *testing.T) {
	f, query := read(t, strings.ReplaceAll(`
declare P @next(P)
define P @f(P %a, P %b, P %c, P %d, i1 %x) {
entry:
  %r = call P @next(P %d)
  br i1 %x, label %left, label %join
left:
  store P %b, P %c
  br label %join
join:
  %p = phi P [ %a, %entry ], [ %r, %left ]
  %s = call P @next(P %p)
  ret P %s
}`, "P", "ptr addrspace(1)"))
	var a Analysis
	check := func(want ...string) {
		t.Helper()
		if diff := cmp.Diff(want, names(f, a.At(f, query))); diff != "" {
			t.Error(diff)
		}
	}
	check("a b c d", "p")
	query.AfterOnly = true
	check("a b c", "")
	query.Held = Sets{nil, {f.Params[3]}}
	check("a d b c", "d") // the live-in of %left is rebuilt with its live-out first
}

// randomFunction defines values only in blocks of a spine that dominate their uses, and adds edges back at random.
func randomFunction(random *rand.Rand) string {
	var text strings.Builder
	text.WriteString("declare void @poll()\ndefine void @f(P %v0, i1 %c) {\nentry:\n  br label %b0\n")
	blocks, values := 2+random.IntN(12), 1
	pick := func() int { return random.IntN(values) }
	var bodies []string
	for b := range blocks {
		body := fmt.Sprintf("b%d:\n", b)
		for range random.IntN(4) {
			switch random.IntN(4) {
			case 0:
				body += "  call void @poll()\n"
			case 1:
				body += fmt.Sprintf("  store P %%v%d, P %%v%d\n", pick(), pick())
			default:
				body += fmt.Sprintf("  %%v%d = load P, P %%v%d\n", values, pick())
				values++
			}
		}
		other := random.IntN(b + 1)
		body += fmt.Sprintf("  br i1 %%c, label %%b%d, label %%side%d\nside%[2]d:\n", b+1, b)
		if random.IntN(2) == 0 {
			other = b + 1
		}
		if random.IntN(3) == 0 {
			body += "  call void @poll()\n"
		}
		bodies = append(bodies, body+fmt.Sprintf("  store P %%v%d, P %%v0\n  br label %%b%d\n", pick(), other))
	}
	random.Shuffle(len(bodies), func(i, j int) { bodies[i], bodies[j] = bodies[j], bodies[i] })
	fmt.Fprintf(&text, "%sb%d:\n  ret void\n}\n", strings.Join(bodies, ""), blocks)
	return strings.ReplaceAll(text.String(), "P", "ptr addrspace(1)")
}

// isUsedAfter searches forward from a site for a use of v that its definition does not precede.
func isUsedAfter(f *ir.Func, site, v ir.Value) bool {
	seen := map[ir.Value]bool{}
	for stack := []ir.Value{f.Next(site)}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[at] || at == v {
			continue
		}
		if seen[at] = true; slices.Contains(f.Args(at), v) {
			return true
		}
		if f.Next(at) != 0 {
			stack = append(stack, f.Next(at))
		}
		for _, succ := range f.Targets(at) {
			stack = append(stack, f.First(succ))
		}
	}
	return false
}

func TestBothSolversAgreeWithASearch(t *testing.T) {
	var a Analysis
	for seed := range uint64(300) {
		source := randomFunction(rand.New(rand.NewPCG(seed, 0)))
		f, query := read(t, source)
		check := func(solver string, sets Sets) {
			for i, site := range query.Sites {
				var want []ir.Value
				for v := range ir.Value(f.NumValues()) {
					if f.Op(v).IsLocal() && query.Tracks(v) && isUsedAfter(f, site, v) {
						want = append(want, v)
					}
				}
				if got := slices.Sorted(slices.Values(sets[i])); !slices.Equal(got, want) {
					t.Fatalf("seed %d, %s: site %d has %v, want %v\n%s", seed, solver, i, got, want, source)
				}
			}
		}
		check("in order", a.At(f, query))
		a.setUp(f, query)
		a.solveByValue()
		check("by value", a.readOut())
	}
}

// A phi uses each input at the end of the block that it comes from, and nowhere else.
func TestBothSolversCountPhiInputsOnTheirEdges(t *testing.T) {
	f, query := read(t, strings.ReplaceAll(`
declare void @poll()
define P @f(P %a, P %b, i1 %x) {
entry:
  call void @poll()
  br i1 %x, label %left, label %right
left:
  call void @poll()
  br label %loop
right:
  call void @poll()
  br label %loop
loop:
  %p = phi P [ %a, %left ], [ %b, %right ], [ %next, %loop ]
  %next = load P, P %p
  call void @poll()
  br i1 %x, label %loop, label %exit
exit:
  call void @poll()
  ret P null
}`, "P", "ptr addrspace(1)"))
	want := []string{"a b", "a", "b", "next", ""}
	var a Analysis
	if diff := cmp.Diff(want, names(f, a.At(f, query))); diff != "" {
		t.Errorf("in order: %s", diff)
	}
	a.setUp(f, query)
	a.solveByValue()
	if diff := cmp.Diff(want, names(f, a.readOut())); diff != "" {
		t.Errorf("by value: %s", diff)
	}
}

func TestWorkStopsGrowingOnABackwardsChain(t *testing.T) {
	work := func(scale float64) int {
		source, err := workload.Synthetic("backwards", scale, 1)
		if err != nil {
			t.Fatal(err)
		}
		f, query := read(t, string(source))
		var a Analysis
		a.At(f, query)
		return a.work
	}
	if small, large := work(1), work(4); large > 4*small {
		t.Errorf("four times the blocks took %d steps in place of %d", large, small)
	}
}
