package escape

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file joins the summaries into one graph.

// A Graph is the flow of values in a module. Once it is solved it is safe for concurrent use.
type Graph struct {
	// Globals are the variables that the functions use.
	Globals []Object

	module   *ir.Module
	strategy *gc.Strategy
	// nodes has, by function, the module's node for each of its summary's.
	nodes map[*ir.Global][]Node
	// parts has the node of part 0 of each symbol. The other parts lie round it.
	parts      map[symbol]Node
	signatures []*ir.Type
	collecting map[*ir.Global]bool

	facts    []Fact // by node
	offsets  []provenance.Offset
	edges    []edge
	cells    []cellAccess
	accesses []localAccess
	aliases  [][2]ref
	foreign  []Node
	effects  []*Effects // by node
}

func (g *Graph) node() Node {
	g.facts = append(g.facts, Fact{})
	return Node(len(g.facts) - 1)
}

func (g *Graph) nodeOf(s symbol) Node {
	part := Node(s.part)
	s.part = 0
	first, isKnown := g.parts[s]
	if isKnown {
		return first + part
	}
	first = Node(len(g.facts) + numParts)
	g.parts[s], g.facts = first, dense.Extend(g.facts, int(first))
	typ := s.signature
	switch {
	case typ != nil:
		g.signatures = append(g.signatures, typ)
	case s.global.Kind == ir.Variable:
		holdsPointer := g.strategy.Holds(s.global.ValueType)
		g.Globals = append(g.Globals, Object{Kind: GlobalVariable, Node: first + resultPart, Pos: s.global.Pos, Global: s.global, IsExposed: true, IsRoot: holdsPointer})
		if s.global.Body == 0 {
			g.facts[first+resultPart].Uses = Outside
		}
		typ = ir.Void
	default:
		typ = s.global.ValueType
	}
	g.facts = dense.Extend(g.facts, int(first)+len(typ.Params))
	return first + part
}

// add copies a summary into the graph.
func (g *Graph) add(s *Summary) {
	nodes, firstOffset := make([]Node, s.numNodes), offsetID(len(g.offsets)-1)
	for _, shared := range s.shared {
		nodes[shared.node] = g.nodeOf(shared.symbol)
	}
	at := func(local Node) Node {
		if nodes[local] == 0 && local != 0 {
			nodes[local] = g.node()
		}
		return nodes[local]
	}
	for _, fact := range s.facts {
		node := at(fact.node)
		g.facts[node].add(fact.Fact)
	}
	for _, object := range s.Objects {
		at(object.Node)
	}
	g.nodeOf(symbol{global: s.Function})
	g.nodes[s.Function], g.collecting[s.Function], g.offsets = nodes, s.hasCollection, append(g.offsets, s.offsets...)
	moved := func(r ref) ref {
		if r.offset != 0 {
			r.offset += firstOffset
		}
		return ref{at(r.node), r.offset, r.path}
	}
	for _, e := range s.edges {
		g.edges = append(g.edges, edge{moved(e.from), at(e.to), e.site, e.size})
	}
	for _, cell := range s.cells {
		cell.address, cell.value = moved(cell.address), moved(cell.value)
		g.cells = append(g.cells, cell)
	}
	for _, a := range s.accesses {
		g.accesses = append(g.accesses, localAccess{a.Access, at(a.pointer), at(a.result)})
	}
	for _, alias := range s.aliases {
		g.aliases = append(g.aliases, [2]ref{moved(alias[0]), moved(alias[1])})
	}
	for _, node := range s.foreign {
		g.foreign = append(g.foreign, at(node))
	}
}

var globalNames = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@("[^"]*"|[-\w$.]+)`) })

// NamedBy returns the globals whose addresses are in a variable's initializer.
func NamedBy(m *ir.Module, holder *ir.Global) (named []*ir.Global) {
	if holder == nil || holder.Kind != ir.Variable || strings.Count(holder.Text, "@") < 2 {
		return nil
	}
	for _, name := range globalNames().FindAllString(holder.Text, -1)[1:] {
		if g := m.Global(name); g != nil {
			named = append(named, cmp.Or(g.Aliasee, g))
		}
	}
	return named
}

// addInitializers stores in each variable the addresses that its initializer names. It returns the functions among them.
func (g *Graph) addInitializers() (functions []*ir.Global) {
	if len(g.signatures)+len(g.Globals) == 0 {
		return nil
	}
	anywhere := offsetID(len(g.offsets))
	g.offsets = append(g.offsets, provenance.Steps(1))
	for _, item := range g.module.Items {
		holder := item.Global
		for _, named := range NamedBy(g.module, holder) {
			if named.Kind == ir.Variable && !named.IsConstant && g.parts[symbol{global: holder}] != 0 { // it may be reached in no other way
				g.nodeOf(symbol{global: named})
			}
			first, isUsed := g.parts[symbol{global: named}]
			switch {
			case !isUsed:
			case named.Kind == ir.Function:
				functions = append(functions, named)
			case g.parts[symbol{global: holder}] == 0: // no node stands for it, as for a table that the runtime reads
				g.facts[first+resultPart].add(factAt(Outside, holder.Pos))
			default:
				address := ref{g.nodeOf(symbol{global: holder, part: resultPart}), anywhere, native}
				g.cells = append(g.cells, cellAccess{address: address, value: ref{node: first + resultPart, path: native}, size: 1, isStore: true})
			}
		}
	}
	return functions
}

