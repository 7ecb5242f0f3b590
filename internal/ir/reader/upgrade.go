package reader

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// upgradeAttrs respells attributes as LLVM 22 prints them, reusing the slice.
func upgradeAttrs(attrs []ir.Attr, ofFunction bool) []ir.Attr {
	if !ofFunction {
		if i := slices.Index(attrs, "nocapture"); i >= 0 {
			attrs[i] = "captures(none)"
		}
		return attrs
	}
	const read, write = 1, 2
	access, arguments, inaccessible, other, found := read|write, true, true, true, false
	attrs = slices.DeleteFunc(attrs, func(attr ir.Attr) bool {
		switch attr {
		case "readnone":
			access = 0
		case "readonly":
			access &= read
		case "writeonly":
			access &= write
		case "argmemonly":
			inaccessible, other = false, false
		case "inaccessiblememonly":
			arguments, other = false, false
		case "inaccessiblemem_or_argmemonly":
			other = false
		default:
			return false
		}
		found = true
		return true
	})
	if !found {
		return attrs
	}
	effect := [...]string{"none", "read", "write", "readwrite"}[access]
	var effects []string
	if other || access == 0 {
		effects = append(effects, effect)
	} else {
		if arguments {
			effects = append(effects, "argmem: "+effect)
		}
		if inaccessible {
			effects = append(effects, "inaccessiblemem: "+effect)
		}
	}
	if effects == nil {
		effects = append(effects, "none")
	}
	return append(attrs, ir.Attr("memory("+strings.Join(effects, ", ")+")"))
}

// upgradeConstant respells the constant just read as LLVM 22 prints it.
func (p *parser) upgradeConstant(from mark, v ir.Value) ir.Value {
	f, typ, upgraded := p.f, p.f.Type(v), v
	switch f.Op(v) {
	case ir.OpInt, ir.OpZero:
		if n, ok := f.IntValue(v); ok {
			upgraded = f.Int(typ, n)
		} else if typ.Kind == ir.PointerKind {
			upgraded = f.Zero(typ)
		}
	case ir.OpFloat:
		if typ == ir.Float || typ == ir.Double {
			upgraded = f.Const(ir.OpFloat, typ, canonicalFloat(f.Literal(v)))
		}
	case ir.OpAggregate, ir.OpSplat:
		upgraded = p.upgradeAggregate(v)
	}
	if f.Literal(upgraded) != f.Literal(v) {
		p.replace(from, f.Literal(upgraded))
	}
	return upgraded
}

func (p *parser) upgradeAggregate(v ir.Value) ir.Value {
	f, typ, members := p.f, p.f.Type(v), p.f.Args(v)
	if len(members) == 0 && typ.Kind == ir.ArrayKind {
		return v // LLVM reads [] as undefined, not as zero
	}
	// The members have been upgraded, so one that is an aggregate is not zero.
	isNonzero := func(m ir.Value) bool {
		return f.Op(m) == ir.OpAggregate || !f.IsZero(m) && f.Literal(m) != "0.000000e+00"
	}
	if !slices.ContainsFunc(members, isNonzero) {
		return f.Zero(typ)
	}
	first := members[0]
	if !typ.IsVector() || slices.ContainsFunc(members, func(m ir.Value) bool { return !f.Same(m, first) }) {
		return v
	}
	switch op := f.Op(first); op {
	case ir.OpUndef, ir.OpPoison:
		return f.Const(op, typ, f.Literal(first))
	case ir.OpInt, ir.OpFloat:
		return f.Const(ir.OpSplat, typ, fmt.Sprintf("splat (%s %s)", typ.Elem, f.Literal(first)), first)
	}
	return v
}

// canonicalFloat prefers six significant digits, and falls back on the exact bits.
func canonicalFloat(literal string) string {
	x, err := strconv.ParseFloat(literal, 64)
	if hex, isHex := strings.CutPrefix(literal, "0x"); isHex {
		var bits uint64
		bits, err = strconv.ParseUint(hex, 16, 64)
		x = math.Float64frombits(bits)
	}
	if err != nil {
		return literal
	}
	short := strconv.FormatFloat(x, 'e', 5, 64)
	if back, err := strconv.ParseFloat(short, 64); err == nil && back == x && !math.IsInf(x, 0) {
		return strings.Replace(short, "e", "0e", 1)
	}
	return fmt.Sprintf("0x%X", math.Float64bits(x))
}
