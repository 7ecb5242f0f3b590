package remat_test

import (
	"errors"
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/tool/check"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	public "github.com/rs4gc/rs4gc/remat"
)

type rewritten struct {
	text  string
	stats map[string]rewrite.Stats
}

// rewriteOnce returns the first error as its message. The output is verified.
func rewriteOnce(t *testing.T, source string, heuristic remat.Heuristic, prune bool) (rewritten, error) {
	t.Helper()
	config, stats := pipeline.DefaultConfig(), map[string]rewrite.Stats{}
	config.Jobs, config.CheckGraph, config.Reader = 1, true, pipeline.NativeReader
	config.Rewrite.Heuristic, config.Rewrite.Prune = heuristic, prune
	config.Rewrite.Observe = func(g *ir.Global, s rewrite.Stats) { stats[g.Name] = s }
	input, err := pipeline.Load(source, &config)
	if err != nil {
		t.Fatalf("%v in\n%s", err, source)
	}
	var out strings.Builder
	report, err := pipeline.Run(t.Context(), input, &out, &config)
	if err != nil {
		err = errors.New(report.Diagnostics[0].Message)
	}
	return rewritten{out.String(), stats}, err
}

func mustRewrite(t *testing.T, source string, heuristic remat.Heuristic, prune bool) rewritten {
	t.Helper()
	result, err := rewriteOnce(t, source, heuristic, prune)
	if err != nil {
		t.Fatalf("%T: %v", heuristic, err)
	}
	return result
}

func mustPassCheck(t *testing.T, text string) {
	t.Helper()
	config := pipeline.DefaultConfig()
	input, err := pipeline.Load(text, &config)
	if err != nil {
		t.Fatal(err)
	}
	if report, err := pipeline.Check(t.Context(), input, &config, check.New); err != nil || len(report.Diagnostics) > 0 {
		t.Fatalf("check: %v: %v", err, report.Diagnostics[0].Message)
	}
}

func programs(first, count uint64) string {
	var seeds []uint64
	for i := range count {
		seeds = append(seeds, first+i)
	}
	return progen.Module(seeds, progen.Options{Features: progen.All})
}

var minCut = remat.MinCut{Rival: remat.DefaultSettings()}

func TestEveryHeuristicPassesCheck(t *testing.T) {
	source := programs(1000, 15)
	for _, name := range remat.Names() {
		for _, prune := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", prune), func(t *testing.T) {
				heuristic, err := remat.ByName(name, remat.DefaultSettings())
				if err != nil {
					t.Fatal(err)
				}
				result := mustRewrite(t, source, heuristic, prune)
				mustPassCheck(t, result.text)
				var total rewrite.Stats
				for _, stats := range result.stats {
					total.Add(&stats)
				}
				if emitted := strings.Count(result.text, "call coldcc "); total.Relocates != emitted {
					t.Errorf("%d relocates are counted, and %d emitted", total.Relocates, emitted)
				}
				if (total.DerivedRelocates == 0) != (name == "offsets") {
					t.Errorf("%d derived relocates", total.DerivedRelocates)
				}
			})
		}
	}
}

// smallFunction has random branches, calls and uses, and a chain of getelementptrs whose last
// steps are used. Each step after the first stands in a block of its own, which dominates the rest.
func smallFunction(random *rand.Rand, blocks, steps, used int) string {
	var b strings.Builder
	b.WriteString("declare void @collect()\ndefine void @f(ptr addrspace(1) %p0, i64 %n, i1 %c) gc \"statepoint-example\" {\n")
	for i := range blocks {
		fmt.Fprintf(&b, "b%d:\n", i)
		defined := steps
		if used > 1 {
			defined = min(i+1, steps)
		}
		for step := 1; step <= defined; step++ {
			if used > 1 && step == i+1 || used == 1 && i == 0 {
				fmt.Fprintf(&b, "%%p%d = getelementptr i64, ptr addrspace(1) %%p%d, i64 %s\n", step, step-1, []string{"1", "%n"}[random.IntN(2)])
			}
		}
		for range random.IntN(3) {
			if random.IntN(2) == 0 {
				b.WriteString("call void @collect()\n")
			} else {
				fmt.Fprintf(&b, "store i8 0, ptr addrspace(1) %%p%d\n", defined-random.IntN(min(used, defined)))
			}
		}
		other := 1 + random.IntN(blocks)
		if used > 1 && defined < steps && other != blocks {
			other = min(other, i+1)
		}
		fmt.Fprintf(&b, "br i1 %%c, label %%b%d, label %%b%d, !prof !%d\n", i+1, other, random.IntN(3))
	}
	fmt.Fprintf(&b, `b%d:
ret void
}
!0 = !{!"branch_weights", i32 1, i32 1}
!1 = !{!"branch_weights", i32 1, i32 15}
!2 = !{!"branch_weights", i32 15, i32 1}
`, blocks)
	return b.String()
}

