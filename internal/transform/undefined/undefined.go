// Package undefined puts null for the GC pointers that have no value, where they leave their function.
//
// LLVM lets undef, poison and unset memory be passed, returned and stored, as long as nobody looks. But the
// collector looks at every root, and the function that gets such a pointer cannot tell it from an object:
//
//	call void @show(ptr addrspace(1) undef, i1 false)   ; an empty optional; @show polls before it tests the flag
//
// Null is one of the values that each of them may have, so the program keeps its meaning. A backward walk from each
// pointer that leaves finds which fields and lanes are demanded, so that an aggregate which is filled in whole stays as it is.
package undefined

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// parts is a set of the lanes of a vector, or of the gc.Fields of an aggregate. The last bit stands for all further ones.
type parts uint64

const (
	allParts = ^parts(0)
	lastPart = 63
)

func part(i int) parts { return 1 << min(i, lastPart) }

type demand struct {
	ir.Use
	parts parts
}

type definer struct {
	f        *gc.Func
	demanded map[ir.Value]parts
	stack    []demand
	changed  bool
	// late are the returns, and the extractions of a lane that varies. keepsUndefLanes is set while they are followed.
	late            []ir.Value
	keepsUndefLanes func() bool
}

// Pointers defines the pointers that are passed, returned or stored. It reports whether it changed f.
// LLVM's tests require that a function which nothing calls keeps an undef lane that it returns or may extract.
func Pointers(f *gc.Func, madePointers []ir.Value, mayBeCalled func(*ir.Global) bool) (changed bool) {
	for _, made := range madePointers {
		changed = f.Op(made) == ir.OpIntToPtr && clearUndefinedLanes(f.Func, made) || changed
	}
	if !hasUndefined(f) {
		return changed
	}
	d := &definer{f: f, demanded: map[ir.Value]parts{}, changed: changed}
	for v := range f.AllInstrs() {
		first, end := 0, 0
		switch op := f.Op(v); {
		case op == ir.OpRet && len(f.Args(v)) > 0:
			d.late = append(d.late, v)
		case op == ir.OpStore:
			end = 1
		case op == ir.OpAtomicRMW || op == ir.OpCmpXchg:
			first, end = 1, len(f.Args(v))
		case op.IsCall() && f.Intrinsic(v) == ir.NotIntrinsic && f.Op(f.Callee(v)) != ir.OpAsm:
			end = len(f.CallArgs(v))
		}
		for i := first; i < end; i++ {
			d.demand(v, i, allParts)
		}
	}
	d.drain()
	d.keepsUndefLanes = func() bool { return !mayBeCalled(f.Global) }
	for len(d.late) > 0 {
		d.demand(dense.Pop(&d.late), 0, allParts)
		d.drain()
	}
	return d.changed
}

func (d *definer) drain() {
	for len(d.stack) > 0 {
		d.visit(dense.Pop(&d.stack))
	}
}

// hasUndefined spares most functions the walk.
func hasUndefined(f *gc.Func) bool {
	for v := range ir.Value(f.NumValues()) {
		if op := f.Op(v); (op.IsUndefined() || op == ir.OpShuffleVector) && f.HoldsGCPointer(v) {
			return true
		}
	}
	return false
}

func (d *definer) demand(user ir.Value, i int, wanted parts) {
	v := d.f.Arg(user, i)
	if op := d.f.Op(v); wanted != 0 && op != ir.OpLoad && op != ir.OpParam && d.f.HoldsGCPointer(v) {
		d.stack = append(d.stack, demand{ir.Use{User: user, Index: int32(i)}, wanted})
	}
}

func (d *definer) visit(use demand) {
	f := d.f
	v := f.Arg(use.User, int(use.Index))
	if f.Op(v) == ir.OpGEP {
		if f.Op(f.ChainRoot(v)).IsUndefined() {
			f.SetArg(use.User, int(use.Index), f.Zero(f.Type(v)))
			d.changed = true
		}
		return
	}
	if f.Op(v).IsConstant() {
		isUndefVector := f.Op(v) == ir.OpUndef && f.Type(v).IsVector()
		if d.undefinedParts(v)&use.parts != 0 && (!isUndefVector || d.keepsUndefLanes == nil || !d.keepsUndefLanes()) {
			f.SetArg(use.User, int(use.Index), defined(f, v))
			d.changed = true
		}
		return
	}
	wanted := use.parts &^ d.demanded[v]
	if wanted == 0 {
		return
	}
	d.demanded[v] |= wanted
	switch f.Op(v) {
	case ir.OpInsertValue:
		d.visitInsertion(v, wanted, d.fieldsAt(f.Arg(v, 0), f.Args(v)[2:]))
	case ir.OpInsertElement:
		if lane, isConstant := f.IntValue(f.Arg(v, 2)); isConstant && lane >= 0 {
			d.visitInsertion(v, wanted, part(int(lane)))
		} else {
			d.visitInsertion(v, wanted, 0)
		}
	case ir.OpExtractValue:
		d.demand(v, 0, d.fieldsAt(f.Arg(v, 0), f.Args(v)[1:]))
	case ir.OpExtractElement:
		if lane, isConstant := f.IntValue(f.Arg(v, 1)); isConstant && lane >= 0 {
			d.demand(v, 0, part(int(lane)))
		} else {
			d.late = append(d.late, v)
		}
	case ir.OpShuffleVector:
		d.visitShuffle(v, wanted)
	default:
		if flow, _ := provenance.FlowOf(f.Func, v); flow != provenance.Origin {
			for i := range f.Args(v) {
				d.demand(v, i, wanted)
			}
		}
	}
}

