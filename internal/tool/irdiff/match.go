package irdiff

// Matching pairs blocks and values without looking at names, from the surest
// evidence to the weakest. Whenever two values are paired, their operands are
// tried next. Each step takes time linear in the size of the function.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

func (c *comparison) match() {
	a, b := c.a, c.b
	c.pairBlocks()
	for i := range min(len(a.f.Params), len(b.f.Params)) {
		c.pair(a.f.Params[i], b.f.Params[i])
	}
	a.takeApart()
	b.takeApart()
	c.pairAnchors()
	for _, s := range [...]*side{a, b} {
		s.findPlaces()
		s.findOrigins()
	}
	c.followOperands()
	// What is left is dead, is used by live sets alone, or differs.
	a.findShapes()
	b.findShapes()
	c.pairByKey((*side).shapeAndUsageKey)
	c.pairByKey((*side).operandsKey)
	c.pairByKey((*side).originKey)
	c.pairByKey((*side).originKey) // for the copies of what was just paired
	c.pairByKey((*side).unlabelledKey)
	c.pairByKey((*side).originKey) // likewise
}

func (c *comparison) pair(x, y ir.Value) {
	c.a.values[x].partner, c.b.values[y].partner = y, x
	c.pending = append(c.pending, x)
}

// pairBlocks walks both graphs in step, and then their unreachable parts in layout order.
func (c *comparison) pairBlocks() {
	a, b := c.a, c.b
	var stack []ir.Block
	try := func(x, y ir.Block) {
		if a.blockPartners[x] == 0 && b.blockPartners[y] == 0 {
			a.blockPartners[x], b.blockPartners[y] = y, x
			stack = append(stack, x)
		}
	}
	a.findOutlines()
	b.findOutlines()
	try(a.f.Entry(), b.f.Entry())
	for len(stack) > 0 {
		x := dense.Pop(&stack)
		xs, ys := a.f.Succs(x), b.f.Succs(a.blockPartners[x])
		for i := range min(len(xs), len(ys)) {
			try(a.pastSplit(xs[i], b, ys[i]), b.pastSplit(ys[i], a, xs[i]))
		}
	}
	xs, ys := a.order[len(a.f.Postorder()):], b.order[len(b.f.Postorder()):]
	for i := range min(len(xs), len(ys)) {
		try(xs[i], ys[i])
	}
}

// findOutlines hashes the operations of each block's anchors. A block that only jumps gets 0.
func (s *side) findOutlines() {
	s.outlines = dense.Zeroed(s.outlines, s.f.NumBlocks())
	for v := range s.f.AllInstrs() {
		b, op := s.f.BlockOf(v), s.f.Op(v)
		if isJump := op == ir.OpBr && len(s.f.Targets(v)) == 1; !isJump && s.roleOf(v) == anchor {
			s.outlines[b] = mix(s.outlines[b], uint64(op))
		}
	}
}

// pastSplit returns b, or its successor if b splits an edge that the other side leads straight to target.
func (s *side) pastSplit(b ir.Block, other *side, target ir.Block) ir.Block {
	if s.outlines[b] == 0 && other.outlines[target] != 0 && s.outlines[s.f.Succs(b)[0]] == other.outlines[target] {
		return s.f.Succs(b)[0]
	}
	return b
}

// A keyed is an anchor, with a hash of its label and constant operands.
type keyed struct {
	value ir.Value
	key   uint64
}

func (s *side) appendAnchors(list []keyed, b ir.Block) []keyed {
	for v := range s.f.Instrs(b) {
		if s.values[v].role != anchor {
			continue
		}
		key := uint64(s.values[v].label)
		for _, operand := range s.operands(v) {
			if !s.f.Op(operand).IsLocal() {
				key = mix(key, uint64(s.id(operand)))
			}
		}
		list = append(list, keyed{v, key})
	}
	return list
}

func (c *comparison) pairAnchors() {
	var xs, ys []keyed
	for _, x := range c.a.order {
		if y := c.a.blockPartners[x]; y != 0 {
			xs, ys = c.a.appendAnchors(xs[:0], x), c.b.appendAnchors(ys[:0], y)
			c.align(xs, ys)
		}
	}
}

