package safepointir

// This file answers, in constant time and without live sets, "can a safepoint run between
// this definition and this use?"
//
// The position of an instruction is the number of instructions that dominate it. The values
// in scope at any point thus have distinct positions, in the order of their definition, and
// the stale ones are exactly those below some position, the cutoff.
//
//	                                         position  cutoff
//	entry:  %a = load ptr addrspace(1), ...      1       0
//	        br label %loop                       2       0
//	loop:   %b = load ptr addrspace(1), ...      3       3    %a is stale here, by way of the back edge
//	        call @use(%b)                        4       3    %b is not: it has been loaded again
//	        %t = statepoint                      5       3
//	        br label %loop                       6       5    now both are
//
// A safepoint raises the cutoff to its own position. An edge lowers it to the start of its
// target, since whatever comes later is defined anew. A block's cutoff is the highest that any
// path brings. That is a widest-path problem, solved by settling blocks from the highest cutoff down.
//
// The function must be valid: every definition dominates its uses.

import (
	"iter"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Position is a depth in the dominator tree of instructions. Parameters are at 0.
type Position int32

// A Cutoff says that values defined before a position are stale, and names a safepoint to blame.
type Cutoff struct {
	Before    Position
	Safepoint ir.Value
}

type blockSpan struct {
	start, end Position
	entry      Cutoff
	last       ir.Value // its last safepoint
	only       ir.Block // where it goes, if it branches on a constant
	live       bool
	settled    bool
}

// An arrival is a cutoff on its way into a block.
type arrival struct {
	block     ir.Block
	safepoint ir.Value
}

// A Timeline has the positions and cutoffs of one function. The zero Timeline is ready for Compute.
type Timeline struct {
	Func      *ir.Func
	Positions []Position // by value
	// Live has the blocks that can run, in preorder of the dominator tree.
	Live []ir.Block
	// Safepoints has the calls that can run and may collect, in the order of Instrs.
	Safepoints []ir.Value

	collects []bool // by value
	blocks   []blockSpan
	arrivals [][]arrival // by the position of their cutoff
}

// Compute takes the calls for which collects holds as the safepoints of f.
func (t *Timeline) Compute(f *ir.Func, collects func(call ir.Value) bool) {
	t.Func = f
	t.Positions, t.collects = dense.Zeroed(t.Positions, f.NumValues()), dense.Zeroed(t.collects, f.NumValues())
	t.blocks = dense.Zeroed(t.blocks, f.NumBlocks())
	t.markLiveBlocks()
	dominators := f.Dominators()
	t.Live = t.Live[:0]
	for _, b := range f.ReversePostorder() {
		block := &t.blocks[b]
		if !block.live {
			continue
		}
		t.Live = append(t.Live, b)
		block.start = t.blocks[dominators.Parent(b)].end + 1
		now := block.start
		for v := range f.Instrs(b) {
			t.Positions[v] = now
			now++
			if f.Op(v).IsCall() && collects(v) {
				t.collects[v], block.last = true, v
			}
		}
		block.end = now - 1
	}
	slices.SortFunc(t.Live, func(x, y ir.Block) int { return dominators.Preorder(x) - dominators.Preorder(y) })
	t.spreadCutoffs()
	t.Safepoints = t.Safepoints[:0]
	for v := range t.Instrs() {
		if t.collects[v] {
			t.Safepoints = append(t.Safepoints, v)
		}
	}
}

// markLiveBlocks follows every edge, except those that a branch on a constant rules out.
func (t *Timeline) markLiveBlocks() {
	f := t.Func
	t.blocks[f.Entry()].live = true
	stack := append(t.Live[:0], f.Entry())
	for len(stack) > 0 {
		b := dense.Pop(&stack)
		if branch := f.Last(b); f.Op(branch) == ir.OpBr && len(f.Args(branch)) == 1 {
			if condition, constant := f.IntValue(f.Arg(branch, 0)); constant {
				t.blocks[b].only = f.Succs(b)[1-condition&1]
			}
		}
		for _, succ := range f.Succs(b) {
			if t.IsLiveEdge(b, succ) && !t.blocks[succ].live {
				t.blocks[succ].live = true
				stack = append(stack, succ)
			}
		}
	}
	t.Live = stack
}

// IsLiveEdge reports whether control can pass along an edge.
func (t *Timeline) IsLiveEdge(from, to ir.Block) bool {
	block := &t.blocks[from]
	return block.live && (block.only == 0 || block.only == to)
}

// spreadCutoffs is Dijkstra's algorithm, with a bucket for each position in place of a heap.
func (t *Timeline) spreadCutoffs() {
	t.arrivals = dense.Zeroed(t.arrivals, t.Func.NumValues()+1)
	for _, b := range t.Live {
		if t.blocks[b].last != 0 {
			t.leave(b)
		}
	}
	for height := len(t.arrivals) - 1; height > 0; height-- {
		for len(t.arrivals[height]) > 0 {
			arrived := dense.Pop(&t.arrivals[height])
			if block := &t.blocks[arrived.block]; !block.settled {
				block.settled, block.entry = true, Cutoff{Position(height), arrived.safepoint}
				if block.last == 0 {
					t.leave(arrived.block)
				}
			}
		}
	}
}

func (t *Timeline) leave(b ir.Block) {
	exit := t.Exit(b)
	for _, succ := range t.Func.Succs(b) {
		if t.IsLiveEdge(b, succ) {
			height := min(exit.Before, t.blocks[succ].start)
			t.arrivals[height] = append(t.arrivals[height], arrival{succ, exit.Safepoint})
		}
	}
}

// Exit returns the cutoff after the terminator of b.
func (t *Timeline) Exit(b ir.Block) Cutoff {
	if last := t.blocks[b].last; last != 0 {
		return Cutoff{t.Positions[last], last}
	}
	return t.blocks[b].entry
}

// Instrs yields each instruction that can run, after those that dominate it,
// with the cutoff at which it reads its operands.
func (t *Timeline) Instrs() iter.Seq2[ir.Value, Cutoff] {
	return func(yield func(ir.Value, Cutoff) bool) {
		for _, b := range t.Live {
			now := t.blocks[b].entry
			for v := t.Func.First(b); v != 0; v = t.Func.Next(v) {
				if !yield(v, now) {
					return
				}
				if t.collects[v] {
					now = Cutoff{t.Positions[v], v}
				}
			}
		}
	}
}
