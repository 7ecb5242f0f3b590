package llirconv

import (
	"cmp"
	"fmt"
	"reflect"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"
)

// llir's constructors cache a value's type in its field Typ, before the caller
// has had a chance to set the address space. So a global or alloca in a managed
// space, and all that is derived from it, claims to be an ordinary pointer.
//
// retype corrects the globals and allocas, then visits each derived value after
// its operands, and works its type out again if one of theirs changed or it has
// none. A phi waits for one operand only, which breaks the cycles of valid code.

type derivedValue struct {
	value.Value
	cache   reflect.Value // its field Typ
	users   []*derivedValue
	waiting int
	stale   bool
	ready   bool
}

func retype(values []value.Value) {
	corrected := map[value.Value]bool{}
	derived := map[value.Value]*derivedValue{}
	var all, ready []*derivedValue
	for _, v := range values {
		switch v := v.(type) {
		case *ir.Global:
			corrected[v] = correctSpace(&v.Typ, &v.AddrSpace, v.ContentType)
		case *ir.Func:
			corrected[v] = correctSpace(&v.Typ, &v.AddrSpace, v.Sig)
		case *ir.InstAlloca:
			corrected[v] = correctSpace(&v.Typ, &v.AddrSpace, v.ElemType)
		case ir.Instruction, ir.Terminator, constant.Expression, *ir.Alias, *ir.IFunc:
			if cache := reflect.ValueOf(v).Elem().FieldByName("Typ"); cache.IsValid() {
				_, misparsed := v.(*ir.InstCmpXchg) // see typeAhead
				derived[v] = &derivedValue{Value: v, cache: cache, stale: misparsed || cache.IsNil()}
				all = append(all, derived[v])
			}
		}
	}
	// release tells d that the type of one of its operands is settled.
	release := func(d *derivedValue, operand value.Value, changed bool) {
		if d.ready {
			return
		}
		d.waiting--
		if phi, ok := d.Value.(*ir.InstPhi); ok {
			d.waiting, d.stale = 0, d.stale || changed
			if d.stale {
				phi.Typ = operand.Type()
			}
		}
		d.stale = d.stale || changed
		if d.waiting == 0 {
			d.ready, ready = true, append(ready, d)
		}
	}
	for _, d := range all {
		operands := typedOperands(d.Value)
		d.waiting = len(operands)
		for _, operand := range operands {
			if source := derived[operand]; source != nil {
				source.users = append(source.users, d)
			} else if _, isPhi := d.Value.(*ir.InstPhi); !isPhi || !takesAnyType(operand) {
				release(d, operand, corrected[operand])
			}
		}
	}
	drain := func() {
		for ; len(ready) > 0; ready = ready[1:] {
			d := ready[0]
			if d.stale {
				d.recompute()
			}
			for _, user := range d.users {
				release(user, d.Value, d.stale)
			}
		}
	}
	drain()
	for _, d := range all { // phis that start from nothing but null and the like
		if phi, ok := d.Value.(*ir.InstPhi); ok {
			for _, incoming := range phi.Incs {
				if takesAnyType(incoming.X) {
					release(d, incoming.X, false)
				}
			}
			drain()
		}
	}
	for _, d := range all {
		if d.cache.IsNil() {
			panic(fmt.Sprintf("the type of a %T depends on itself or on a missing operand", d.Value))
		}
	}
}

// correctSpace makes the cached type of an address agree with the stated space,
// whichever of the two the caller set, and reports whether the type changed.
func correctSpace(cache **types.PointerType, space *types.AddrSpace, elem types.Type) bool {
	old := *cache
	if old != nil {
		*space = cmp.Or(*space, old.AddrSpace)
	}
	*cache = &types.PointerType{ElemType: elem, AddrSpace: *space}
	return *space != 0
}

// takesAnyType reports whether a constant is spelled alike in all address spaces.
func takesAnyType(v value.Value) bool {
	switch v.(type) {
	case *constant.Null, *constant.Undef, *constant.Poison, *constant.ZeroInitializer:
		return true
	}
	return false
}

// typedOperands returns the operands that the type of v may depend on.
func typedOperands(v value.Value) (operands []value.Value) {
	add := func(operand value.Value) {
		if index, ok := operand.(*constant.Index); ok {
			operand = index.Constant
		}
		operands = append(operands, operand)
	}
	switch v := v.(type) {
	case *ir.InstPhi:
		for _, incoming := range v.Incs {
			add(incoming.X)
		}
	case *ir.InstGetElementPtr:
		return append([]value.Value{v.Src}, v.Indices...)
	case *constant.ExprGetElementPtr:
		add(v.Src)
		for _, index := range v.Indices {
			add(index)
		}
	default:
		for _, field := range reflect.ValueOf(v).Elem().Fields() {
			if field.Kind() == reflect.Interface {
				if operand, ok := field.Interface().(value.Value); ok {
					add(operand)
				}
			}
		}
	}
	return operands
}

func (d *derivedValue) recompute() {
	switch v := d.Value.(type) {
	case *ir.InstPhi: // done on release
	case *ir.InstGetElementPtr:
		v.Typ = addressType(v.Typ, typedOperands(v))
	case *constant.ExprGetElementPtr:
		v.Typ = addressType(v.Typ, typedOperands(v))
	case *ir.InstAtomicRMW:
		v.Typ = v.X.Type()
	case *ir.InstICmp:
		v.Typ = shapedLike(v.X.Type(), types.I1)
	default:
		d.cache.SetZero()
		v.Type()
	}
}

// addressType returns the type of a getelementptr, for which llir's own method may
// write to the log. What it points to is kept if known; the output will not show it.
func addressType(old types.Type, operands []value.Value) types.Type {
	pointer := &types.PointerType{ElemType: types.I8, AddrSpace: scalar(operands[0].Type()).(*types.PointerType).AddrSpace}
	if old, ok := scalar(old).(*types.PointerType); ok {
		pointer.ElemType = old.ElemType
	}
	for _, operand := range operands {
		if types.IsVector(operand.Type()) {
			return shapedLike(operand.Type(), pointer)
		}
	}
	return pointer
}

func scalar(typ types.Type) types.Type {
	if vector, ok := typ.(*types.VectorType); ok {
		return vector.ElemType
	}
	return typ
}

func shapedLike(like, elem types.Type) types.Type {
	if vector, ok := like.(*types.VectorType); ok {
		return &types.VectorType{Scalable: vector.Scalable, Len: vector.Len, ElemType: elem}
	}
	return elem
}