// align pairs two sequences in order. Where they part, it skips to the nearest
// point at which they agree again, and pairs what it skips if the operations agree.
func (c *comparison) align(xs, ys []keyed) {
	common := 0
	for common < min(len(xs), len(ys)) && xs[common].key == ys[common].key {
		common++
	}
	for min(len(xs), len(ys)) > common && xs[len(xs)-1].key == ys[len(ys)-1].key {
		c.pair(dense.Pop(&xs).value, dense.Pop(&ys).value)
	}
	for len(xs) > 0 && len(ys) > 0 {
		i, j := nearestAgreement(xs, ys)
		if i+j == 0 {
			i, j = 1, 1
		}
		for k := range min(i, j) {
			if x, y := xs[k].value, ys[k].value; c.a.f.Op(x) == c.b.f.Op(y) {
				c.pair(x, y)
			}
		}
		xs, ys = xs[i:], ys[j:]
	}
}

// nearestAgreement returns how much to skip of each sequence; nothing if they agree at once or not soon.
func nearestAgreement(xs, ys []keyed) (int, int) {
	reach := 24
	if len(xs) == len(ys) {
		reach = 0 // most likely, instructions were changed in place
	}
	for distance := range reach {
		for i := range min(distance+1, len(xs)) {
			if j := distance - i; j < len(ys) && xs[i].key == ys[j].key {
				return i, j
			}
		}
	}
	return 0, 0
}

// findPlaces gives each instruction the id of the last paired anchor before it, or else of its block.
func (s *side) findPlaces() {
	for _, b := range s.order {
		place := -s.blockID(b)
		for v := range s.f.Instrs(b) {
			if s.values[v].role != anchor {
				s.values[v].place = place
			} else if s.partner(v) != 0 {
				place = s.id(v)
			}
		}
	}
}

func (c *comparison) followOperands() {
	for len(c.pending) > 0 {
		v := dense.Pop(&c.pending)
		xs, ys := c.a.operands(v), c.b.operands(c.a.partner(v))
		if len(xs) != len(ys) {
			continue
		}
		if c.a.values[v].role == relocation {
			xs = xs[:min(len(xs), relocatedBase)] // a wrong base must not mislead the matching
		}
		for i, x := range xs {
			if y := ys[i]; c.mayPair(x, y) && c.mayShareOrigin(x, y) {
				c.pair(x, y)
			}
		}
	}
}

func (s *side) isFree(v ir.Value) bool { return s.values[v].place != 0 && s.partner(v) == 0 }

func (c *comparison) mayPair(x, y ir.Value) bool {
	first, second := &c.a.values[x], &c.b.values[y]
	return c.a.isFree(x) && c.b.isFree(y) && first.place == second.place && first.likeness == second.likeness
}

func (c *comparison) mayShareOrigin(x, y ir.Value) bool {
	x, y = c.a.origin(x), c.b.origin(y)
	return c.same(x, y) || c.mayPair(x, y)
}

// same reports whether x of the first side and y of the second are partners or equal constants.
func (c *comparison) same(x, y ir.Value) bool {
	id := c.a.id(x)
	return id != 0 && id == c.b.id(y)
}

// shapeRounds is how many times hashes go round a loop.
const shapeRounds = 3

// findShapes hashes each free value from its operands, and then from its users.
// The phis of a block change at once, so that their order does not matter.
func (s *side) findShapes() {
	var ofPhis []uint64
	for range shapeRounds {
		for _, b := range s.order {
			ofPhis = ofPhis[:0]
			for phi := range s.f.Phis(b) {
				ofPhis = append(ofPhis, s.shapeOf(phi))
			}
			i := 0
			for v := range s.f.Instrs(b) {
				if i < len(ofPhis) {
					s.values[v].shape = ofPhis[i]
				} else {
					s.values[v].shape = s.shapeOf(v)
				}
				i++
			}
		}
		for _, b := range slices.Backward(s.order) {
			ofPhis = ofPhis[:0]
			for v := s.f.Last(b); v != 0; v = s.f.Prev(v) {
				if s.values[v].role != merge {
					s.noteUses(v, s.shapeAndUsageKey(v))
				}
			}
			for phi := range s.f.Phis(b) {
				ofPhis = append(ofPhis, s.shapeAndUsageKey(phi))
			}
			for i, phi := 0, s.f.First(b); i < len(ofPhis); i, phi = i+1, s.f.Next(phi) {
				s.noteUses(phi, ofPhis[i])
			}
		}
	}
}