// addIndirectCalls joins the indirect calls of each type to the functions that they may run.
func (g *Graph) addIndirectCalls(addressTaken []*ir.Global) {
	isJoined := map[*ir.Global]bool{}
	hasTarget := map[*ir.Type]bool{}
	for _, function := range addressTaken {
		calls, isCalled := g.parts[symbol{signature: function.ValueType}]
		if !isCalled || isJoined[function] {
			continue
		}
		isJoined[function], hasTarget[function.ValueType] = true, true
		own := g.nodeOf(symbol{global: function})
		join := func(from, to Node, typ *ir.Type) {
			p := indirect
			if len(typ.PointerSpaces()) > 0 && !g.strategy.IsPointer(typ) {
				p |= native
			}
			g.edges = append(g.edges, edge{from: ref{node: from, path: p}, to: to})
		}
		for i, param := range function.ValueType.Params {
			join(calls+Node(i), own+Node(i), param)
		}
		join(own+resultPart, calls+resultPart, function.ValueType.Result)
		join(own+callersPart, calls+callersPart, ir.Void)
	}
	for _, signature := range g.signatures {
		if calls := g.parts[symbol{signature: signature}]; !hasTarget[signature] {
			for i := range signature.Params {
				g.facts[calls+Node(i)].Uses |= Outside
			}
			g.foreign = append(g.foreign, calls+resultPart)
		}
	}
}

// addCells joins the stores to the loads.
func (g *Graph) addCells(objects []Object) {
	if len(g.cells) == 0 {
		return
	}
	c := &classes{newNode: g.node}
	for _, e := range g.edges {
		if e.from.path&(native|managed) == native {
			c.unify(e.from.node, e.to, g.offsets[e.from.offset])
		}
	}
	for _, alias := range g.aliases {
		x, y := g.offsets[alias[0].offset], g.offsets[alias[1].offset]
		c.unify(alias[0].node, alias[1].node, provenance.Offset{Start: x.Start - y.Start, Stride: provenance.GCD(x.Stride, y.Stride)})
	}
	eachCell := func(a cellAccess, visit func(Node, bool)) {
		c.eachCell(a.address.node, g.offsets[a.address.offset], int64(a.size), a.isGC, visit)
	}
	for _, a := range g.cells {
		if !a.isStore && !a.isGC && a.value.path&native == 0 && g.offsets[a.address.offset].Stride == 0 {
			continue // a load of plain data changes no class
		}
		eachCell(a, func(cell Node, _ bool) {
			if a.value.path&(native|managed) == native && !a.isGC {
				c.unify(a.value.node, cell, g.offsets[a.value.offset])
			}
		})
	}
	for _, object := range objects {
		k := c.classOf(object.Node)
		k.isExposed = k.isExposed || object.IsExposed
		if object.IsRoot && object.Kind == GlobalVariable {
			k.asRoot |= InGlobal
			if g.strategy.IsPointer(object.Global.ValueType) { // atomics may touch it as an integer alone
				c.eachCell(object.Node, provenance.Offset{}, 1, true, func(Node, bool) {})
			}
		} else if object.IsRoot {
			k.asRoot |= Base
		}
	}
	for _, node := range g.foreign {
		c.markOutside(node)
	}
	for node, fact := range g.facts {
		if fact.Uses&Outside != 0 && (c.members.Get(Node(node)).parent != 0 || c.of.Get(Node(node)) != nil) {
			c.markOutside(Node(node))
		}
	}
	for _, a := range g.cells {
		if k := c.classOf(a.address.node); len(k.cells) > 0 {
			eachCell(a, func(cell Node, isPointerWord bool) { g.joinCell(a, cell, k, isPointerWord) })
		}
	}
}

func (g *Graph) joinCell(a cellAccess, cell Node, k *class, isPointerWord bool) {
	p := indirect
	switch {
	case a.isGC:
		p |= managed
	case k.isOutside: // the runtime may know the word for a root
		g.facts[cell].Uses |= Outside
	case k.isExposed && a.isStore && !isPointerWord: // a pointer that is copied as an integer is judged with its word
		p |= crossing
	}
	if !a.isStore {
		g.edges = append(g.edges, edge{from: ref{node: cell, path: p}, to: a.value.node})
		return
	}
	g.edges = append(g.edges, edge{from: a.value.along(p), to: cell})
	if a.isGC {
		g.facts[cell].Uses |= k.asRoot
	}
}
