package check

// This file answers, in constant time, "can a safepoint run between this
// definition and this use?" It keeps no sets of values.
//
// An instruction's time is the number of instructions that dominate it, so the
// values visible at any point have distinct times in the order of their
// definition. Those that are stale there are exactly the ones older than some
// horizon. A safepoint raises the horizon to its own time. Entering a block
// lowers it to the block's start, since whatever is younger will be defined
// anew. A block's horizon is the highest that any path brings, which is a
// widest-path problem: settle the blocks from the highest horizon down.
//
// The function must be valid: every definition dominates its uses.

import (
	"iter"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A moment is a position on a path down the dominator tree. Parameters are at 0.
type moment int32

// A horizon says that values defined before a moment are stale, and names a safepoint to blame.
type horizon struct {
	before    moment
	safepoint ir.Value
}

type blockTimes struct {
	start, end moment
	entry      horizon
	last       ir.Value // its last safepoint
	only       ir.Block // where it goes, if it branches on a constant
	live       bool
	settled    bool
}

// An arrival is a horizon on its way into a block, in a list of those of equal height.
type arrival struct {
	block     ir.Block
	safepoint ir.Value
	next      int32
}

type timeline struct {
	f        *ir.Func
	times    []moment // by value
	collects []bool   // by value
	blocks   []blockTimes
	// live has the blocks that can run, in preorder of the dominator tree.
	live     []ir.Block
	arrivals []arrival
	heads    []int32 // by moment
}

func (t *timeline) compute(f *ir.Func, collects func(call ir.Value) bool) {
	t.f = f
	t.times, t.collects = dense.Zeroed(t.times, f.NumValues()), dense.Zeroed(t.collects, f.NumValues())
	t.blocks = dense.Zeroed(t.blocks, f.NumBlocks())
	t.markLiveBlocks()
	dominators := f.Dominators()
	t.live = t.live[:0]
	for _, b := range f.ReversePostorder() {
		block := &t.blocks[b]
		if !block.live {
			continue
		}
		t.live = append(t.live, b)
		block.start = t.blocks[dominators.Parent(b)].end + 1
		now := block.start
		for v := range f.Instrs(b) {
			t.times[v] = now
			now++
			if f.Op(v).IsCall() && collects(v) {
				t.collects[v], block.last = true, v
			}
		}
		block.end = now - 1
	}
	slices.SortFunc(t.live, func(x, y ir.Block) int { return dominators.Preorder(x) - dominators.Preorder(y) })
	t.spreadHorizons()
}

func (t *timeline) markLiveBlocks() {
	f := t.f
	t.blocks[f.Entry()].live = true
	stack := append(t.live[:0], f.Entry())
	for len(stack) > 0 {
		b := dense.Pop(&stack)
		if branch := f.Last(b); f.Op(branch) == ir.OpBr && len(f.Args(branch)) == 1 {
			if condition, constant := f.IntValue(f.Arg(branch, 0)); constant {
				t.blocks[b].only = f.Succs(b)[1-condition&1]
			}
		}
		for _, succ := range f.Succs(b) {
			if t.isLiveEdge(b, succ) && !t.blocks[succ].live {
				t.blocks[succ].live = true
				stack = append(stack, succ)
			}
		}
	}
	t.live = stack
}

func (t *timeline) isLiveEdge(from, to ir.Block) bool {
	block := &t.blocks[from]
	return block.live && (block.only == 0 || block.only == to)
}

func (t *timeline) spreadHorizons() {
	t.heads, t.arrivals = dense.Zeroed(t.heads, t.f.NumValues()+1), append(t.arrivals[:0], arrival{})
	for _, b := range t.live {
		if t.blocks[b].last != 0 {
			t.leave(b)
		}
	}
	for height := len(t.heads) - 1; height > 0; height-- {
		for t.heads[height] != 0 {
			arrived := t.arrivals[t.heads[height]]
			t.heads[height] = arrived.next
			if block := &t.blocks[arrived.block]; !block.settled {
				block.settled, block.entry = true, horizon{moment(height), arrived.safepoint}
				if block.last == 0 {
					t.leave(arrived.block)
				}
			}
		}
	}
}

func (t *timeline) leave(b ir.Block) {
	exit := t.exit(b)
	for _, succ := range t.f.Succs(b) {
		if t.isLiveEdge(b, succ) {
			height := min(exit.before, t.blocks[succ].start)
			t.arrivals = append(t.arrivals, arrival{succ, exit.safepoint, t.heads[height]})
			t.heads[height] = int32(len(t.arrivals) - 1)
		}
	}
}

// exit returns the horizon after the terminator of b.
func (t *timeline) exit(b ir.Block) horizon {
	if last := t.blocks[b].last; last != 0 {
		return horizon{t.times[last], last}
	}
	return t.blocks[b].entry
}

// instrs yields each instruction that can run, after those that dominate it,
// with the horizon at which it reads its operands.
func (t *timeline) instrs() iter.Seq2[ir.Value, horizon] {
	return func(yield func(ir.Value, horizon) bool) {
		for _, b := range t.live {
			for v, now := range t.instrsOf(b) {
				if !yield(v, now) {
					return
				}
			}
		}
	}
}

// instrsOf is instrs for one block.
func (t *timeline) instrsOf(b ir.Block) iter.Seq2[ir.Value, horizon] {
	return func(yield func(ir.Value, horizon) bool) {
		now := t.blocks[b].entry
		for v := t.f.First(b); v != 0; v = t.f.Next(v) {
			if !yield(v, now) {
				return
			}
			if t.collects[v] {
				now = horizon{t.times[v], v}
			}
		}
	}
}

// flood calls pass along each edge out of the ids on the stack. Whenever pass
// reports that it changed the edge's target, that goes on the stack too.
func flood[K dense.ID](stack *[]K, edges *dense.Groups[K, K], pass func(from, to K) bool) {
	for len(*stack) > 0 {
		from := dense.Pop(stack)
		for _, to := range edges.Of(from) {
			if pass(from, to) {
				*stack = append(*stack, to)
			}
		}
	}
}
