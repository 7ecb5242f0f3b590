package ir

import (
	"math/big"
	"strconv"
	"strings"
)

// A constantCache lets most repeats of a constant in a function share one
// value. It forgets on collisions, so compare constants with Same.
type constantCache struct {
	recent [256]Value
	// indices has the small i32 constants, of which relocates need a great many.
	indices []Value
}

func (c *constantCache) reset() {
	clear(c.recent[:])
	c.indices = c.indices[:0]
}

func (c *constantCache) entry(typ typeIndex, literal string) *Value {
	hash := uint32(typ)*31 + uint32(len(literal))
	for i := max(len(literal)-6, 0); i < len(literal); i++ {
		hash = hash*33 + uint32(literal[i])
	}
	return &c.recent[hash*0x9E3779B1>>24]
}

// Const returns the constant of this type that is spelled literal.
// Its operands, if it has any, must be those that the spelling gives.
func (f *Func) Const(op Op, typ *Type, literal string, args ...Value) Value {
	index := f.types.indexOf(typ)
	entry := f.constants.entry(index, literal)
	if known := &f.values[*entry]; *entry != 0 && known.typ == index && f.texts[known.name.start] == literal {
		return *entry
	}
	*entry = f.NewValue(op, typ, args...)
	f.values[*entry].name.start = store(&f.texts, []string{literal}).start
	return *entry
}

// Literal returns the spelling of a constant or of inline assembly, without its type.
func (f *Func) Literal(v Value) string { return f.texts[f.values[v].name.start] }

// IsEmptyAsm reports whether v is inline assembly with no instructions. The first string of its literal is the template.
func (f *Func) IsEmptyAsm(v Value) bool {
	if f.Op(v) != OpAsm {
		return false
	}
	_, template, _ := strings.Cut(f.Literal(v), `"`)
	return strings.HasPrefix(template, `"`)
}

// Int returns an integer constant.
func (f *Func) Int(typ *Type, n int64) Value {
	if typ == I1 {
		return f.Const(OpInt, typ, strconv.FormatBool(n&1 != 0))
	}
	return f.Const(OpInt, typ, strconv.FormatInt(n, 10))
}

// Index returns n as an i32 constant. It suits numbers that count up from zero.
func (f *Func) Index(n int) Value {
	for len(f.constants.indices) <= n {
		if n > len(f.constants.indices)+64 {
			return f.Int(I32, int64(n))
		}
		f.constants.indices = append(f.constants.indices, f.Int(I32, int64(len(f.constants.indices))))
	}
	return f.constants.indices[n]
}

// Zero returns the null value of a type.
func (f *Func) Zero(typ *Type) Value {
	switch typ.Kind {
	case PointerKind:
		return f.Const(OpNull, typ, "null")
	case IntKind:
		return f.Int(typ, 0)
	case TokenKind:
		return f.Const(OpNone, typ, "none")
	}
	return f.Const(OpZero, typ, "zeroinitializer")
}

// Poison returns the poison value of a type.
func (f *Func) Poison(typ *Type) Value { return f.Const(OpPoison, typ, "poison") }

// Address returns the address of a global.
func (f *Func) Address(g *Global) Value {
	before := len(f.values)
	v := f.Const(OpGlobal, g.Type, g.Ref)
	if int(v) < before && f.GlobalOf(v) == g {
		return v
	}
	if int(v) < before { // an intrinsic, both implicit and added
		v = f.NewValue(OpGlobal, g.Type)
		f.values[v].name.start = store(&f.texts, []string{g.Ref}).start
	}
	f.values[v].detail = uint32(len(f.globals))
	f.globals = append(f.globals, g)
	return v
}

// GlobalOf returns the global whose address v is, or nil.
func (f *Func) GlobalOf(v Value) *Global {
	if value := &f.values[v]; value.op == OpGlobal {
		return f.globals[value.detail]
	}
	return nil
}

// ExprOp returns the operation that v performs, as an instruction or as a
// constant expression. Args, Flags and ElemType apply to both.
func (f *Func) ExprOp(v Value) Op {
	if value := &f.values[v]; value.op == OpConstExpr {
		return value.exprOp
	}
	return f.Op(v)
}

// SetExprOp sets the operation of a constant expression.
func (f *Func) SetExprOp(v Value, op Op) { f.values[v].exprOp = op }