// visitInsertion takes the parts that are sure to be overwritten.
func (d *definer) visitInsertion(v ir.Value, wanted, overwritten parts) {
	d.demand(v, 0, wanted&^(overwritten&^part(lastPart)))
	if overwritten == 0 || wanted&overwritten != 0 {
		d.demand(v, 1, allParts)
	}
}

// fieldsAt returns the fields of an aggregate that lie at or below a path, or 0 if it has too many to list.
func (d *definer) fieldsAt(whole ir.Value, indices []ir.Value) (found parts) {
	fields := d.f.FieldsOf(d.f.Type(whole))
	if len(fields) > lastPart {
		return part(lastPart)
	}
	for i, field := range fields {
		isAt := func(step int, index ir.Value) bool { n, _ := d.f.IntValue(index); return int(n) == step }
		if len(field.Path) >= len(indices) && slices.EqualFunc(field.Path[:len(indices)], indices, isAt) {
			found |= part(i)
		}
	}
	return found
}

// visitShuffle gives a demanded lane that the mask leaves to chance the first lane of the first operand.
func (d *definer) visitShuffle(v ir.Value, wanted parts) {
	f, mask := d.f, d.f.Arg(v, 2)
	if f.Type(v).Scalable || f.IsZero(mask) {
		d.demand(v, 0, part(0))
		return
	}
	lanes, width := membersOf(f.Func, mask), int(f.Type(f.Arg(v, 0)).Len)
	var taken [2]parts
	isOpen := false
	for i, lane := range lanes {
		if wanted&part(i) == 0 {
			continue
		}
		if f.Op(lane).IsUndefined() {
			lanes[i], isOpen = f.Index(0), true
		}
		n, _ := f.IntValue(lanes[i])
		taken[int(n)/width%2] |= part(int(n) % width)
	}
	if isOpen {
		f.SetArg(v, 2, aggregate(f.Func, f.Type(mask), lanes))
		d.changed = true
	}
	d.demand(v, 0, taken[0])
	d.demand(v, 1, taken[1])
}

// undefinedParts returns the parts of a constant that have an undefined GC pointer.
func (d *definer) undefinedParts(constant ir.Value) (found parts) {
	f, typ := d.f, d.f.Type(constant)
	switch fields := f.FieldsOf(typ); {
	case defined(f, constant) == constant:
		return 0
	case typ.IsVector() && !typ.Scalable:
		for i, lane := range membersOf(f.Func, constant) {
			if f.Op(lane).IsUndefined() {
				found |= part(i)
			}
		}
		return found
	case typ.IsAggregate() && fields != nil && len(fields) <= lastPart:
		for i, field := range fields {
			member := constant
			for _, index := range field.Path {
				member = f.ConstMember(member, uint64(index))
			}
			if field.IsGC && member != 0 && defined(f, member) != member {
				found |= part(i)
			}
		}
		return found
	}
	return allParts
}

// defined returns a constant with null in place of its undefined pointers. It recurses no deeper than constants may nest.
func defined(f *gc.Func, constant ir.Value) ir.Value {
	if f.Op(constant).IsUndefined() {
		return f.Zero(f.Type(constant))
	}
	if f.Op(constant) != ir.OpAggregate {
		return constant
	}
	members := slices.Clone(f.Args(constant))
	for i, member := range members {
		if f.HoldsGCPointer(member) {
			members[i] = defined(f, member)
		}
	}
	if slices.Equal(members, f.Args(constant)) {
		return constant
	}
	return aggregate(f.Func, f.Type(constant), members)
}

// membersOf returns the lanes of a constant vector.
func membersOf(f *ir.Func, vector ir.Value) []ir.Value {
	lanes := make([]ir.Value, f.Type(vector).Len)
	for i := range lanes {
		lanes[i] = f.ConstMember(vector, uint64(i))
	}
	return lanes
}

func aggregate(f *ir.Func, typ *ir.Type, members []ir.Value) ir.Value {
	spelled := make([]string, len(members))
	for i, member := range members {
		spelled[i] = f.Type(member).String() + " " + f.Literal(member)
	}
	opening, closing := "{ ", " }"
	switch {
	case typ.IsVector():
		opening, closing = "<", ">"
	case typ.Kind == ir.ArrayKind:
		opening, closing = "[", "]"
	case typ.Packed:
		opening, closing = "<{ ", " }>"
	}
	return f.Const(ir.OpAggregate, typ, opening+strings.Join(spelled, ", ")+closing, members...)
}
