package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Summary is one function's part of the graph. It holds nothing of the function's body.
// Solve renumbers its nodes in place, so it can be solved once.
type Summary struct {
	Function *ir.Global
	Sources  []Source
	Objects  []Object
	Calls

	hasCollection bool
	numNodes      int32
	facts         []nodeFact
	shared        []sharedNodes
	edges         []edge
	// rare is nil for the many functions that only pass values on.
	*rare
}

// rare is the part of a summary that is about memory, and about differences.
type rare struct {
	offsets  offsets
	cells    []cellAccess
	accesses []localAccess
	// aliases are pairs of pointers whose memory is copied, and foreign the pointers that come from outside the module.
	aliases     [][2]ref
	foreign     []Node
	differences []difference
	heapWords   []HeapWord
	numberWords wordSet
}

// A Node indexes the nodes of a Summary, or once they are joined those of the module. Zero means none.
type Node int32

// A symbol names nodes that functions share: those of a function, of all that have one type, or of a global variable.
// The first node is the result, or the variable's address, and the parameters follow. The zero symbol is the heap.
type symbol struct {
	global    *ir.Global
	signature *ir.Type
}

func (s symbol) params() []*ir.Type {
	switch {
	case s.signature != nil:
		return s.signature.Params
	case s.global != nil && s.global.Kind == ir.Function:
		return s.global.ValueType.Params
	}
	return nil
}

func paramOf(first Node, i int) Node { return first + 1 + Node(i) }

type sharedNodes struct {
	symbol
	first, count Node
}

type nodeFact struct {
	Fact
	node Node
}

// An offsetID is a constant offset if it is not negative, and otherwise the complement of an index into offsets.
type offsetID int32

type offsets []provenance.Offset

func (o offsets) at(id offsetID) provenance.Offset {
	if id < 0 {
		return o[^id]
	}
	return provenance.Offset{Start: int64(id), Low: int64(id), High: int64(id)}
}

func (o *offsets) add(offset provenance.Offset) offsetID {
	if offset.Stride == 0 && offset.Start >= 0 {
		return offsetID(offset.Start)
	}
	*o = append(*o, offset)
	return ^offsetID(len(*o) - 1)
}

// A ref says how a value derives from a node.
type ref struct {
	node   Node
	offset offsetID
	path   path
}

func (r ref) along(p path) ref {
	if r.node != 0 {
		r.path |= p
	}
	return r
}

type edge struct {
	from ref
	to   Node
	// detail is how many bytes are copied if the path is copied, and otherwise the place of the call that makes the edge. It may be 0.
	detail uint32
}

// A cellAccess is a load into a node, or a store from one.
type cellAccess struct {
	address, value ref
	// words is how many it touches, up to manyWords. If that is several, they lie wordSize bytes apart.
	words, wordSize uint8
	isStore, isGC   bool
}

const manyWords = 17

// A difference is left less right. It is a mere number if right is an address too, and otherwise derives from left.
type difference struct {
	left          ref
	right, result Node
}

// HasWayOut reports whether solving can show anything of the function: a value with an origin, native memory, a heap word that it moves, or an indirect call.
func (s *Summary) HasWayOut() bool {
	isIndirect := func(callee symbol) bool { return callee.signature != nil }
	return len(s.Sources)+len(s.Objects) > 0 || slices.ContainsFunc(s.callees, isIndirect) || s.rare != nil && len(s.accesses)+len(s.heapWords) > 0
}

// IgnoresCollections reports whether the summary would be the same if no call of its function collected.
func (s *Summary) IgnoresCollections() bool {
	if len(s.Objects) > 0 || slices.ContainsFunc(s.facts, func(f nodeFact) bool { return f.Uses&anyStale != 0 }) ||
		slices.ContainsFunc(s.edges, func(e edge) bool {
			return e.from.path&crossing != 0 || e.from.path&(native|afterCollection) == native|afterCollection
		}) {
		return false
	}
	return s.rare == nil || len(s.accesses)+len(s.differences) == 0 && !slices.ContainsFunc(s.cells, func(c cellAccess) bool { return c.value.path&crossing != 0 })
}

