package remat

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// funcWithEdges makes blocks 1 to len(succs), of which the first is the entry.
func funcWithEdges(succs [][]ir.Block) *ir.Func {
	f := &ir.Func{}
	f.Reset(ir.NewModule(""), nil)
	for _, targets := range succs {
		b, end := f.NewBlock(), f.NewValue(ir.OpIndirectBr, ir.Void)
		f.PlaceBlock(b, 0, 0)
		f.SetTargets(end, targets...)
		f.Append(end, b)
	}
	return f
}

func frequenciesOf(f *ir.Func) []float64 {
	var q Frequencies
	q.Compute(f)
	return q.of[1:]
}

func TestFrequenciesFromStructure(t *testing.T) {
	for name, c := range map[string]struct {
		succs [][]ir.Block
		want  []float64
	}{
		"diamond":     {[][]ir.Block{{2, 3}, {4}, {4}, {}}, []float64{1, .5, .5, 1}},
		"loop":        {[][]ir.Block{{2}, {2, 3}, {}}, []float64{1, 8, 1}},
		"nest":        {[][]ir.Block{{2}, {3}, {3, 4}, {2, 5}, {}}, []float64{1, 8, 64, 8, 1}},
		"irreducible": {[][]ir.Block{{2, 3}, {3}, {2, 4}, {}}, []float64{1, 8, 8, 1}},
		"endless":     {[][]ir.Block{{2}, {2}}, []float64{1, endlessTrips}},
		"unreachable": {[][]ir.Block{{}, {}}, []float64{1, MinFrequency}},
	} {
		if got := frequenciesOf(funcWithEdges(c.succs)); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// Where every loop has one entry, the frequencies are those of the Markov chain that the profile gives.
func TestFrequenciesFollowTheProfile(t *testing.T) {
	tested := 0
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 1))
		n := 3 + random.IntN(7)
		succs, weights := make([][]ir.Block, n), make([][2]uint64, n)
		for i := range n - 1 {
			succs[i] = []ir.Block{ir.Block(i + 2), ir.Block(2 + random.IntN(n-1))}
		}
		f := funcWithEdges(succs)
		for i := range n - 1 {
			weights[i] = [2]uint64{3 + random.Uint64N(5), 1 + random.Uint64N(4)}
			f.SetBranchWeights(f.Last(ir.Block(i+1)), weights[i][:]...)
		}
		var loops ir.Loops
		loops.Compute(f)
		isReducible := true
		for loop := range ir.Loop(loops.Len()) {
			isReducible = isReducible && !loops.IsIrreducible(loop)
		}
		if !isReducible {
			continue
		}
		tested++
		want, waiting := make([]float64, n), make([]float64, n)
		for waiting[0] = 1; want[n-1] < 1-1e-9; {
			for i, flow := range waiting {
				want[i], waiting[i] = want[i]+flow, 0
				for j, succ := range succs[i] {
					waiting[succ-1] += flow * float64(weights[i][j]) / float64(weights[i][0]+weights[i][1])
				}
			}
		}
		got := frequenciesOf(f)
		if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) <= MinFrequency }) {
			t.Fatalf("seed %d: %v with %v gives %v, want %v", seed, succs, weights, got, want)
		}
	}
	if tested < 300 {
		t.Errorf("only %d graphs were reducible", tested)
	}
}

func TestFrequenciesOfDeepNests(t *testing.T) {
	const depth = 30000
	const exit = 2*depth + 2
	for _, leavesAtOnce := range []bool{false, true} {
		succs := make([][]ir.Block, exit)
		succs[0] = []ir.Block{2}
		for header := ir.Block(2); header <= depth+1; header++ {
			latch := exit + 1 - header
			succs[header-1], succs[latch-1] = []ir.Block{header + 1}, []ir.Block{header, latch + 1}
			if leavesAtOnce {
				succs[header-1] = append(succs[header-1], exit)
			}
		}
		got := frequenciesOf(funcWithEdges(succs))
		for i, frequency := range got {
			if !(frequency >= MinFrequency && frequency <= MaxFrequency) {
				t.Fatalf("block %d has the frequency %v", i+1, frequency)
			}
		}
		if got[exit-1] != 1 || !leavesAtOnce && (got[2] != 64 || got[depth] != MaxFrequency) {
			t.Errorf("the second header has %v, the last %v and the exit %v", got[2], got[depth], got[exit-1])
		}
	}
}
