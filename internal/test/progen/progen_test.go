package progen

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func sample(features Features) string {
	seeds := make([]uint64, 40)
	for i := range seeds {
		seeds[i] = uint64(i)
	}
	return strings.TrimPrefix(Module(seeds, Options{Features: features}), prelude)
}

func TestProgramDependsOnlyOnItsSeed(t *testing.T) {
	options := Options{Features: All}
	alone, _, _ := strings.Cut(strings.TrimPrefix(Module([]uint64{7}, options), prelude), "define i32 @main")
	if !strings.Contains(alone, "@p7.f0") || !strings.Contains(Module([]uint64{6, 7, 8}, options), alone) {
		t.Error("program 7 differs when it has neighbours")
	}
}

func TestFeaturesSwitchOnAndOff(t *testing.T) {
	marks := map[Features][]string{
		Vectors:     {`shufflevector`, `extractelement <\d x ptr`, `insertelement <\d x ptr`, `getelementptr i8, <`, `phi <\d x ptr`},
		Aggregates:  {`cmpxchg`, `phi [\[{]`, `select i1 \S+ [\[{]`, `load [\[{]`, `ret [\[{]`, `insertvalue`, `define .*[\]}] %a\d`},
		Slots:       {`alloca ptr addrspace`},
		Intrinsics:  {`ptrmask\.p1`, `ptrmask\.v`, `launder`, `strip`},
		RoundTrips:  {`addrspacecast`},
		RawMerges:   {`phi ptr \[`, `select i1 \S+ ptr %`},
		BaseQueries: {`pointer\.base`, `pointer\.offset`},
		Unwinding:   {`gc_throw`, `unwind label %block`, `= phi .*\n.*landingpad`},
		StructPads:  {`landingpad \{`},
		Deopt:       {`"deopt"`},
	}
	all := sample(All)
	for feature, patterns := range marks {
		without := sample(All &^ feature)
		for _, pattern := range patterns {
			mark := regexp.MustCompile(pattern)
			if with, without := mark.MatchString(all), mark.MatchString(without); !with || without {
				t.Errorf("%s: found with %s: %t; without: %t", pattern, feature, with, without)
			}
		}
	}
}

// An edge closes an irreducible loop if it lies on a cycle of edges none of whose
// targets dominates its source.
func hasIrreducibleLoop(f *function) bool {
	dominates := func(a, b *block) bool {
		for b != nil && b != a {
			b = b.dominator
		}
		return b == a
	}
	for _, start := range f.blocks {
		reached := []*block{start}
		for i := 0; i < len(reached); i++ {
			for _, next := range reached[i].successors {
				switch {
				case dominates(next, reached[i]):
				case next == start:
					return true
				case !slices.Contains(reached, next):
					reached = append(reached, next)
				}
			}
		}
	}
	return false
}

func TestManyGraphsAreIrreducible(t *testing.T) {
	const graphs = 200
	irreducible := 0
	for seed := range uint64(graphs) {
		f := function{program: &program{Options: Options{Features: All}, random: rand.New(rand.NewPCG(seed, 0))}}
		f.plan()
		f.findDominators()
		if hasIrreducibleLoop(&f) {
			irreducible++
		}
	}
	if irreducible < graphs/5 || irreducible == graphs {
		t.Errorf("%d of %d graphs are irreducible", irreducible, graphs)
	}
}

func TestFeatureLists(t *testing.T) {
	for list, want := range map[string]Features{
		"":             0,
		"all,-vectors": All &^ Vectors,
		"llvm,slots":   RightInLLVM | Slots,
		All.String():   All,
	} {
		var got Features
		if err := got.Set(list); err != nil || got != want {
			t.Errorf("%q gives %s, %v; want %s", list, got, err, want)
		}
	}
	if err := new(Features).Set("vector"); err == nil {
		t.Error("an unknown feature is accepted")
	}
}
