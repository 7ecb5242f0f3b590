package offload

// Terms are symbolic values. Equal computations are the same pointer, and sums
// are kept in one normal form, so that the difference of two addresses in one
// object folds. Pointers and integers of a width are not told apart in a sum.

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

type termKind uint8

const (
	sum       termKind = iota // constant plus parts; a constant has no parts
	object                    // the address of memory that no other object overlaps
	opaque                    // equal only to itself
	loaded                    // opaque, and read from the address args[0]
	widened                   // opaque, with args[0] in its first bytes
	operation                 // op, or else the function label, applied to args
	vector                    // the lanes args
	gate                      // in memory only: args[1] if args[0] held, else args[2]; nil is unknown
)

type term struct {
	id        uint32
	kind      termKind
	op        ir.Op
	predicate ir.Predicate
	isPointer bool
	bits      uint32
	constant  int64
	parts     []part // by id
	args      []*term
	// label is how the IR spells the value, and name how the source does.
	label, name string

	// Of an object:
	size         int64 // 0 if unknown
	global       *ir.Global
	isDescriptor bool
}

// A part is a multiple of a term that is not a sum.
type part struct {
	factor int64
	atom   *term
}

// maxParts bounds the work of one addition.
const maxParts = 12

type terms struct {
	count    uint32
	interned map[string]*term
	key      []byte
}

func (ts *terms) add(t term) *term {
	ts.count++
	t.id = ts.count
	return &t
}

func (ts *terms) intern(t term) *term {
	key := append(ts.key[:0], byte(t.kind), byte(t.op), byte(t.predicate), byte(len(t.parts)), byte(len(t.args)))
	key = binary.AppendVarint(binary.AppendUvarint(key, uint64(t.bits)), t.constant)
	for _, p := range t.parts {
		key = binary.AppendUvarint(binary.AppendVarint(key, p.factor), uint64(p.atom.id))
	}
	for _, arg := range t.args {
		key = binary.AppendUvarint(key, uint64(arg.id))
	}
	ts.key = append(key, t.label...)
	known := ts.interned[string(ts.key)]
	if known == nil {
		if ts.interned == nil {
			ts.interned = map[string]*term{}
		}
		known = ts.add(t)
		ts.interned[string(ts.key)] = known
	}
	return known
}

// wrap sign-extends the low bits of n.
func wrap(n int64, bits uint32) int64 {
	unused := 64 - min(bits, 64)
	return n << unused >> unused
}

func unsigned(n int64, bits uint32) uint64 {
	unused := 64 - min(bits, 64)
	return uint64(n) << unused >> unused
}

func (ts *terms) number(n int64, bits uint32) *term {
	return ts.intern(term{bits: bits, constant: wrap(n, bits)})
}

// value returns t if it is a constant. A nil term is unknown.
func (t *term) value() (int64, bool) {
	if t == nil || t.kind != sum || len(t.parts) > 0 {
		return 0, false
	}
	return t.constant, true
}

func (t *term) isZero() bool {
	n, ok := t.value()
	return ok && n == 0
}

func (t *term) asSum() (int64, []part) {
	if t.kind == sum {
		return t.constant, t.parts
	}
	return 0, []part{{1, t}}
}

// hasPointer reports whether an address is among the things that t adds up.
func (t *term) hasPointer() bool {
	_, parts := t.asSum()
	return slices.ContainsFunc(parts, func(p part) bool { return p.atom.isPointer })
}

func (ts *terms) normal(constant int64, parts []part, bits uint32) *term {
	constant = wrap(constant, bits)
	if constant == 0 && len(parts) == 1 && parts[0].factor == 1 {
		return parts[0].atom
	}
	return ts.intern(term{bits: bits, constant: constant, parts: parts})
}

// plus returns a + factor*b, or nil if that is too long a sum.
func (ts *terms) plus(a *term, factor int64, b *term) *term {
	constant, parts := a.asSum()
	added, more := b.asSum()
	parts = slices.Clone(parts)
	for _, p := range more {
		i, found := slices.BinarySearchFunc(parts, p, func(x, y part) int { return cmp.Compare(x.atom.id, y.atom.id) })
		if !found {
			parts = slices.Insert(parts, i, part{0, p.atom})
		}
		parts[i].factor = wrap(parts[i].factor+factor*p.factor, a.bits)
	}
	parts = slices.DeleteFunc(parts, func(p part) bool { return p.factor == 0 })
	if len(parts) > maxParts {
		return nil
	}
	return ts.normal(constant+factor*added, parts, a.bits)
}

func (ts *terms) offset(t *term, by int64) *term {
	constant, parts := t.asSum()
	return ts.normal(constant+by, parts, t.bits)
}

// split takes the constant off an address.
func (ts *terms) split(address *term) (root *term, offset int64) {
	constant, parts := address.asSum()
	return ts.normal(0, parts, address.bits), constant
}

