package verify

// The rules of the instructions that touch memory.

import (
	"cmp"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

func (v *Verifier) memory(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	switch op {
	case ir.OpAlloca:
		return v.alloca(x, args)
	case ir.OpLoad:
		return v.access(x, args[0], f.Type(x), "release")
	case ir.OpStore:
		return v.access(x, args[1], f.Type(args[0]), "acquire")
	case ir.OpFence:
		return v.ordering(x, f.Ordering(x), "unordered", "monotonic")
	case ir.OpCmpXchg:
		return v.compareExchange(x, args)
	}
	return v.readModifyWrite(x, args)
}

func (v *Verifier) alloca(x ir.Value, args []ir.Value) error {
	f := v.f
	switch {
	case !v.isSized(f.ElemType(x)):
		return v.unsized(x, f.ElemType(x))
	case len(args) == 1 && f.Type(args[0]).Kind != ir.IntKind:
		return v.needs(x, "an integer count", args[0])
	case f.Type(x).Kind != ir.PointerKind:
		return v.gives(x, ir.Ptr)
	}
	return nil
}

func (v *Verifier) isAddress(x, operand ir.Value) error {
	if v.f.Type(operand).Kind != ir.PointerKind {
		return v.needs(x, "a pointer", operand)
	}
	return nil
}

// access checks a load or store of typ, given the ordering that only the other may have.
func (v *Verifier) access(x, address ir.Value, typ *ir.Type, opposite string) error {
	f := v.f
	switch {
	case f.Type(address).Kind != ir.PointerKind:
		return v.isAddress(x, address)
	case !v.isSized(typ):
		return v.unsized(x, typ)
	case f.Flags(x)&ir.Atomic == 0:
		return nil
	case f.Align(x) == 0:
		return v.fail(x, "is atomic, so it must state its alignment")
	}
	return cmp.Or(v.ordering(x, f.Ordering(x), opposite, "acq_rel"), v.atomicType(x, typ))
}

// ordering checks the last of the orderings in text.
func (v *Verifier) ordering(x ir.Value, text string, forbidden ...string) error {
	for _, word := range forbidden {
		if strings.HasSuffix(text, word) {
			return v.fail(x, "cannot have the ordering '%s'", word)
		}
	}
	return nil
}

func (v *Verifier) atomicType(x ir.Value, typ *ir.Type) error {
	if kind := typ.Scalar().Kind; kind != ir.IntKind && kind != ir.FloatKind && kind != ir.PointerKind {
		return v.fail(x, "cannot be atomic on '%s'", typ)
	}
	if bits := v.module.Layout.SizeInBits(typ); bits < 8 || bits&(bits-1) != 0 {
		return v.fail(x, "cannot be atomic on '%s', whose size in bytes is not a power of two", typ)
	}
	return nil
}

func (v *Verifier) compareExchange(x ir.Value, args []ir.Value) error {
	f := v.f
	typ, orderings := f.Type(args[1]), f.Ordering(x)
	if typ.Kind != ir.IntKind && typ.Kind != ir.PointerKind {
		return v.needs(x, "an integer or a pointer", args[1])
	}
	if result := f.Type(x); len(result.Fields) != 2 || result.Fields[0] != typ || result.Fields[1] != ir.I1 {
		return v.gives(x, v.module.Types.Struct(false, typ, ir.I1))
	}
	onSuccess := strings.TrimSpace(orderings[:strings.LastIndexAny(orderings, " \t\n")+1])
	return cmp.Or(v.isAddress(x, args[0]), v.hasType(x, args[2], typ), v.atomicType(x, typ),
		v.ordering(x, onSuccess, "unordered"), v.ordering(x, orderings, "unordered", "release", "acq_rel"))
}

func (v *Verifier) readModifyWrite(x ir.Value, args []ir.Value) error {
	f := v.f
	typ, operation := f.Type(args[1]), f.Predicate(x)
	switch isFloat := strings.HasPrefix(operation.String(), "f"); {
	case isFloat && typ.Scalar().Kind != ir.FloatKind:
		return v.needs(x, "a floating-point operand", args[1])
	case !isFloat && operation != ir.Xchg && typ.Kind != ir.IntKind:
		return v.needs(x, "an integer", args[1])
	}
	return cmp.Or(v.isAddress(x, args[0]), v.gives(x, typ), v.atomicType(x, typ), v.ordering(x, f.Ordering(x), "unordered"))
}
