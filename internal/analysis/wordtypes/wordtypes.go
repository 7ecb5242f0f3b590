// Package wordtypes infers which words of memory hold GC pointers and which hold numbers, where the types do not say.
//
// It is type inference by unification, over a whole module. Values that are moved into one another, by phis, calls,
// loads and stores, are of one class, and a class has a field for each offset at which its members are dereferenced. In
//
//	define void @link(ptr addrspace(1) %a, ptr addrspace(1) %b) {
//	  store ptr addrspace(1) %b, ptr addrspace(1) %a
//	  %word = call i64 @first(ptr addrspace(1) %a)
//	  ...
//	define i64 @first(ptr addrspace(1) %object) {
//	  %bits = load i64, ptr addrspace(1) %object
//
// %a and %object are of one class, so %b and %bits are too, and %bits is a pointer. Unification merges more than it
// should, so a class is a pointer only if none of its members is treated as a number.
//
// This reads the whole module again, so the contract asks only once it has found a word that is suspect.
package wordtypes

import (
	"cmp"
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

type evidence uint8

const (
	// pointer: some member is a GC pointer.
	pointer evidence = 1 << iota
	// doubt: some member may be a number, or points where the offsets of fields are not known.
	doubt
	// number: some member is sure to be one.
	number
)

// A class is a node of a union-find forest. Zero means none.
type class int32

type node struct {
	parent class
	evidence
	fields map[int64]class
}

// A place is so many bytes from where the members of a class point.
type place struct {
	class
	offset int64
}

// Types is the inference. Add is safe for concurrent use, and the result does not depend on the order.
type Types struct {
	mu    sync.Mutex
	nodes []node
	// globals has the class of a variable's address, or of a function's result, which those of its parameters follow.
	globals  map[*ir.Global]class
	isCalled map[*ir.Global]bool
	// addresses has the class of each function's address, and targets that of what the indirect calls of each type run.
	addresses map[*ir.Global]class
	targets   map[*ir.Type]class
	// asked has what each instruction or parameter in question reads or is.
	asked map[diag.Pos]place
	// values is by value of the function at hand.
	values []class
}

// New takes the places of the loads, copies and objects that will be asked about.
func New(asked []diag.Pos) *Types {
	t := &Types{
		nodes: []node{{}}, globals: map[*ir.Global]class{}, isCalled: map[*ir.Global]bool{},
		addresses: map[*ir.Global]class{}, targets: map[*ir.Type]class{}, asked: map[diag.Pos]place{},
	}
	for _, pos := range asked {
		t.asked[pos] = place{}
	}
	return t
}

func (t *Types) fresh(e evidence) class {
	t.nodes = append(t.nodes, node{evidence: e})
	return class(len(t.nodes) - 1)
}

func (t *Types) find(c class) class {
	for t.nodes[c].parent != 0 {
		if above := t.nodes[t.nodes[c].parent].parent; above != 0 {
			t.nodes[c].parent = above
		}
		c = t.nodes[c].parent
	}
	return c
}

func (t *Types) note(c class, e evidence) { t.nodes[t.find(c)].evidence |= e }

func (t *Types) unify(x, y class) {
	for pending := [][2]class{{x, y}}; len(pending) > 0; {
		pair := dense.Pop(&pending)
		kept, gone := t.find(pair[0]), t.find(pair[1])
		if kept == gone {
			continue
		}
		if len(t.nodes[kept].fields) < len(t.nodes[gone].fields) {
			kept, gone = gone, kept
		}
		fields := t.nodes[kept].fields
		for offset, field := range t.nodes[gone].fields {
			if fields[offset] == 0 {
				fields[offset] = field
			}
			pending = append(pending, [2]class{fields[offset], field})
		}
		t.nodes[kept].evidence |= t.nodes[gone].evidence
		t.nodes[gone] = node{parent: kept}
	}
}

func (t *Types) field(at place, further int64) class {
	root, offset := t.find(at.class), at.offset+further
	if t.nodes[root].fields == nil {
		t.nodes[root].fields = map[int64]class{}
	}
	if t.nodes[root].fields[offset] == 0 {
		field := t.fresh(0)
		t.nodes[root].fields[offset] = field
	}
	return t.nodes[root].fields[offset]
}

// classIn returns the class that a table has for a key, which is made on first use.
func classIn[K comparable](t *Types, table map[K]class, key K) class {
	if table[key] == 0 {
		table[key] = t.fresh(0)
	}
	return table[key]
}

// AddInitializer notes the functions whose addresses a variable starts with. The initializer is a constant of f.
func (t *Types) AddInitializer(holder *ir.Global, f *ir.Func, initializer ir.Value) {
	// A part lies at an offset, and is reached at folded by a variable index.
	type part struct {
		value          ir.Value
		offset, folded int64
	}
	at := place{class: classIn(t, t.globals, holder)}
	for stack := []part{{value: initializer}}; len(stack) > 0; {
		p := dense.Pop(&stack)
		if g := f.GlobalOf(p.value); g != nil {
			address := classIn(t, t.addresses, cmp.Or(g.Aliasee, g))
			t.unify(address, t.field(at, p.offset))
			t.unify(address, t.field(at, p.folded))
			continue
		}
		for i, member := range f.Args(p.value) {
			next := part{member, p.offset, p.folded}
			if typ := f.Type(p.value); f.Op(p.value) == ir.OpAggregate && typ.IsAggregate() && uint64(i) < typ.NumMembers() {
				by := int64(f.Module.Layout.FieldOffset(typ, uint64(i)))
				if next.offset += by; typ.Kind == ir.StructKind {
					next.folded += by
				}
			}
			stack = append(stack, next)
		}
	}
}

// MayCall reports whether a function's address may reach an indirect call of a type.
func (t *Types) MayCall(signature *ir.Type, function *ir.Global) bool {
	return t.targets[signature] != 0 && t.find(t.targets[signature]) == t.find(t.addresses[function])
}

// Finish follows the last Add. The integers of a function that nothing calls may be anything, and so may the fields of a class in doubt.
func (t *Types) Finish() {
	for g, result := range t.globals {
		if g.Kind != ir.Function || t.isCalled[g] {
			continue
		}
		for i, typ := range append([]*ir.Type{g.ValueType.Result}, g.ValueType.Params...) {
			if !typ.HasPointerLanes() {
				t.note(result+class(i), doubt)
			}
		}
	}
	var stack []class
	for c := range t.nodes {
		if t.nodes[c].evidence&doubt != 0 {
			stack = append(stack, class(c))
		}
	}
	for len(stack) > 0 {
		for _, field := range t.nodes[dense.Pop(&stack)].fields {
			if root := t.find(field); t.nodes[root].evidence&doubt == 0 {
				t.nodes[root].evidence |= doubt
				stack = append(stack, root)
			}
		}
	}
}

func (t *Types) evidenceAt(pos diag.Pos, offset int64) evidence {
	at := t.asked[pos]
	return t.nodes[t.find(t.nodes[t.find(at.class)].fields[at.offset+offset])].evidence
}

// IsPointer reports whether the word at an offset in what an instruction reads is sure to be a GC pointer.
func (t *Types) IsPointer(pos diag.Pos, offset int64) bool {
	return t.evidenceAt(pos, offset) == pointer
}

// MayBeNumber reports whether a number is moved into the word at an offset in an object.
func (t *Types) MayBeNumber(pos diag.Pos, offset int64) bool {
	return t.evidenceAt(pos, offset)&number != 0
}
