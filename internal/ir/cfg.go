package ir

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// cfg caches what follows from the layout and the terminators.
type cfg struct {
	layoutValid, predsValid, orderValid, joinsValid bool

	layout     []Block
	predStarts []int32
	preds      []Block
	predSlots  []int32 // beside preds: the edge's index among its source's targets
	edges      []agedEdge
	joins      dense.Set[Block]

	postorder, reversePostorder []Block
	// The depth-first spanning tree. Preorder numbers start at 1; 0 is unreachable.
	preorder []Block
	number   []int32
	parent   []int32 // by preorder number
	stack    []visit
}

type agedEdge struct {
	age  uint32
	from Block
	slot int32
}

type visit struct {
	block Block
	next  int32
}

func (f *Func) invalidateEdges() {
	f.cfg.predsValid, f.cfg.orderValid, f.cfg.joinsValid, f.dom.valid = false, false, false, false
}

func (f *Func) invalidateLayout() {
	f.cfg.layoutValid = false
	f.invalidateEdges()
}

// Blocks returns the blocks in layout order. The slice is reused by the first call after blocks are added or removed.
func (f *Func) Blocks() []Block {
	c := &f.cfg
	if !c.layoutValid {
		c.layout, c.layoutValid = dense.Reserve(c.layout[:0], len(f.blocks)), true
		for b := f.entry; b != 0; b = f.blocks[b].next {
			c.layout = append(c.layout, b)
		}
	}
	return c.layout
}

// Preds returns the source of each edge into b, the newest edge first, as LLVM
// orders them. The first call after an edit to edges takes linear time and reuses the slices.
func (f *Func) Preds(b Block) []Block {
	if !f.cfg.knowsPreds(b) {
		f.findPreds()
	}
	return f.cfg.preds[f.cfg.predStarts[b]:f.cfg.predStarts[b+1]]
}

// PredSlots returns, beside Preds, the index of each edge among its source's successors.
func (f *Func) PredSlots(b Block) []int32 {
	if !f.cfg.knowsPreds(b) {
		f.findPreds()
	}
	return f.cfg.predSlots[f.cfg.predStarts[b]:f.cfg.predStarts[b+1]]
}

// knowsPreds is false also for a block that was made since, and is not placed yet.
func (c *cfg) knowsPreds(b Block) bool { return c.predsValid && int(b)+1 < len(c.predStarts) }

// UniquePred returns the block that all edges into b come from, or 0.
func (f *Func) UniquePred(b Block) Block {
	preds := f.Preds(b)
	if len(preds) == 0 || slices.ContainsFunc(preds, func(p Block) bool { return p != preds[0] }) {
		return 0
	}
	return preds[0]
}

func (f *Func) findPreds() {
	c := &f.cfg
	c.predStarts = dense.Zeroed(c.predStarts, len(f.blocks)+1)
	for _, b := range f.Blocks() {
		for _, succ := range f.Succs(b) {
			c.predStarts[succ]++
		}
	}
	for b := 1; b < len(c.predStarts); b++ {
		c.predStarts[b] += c.predStarts[b-1]
	}
	total := int(c.predStarts[len(f.blocks)])
	c.edges = dense.Zeroed(c.edges, total)
	// Filling each run from its end puts edges made in layout order newest first.
	for _, b := range f.Blocks() {
		ages := slice(f.edgeAges, f.values[f.Last(b)].targets)
		for i, succ := range f.Succs(b) {
			c.predStarts[succ]--
			c.edges[c.predStarts[succ]] = agedEdge{ages[i], b, int32(i)}
		}
	}
	for b := range len(f.blocks) {
		run := c.edges[c.predStarts[b]:c.predStarts[b+1]]
		for i := 1; i < len(run); i++ {
			if run[i-1].age < run[i].age {
				slices.SortFunc(run, func(x, y agedEdge) int { return cmp.Compare(y.age, x.age) })
				break
			}
		}
	}
	c.preds, c.predSlots = dense.Zeroed(c.preds, total), dense.Zeroed(c.predSlots, total)
	for i, edge := range c.edges {
		c.preds[i], c.predSlots[i] = edge.from, edge.slot
	}
	c.predsValid = true
}

// Postorder returns the reachable blocks, each after those that a depth-first walk reaches from it.
func (f *Func) Postorder() []Block { return f.walked().postorder }

// ReversePostorder returns the reachable blocks, each before its successors except along back edges.
func (f *Func) ReversePostorder() []Block { return f.walked().reversePostorder }

// IsReachable reports whether some path leads from the entry to b.
func (f *Func) IsReachable(b Block) bool {
	number := f.walked().number
	return int(b) < len(number) && number[b] != 0
}

func (f *Func) walked() *cfg {
	if !f.cfg.orderValid {
		f.walk()
	}
	return &f.cfg
}

func (f *Func) walk() {
	c := &f.cfg
	c.number = dense.Zeroed(c.number, len(f.blocks))
	c.preorder = append(dense.Reserve(c.preorder[:0], len(f.blocks)), 0, f.entry)
	c.parent = append(dense.Reserve(c.parent[:0], len(f.blocks)), 0, 0)
	c.postorder = dense.Reserve(c.postorder[:0], len(f.blocks))
	c.number[f.entry] = 1
	c.stack = append(c.stack[:0], visit{block: f.entry})
	for len(c.stack) > 0 {
		top := &c.stack[len(c.stack)-1]
		succs := f.Succs(top.block)
		if int(top.next) == len(succs) {
			c.postorder = append(c.postorder, dense.Pop(&c.stack).block)
			continue
		}
		succ := succs[top.next]
		top.next++
		if c.number[succ] == 0 {
			c.number[succ] = int32(len(c.preorder))
			c.preorder, c.parent = append(c.preorder, succ), append(c.parent, c.number[top.block])
			c.stack = append(dense.Reserve(c.stack, 1), visit{block: succ})
		}
	}
	c.reversePostorder = append(c.reversePostorder[:0], c.postorder...)
	slices.Reverse(c.reversePostorder)
	c.orderValid = true
}