func (s *side) shapeOf(v ir.Value) uint64 {
	if !s.isFree(v) {
		return uint64(s.id(v))
	}
	shape := mix(uint64(s.values[v].place), uint64(s.values[v].label))
	for _, operand := range s.operands(v) {
		if s.isFree(operand) {
			shape = mix(shape, s.shapeAndUsageKey(operand))
		} else {
			shape = mix(shape, uint64(s.id(operand)))
		}
	}
	return shape
}

func (s *side) noteUses(user ir.Value, key uint64) {
	for i, operand := range s.operands(user) {
		if s.isFree(operand) {
			s.values[operand].usage += mix(key, uint64(i+1))
		}
	}
	for _, live := range s.liveSet(user) {
		if s.isFree(live) {
			s.values[live].usage += mix(key, 0)
		}
	}
}

// The keys by which free values are paired. A value whose key is 0 is passed over.

func (s *side) shapeAndUsageKey(v ir.Value) uint64 { return mix(s.values[v].shape, s.values[v].usage) }

func (s *side) operandsKey(v ir.Value) uint64 {
	if key := s.unlabelledKey(v); key != 0 {
		return mix(key, uint64(s.values[v].label))
	}
	return 0
}

func (s *side) unlabelledKey(v ir.Value) uint64 {
	key := mix(uint64(s.values[v].place), uint64(s.values[v].role))
	for _, operand := range s.operands(v) {
		if s.id(operand) == 0 {
			return 0
		}
		key = mix(key, uint64(s.id(operand)))
	}
	return key
}

func (s *side) originKey(v ir.Value) uint64 {
	origin := s.origin(v)
	if origin != v && s.id(origin) == 0 {
		return 0
	}
	return mix(mix(uint64(s.values[v].place), uint64(s.values[v].label)), uint64(s.id(origin)))
}

// free lists the values that may yet be paired, users before their operands.
func (s *side) free() []ir.Value {
	var list []ir.Value
	for _, b := range slices.Backward(s.order) {
		for v := s.f.Last(b); v != 0; v = s.f.Prev(v) {
			if s.isFree(v) {
				list = append(list, v)
			}
		}
	}
	return list
}

func (c *comparison) pairByKey(keyOf func(*side, ir.Value) uint64) {
	candidates := map[uint64][]ir.Value{}
	for _, y := range c.b.free() {
		if key := keyOf(c.b, y); key != 0 {
			candidates[key] = append(candidates[key], y)
		}
	}
	if len(candidates) == 0 {
		return
	}
	var xs []keyed // keys change as values are paired, so all are taken first
	for _, x := range c.a.free() {
		xs = append(xs, keyed{x, keyOf(c.a, x)})
	}
	for _, x := range xs {
		ys := candidates[x.key]
		for len(ys) > 0 && !c.b.isFree(ys[0]) {
			ys = ys[1:]
		}
		candidates[x.key] = ys
		if len(ys) > 0 && c.a.isFree(x.value) {
			if y := c.choose(x.value, ys); c.a.values[x.value].place == c.b.values[y].place {
				c.pair(x.value, y)
				c.followOperands()
			}
		}
	}
}

// choose prefers a candidate whose operands do not contradict the pairs made so far. The first must be free.
func (c *comparison) choose(x ir.Value, ys []ir.Value) ir.Value {
	const reach = 64
	for _, y := range ys[:min(len(ys), reach)] {
		if c.b.isFree(y) && slices.EqualFunc(c.a.operands(x), c.b.operands(y), func(p, q ir.Value) bool { return c.a.id(p) == c.b.id(q) }) {
			return y
		}
	}
	return ys[0]
}
