package escape

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file finds what indirect calls may run. It goes by type: a call runs the functions of its type whose address is taken.
// If there are none, it may run one that no call has the type of, and whose type is close.

// A Mistyped call may run a function that has a plain word where the call has a GC pointer, or returns one as a plain word.
type Mistyped struct {
	Function  *ir.Global
	Signature *ir.Type
	// Node gets the address.
	Node Node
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

// addIndirectCalls joins the indirect calls of each type to the functions that they may run.
func (g *Graph) addIndirectCalls(summaries []*Summary) {
	for _, s := range summaries {
		for _, callee := range s.callees {
			if callee.signature != nil {
				g.firstOf(callee)
			}
		}
	}
	if len(g.called) == 0 {
		return
	}
	var functions []*ir.Global
	isTaken, hasTarget := map[*ir.Global]bool{}, map[*ir.Type]bool{}
	// uncalled has the functions whose type no indirect call has, by the shape of their parameters.
	uncalled := map[string][]*ir.Global{}
	for _, function := range takenAddresses(g.module, summaries) {
		switch typ := function.ValueType; {
		case isTaken[function]:
		case g.signatures[typ] != 0:
			functions, hasTarget[typ] = append(functions, function), true
		case function.IsDefinedFunction():
			uncalled[g.shapeOf(typ.Params...)] = append(uncalled[g.shapeOf(typ.Params...)], function)
		}
		isTaken[function] = true
	}
	for _, signature := range g.called {
		if !hasTarget[signature] {
			g.addOrphanCalls(signature, uncalled)
		}
	}
	for _, function := range functions {
		switch calls, r := g.signatures[function.ValueType], roleOfFunction(function); {
		case r == unknown:
			g.joinCalls(calls, function)
		case r != frees:
			block := g.node()
			g.Globals = append(g.Globals, Object{Kind: Allocation, Node: block, Pos: function.Pos, IsExposed: true, IsSet: r != allocates})
			g.edges = append(g.edges, edge{from: ref{node: block, path: native | indirect}, to: calls})
		}
	}
}

// shapeOf spells types so that all pointers and words are alike.
func (g *Graph) shapeOf(types ...*ir.Type) string {
	var text strings.Builder
	for _, typ := range types {
		if typ.Kind == ir.PointerKind || typ.Kind == ir.IntKind && typ.Bits == g.module.Layout.PointerBits(g.strategy.Spaces[0]) {
			typ = ir.Ptr
		}
		text.WriteString(typ.String())
		text.WriteByte(',')
	}
	return text.String()
}

// addOrphanCalls takes a type of call that no function of the module has. It runs outside code, or else a function that
// leaves out the last parameters or the result, or that has other words.
func (g *Graph) addOrphanCalls(signature *ir.Type, uncalled map[string][]*ir.Global) {
	const mostParams, mostFunctions = 16, 64
	calls := g.signatures[signature]
	for i := range signature.Params {
		g.facts[paramOf(calls, i)].Uses |= Outside
	}
	g.foreign = append(g.foreign, calls)
	for n := min(len(signature.Params), mostParams); n >= 0 && len(uncalled) > 0; n-- {
		functions := uncalled[g.shapeOf(signature.Params[:n]...)]
		for _, function := range functions[:min(len(functions), mostFunctions)] {
			typ := function.ValueType
			isVoid := typ.Result == ir.Void || signature.Result == ir.Void
			if n > 0 && slices.Equal(typ.Params, signature.Params[:n]) && (isVoid || typ.Result == signature.Result) {
				g.joinCalls(calls, function)
			} else if isVoid || g.shapeOf(typ.Result) == g.shapeOf(signature.Result) {
				g.addMistyped(signature, function)
			}
		}
	}
}

func (g *Graph) addMistyped(signature *ir.Type, function *ir.Global) {
	add := func(from, to *ir.Type, node Node) {
		if dropsGCType(g.strategy, from, to) {
			g.Mistyped = append(g.Mistyped, Mistyped{function, signature, node})
		}
	}
	for i, param := range function.ValueType.Params {
		add(signature.Params[i], param, paramOf(g.firstOf(symbol{global: function}), i))
	}
	add(function.ValueType.Result, signature.Result, g.signatures[signature])
}

// dropsGCType reports whether a value becomes an address if it is passed in one type and taken in another.
func dropsGCType(strategy *gc.Strategy, from, to *ir.Type) bool {
	return from != to && strategy.IsPointer(from) && carries(to) && !strategy.Holds(to)
}

// joinCalls takes the first node of the calls.
func (g *Graph) joinCalls(calls Node, function *ir.Global) {
	join := func(from, to Node, typ *ir.Type) {
		p := indirect
		if len(typ.PointerSpaces()) > 0 && !g.strategy.IsPointer(typ) {
			p |= native
		}
		g.edges = append(g.edges, edge{from: ref{node: from, path: p}, to: to})
	}
	own := g.firstOf(symbol{global: function})
	for i, param := range function.ValueType.Params {
		join(paramOf(calls, i), paramOf(own, i), param)
	}
	join(own, calls, function.ValueType.Result)
}
