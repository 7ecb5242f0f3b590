package ir

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"
)

// funcWithEdges makes blocks 1 to len(succs), of which the first is the entry.
func funcWithEdges(succs [][]Block) *Func {
	f := &Func{}
	f.Reset(NewModule(""), nil)
	for _, targets := range succs {
		b, end := f.NewBlock(), f.NewValue(OpIndirectBr, Void)
		f.PlaceBlock(b, 0, 0)
		f.SetTargets(end, targets...)
		f.Append(end, b)
	}
	return f
}

// cyclicComponents returns the strongly connected components with a cycle among blocks.
func cyclicComponents(f *Func, blocks []Block) (components [][]Block) {
	g := simple.NewDirectedGraph()
	for _, b := range blocks {
		g.AddNode(simple.Node(b))
	}
	for _, b := range blocks {
		for _, succ := range f.Succs(b) {
			if succ != b && slices.Contains(blocks, succ) {
				g.SetEdge(g.NewEdge(simple.Node(b), simple.Node(succ)))
			}
		}
	}
	for _, nodes := range topo.TarjanSCC(g) {
		var component []Block
		for _, node := range nodes {
			component = append(component, Block(node.ID()))
		}
		if len(component) > 1 || slices.Contains(f.Succs(component[0]), component[0]) {
			components = append(components, component)
		}
	}
	return components
}

// checkLoop compares a loop with the blocks that it should have, and returns how many loops it holds.
func checkLoop(t *testing.T, f *Func, loops *Loops, id Loop, blocks []Block) int {
	t.Helper()
	header, irreducible := loops.Header(id), false
	if !slices.Equal(slices.Sorted(slices.Values(loops.Blocks(id))), slices.Sorted(slices.Values(blocks))) {
		t.Fatalf("loop %d has blocks %v, want %v", id, loops.Blocks(id), blocks)
	}
	var own []Block
	for _, b := range f.ReversePostorder() {
		inside := slices.Contains(blocks, b)
		if loops.Contains(id, b) != inside {
			t.Fatalf("Contains(%d, %d) is not %v", id, b, inside)
		}
		if id != 0 && slices.Contains(f.Succs(b), header) && loops.IsBackEdge(b, header) != inside {
			t.Fatalf("IsBackEdge(%d, %d) is not %v", b, header, inside)
		}
		if loops.Innermost(b) == id {
			own = append(own, b)
		}
		irreducible = irreducible || inside && id != 0 && !f.Dominators().Dominates(header, b)
	}
	if loops.IsIrreducible(id) != irreducible || !slices.Equal(loops.OwnBlocks(id), own) {
		t.Fatalf("loop %d: want irreducible %v and own blocks %v", id, irreducible, own)
	}
	count := 1
	rest := slices.DeleteFunc(slices.Clone(blocks), func(b Block) bool { return b == header })
	for _, component := range cyclicComponents(f, rest) {
		first := slices.MinFunc(component, func(a, b Block) int { return cmp.Compare(f.cfg.number[a], f.cfg.number[b]) })
		child := loops.Innermost(first)
		if loops.Header(child) != first || loops.Parent(child) != id || loops.Depth(child) != loops.Depth(id)+1 {
			t.Fatalf("block %d does not head a child of loop %d", first, id)
		}
		count += checkLoop(t, f, loops, child, component)
	}
	return count
}

func TestLoopsAreNestedComponents(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	var loops Loops
	for range 2000 {
		succs := make([][]Block, 2+random.IntN(16))
		for i := range succs {
			for range random.IntN(3) + random.IntN(2) {
				succs[i] = append(succs[i], Block(2+random.IntN(len(succs)-1)))
			}
		}
		f := funcWithEdges(succs)
		loops.Compute(f)
		if count := checkLoop(t, f, &loops, 0, f.Postorder()); count != loops.Len() {
			t.Fatalf("%v: %d loops, want %d", succs, loops.Len(), count)
		}
	}
}

// deepNest has depth loops one inside another. If irreducible, the entry also
// jumps many times into the innermost, which is the worst case of Havlak's own algorithm.
func deepNest(depth int, irreducible bool) *Func {
	succs := make([][]Block, 2*depth+2)
	for i := range 2*depth + 1 {
		succs[i] = []Block{Block(i + 2)}
	}
	for i := range depth {
		succs[2*depth-i] = append(succs[2*depth-i], Block(i+2))
		if irreducible {
			succs[0] = append(succs[0], Block(depth+2))
		}
	}
	return funcWithEdges(succs)
}

func TestDeepLoopNests(t *testing.T) {
	const depth = 30000
	var loops Loops
	for _, irreducible := range []bool{false, true} {
		f := deepNest(depth, irreducible)
		loops.Compute(f)
		innermost := loops.Innermost(depth + 1)
		if loops.Depth(innermost) != depth || !loops.Encloses(1, innermost) || loops.IsIrreducible(1) != irreducible {
			t.Errorf("depth %d, irreducible %v; want %d, %v", loops.Depth(innermost), loops.IsIrreducible(1), depth, irreducible)
		}
		if allocs := testing.AllocsPerRun(1, func() { loops.Compute(f) }); allocs != 0 {
			t.Errorf("computing again allocates %v times", allocs)
		}
	}
}
