package reader

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// upgradeAttrs respells attributes as LLVM 22 prints them, reusing the slice.
func upgradeAttrs(attrs []ssa.Attr, ofFunction bool) []ssa.Attr {
	if !ofFunction {
		if i := slices.Index(attrs, "nocapture"); i >= 0 {
			attrs[i] = "captures(none)"
		}
		return attrs
	}
	const read, write = 1, 2
	access, arguments, inaccessible, other, found := read|write, true, true, true, false
	attrs = slices.DeleteFunc(attrs, func(attr ssa.Attr) bool {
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
	return append(attrs, ssa.Attr("memory("+strings.Join(effects, ", ")+")"))
}

// upgradeConstant respells the constant just read as LLVM 22 prints it.
func (p *parser) upgradeConstant(from mark, v ssa.Value) ssa.Value {
	f, typ, upgraded := p.f, p.f.Type(v), v
	switch f.Op(v) {
	case ssa.OpInt, ssa.OpZero:
		if n, ok := f.IntValue(v); ok {
			upgraded = f.Int(typ, n)
		} else if typ.Kind == ssa.PointerKind {
			upgraded = f.Zero(typ)
		}
	case ssa.OpFloat:
		if typ == ssa.Float || typ == ssa.Double {
			upgraded = f.Const(ssa.OpFloat, typ, canonicalFloat(f.Literal(v)))
		}
	case ssa.OpAggregate, ssa.OpSplat:
		upgraded = p.upgradeAggregate(v)
	}
	if f.Literal(upgraded) != f.Literal(v) {
		p.replace(from, f.Literal(upgraded))
	}
	return upgraded
}

func (p *parser) upgradeAggregate(v ssa.Value) ssa.Value {
	f, typ, members := p.f, p.f.Type(v), p.f.Args(v)
	if len(members) == 0 && typ.Kind == ssa.ArrayKind {
		return v // LLVM reads [] as undefined, not as zero
	}
	// The members have been upgraded, so one that is an aggregate is not zero.
	isNonzero := func(m ssa.Value) bool {
		return f.Op(m) == ssa.OpAggregate || !f.IsZero(m) && f.Literal(m) != "0.000000e+00"
	}
	if !slices.ContainsFunc(members, isNonzero) {
		return f.Zero(typ)
	}
	first := members[0]
	if !typ.IsVector() || slices.ContainsFunc(members, func(m ssa.Value) bool { return !f.Same(m, first) }) {
		return v
	}
	switch op := f.Op(first); op {
	case ssa.OpUndef, ssa.OpPoison:
		return f.Const(op, typ, f.Literal(first))
	case ssa.OpInt, ssa.OpFloat:
		return f.Const(ssa.OpSplat, typ, fmt.Sprintf("splat (%s %s)", typ.Elem, f.Literal(first)), first)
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
