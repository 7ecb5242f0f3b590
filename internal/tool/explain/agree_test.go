package explain

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// A record is what can be read off a statepoint without knowing the names of its pointers.
type record struct {
	Function string
	ID       uint64
	Listed   int
	// Derived has, for each base that has any, the number of pointers relocated against it.
	Derived []int
}

func recordsOfOutput(t *testing.T, output string) (records []record) {
	input, f := load(t, output, &pipeline.Config{}), &ir.Func{}
	bodies := input.NewBodyReader()
	for _, g := range input.Functions() {
		if err := bodies.Read(g, f); err != nil {
			t.Fatal(err)
		}
		pairs := map[ir.Value]map[int64]int64{} // an invoke relocates a pointer twice
		for v := range f.AllInstrs() {
			if f.Intrinsic(v) == ir.GCRelocate {
				statepoint := f.StatepointOf(f.Arg(v, 0))
				if pairs[statepoint] == nil {
					pairs[statepoint] = map[int64]int64{}
				}
				base, _ := f.IntValue(f.Arg(v, 1))
				derived, _ := f.IntValue(f.Arg(v, 2))
				pairs[statepoint][derived] = base
			}
		}
		for v := range f.AllInstrs() {
			if f.Intrinsic(v) == ir.GCStatepoint {
				live, _ := f.Bundle(v, "gc-live")
				records = append(records, record{g.Ref, statepointID(f, v), len(live), countDerived(pairs[v])})
			}
		}
	}
	return records
}

func countDerived[Pointer comparable](baseOf map[Pointer]Pointer) []int {
	counts := map[Pointer]int{}
	for derived, base := range baseOf {
		if derived != base {
			counts[base]++
		}
	}
	return slices.Sorted(maps.Values(counts))
}

func recordsOf(m *Module) (records []record) {
	for _, f := range m.Functions {
		for _, s := range f.Safepoints {
			baseOf := map[string]string{}
			for _, live := range s.Live {
				if live.Action == Relocated {
					baseOf[live.Name] = live.Base
				}
			}
			records = append(records, record{f.Name, s.ID, len(baseOf), countDerived(baseOf)})
		}
	}
	return records
}

const poll = `
declare void @poll()
define void @gc.safepoint_poll() {
  call void @poll()
  ret void
}
`

func TestExplainAgreesWithOpt(t *testing.T) {
	source := progen.Module([]uint64{1, 2, 3, 4, 5, 6}, progen.Options{Features: progen.All}) + poll
	variants := map[string]func(*pipeline.Config){
		"threshold": func(c *pipeline.Config) { c.Rewrite.Heuristic = remat.LLVM{Threshold: 2} },
		"clobber":   func(c *pipeline.Config) { c.Rewrite.ClobberNonLive = true },
		"polls":     func(c *pipeline.Config) { c.Passes = slices.Insert(c.Passes, 0, pipeline.PlaceSafepoints) },
	}
	for _, name := range remat.Names() {
		heuristic, err := remat.ByName(name, remat.DefaultSettings())
		if err != nil {
			t.Fatal(err)
		}
		for _, prune := range []bool{false, true} {
			variants[fmt.Sprint(name, ",prune=", prune)] = func(c *pipeline.Config) { c.Rewrite.Heuristic, c.Rewrite.Prune = heuristic, prune }
		}
	}
	for name, vary := range variants {
		t.Run(name, func(t *testing.T) {
			config := uniqueIDs()
			vary(config)
			config.Jobs = 1
			want := recordsOfOutput(t, written(t, func(out io.Writer) error {
				_, err := pipeline.Run(t.Context(), load(t, source, config), out, config)
				return err
			}))
			if len(want) < 50 {
				t.Fatalf("only %d statepoints", len(want))
			}
			config.Jobs = 3
			m := explained(t, source, config, Options{ForHTML: true})
			if diff := cmp.Diff(want, recordsOf(m)); diff != "" {
				t.Errorf("-opt +explain:\n%s", diff)
			}
			checkAgainstSource(t, m, strings.Split(source, "\n"))
		})
	}
}

// checkAgainstSource holds the names and lines of an explanation to the text.
func checkAgainstSource(t *testing.T, m *Module, lines []string) {
	mentions := func(line int, name string) bool {
		return slices.Contains(strings.FieldsFunc(lines[line-1], func(r rune) bool { return strings.ContainsRune(" ,()[]", r) }), name)
	}
	for _, f := range m.Functions {
		for _, v := range f.Values {
			if strings.Contains(v.Why, "made it for the instruction") {
				t.Errorf("%s: %s is not traced to its source: %s", f.Name, v.Name, lines[v.Line-1])
			} else if v.Why == "" && !mentions(v.Line, v.Name) || v.MadeFor != "" && !mentions(v.Line, v.MadeFor) {
				t.Errorf("%s: %s is not from line %d", f.Name, v.Name, v.Line)
			}
		}
		for _, s := range f.Safepoints {
			if !s.Poll && !mentions(s.Line, s.Callee) {
				t.Errorf("line %d does not call %s", s.Line, s.Callee)
			}
			for _, live := range s.Live {
				if live.UsedOn == 0 && !live.Argument && !live.Deopt && len(live.BaseOf) == 0 {
					t.Errorf("line %d: %s is live for no reason", s.Line, live.Name)
				}
				covers := func(r span) bool { return r[0] <= s.Line-f.Line && s.Line-f.Line <= r[1] }
				if !slices.ContainsFunc(f.before.Ranges[live.value.index], covers) {
					t.Errorf("line %d is not in the live range of %s", s.Line, live.Name)
				}
			}
		}
	}
}