// subset recomputes the only candidate before those of the later instructions that its bits pick.
type subset struct {
	bits   int
	points *int
}

func (s subset) Plan(p *remat.Problem, plan *remat.Plan) error {
	*s.points = 0
	if len(p.Candidates) == 0 {
		return nil
	}
	plan.Method = remat.Placed
	for v := range p.Func.AllInstrs() {
		if op := p.Func.Op(v); op != ir.OpGEP && op != ir.OpRet {
			if s.bits>>*s.points&1 != 0 {
				plan.Placements = append(plan.Placements, remat.Placement{Before: v})
			}
			*s.points++
		}
	}
	return nil
}

func TestMinCutMatchesBruteForce(t *testing.T) {
	var beatsLLVM int
	for seed := range uint64(80) {
		random := rand.New(rand.NewPCG(seed, 2))
		source := smallFunction(random, 3+random.IntN(2), 1+random.IntN(5), 1)
		costOf := func(h remat.Heuristic) float64 { return mustRewrite(t, source, h, true).stats["f"].WeightedCost }
		best, points := math.Inf(1), 0
		for bits := 0; bits < 1<<points && points <= 8; bits++ {
			best = min(best, costOf(subset{bits, &points}))
		}
		if points > 8 {
			continue
		}
		if got := costOf(minCut); got != best {
			t.Fatalf("mincut costs %v, and the best plan %v, for\n%s", got, best, source)
		}
		if best < costOf(remat.DefaultSettings()) {
			beatsLLVM++
		}
	}
	if beatsLLVM < 5 {
		t.Errorf("only %d functions had a better plan than LLVM's", beatsLLVM)
	}
}

func TestMinCutNeverCostsMoreThanLLVM(t *testing.T) {
	sources := []string{programs(2000, 30)}
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 3))
		sources = append(sources, smallFunction(random, 5+random.IntN(8), 2+random.IntN(4), 5))
	}
	for _, source := range sources {
		ours, theirs := mustRewrite(t, source, minCut, true), mustRewrite(t, source, remat.DefaultSettings(), true)
		mustPassCheck(t, ours.text)
		for name, stats := range ours.stats {
			if rival := theirs.stats[name].WeightedCost; stats.WeightedCost > rival {
				t.Fatalf("@%s costs %v with mincut and %v with llvm, in\n%.3000s", name, stats.WeightedCost, rival, source)
			}
		}
	}
}

// Many pointers that stay live through many blocks have ranges of quadratic size.
func TestMinCutFallsBackOnHugeRanges(t *testing.T) {
	const n = 2500
	var b strings.Builder
	each := func(format string) {
		for i := range n {
			fmt.Fprintf(&b, format, i)
		}
	}
	b.WriteString("declare void @collect()\ndefine void @f(ptr addrspace(1) %p) gc \"statepoint-example\" {\n")
	each("%%g%d = getelementptr i8, ptr addrspace(1) %%p, i64 %[1]d\n")
	b.WriteString("call void @collect()\n")
	each("br label %%b%d\nb%[1]d:\n")
	each("store i8 0, ptr addrspace(1) %%g%d\n")
	b.WriteString("ret void\n}\n")
	if mustRewrite(t, b.String(), minCut, false).text != mustRewrite(t, b.String(), remat.DefaultSettings(), false).text {
		t.Error("the output is not that of llvm")
	}
}

