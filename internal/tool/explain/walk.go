package explain

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A walker goes from the uses of one value back to its definition, breadth first,
// so that each block learns of the use that is the fewest blocks away. The cost
// is the size of the value's live range.
type walker struct {
	f     *ir.Func
	uses  ir.Uses
	order []int32 // of each instruction in the layout

	value ir.Value
	// reached has the value's own block, and then those at whose top it is live.
	reached []ir.Block
	blocks  []walkedBlock
}

type walkedBlock struct {
	// fromTop and fromEnd are the next uses from there on, and last is the block's own last use.
	fromTop, fromEnd, last ir.Value
}

// start must follow any edit of the function.
func (k *walker) start(f *ir.Func, wanted func(ir.Value) bool) {
	k.f, k.reached = f, k.reached[:0]
	k.order, k.blocks = dense.Zeroed(k.order, f.NumValues()), dense.Zeroed(k.blocks, f.NumBlocks())
	k.uses.Compute(f, wanted)
	var n int32
	for v := range f.AllInstrs() {
		n++
		k.order[v] = n
	}
}

// walk follows v from its uses, and from the calls that hold it without using it.
func (k *walker) walk(v ir.Value, holders []ir.Value) {
	f := k.f
	for _, b := range k.reached {
		k.blocks[b] = walkedBlock{}
	}
	k.value, k.reached = v, append(k.reached[:0], f.DefiningBlock(v))
	for _, use := range k.uses.Of(v) {
		if f.Op(use.User) != ir.OpPhi {
			k.useIn(f.BlockOf(use.User), use.User)
		}
	}
	for _, holder := range holders {
		k.useIn(f.BlockOf(holder), holder)
	}
	for _, use := range k.uses.Of(v) {
		if f.Op(use.User) == ir.OpPhi {
			k.reachEnd(f.Targets(use.User)[use.Index], use.User)
		}
	}
	for i := 1; i < len(k.reached); i++ {
		for _, pred := range f.Preds(k.reached[i]) {
			k.reachEnd(pred, k.blocks[k.reached[i]].fromTop)
		}
	}
}

func (k *walker) useIn(b ir.Block, user ir.Value) {
	k.reachTop(b, user)
	if k.order[user] > k.order[k.blocks[b].last] {
		k.blocks[b].last = user
	}
}

func (k *walker) reachTop(b ir.Block, user ir.Value) {
	if b != k.reached[0] && k.blocks[b].fromTop == 0 {
		k.blocks[b].fromTop, k.reached = user, append(k.reached, b)
	}
}

func (k *walker) reachEnd(b ir.Block, user ir.Value) {
	if k.blocks[b].fromEnd == 0 {
		k.blocks[b].fromEnd = user
		k.reachTop(b, user)
	}
}

// useAfter returns the nearest user of the walked value that can run after an instruction, or 0.
func (k *walker) useAfter(instr ir.Value) ir.Value {
	uses, b := k.uses.Of(k.value), k.f.BlockOf(instr)
	i, _ := slices.BinarySearchFunc(uses, k.order[instr]+1, func(use ir.Use, order int32) int { return int(k.order[use.User] - order) })
	if i < len(uses) && k.f.BlockOf(uses[i].User) == b {
		return uses[i].User
	}
	return k.blocks[b].fromEnd
}

// A span is a first and a last line.
type span [2]int

// A layout says where the parts of a function stand in a pane. A parameter is on line 0.
type layout struct {
	values []int
	blocks []span
}

// appendRange appends the lines on which the walked value is live.
func (k *walker) appendRange(spans []span, lines *layout) []span {
	for i, b := range k.reached {
		s, block := lines.blocks[b], k.blocks[b]
		if i == 0 {
			s[0] = lines.values[k.value]
		}
		if block.fromEnd == 0 {
			s[1] = lines.values[block.last]
		}
		spans = append(spans, span{s[0], max(s[0], s[1])})
	}
	return spans
}

// joinSpans sorts spans, and joins those that touch.
func joinSpans(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return a[0] - b[0] })
	joined := []span{}
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s[0] <= joined[last][1]+1 {
			joined[last][1] = max(joined[last][1], s[1])
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}
