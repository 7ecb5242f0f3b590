package check

// This file finds what each node may be made of, by propagating sets forwards through the graph.
// The point is to tell pointers that can move from those that cannot, however they are merged:
//
//	%c = select i1 %x, ptr addrspace(1) null, ptr addrspace(1) @g      {zero, constant}: never stale
//	%m = phi ptr addrspace(1) [ %c, %left ], [ %param, %right ]        {zero, constant, object}
//	%i = ptrtoint ptr addrspace(1) %m to i64                           the same

import "github.com/rs4gc/rs4gc/internal/support/dense"

// An origin is a set of things that a node may be made of.
type origin uint8

const (
	fromUndefined origin = 1 << iota
	fromZero
	fromConstant
	fromStack
	// fromNumber is an integer or native pointer that is not known. Made a GC pointer, it counts as an object.
	fromNumber
	fromObject
	// fromFrame goes with fromObject, and says that the pointer was reloaded and may as well be a constant.
	fromFrame
)

func (o origin) has(some origin) bool { return o&some != 0 }

type origins struct {
	of    []origin // by node
	stack []nodeID
}

func (o *origins) compute(g *graph) {
	o.of = dense.Zeroed(o.of, len(g.nodes))
	copy(o.of, []origin{undefinedNode: fromUndefined, zeroNode: fromZero, constantNode: fromConstant, stackNode: fromStack, numberNode: fromNumber})
	for id := undefinedNode; int(id) < len(g.nodes); id++ {
		switch kind := g.nodes[id].kind; {
		case !isOwn(id):
		case kind == source:
			o.of[id] = fromObject
		case kind == reloaded:
			o.of[id] = fromObject | fromFrame
		default:
			continue
		}
		o.stack = append(o.stack, id)
	}
	dense.Flood(&o.stack, &g.users, func(from, to nodeID) bool {
		n, arriving, old := &g.nodes[to], o.of[from], o.of[to]
		switch {
		case n.kind == derived && from != g.inputsOf(to)[0]: // an index does not say which object it is
			return false
		case n.kind == opaque:
			arriving = arriving&fromObject | fromNumber
		case n.kind == blended: // the undefined lanes have probably been replaced
			arriving &^= fromUndefined
		case n.kind == derived && n.step.bytes != 0 && arriving.has(fromZero):
			arriving |= fromConstant
		}
		if n.isGC && arriving.has(fromNumber) {
			arriving = arriving&^fromNumber | fromObject
		}
		o.of[to] |= arriving
		return o.of[to] != old
	})
}

func (o *origins) mayMove(id nodeID) bool { return o.of[id].has(fromObject) }