// linear returns a op b if that is a constant or a sum, and otherwise nil.
func (ts *terms) linear(op ir.Op, a, b *term) *term {
	x, knownA := a.value()
	y, knownB := b.value()
	zero := ts.number(0, a.bits)
	switch {
	case op == ir.OpAdd:
		return ts.plus(a, 1, b)
	case op == ir.OpSub:
		return ts.plus(a, -1, b)
	case op == ir.OpMul && knownA:
		return ts.plus(zero, x, b)
	case !knownB:
		return nil
	case op == ir.OpMul:
		return ts.plus(zero, y, a)
	case op == ir.OpShl && y >= 0 && y < int64(a.bits):
		return ts.plus(zero, 1<<y, a)
	case op == ir.OpXor && y == -1 && a.bits > 1:
		return ts.plus(b, -1, a)
	case (op == ir.OpSDiv || op == ir.OpUDiv) && y == 1:
		return a
	case knownA:
		if n, ok := fold(op, x, y, a.bits); ok {
			return ts.number(n, a.bits)
		}
	}
	return nil
}

func fold(op ir.Op, x, y int64, bits uint32) (int64, bool) {
	ux, uy := unsigned(x, bits), unsigned(y, bits)
	switch {
	case op == ir.OpAnd:
		return x & y, true
	case op == ir.OpOr:
		return x | y, true
	case op == ir.OpXor:
		return x ^ y, true
	case op == ir.OpLShr:
		return int64(ux >> uy), uy < uint64(bits)
	case op == ir.OpAShr:
		return x >> uy, uy < uint64(bits)
	case y == 0:
	case op == ir.OpSDiv:
		return x / y, true
	case op == ir.OpSRem:
		return x % y, true
	case op == ir.OpUDiv:
		return int64(ux / uy), true
	case op == ir.OpURem:
		return int64(ux % uy), true
	}
	return 0, false
}

func holds(p ir.Predicate, x, y int64, bits uint32) bool {
	order := cmp.Compare(x, y)
	if p >= ir.UGT {
		order = cmp.Compare(unsigned(x, bits), unsigned(y, bits))
	}
	switch p {
	case ir.EQ:
		return order == 0
	case ir.NE:
		return order != 0
	case ir.SGT, ir.UGT:
		return order > 0
	case ir.SGE, ir.UGE:
		return order >= 0
	case ir.SLT, ir.ULT:
		return order < 0
	}
	return order <= 0
}

func (ts *terms) compare(p ir.Predicate, a, b *term) *term {
	x, knownA := a.value()
	y, knownB := b.value()
	switch {
	case knownA && knownB && holds(p, x, y, a.bits):
		return ts.number(1, 1)
	case knownA && knownB:
		return ts.number(0, 1)
	case p == ir.NE && b.isZero() && a.op == ir.OpZExt && a.args[0].bits == 1:
		return a.args[0]
	}
	return ts.intern(term{kind: operation, op: ir.OpICmp, predicate: p, bits: 1, args: []*term{a, b}})
}

// resize truncates t, or extends it by op, which is OpSExt or OpZExt.
func (ts *terms) resize(op ir.Op, t *term, bits uint32) *term {
	n, known := t.value()
	switch {
	case t.bits == bits:
		return t
	case known && op == ir.OpZExt:
		return ts.number(int64(unsigned(n, t.bits)), bits)
	case known:
		return ts.number(n, bits)
	case bits < t.bits && (t.op == ir.OpZExt || t.op == ir.OpSExt) && t.args[0].bits == bits:
		return t.args[0]
	case bits < t.bits:
		op = ir.OpTrunc
	}
	return ts.intern(term{kind: operation, op: op, bits: bits, args: []*term{t}})
}

func (ts *terms) choose(condition, ifTrue, ifFalse *term) *term {
	if n, known := condition.value(); known && n == 0 {
		return ifFalse
	} else if known || ifTrue == ifFalse {
		return ifTrue
	}
	if ifTrue == ts.number(1, 1) && ifFalse.isZero() {
		return condition
	}
	return ts.intern(term{
		kind: operation, op: ir.OpSelect, bits: ifTrue.bits, isPointer: ifTrue.hasPointer() || ifFalse.hasPointer(),
		args: []*term{condition, ifTrue, ifFalse},
	})
}

// extreme applies one of smax, smin, umax and umin.
func (ts *terms) extreme(name string, a, b *term, bits uint32) *term {
	greater := ir.SGT
	if name[0] == 'u' {
		greater = ir.UGT
	}
	if n, known := ts.compare(greater, a, b).value(); !known || a.bits != bits || b.bits != bits {
		return ts.intern(term{kind: operation, predicate: greater, label: name[1:], bits: bits, args: []*term{a, b}})
	} else if (n != 0) == (name[1:] == "max") {
		return a
	}
	return b
}
