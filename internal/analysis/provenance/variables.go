package provenance

import "github.com/rs4gc/rs4gc/internal/ir"

// This file looks through variables: allocas that are only loaded and stored whole, as Clang's are at -O0.

type variables struct {
	// stored has all that is stored to each variable, and seen what a load gets from a store in its own block.
	stored map[ir.Value][]ir.Value
	seen   map[ir.Value][]ir.Value
}

func findVariables(f *ir.Func) *variables {
	found := &variables{map[ir.Value][]ir.Value{}, map[ir.Value][]ir.Value{}}
	isExcluded, lastStore := map[ir.Value]bool{}, map[ir.Value]ir.Value{}
	for user := range f.AllInstrs() {
		op, isPlain := f.Op(user), f.Flags(user)&ir.Volatile == 0
		for i, slot := range f.Args(user) {
			switch {
			case f.Op(slot) != ir.OpAlloca, op == ir.OpDebugRecord, f.Intrinsic(user) == ir.Lifetime:
			case op == ir.OpStore && isPlain && i == 1 && f.Type(f.Arg(user, 0)) == f.ElemType(slot):
				found.stored[slot], lastStore[slot] = append(found.stored[slot], f.Arg(user, 0)), user
			case op == ir.OpLoad && isPlain && f.Type(user) == f.ElemType(slot):
				if store := lastStore[slot]; store != 0 && f.BlockOf(store) == f.BlockOf(user) {
					found.seen[user] = found.stored[slot][len(found.stored[slot])-1:]
				}
			default:
				isExcluded[slot] = true
			}
		}
	}
	for slot := range isExcluded {
		delete(found.stored, slot)
	}
	return found
}

// IsVariable reports whether a pointer is a variable that is set somewhere.
func (t *Traits) IsVariable(pointer ir.Value) bool {
	if t.f.Op(pointer) != ir.OpAlloca || t.f.IsGCPointer(pointer) {
		return false
	}
	if t.variables == nil {
		t.variables = findVariables(t.f.Func)
	}
	return t.variables.stored[pointer] != nil
}

// Assigned returns the values that v may have if it is a load of a variable, and otherwise none.
func (t *Traits) Assigned(v ir.Value) []ir.Value {
	if t.f.Op(v) != ir.OpLoad || !t.IsVariable(t.f.Arg(v, 0)) {
		return nil
	}
	if seen := t.variables.seen[v]; seen != nil {
		return seen
	}
	return t.variables.stored[t.f.Arg(v, 0)]
}

// Definition returns the one value that v is a copy of, by way of variables, or else v.
func (t *Traits) Definition(v ir.Value) ir.Value {
	const reach = 8 // keeps a long chain linear
	for range reach {
		assigned := t.Assigned(v)
		if len(assigned) != 1 {
			break
		}
		v = assigned[0]
	}
	return v
}

// Root returns the GC pointer that a pointer, or a conversion of one, copies or is offset from.
func (t *Traits) Root(v ir.Value) ir.Value {
	const reach = 8 // keeps a long chain linear
	f := t.f
	for range reach {
		switch v = t.Definition(v); {
		case f.Op(v) == ir.OpGEP || f.Op(v).IsCast() && f.IsGCPointer(f.Arg(v, 0)):
			v = f.Arg(v, 0)
		case f.Intrinsic(v) == ir.GCRelocate:
			_, v = f.Relocated(v)
		default:
			return v
		}
	}
	return v
}