type planFunc func(public.Function) ([]public.Recomputation, error)

func (p planFunc) Plan(f public.Function) ([]public.Recomputation, error) { return p(f) }

// randomPlans picks points of each candidate, and now and then, if wild, one of another's.
func randomPlans(seed uint64, isWild bool) remat.Heuristic {
	return remat.Custom{Heuristic: planFunc(func(f public.Function) (plan []public.Recomputation, _ error) {
		hash := fnv.New64()
		hash.Write([]byte(f.Name()))
		random, candidates := rand.New(rand.NewPCG(seed, hash.Sum64())), f.Candidates()
		for _, c := range candidates {
			owner := c
			if isWild && random.IntN(8) == 0 {
				owner = candidates[random.IntN(len(candidates))]
			}
			for _, at := range append(owner.Uses(), owner.Safepoints()...) {
				for range random.IntN(5) - 2 {
					plan = append(plan, public.Recomputation{Candidate: c, At: at})
				}
			}
		}
		return plan, nil
	})}
}

func TestRandomPlansAreSoundOrRefused(t *testing.T) {
	var refused, wildAccepted int
	for seed := range uint64(80) {
		isWild := seed%2 == 1
		result, err := rewriteOnce(t, programs(3000+seed, 1), randomPlans(seed, isWild), seed%4 < 2)
		switch {
		case err == nil:
			if mustPassCheck(t, result.text); isWild {
				wildAccepted++
			}
		case isWild && strings.Contains(err.Error(), "its definition does not dominate"):
			refused++
		default:
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
	if refused == 0 || wildAccepted == 0 {
		t.Errorf("of the wild plans, %d were refused and %d accepted", refused, wildAccepted)
	}
}

type forgedPoint struct{ public.Point }

type placements []remat.Placement

func (p placements) Plan(_ *remat.Problem, plan *remat.Plan) error {
	plan.Method, plan.Placements = remat.Placed, p
	return nil
}

func TestBadHeuristicsGetErrors(t *testing.T) {
	const body = `(ptr addrspace(1) %p) gc "statepoint-example" {
  %g = getelementptr i8, ptr addrspace(1) %p, i64 8
  call void @collect()
  store i8 0, ptr addrspace(1) %g
  ret void
}
`
	const source = "declare void @collect()\ndefine void @f" + body + "define void @g" + body
	one := func(choose func(public.Candidate) (public.Candidate, public.Point)) remat.Heuristic {
		return remat.Custom{Heuristic: planFunc(func(f public.Function) ([]public.Recomputation, error) {
			candidate, at := choose(f.Candidates()[0])
			return []public.Recomputation{{Candidate: candidate, At: at}}, nil
		})}
	}
	var first public.Candidate
	for _, c := range []struct {
		heuristic remat.Heuristic
		want      string
	}{
		{one(func(c public.Candidate) (public.Candidate, public.Point) { return c, nil }), "nil or from elsewhere"},
		{one(func(c public.Candidate) (public.Candidate, public.Point) { return nil, c.Uses()[0] }), "nil or from elsewhere"},
		{one(func(c public.Candidate) (public.Candidate, public.Point) { return c, forgedPoint{c.Uses()[0]} }), "nil or from elsewhere"},
		{one(func(c public.Candidate) (public.Candidate, public.Point) {
			if first == nil {
				first = c
			}
			return c, first.Uses()[0]
		}), "nil or from elsewhere"},
		{one(func(c public.Candidate) (public.Candidate, public.Point) { return c, c.Uses()[1] }), "in function @f: the heuristic remat_test.planFunc panicked: runtime error: index"},
		{remat.Custom{Heuristic: planFunc(func(public.Function) ([]public.Recomputation, error) { return nil, errors.New("no idea") })}, "failed: no idea"},
		{placements{{Candidate: 1}}, "names candidate 1 of 1"},
		{placements{{Before: 1 << 20}}, "where no instruction can stand"},
	} {
		if _, err := rewriteOnce(t, source, c.heuristic, false); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
