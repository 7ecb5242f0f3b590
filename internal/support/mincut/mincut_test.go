package mincut

import (
	"math/rand/v2"
	"testing"

	gonum "gonum.org/v1/gonum/graph/network"
	"gonum.org/v1/gonum/graph/simple"
)

func TestCutEqualsMaximumFlow(t *testing.T) {
	var g Network
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		nodes := 2 + random.Int32N(24)
		capacities := map[[2]int32]float64{}
		g.Reset(int(nodes))
		for range random.Int32N(5 * nodes) {
			from, to, capacity := random.Int32N(nodes), random.Int32N(nodes), float64(random.IntN(20))
			if g.Add(from, to, capacity); from != to {
				capacities[[2]int32{from, to}] += capacity
			}
		}
		if !g.Cut(1<<20) || g.IsSinkSide(Source) || !g.IsSinkSide(Sink) {
			t.Fatalf("seed %d: no cut", seed)
		}
		oracle, cut := simple.NewWeightedDirectedGraph(0, 0), 0.0
		for n := range nodes {
			oracle.AddNode(simple.Node(n))
		}
		for ends, capacity := range capacities {
			oracle.SetWeightedEdge(oracle.NewWeightedEdge(simple.Node(ends[0]), simple.Node(ends[1]), capacity))
			if !g.IsSinkSide(ends[0]) && g.IsSinkSide(ends[1]) {
				cut += capacity
			}
		}
		if flow := gonum.MaxFlowDinic(oracle, simple.Node(Source), simple.Node(Sink), 1e-9); cut != flow {
			t.Fatalf("seed %d: the cut is %v, and the maximum flow %v", seed, cut, flow)
		}
	}
}

func TestCutKeepsToItsBudget(t *testing.T) {
	const nodes = 1000
	var g Network
	g.Reset(nodes)
	for n := int32(2); n < nodes; n++ {
		g.Add(Source, n, 1)
		g.Add(n, n-1, nodes)
	}
	if g.Cut(10*nodes) || g.Work > 12*nodes {
		t.Errorf("a cut with a budget of %d did %d of work", 10*nodes, g.Work)
	}
}