// Demand gives a node of the summary a use that its client knows of.
func (s *Summary) Demand(node Node, uses Uses) {
	s.facts = append(s.facts, nodeFact{factAt(uses, s.Function.Pos), node})
}

// Report says that the collector is shown all GC pointers that a slot's type has.
func (s *Summary) Report(slot Node, typ *ir.Type, size int64) {
	if s.rare == nil {
		s.rare = &rare{}
	}
	s.accesses = append(s.accesses, localAccess{Access: Access{Kind: Layout, Type: typ, Size: size, Flags: HoldsPointer | Shown | Unguarded}, pointer: slot})
}

// result copies out the summary, without the nodes of which nothing is said.
func (b *builder) result() *Summary {
	isUsed := &b.isUsed
	isUsed.Reset(len(b.facts))
	for i := range b.edges {
		isUsed.Add(b.edges[i].from.node)
		isUsed.Add(b.edges[i].to)
	}
	for _, source := range b.Sources {
		isUsed.Add(source.Node)
		isUsed.Add(source.From)
	}
	for _, object := range b.Objects {
		isUsed.Add(object.Node)
	}
	s := &Summary{
		Function: b.f.Global, Sources: copyOf(b.Sources), Objects: copyOf(b.Objects), Calls: b.clone(),
		hasCollection: b.Epochs != nil, numNodes: int32(len(b.facts)), edges: copyOf(b.edges), rare: b.rareResult(),
	}
	facts := b.Summary.facts[:0]
	for node := range b.facts {
		if b.facts[node].Uses != 0 {
			facts = append(facts, nodeFact{b.facts[node], Node(node)})
			isUsed.Add(Node(node))
		}
	}
	b.shared = slices.DeleteFunc(b.shared, func(shared sharedNodes) bool {
		for i := range shared.count {
			if isUsed.Has(shared.first + i) {
				return false
			}
		}
		return true
	})
	b.Summary.facts, s.facts, s.shared = facts, copyOf(facts), copyOf(b.shared)
	return s
}

func (b *builder) rareResult() *rare {
	if len(b.offsets)+len(b.cells)+len(b.accesses)+len(b.aliases)+len(b.foreign)+len(b.differences)+len(b.heapWords) == 0 && b.numberWords == 0 {
		return nil
	}
	isUsed := &b.isUsed
	for i := range b.cells {
		if isUsed.Add(b.cells[i].address.node); b.cells[i].isStore {
			isUsed.Add(b.cells[i].value.node)
		}
	}
	for i := range b.accesses {
		isUsed.Add(b.accesses[i].pointer)
	}
	for _, alias := range b.aliases {
		isUsed.Add(alias[0].node)
		isUsed.Add(alias[1].node)
	}
	for _, d := range b.differences {
		isUsed.Add(d.left.node)
		isUsed.Add(d.right)
	}
	b.settleHeapWords()
	isUsed.Remove(0)
	isDead := func(node Node) bool { return !isUsed.Has(node) && b.facts[node].Uses&^counted == 0 }
	b.cells = slices.DeleteFunc(b.cells, func(cell cellAccess) bool { return !cell.isGC && isDead(cell.value.node) })
	b.accesses = slices.DeleteFunc(slices.Compact(b.accesses), func(a localAccess) bool {
		return b.Scope == WholeModule && a.Kind == Read && !a.bearsOnPointers() && !a.Has(ReadsNumber) && !isUsed.Has(a.result) && b.facts[a.result].Uses == 0
	})
	return &rare{copyOf(b.offsets), copyOf(b.cells), copyOf(b.accesses), copyOf(b.aliases), copyOf(b.foreign), copyOf(b.differences), copyOf(b.heapWords), b.numberWords}
}

// copyOf returns nil for an empty slice, which would keep its array alive.
func copyOf[T any](s []T) []T { return append([]T(nil), s...) }
