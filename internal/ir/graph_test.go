package ir

import (
	"flag"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/flow"
	"gonum.org/v1/gonum/graph/simple"
	"pgregory.net/rapid"
)

// seeded runs a property on the same inputs each time, unless -rapid.seed says otherwise.
func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		_ = seed.Set("1")
	}
	rapid.Check(t, property)
}

func emptyFunc() *Func {
	f := &Func{}
	f.Reset(NewModule(""), &Global{Ref: "@f"})
	return f
}

// drawFunc makes a graph that may have dead blocks, repeated edges and irreducible cycles.
func drawFunc(t *rapid.T) *Func {
	succs := make([][]Block, rapid.IntRange(2, 40).Draw(t, "blocks"))
	for i := range succs {
		if i+1 < len(succs) && rapid.IntRange(0, 9).Draw(t, "falls through") < 8 {
			succs[i] = append(succs[i], Block(i+2)) // keeps the trees deep
		}
		for _, target := range rapid.SliceOfN(rapid.IntRange(2, len(succs)), 0, 2).Draw(t, "targets") {
			succs[i] = append(succs[i], Block(target))
		}
		succs[i] = rapid.Permutation(succs[i]).Draw(t, "order")
	}
	return funcWithEdges(succs)
}

func retarget(t *rapid.T, f *Func) (from, to Block, slot int, ok bool) {
	from = rapid.SampledFrom(f.Blocks()).Draw(t, "from")
	if len(f.Succs(from)) == 0 {
		return 0, 0, 0, false
	}
	slot, to = rapid.IntRange(0, len(f.Succs(from))-1).Draw(t, "slot"), rapid.SampledFrom(f.Blocks()[1:]).Draw(t, "to")
	f.SetTarget(f.Last(from), slot, to)
	return from, to, slot, true
}

func TestDominatorsAgreeWithGonum(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		f := drawFunc(t)
		for range 5 { // an edit must drop the cached tree
			compareDominators(t, f)
			retarget(t, f)
		}
	})
}

func compareDominators(t *rapid.T, f *Func) {
	dom, oracle := f.Dominators(), flow.Dominators(simple.Node(f.Entry()), oracleGraph(f))
	for _, b := range f.Blocks() {
		var chain []Block // b and its dominators, if it is reachable
		if b == f.Entry() || oracle.DominatorOf(int64(b)) != nil {
			for node := graph.Node(simple.Node(b)); node != nil; node = oracle.DominatorOf(node.ID()) {
				chain = append(chain, Block(node.ID()))
			}
		}
		var parent Block
		if len(chain) > 1 {
			parent = chain[1]
		}
		if f.IsReachable(b) != (chain != nil) || dom.Parent(b) != parent || dom.Depth(b) != max(len(chain)-1, 0) {
			t.Fatalf("block %d has parent %d and depth %d, but its dominators are %v", b, dom.Parent(b), dom.Depth(b), chain)
		}
		if parent != 0 && dom.Preorder(parent) >= dom.Preorder(b) {
			t.Fatalf("block %d precedes its parent in preorder", b)
		}
		for _, a := range f.Blocks() {
			if dom.Dominates(a, b) != slices.Contains(chain, a) {
				t.Fatalf("Dominates(%d, %d) = %v, but the dominators are %v", a, b, dom.Dominates(a, b), chain)
			}
		}
	}
}

func TestDeepChainOfLoops(t *testing.T) {
	const n = 200_000
	succs := make([][]Block, n)
	for i := range n - 1 {
		succs[i] = []Block{Block(i + 2), 2}
	}
	if dom := funcWithEdges(succs).Dominators(); dom.Depth(n) != n-1 || dom.Parent(n) != n-1 {
		t.Errorf("the last block has depth %d and parent %d", dom.Depth(n), dom.Parent(n))
	}
}

func TestPredsAreNewestFirst(t *testing.T) {
	type edge struct {
		from, to Block
		slot     int
	}
	seeded(t, func(t *rapid.T) {
		f := drawFunc(t)
		var oldestFirst []edge
		for _, b := range f.Blocks() {
			for slot, to := range f.Succs(b) {
				oldestFirst = append(oldestFirst, edge{b, to, slot})
			}
		}
		for range 8 {
			for _, b := range f.Blocks() {
				var got, want []edge
				for i, pred := range f.Preds(b) {
					got = append(got, edge{pred, b, int(f.PredSlots(b)[i])})
				}
				for _, e := range slices.Backward(oldestFirst) {
					if e.to == b {
						want = append(want, e)
					}
				}
				if !slices.Equal(got, want) {
					t.Fatalf("the edges into %d are %v, want %v", b, got, want)
				}
				if unique := len(slices.Compact(slices.Sorted(slices.Values(f.Preds(b))))) == 1; unique != (f.UniquePred(b) != 0) {
					t.Fatalf("UniquePred(%d) = %d, with the edges %v", b, f.UniquePred(b), got)
				}
			}
			if from, to, slot, ok := retarget(t, f); ok {
				oldestFirst = slices.DeleteFunc(oldestFirst, func(e edge) bool { return e.from == from && e.slot == slot })
				oldestFirst = append(oldestFirst, edge{from, to, slot})
			}
		}
	})
}

func TestOrdersFollowDepthFirstSearch(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		f := drawFunc(t)
		var want []Block
		seen := map[Block]bool{}
		var visit func(Block)
		visit = func(b Block) {
			seen[b] = true
			for _, succ := range f.Succs(b) {
				if !seen[succ] {
					visit(succ)
				}
			}
			want = append(want, b)
		}
		if visit(f.Entry()); !slices.Equal(f.Postorder(), want) {
			t.Fatalf("postorder is %v, want %v", f.Postorder(), want)
		}
		if slices.Reverse(want); !slices.Equal(f.ReversePostorder(), want) {
			t.Fatalf("reverse postorder is %v, want %v", f.ReversePostorder(), want)
		}
	})
}

// oracleGraph is the control flow of f as gonum takes it. A block's edge to itself changes no dominator.
func oracleGraph(f *Func) graph.Directed {
	g := simple.NewDirectedGraph()
	g.AddNode(simple.Node(f.Entry()))
	for _, b := range f.Blocks() {
		for _, succ := range f.Succs(b) {
			if succ != b {
				g.SetEdge(simple.Edge{F: simple.Node(b), T: simple.Node(succ)})
			}
		}
	}
	return g
}

// A new block has no edges until it is placed, but asking about it must be safe.
func TestQueriesAboutUnplacedBlock(t *testing.T) {
	f := funcWithEdges([][]Block{{2}, {}})
	f.Dominators()
	b := f.NewBlock()
	if f.IsReachable(b) || len(f.Preds(b)) != 0 || len(f.PredSlots(b)) != 0 || f.Dominators().Dominates(f.Entry(), b) {
		t.Error("an unplaced block has edges")
	}
}
