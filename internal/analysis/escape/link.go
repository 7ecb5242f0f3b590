package escape

import (
	"cmp"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file joins the summaries into one graph.

// A Graph is the flow of values in a module. Once it is solved it is safe for concurrent use.
type Graph struct {
	// Globals are the objects that no function owns: the variables that are used, and the blocks of allocators that are called indirectly.
	Globals []Object
	// Mistyped are only suspects, since nothing but their types connects them.
	Mistyped []Mistyped

	module   *ir.Module
	strategy *gc.Strategy
	// globals and signatures have the first node of each symbol, and called the signatures in order.
	globals    map[*ir.Global]Node
	signatures map[*ir.Type]Node
	called     []*ir.Type
	heap       Node
	// collecting has the functions that were summarized, if the scope is DirectCalls.
	collecting map[*ir.Global]bool

	facts []Fact // by node
	edges []edge
	// memory has the summaries' cells, accesses and aliases where they are.
	memory []*rare
	// rare has the rest of them, and the cells that initializers add.
	rare
	effects []*Effects // by node
	// nodes is by node of the summary that is being added.
	nodes []Node
}

func (g *Graph) node() Node {
	g.facts = append(g.facts, Fact{})
	return Node(len(g.facts) - 1)
}

// firstOf returns the first node of a symbol.
func (g *Graph) firstOf(s symbol) Node {
	first := g.heap
	if s.global != nil {
		first = g.globals[s.global]
	} else if s.signature != nil {
		first = g.signatures[s.signature]
	}
	if first != 0 {
		return first
	}
	first = Node(len(g.facts))
	g.facts = dense.Extend(g.facts, int(paramOf(first, len(s.params()))))
	switch {
	case s.signature != nil:
		g.signatures[s.signature], g.called = first, append(g.called, s.signature)
	case s.global == nil:
		g.heap = first
	default:
		if g.globals[s.global] = first; s.global.Kind != ir.Variable {
			break
		}
		holds := g.strategy.Holds(s.global.ValueType)
		g.Globals = append(g.Globals, Object{Kind: GlobalVariable, Node: first, Pos: s.global.Pos, Global: s.global, IsExposed: true, HasPointers: holds, IsRoot: holds})
		if s.global.Body == 0 {
			g.facts[first].Uses = Outside
		}
	}
	return first
}

// renumber turns a node of the summary that is being added into the module's.
func (g *Graph) renumber(node *Node) {
	if g.nodes[*node] == 0 && *node != 0 {
		g.nodes[*node] = g.node()
	}
	*node = g.nodes[*node]
}

// add renumbers a summary, and moves its facts and edges into the graph.
func (g *Graph) add(s *Summary) {
	g.nodes = dense.Zeroed(g.nodes, int(s.numNodes))
	for _, shared := range s.shared {
		first := g.firstOf(shared.symbol)
		for i := range shared.count {
			g.nodes[shared.first+i] = first + i
		}
	}
	for _, fact := range s.facts {
		if g.renumber(&fact.node); g.facts[fact.node].Uses == 0 {
			g.facts[fact.node] = fact.Fact
		} else {
			g.facts[fact.node].add(fact.Fact)
		}
	}
	for i := range s.Objects {
		g.renumber(&s.Objects[i].Node)
	}
	for i := range s.Sources {
		g.renumber(&s.Sources[i].Node)
		g.renumber(&s.Sources[i].From)
	}
	firstOffset := offsetID(len(g.offsets))
	move := func(r *ref) {
		if g.renumber(&r.node); r.offset < 0 {
			r.offset -= firstOffset
		}
	}
	for _, e := range s.edges {
		move(&e.from)
		g.renumber(&e.to)
		g.edges = append(g.edges, e)
	}
	if s.facts, s.shared, s.edges = nil, nil, nil; s.rare == nil {
		return
	}
	g.memory, g.offsets, g.numberWords = append(g.memory, s.rare), append(g.offsets, s.offsets...), g.numberWords|s.numberWords
	for i := range s.cells {
		move(&s.cells[i].address)
		move(&s.cells[i].value)
	}
	for i := range s.accesses {
		g.renumber(&s.accesses[i].pointer)
		g.renumber(&s.accesses[i].result)
	}
	for i := range s.aliases {
		move(&s.aliases[i][0])
		move(&s.aliases[i][1])
	}
	for _, node := range s.foreign {
		g.renumber(&node)
		g.foreign = append(g.foreign, node)
	}
	for _, d := range s.differences {
		move(&d.left)
		g.renumber(&d.right)
		g.renumber(&d.result)
		g.differences = append(g.differences, d)
	}
	for _, word := range s.heapWords {
		g.renumber(&word.Node)
		g.heapWords = append(g.heapWords, word)
	}
}

// NamedBy returns the globals whose addresses are in a variable's initializer.
func NamedBy(m *ir.Module, holder *ir.Global) (named []*ir.Global) {
	if holder == nil || holder.Kind != ir.Variable || len(holder.Text) <= len(holder.Ref) {
		return nil
	}
	for text := holder.Text[len(holder.Ref):]; ; {
		start := strings.IndexByte(text, '@')
		if start < 0 {
			return named
		}
		text = text[start:]
		end := strings.IndexAny(text, " ,)]}>\t\r\n")
		if strings.HasPrefix(text, `@"`) {
			end = strings.IndexByte(text[2:], '"') + len(`@""`)
		} else if end < 0 {
			end = len(text)
		}
		if g := m.Global(text[:end]); g != nil {
			named = append(named, cmp.Or(g.Aliasee, g))
		}
		text = text[1:]
	}
}

// addInitializers stores in each variable the addresses of the variables that its initializer names.
func (g *Graph) addInitializers() {
	if len(g.Globals) == 0 {
		return
	}
	anywhere := g.offsets.add(provenance.Steps(1))
	for _, item := range g.module.Items {
		holder := item.Global
		for _, named := range NamedBy(g.module, holder) {
			switch from := g.globals[holder]; {
			case named.Kind != ir.Variable || g.globals[named] == 0 && (from == 0 || named.IsConstant):
			case from == 0: // no node stands for it, as for a table that the runtime reads
				g.facts[g.globals[named]].add(factAt(Outside, holder.Pos))
			default: // it may be reached in no other way
				value := ref{node: g.firstOf(symbol{global: named}), path: native}
				g.cells = append(g.cells, cellAccess{address: ref{from, anywhere, native}, value: value, words: 1, isStore: true})
			}
		}
	}
}
