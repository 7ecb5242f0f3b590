package escape

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file has what the client judges by the solved graph: values that come from somewhere dangerous, and native memory.

// An Origin says what is wrong with a value for some uses. The client tells Summarize which values have one.
type Origin uint8

// The origins.
const (
	Ordinary Origin = iota
	// Address is an integer or a native pointer that holds all of an object's address, and InteriorAddress one that is past its start.
	Address
	InteriorAddress
	// PartOfAddress is such as the number of a card, StalePart one that is out of date already, and AgeTest the result of comparing an address with a boundary.
	PartOfAddress
	StalePart
	AgeTest
	// Distance leads from one object to another, and so does SupposedDistance if all that is handed over is a base.
	Distance
	SupposedDistance
	// The rest are GC pointers that are not the start of an object.
	InteriorPointer
	StackPointer
	ConstantPointer
	// Cursor is offset from a pointer that is advanced in native memory. If that is an allocator's, it is a new object.
	Cursor
)

// A Source is a place where a value with an Origin leaves its function, or goes into memory.
type Source struct {
	Origin Origin
	// Node is where it goes, and From the node that it derives from, if any.
	Node, From Node
	Pos        diag.Pos
	// Op is the call, return or store.
	Op ir.Op
	// If the value is stored, Into is the node of the address and Offset where an index of 0 leads.
	Into   Node
	Offset int64
}

// An ObjectKind says where an object's memory comes from.
type ObjectKind uint8

// The kinds.
const (
	StackSlot ObjectKind = iota
	Allocation
	VariableArguments
	GlobalVariable
)

// An Object is native memory that the module owns. The client fills in the last three fields.
type Object struct {
	Kind ObjectKind
	// IsSet says that an allocation starts as zeros, or as a copy.
	IsSet bool
	Node  Node
	Pos   diag.Pos
	// Value is the alloca, parameter or call, and Global the variable.
	Value  ir.Value
	Global *ir.Global
	// Size is in bytes. It is 0 or Far if it is not known.
	Size int64

	// IsExposed says that something may be put there before a collection and read after it.
	IsExposed bool
	// HasPointers says that its owner knows of GC pointers in it, and IsRoot that the collector reads them.
	HasPointers, IsRoot bool
}

// originOf is Request.OriginOf for an operand.
func (b *builder) originOf(user ir.Value, i int) Origin {
	v := b.f.Arg(user, i)
	if b.f.Type(v).Kind >= ir.PointerKind && b.f.HoldsGCPointer(v) {
		if b.isBase(v) {
			return Ordinary
		}
	} else if !b.HasAddresses {
		return Ordinary
	}
	return b.OriginOf(ir.Use{User: user, Index: int32(i)})
}

// isBase reports a GC pointer that is null, or comes as it is from a parameter, a load or a call, be it by way of a few merges.
func (b *builder) isBase(v ir.Value) bool {
	const reach = 16
	var room [reach]ir.Value
	f := b.f
	for i, seen := 0, append(room[:0], v); i < len(seen); i++ {
		if op := f.Op(seen[i]); op == ir.OpParam || op == ir.OpNull || op == ir.OpLoad && !b.HasAddresses {
			continue
		}
		flow, sources := provenance.FlowOf(f.Func, seen[i])
		isResult := flow == provenance.Origin && f.Op(seen[i]).IsCall() && f.Intrinsic(seen[i]) == ir.NotIntrinsic
		if flow != provenance.Chooses && (!isResult || b.HasAddresses) {
			return false
		}
		for _, source := range sources {
			if slices.Contains(seen, source) {
				continue
			}
			if len(seen) == reach {
				return false
			}
			seen = append(seen, source)
		}
	}
	return true
}

// addSource notes that an operand with an origin goes to a node.
func (b *builder) addSource(origin Origin, user ir.Value, i int, node Node) {
	if n := len(b.Sources); origin != Ordinary && (n == 0 || b.Sources[n-1].Node != node || b.Sources[n-1].Origin != origin) {
		b.Sources = append(b.Sources, Source{Origin: origin, Node: node, From: b.refs[b.f.Arg(user, i)].node, Pos: b.f.Pos(user), Op: b.f.Op(user)})
	}
}

// lose notes an operand that goes where anything may become of it.
func (b *builder) lose(user ir.Value, i int) {
	if origin := b.originOf(user, i); origin != Ordinary {
		b.addSource(origin, user, i, b.sink(&b.lost, Base|Stale(Published), user))
	}
}

// sink returns a node that has the given uses and nothing else.
func (b *builder) sink(node *Node, uses Uses, at ir.Value) Node {
	if *node == 0 {
		*node = b.node()
		b.facts[*node] = factAt(uses, b.f.Pos(at))
	}
	return *node
}