// Same reports whether a and b are one value, or equal constants.
func (f *Func) Same(a, b Value) bool {
	if a == b {
		return true
	}
	x, y := &f.values[a], &f.values[b]
	if !x.op.IsConstant() || !y.op.IsConstant() || x.typ != y.typ {
		return false
	}
	if m, ok := f.IntValue(a); ok {
		n, ok := f.IntValue(b)
		return ok && m == n
	}
	return f.Literal(a) == f.Literal(b) || f.IsZero(a) && f.IsZero(b)
}

// IsZero reports whether v is null, integer zero, or a vector or aggregate of those.
func (f *Func) IsZero(v Value) bool {
	switch f.Op(v) {
	case OpNull, OpZero:
		return true
	case OpInt:
		n, ok := f.IntValue(v)
		return ok && n == 0
	case OpAggregate, OpSplat:
		for _, member := range f.Args(v) {
			if !f.IsZero(member) {
				return false
			}
		}
		return true
	}
	return false
}

// IntValue returns the value of an integer constant, sign-extended from its
// width, so that true is -1. It fails if v is anything else or needs over 64 bits.
func (f *Func) IntValue(v Value) (int64, bool) {
	op, typ := f.Op(v), f.Type(v)
	if op != OpInt || typ.Kind != IntKind {
		return 0, op == OpZero && typ.Kind == IntKind
	}
	literal := f.Literal(v)
	// A longer number may not fit in 64 bits. One that wraps round as an int64 still has the right bits.
	const mostDigits = 19
	if len(strings.TrimPrefix(literal, "-")) > mostDigits || len(literal) > 18 && typ.Bits > 64 || literal[0] > '9' {
		return wideIntValue(literal, uint(typ.Bits))
	}
	var n int64
	for _, digit := range []byte(literal) {
		if digit >= '0' { // not the sign
			n = n*10 + int64(digit-'0')
		}
	}
	if literal[0] == '-' {
		n = -n
	}
	unused := 64 - min(typ.Bits, 64)
	return n << unused >> unused, true
}

func wideIntValue(literal string, width uint) (int64, bool) {
	n := new(big.Int)
	switch {
	case literal == "true":
		return -1, true
	case literal == "false":
		return 0, true
	case len(literal) > 400:
		return 0, false
	case literal[0] == 'u' || literal[0] == 's':
		if _, ok := n.SetString(literal[3:], 16); !ok {
			return 0, false
		}
		if literal[0] == 's' && n.Sign() != 0 { // its highest set bit is its sign
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(n.BitLen())))
		}
	default:
		n.SetString(literal, 10)
	}
	if width <= 2048 { // wider types hold any literal that gets here
		modulus := new(big.Int).Lsh(big.NewInt(1), width)
		n.Mod(n, modulus)
		if n.Bit(int(width)-1) == 1 {
			n.Sub(n, modulus)
		}
	}
	return n.Int64(), n.IsInt64()
}

// ConstMember returns lane, field or element i of a constant, or 0 if its spelling does not tell.
func (f *Func) ConstMember(v Value, i uint64) Value {
	typ := f.Type(v).Member(i)
	if f.Type(v).IsVector() {
		typ = f.Type(v).Elem
	}
	switch op := f.Op(v); {
	case typ == nil:
	case op == OpAggregate && i < uint64(len(f.Args(v))):
		return f.Arg(v, int(i))
	case op == OpSplat:
		return f.Arg(v, 0)
	case op == OpZero:
		return f.Zero(typ)
	case op.IsUndefined():
		return f.Const(op, typ, f.Literal(v))
	}
	return 0
}

// ConstantOffset returns the number of bytes that a scalar getelementptr adds,
// if all its indices are constant.
func (f *Func) ConstantOffset(gep Value) (offset int64, ok bool) {
	layout, typ := f.Module.Layout, f.ElemType(gep)
	for i, index := range f.Args(gep)[1:] {
		n, ok := f.IntValue(index)
		switch {
		case !ok || typ.Scalable:
			return 0, false
		case i == 0:
			offset += n * int64(layout.Size(typ))
		case typ.Kind == StructKind && typ.Member(uint64(n)) != nil:
			offset += int64(layout.FieldOffset(typ, uint64(n)))
			typ = typ.Fields[n]
		case typ.Elem != nil:
			typ = typ.Elem
			offset += n * int64(layout.Size(typ))
		default:
			return 0, false
		}
	}
	return offset, !typ.Scalable
}
