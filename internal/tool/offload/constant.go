package offload

// Constants, and the initializers of constant globals, as terms.

import (
	"slices"
	"sort"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

type constants struct {
	*analysis
	// pool holds the initializers that have been read.
	pool         ir.Func
	initializers map[*ir.Global]ir.Value
	addresses    map[*ir.Global]*term
	// err is the first initializer that could not be read.
	err error
}

// bitsOf returns the width of a type that sums can have, or else 0.
func (a *analysis) bitsOf(typ *ir.Type) uint32 {
	bits := typ.Bits
	if typ.Kind == ir.PointerKind {
		bits = a.module.Layout.PointerBits(typ.Space)
	} else if typ.Kind != ir.IntKind && typ.Kind != ir.FloatKind {
		return 0
	}
	if bits > 64 {
		return 0
	}
	return bits
}

// maxLanes is the length of the longest vector that is followed lane by lane.
const maxLanes = 64

// lanesOf returns the length of a vector that is followed lane by lane, or else 0.
func (a *analysis) lanesOf(typ *ir.Type) int {
	if !typ.IsVector() || typ.Scalable || typ.Len > maxLanes || a.bitsOf(typ.Elem) == 0 {
		return 0
	}
	return int(typ.Len)
}

// roomFor returns the size of an object of a type, padding included, or 0 if that is not fixed and sane.
func (a *analysis) roomFor(typ *ir.Type) int64 {
	if size := a.module.Layout.Size(typ); size < maxExtent && isFixed(typ) {
		return int64(size)
	}
	return 0
}

func isFixed(typ *ir.Type) bool {
	return !typ.Scalable && !typ.HoldsTargetType() && (len(typ.Fields) == 0 || !typ.Fields[0].Scalable)
}

// unknown returns a new term that equals no other.
func (a *analysis) unknown(typ *ir.Type, label string) *term {
	lanes := make([]*term, a.lanesOf(typ))
	for i := range lanes {
		lanes[i] = a.unknown(typ.Elem, label)
	}
	if len(lanes) > 0 {
		return a.terms.add(term{kind: vector, args: lanes, label: label})
	}
	return a.terms.add(term{kind: opaque, bits: a.bitsOf(typ), isPointer: typ.Kind == ir.PointerKind, label: label})
}

func (c *constants) address(g *ir.Global) *term {
	t := c.addresses[g]
	if t != nil {
		return t
	}
	t = c.unknown(g.Type, g.Ref)
	t.name, c.addresses[g] = "&"+g.Name, t
	if g.Kind != ir.Alias {
		t.kind, t.global = object, g
	}
	// A declared struct may end in an array that its definition makes longer.
	if g.Kind == ir.Variable && (g.Body != 0 || g.ValueType.Kind != ir.StructKind) {
		t.size = c.roomFor(g.ValueType)
	}
	return t
}

// maxNesting bounds the recursion into constant expressions, and the steps of one chain.
const maxNesting = 16

// evaluate returns the constant v of f.
func (c *constants) evaluate(f *ir.Func, v ir.Value, depth int) *term {
	typ := f.Type(v)
	bits := c.bitsOf(typ)
	n, isInt := f.IntValue(v)
	switch op := f.ExprOp(v); {
	case depth > maxNesting:
	case op == ir.OpGlobal:
		return c.address(f.GlobalOf(v))
	case bits > 0 && (isInt || op == ir.OpNull):
		return c.terms.number(n, bits)
	case c.lanesOf(typ) > 0 && f.ConstMember(v, typ.Len-1) != 0:
		lanes := make([]*term, typ.Len)
		for i := range lanes {
			lanes[i] = c.evaluate(f, f.ConstMember(v, uint64(i)), depth+1)
		}
		return c.terms.add(term{kind: vector, args: lanes})
	case bits == 0:
	case f.IsChainStep(v):
		steps, root := f.AppendChain(nil, v, maxNesting)
		if offset, ok := chainOffset(f, steps); ok {
			return c.terms.offset(c.evaluate(f, root, depth+1), offset)
		}
	case op == ir.OpPtrToInt || op == ir.OpIntToPtr || op == ir.OpTrunc:
		return c.terms.resize(ir.OpZExt, c.evaluate(f, f.Arg(v, 0), depth+1), bits)
	case op.IsBinary():
		if t := c.terms.linear(op, c.evaluate(f, f.Arg(v, 0), depth+1), c.evaluate(f, f.Arg(v, 1), depth+1)); t != nil {
			return t
		}
	}
	const longest = 32
	if literal := f.Literal(v); len(literal) <= longest {
		return c.unknown(typ, literal)
	}
	return c.unknown(typ, "...")
}

// chainOffset returns the bytes that the steps of a pointer chain add, if that is constant.
func chainOffset(f *ir.Func, steps []ir.Value) (total int64, ok bool) {
	for _, step := range steps {
		if f.ExprOp(step) == ir.OpGEP {
			offset, ok := f.ConstantOffset(step)
			if !ok {
				return 0, false
			}
			total += offset
		}
	}
	return total, true
}

func isConstantData(root *term) bool {
	return root.global != nil && root.global.IsConstant && root.global.Body != 0
}

// initializer returns the value that the constant g has when the program runs, or 0.
func (c *constants) initializer(g *ir.Global) ir.Value {
	v, ok := c.initializers[g]
	if ok {
		return v
	}
	keywords, _, _ := strings.Cut(strings.TrimPrefix(g.Text, g.Ref), " constant ")
	replaceable := slices.ContainsFunc(strings.Fields(keywords), func(word string) bool {
		return word == "weak" || word == "linkonce" || word == "externally_initialized"
	})
	if !replaceable {
		var err error
		v, err = c.bodies.Initializer(g, &c.pool)
		if err != nil && c.err == nil {
			c.err = err
		}
	}
	c.initializers[g] = v
	return v
}

// at returns the scalar of this size at an offset in the constant g, or nil.
func (c *constants) at(g *ir.Global, offset, size int64) *term {
	f, layout := &c.pool, c.module.Layout
	if offset < 0 || offset+size > c.address(g).size {
		return nil
	}
	for v := c.initializer(g); v != 0; {
		typ, member := f.Type(v), uint64(0)
		switch {
		case f.Op(v) == ir.OpZero && offset+size <= int64(layout.StoreSize(typ)):
			return c.terms.number(0, uint32(8*size))
		case f.Op(v).IsUndefined():
			return nil
		case typ.Kind == ir.ArrayKind && layout.Size(typ.Elem) > 0:
			member = uint64(offset) / layout.Size(typ.Elem)
		case typ.Kind == ir.StructKind && len(typ.Fields) > 0:
			member = uint64(sort.Search(len(typ.Fields), func(i int) bool { return layout.FieldOffset(typ, uint64(i)) > uint64(offset) }) - 1)
		case offset == 0 && int64(c.bitsOf(typ)) == 8*size:
			return c.evaluate(f, v, 0)
		default:
			return nil
		}
		offset -= int64(layout.FieldOffset(typ, member))
		v = f.ConstMember(v, member)
	}
	return nil
}

// text returns the C string at an address, if it is a constant.
func (c *constants) text(address *term) (string, bool) {
	if address == nil || !isConstantData(address) {
		return "", false
	}
	v := c.initializer(address.global)
	if c.pool.Op(v) != ir.OpString {
		return "", false
	}
	literal := c.pool.Literal(v)
	c.budget -= len(literal) / 16
	text, _, _ := strings.Cut(ir.Unquote(strings.TrimSpace(strings.TrimPrefix(literal, "c"))), "\x00")
	return text, true
}
