package check

// This file finds how far each node lies from the start of its object, and so which pointers are
// interior. It is constant propagation over the lattice unknown < exact < varying.
//
//	%p = load ptr addrspace(1), ptr %root                exactly 0
//	%d = getelementptr i8, %p, i64 16                    exactly 16
//	%b = getelementptr i8, %d, i64 -16                   exactly 0: a base again
//	%m = phi [ %b, %left ], [ %d, %right ]               varying
//
// A rewrite carries a derived pointer past a safepoint as the difference of two addresses, and
// adds that to the relocated base. So a difference has the offset of the pointer that it was
// taken from, and hands it on:
//
//	%n = sub (ptrtoint %d), (ptrtoint %p)                exactly 16
//	%r = getelementptr i8, %p.relocated, i64 %n          exactly 16
//
// An offset rises at most twice, so the work is linear.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type offsetKind uint8

const (
	unknown offsetKind = iota // no object has reached the node, so far
	exact
	varying // not always zero
)

type offset struct {
	kind offsetKind
	// cause is the node whose step led away from the start.
	cause nodeID
	bytes int64
}

func (o offset) isNonzero() bool { return o.kind == varying || o.bytes != 0 }

// after returns the offset once node id has taken a step.
func (o offset) after(s step, id nodeID) offset {
	const largestAlignment = 64 // of objects; a wider mask finds the start of a page
	if !o.isNonzero() {
		o.cause = id
	}
	switch {
	case s.kind == byBytes:
		o.bytes += s.bytes
	case s.kind == toBase, s.kind == byMask && o.kind == exact && 0 <= o.bytes && o.bytes < s.bytes && s.bytes <= largestAlignment:
		return offset{kind: exact}
	default:
		o.kind = varying
	}
	return o
}

// join raises o to cover other, and reports whether that changed it.
func (o *offset) join(other offset) bool {
	switch {
	case other.kind > o.kind:
		*o = other
	case other.kind == exact && o.kind == exact && other.bytes != o.bytes:
		if o.bytes == 0 {
			o.cause = other.cause
		}
		o.kind = varying
	default:
		return false
	}
	return true
}

type offsets struct {
	g       *graph
	origins *origins
	of      []offset // by node
	stack   []nodeID
}

func (o *offsets) compute(g *graph, origins *origins) {
	o.g, o.origins, o.of = g, origins, dense.Zeroed(o.of, len(g.nodes))
	// A GC pointer that no earlier object leads to starts one: a source, or one made of a number.
	for id := firstOwnNode; int(id) < len(g.nodes); id++ {
		if n := &g.nodes[id]; n.isGC && origins.mayMove(id) && o.of[id].kind == unknown && !g.isMerge(id) {
			o.of[id].kind = exact
			o.stack = append(o.stack, id)
			dense.Flood(&o.stack, &g.users, o.pass)
		}
	}
}

// isInterior reports whether a node may point into an object where the collector expects its start.
func (o *offsets) isInterior(id nodeID) bool {
	own, strategy := o.of[id], o.g.strategy
	isTag := own.kind == exact && uint64(own.bytes)&^(strategy.Tag.Mask&largestTag) == 0
	return own.isNonzero() && !isTag && !strategy.InteriorPointers
}

func (o *offsets) pass(from, to nodeID) bool {
	n, inputs := &o.g.nodes[to], o.g.inputsOf(to)
	taken := n.step
	switch {
	case n.kind == opaque:
		return false
	case n.kind != combined && taken.kind != byInput:
	case o.origins.mayMove(inputs[0]) && o.origins.mayMove(inputs[1]):
		// One input is an address and the other a difference, or this is a difference. Only an offset counts.
		if !o.of[from].isNonzero() {
			return false
		}
		taken = step{}
		if from == inputs[1] && o.g.f.Op(n.value) == ir.OpSub {
			taken.kind = byUnknown
		}
	case n.kind == derived && from != inputs[0]:
		return false
	case o.mayBeMovedBy(n, from, inputs[0]+inputs[1]-from):
		taken.kind = byUnknown
	default:
		taken = step{}
	}
	return o.of[to].join(o.of[from].after(taken, to))
}

// mayBeMovedBy reports whether n moves an address within its object, given an operand that is no address.
func (o *offsets) mayBeMovedBy(n *node, address, operand nodeID) bool {
	if op := o.g.f.Op(n.value); n.kind == combined && (op == ir.OpOr || op == ir.OpXor || o.g.strategy.Tag.IsSet()) {
		return false // that sets a tag, or is arithmetic on a small integer
	}
	// A pointer that may be a constant is rebuilt from a base that may be null, and a choice of constants.
	mayBeNull := o.origins.of[address].has(fromZero | fromConstant | fromFrame)
	return o.origins.of[operand].has(fromNumber) || o.origins.of[operand].has(fromConstant) && !mayBeNull
}
