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

// takenAddresses returns the functions that may be called indirectly, some more than once.
func takenAddresses(m *ir.Module, summaries []*Summary) (functions []*ir.Global) {
	for _, s := range summaries {
		functions = append(functions, s.addressTaken...)
	}
	for _, item := range m.Items {
		for _, named := range NamedBy(m, item.Global) {
			if named.Kind == ir.Function && isFollowed(named) {
				functions = append(functions, named)
			}
		}
	}
	return functions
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

// addIndirectCalls joins the indirect calls of each type to the functions that they may run.
func (g *Graph) addIndirectCalls(summaries []*Summary) {
	if len(g.called) == 0 {
		return
	}
	called, functions := g.called, takenAddresses(g.module, summaries)
	isJoined, hasTarget := map[*ir.Global]bool{}, map[*ir.Type]bool{}
	// uncalled has the types that no indirect call has, by their parameters.
	uncalled := map[string][]*ir.Type{}
	for _, function := range functions {
		if typ := function.ValueType; !hasTarget[typ] {
			if hasTarget[typ] = true; g.signatures[typ] == 0 && len(typ.Params) > 0 {
				uncalled[spell(typ.Params)] = append(uncalled[spell(typ.Params)], typ)
			}
		}
	}
	for _, signature := range called {
		if !hasTarget[signature] {
			g.addOrphanCalls(signature, uncalled)
		}
	}
	for _, function := range functions {
		calls := g.signatures[function.ValueType]
		if calls == 0 || isJoined[function] {
			continue
		}
		isJoined[function] = true
		switch r := roleOfFunction(function); {
		case r == unknown:
			g.joinCalls(calls, g.firstOf(symbol{global: function}), function.ValueType)
		case r != frees:
			block := g.node()
			g.Globals = append(g.Globals, Object{Kind: Allocation, Node: block, Pos: function.Pos, IsExposed: true, IsSet: r != allocates})
			g.edges = append(g.edges, edge{from: ref{node: block, path: native | indirect}, to: calls})
		}
	}
}

func spell(types []*ir.Type) string {
	var text strings.Builder
	for _, typ := range types {
		text.WriteString(typ.String() + ",")
	}
	return text.String()
}

// addOrphanCalls takes a type of call that no function of the module has. It runs outside code, or else
// a function that no call has the type of, and that leaves out the last parameters or the result.
func (g *Graph) addOrphanCalls(signature *ir.Type, uncalled map[string][]*ir.Type) {
	const mostParams, mostTypes = 16, 8
	calls := g.signatures[signature]
	for i := range signature.Params {
		g.facts[paramOf(calls, i)].Uses |= Outside
	}
	g.foreign = append(g.foreign, calls)
	for n := min(len(signature.Params), mostParams); n > 0 && len(uncalled) > 0; n-- {
		types := uncalled[spell(signature.Params[:n])]
		for _, typ := range types[:min(len(types), mostTypes)] {
			if typ.Result == signature.Result || typ.Result == ir.Void || signature.Result == ir.Void {
				g.joinCalls(calls, g.firstOf(symbol{signature: typ}), typ)
			}
		}
	}
}

// joinCalls takes the first nodes of some calls and of what they run, and the type of that.
func (g *Graph) joinCalls(calls, callee Node, typ *ir.Type) {
	join := func(from, to Node, typ *ir.Type) {
		p := indirect
		if len(typ.PointerSpaces()) > 0 && !g.strategy.IsPointer(typ) {
			p |= native
		}
		g.edges = append(g.edges, edge{from: ref{node: from, path: p}, to: to})
	}
	for i, param := range typ.Params {
		join(paramOf(calls, i), paramOf(callee, i), param)
	}
	join(callee, calls, typ.Result)
}
