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
	return Programs(seeds, Options{Features: features})[len(Programs(nil, Options{Features: features})):]
}

func TestProgramDependsOnlyOnItsSeed(t *testing.T) {
	options := Options{Features: Lawful | NeedFrame, Swarm: true}
	alone := strings.TrimPrefix(Programs([]uint64{7}, options), Programs(nil, options))
	if !strings.Contains(alone, "@p7.f0") || !strings.Contains(Module([]uint64{6, 7, 8}, options), alone) {
		t.Error("program 7 differs when it has neighbours")
	}
}

func TestFeaturesSwitchOnAndOff(t *testing.T) {
	checkMarks(t, All, map[Features][]string{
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
		Lifetimes:   {`lifetime`},
	})
	checkMarks(t, Lawful, map[Features][]string{
		VectorCalls:    {`masked\.gather`, `masked\.scatter`, `vector\.splice`, `deinterleave2`},
		BriefEscapes:   {`load volatile ptr`, `@get\(`, `@stash`},
		BriefAddresses: {`to double`, `@hash`},
		NonObjects:     {`@mix_after_poll`, `i32 0, i32 poison, i32 1, i32 poison`},
	})
	checkMarks(t, Records|Unwinding|NeedFrame|Disguises|Mistakes, map[Features][]string{
		Escapes:       {`@get_after_poll`, `@set_before_poll`, `, ptr byval.* %record\)`},
		CxxExceptions: {`resume`, `__cxa_rethrow`, `eh\.typeid`},
		Setjmp:        {`_setjmp`},
		Disguises:     {`phi double`, `select i1 \S+ double`, `@cards`},
		Mistakes:      {`or disjoint`},
	})
	checkMarks(t, Unwinding|Escapes|Ordinary|Refusable|TaggedIntegers, map[Features][]string{
		FrameLayouts:      {`align 64`, `minsize`, `alloca i64, i64`, `\.keeps\(`},
		TailCalls:         {`tail call tailcc`},
		FoldedConstants:   {`select i1 true`},
		UndefinedPointers: {`\.optional\(.* undef`, `ret \S+ \S+ poison`, `\.half\(`},
		DeclaredNumbers:   {`llvm\.annotation`},
		TaggedIntegers:    {`i64 41 to`, `ashr`},
		LargeObjects:      {`\[9000 x i8\]`},
		AgeTests:          {`@boundary`},
		HiddenWords:       {`va_arg`, `i64 2 to`},
	})
	checkMarks(t, Relays, map[Features][]string{Relays: {`insertvalue \{ i64, [\[{]`, `store [\[{]`}})
	checkMarks(t, Records|WordCopies, map[Features][]string{Records: {`memcpy\.p0\.p1`, `memset`, `byval`, `alloca \[\d+ x i8\]`}})
}

// checkMarks wants each pattern in programs with all the features, and not in those that lack the pattern's own.
func checkMarks(t *testing.T, features Features, marks map[Features][]string) {
	t.Helper()
	all := sample(features)
	for feature, patterns := range marks {
		without := sample(features &^ feature)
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
