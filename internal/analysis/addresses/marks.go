package addresses

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file follows the tags and keys that are put on an address, which must be off again before the collector sees it.

// withMarks returns an address with the marks that it has after v combines it with a value that holds none.
// Constants are followed bit by bit. If a tag or a mask is a variable, the mask is taken to clear the tag.
func (a *Flow) withMarks(v ir.Value, d disguise, other ir.Value) disguise {
	const highTags = ^uint64(1<<addressBits - 1)
	op, tag, low := a.f.Op(v), a.f.Strategy.Tag, uint64(a.largestTag)
	expected := low
	if tag.IsSet() || a.trustsBoxes {
		expected |= tag.Mask | highTags
	}
	zeros, ones := knownBits(a.f.Func, a.traits, other, 0)
	if op == ir.OpAnd {
		if d.highTag &= uint32(ones >> addressBits); uint64(max(d.offset, 0))&ones&low == 0 {
			d.forms &^= lowTag
		}
		return d.without(marked)
	}
	isSum := op == ir.OpAdd || op == ir.OpSub
	if !a.isUnshifted(d) || op != ir.OpOr && op != ir.OpXor && (!isSum || zeros|highTags != ^uint64(0)) {
		return d
	}
	if zeros|ones == ^uint64(0) && ones&^(low|highTags) == 0 && d.offset >= 0 {
		return d.withTag(op, ones&(low|^expected))
	}
	switch unexpected := ^zeros &^ expected; {
	case unexpected == 0 && ^zeros&low == 0:
	case unexpected == 0 && op == ir.OpOr:
		d.forms |= lowTag
	case unexpected == 0:
		d.forms ^= lowTag
	case op != ir.OpOr && (d.has(marked) || d.highTag != 0) && (isSum || a.undoesKeys(v)):
		d.forms, d.highTag = d.forms&^marked, 0
	default:
		d.forms |= marked
	}
	return d
}

// withTag applies a constant that has only the bits of a low and a high tag.
func (d disguise) withTag(op ir.Op, n uint64) disguise {
	high, low := uint32(n>>addressBits), int32(n)
	switch op {
	case ir.OpOr:
		d.highTag, d.offset = d.highTag|high, d.offset|low
	case ir.OpXor:
		d.highTag, d.offset = d.highTag^high, d.offset^low
	case ir.OpAdd:
		d.highTag += high
	default:
		d.highTag -= high
	}
	d.highTag &= 1<<(64-addressBits) - 1
	switch {
	case low == 0:
		return d
	case d.offset&int32(d.largestTag) == 0:
		return d.without(lowTag)
	}
	return d.with(lowTag)
}

// undoesKeys reports whether each key that an or or a xor has put on an address has been applied again by the end of a xor.
func (a *Flow) undoesKeys(xor ir.Value) bool {
	f := a.f
	var keys []ir.Value
	var search provenance.Search
	for v := search.Start(xor); v != 0; v = search.Next() {
		op := f.Op(v)
		first, end := Carriers(f.Func, v)
		search.Add(a.traits.Assigned(v)...)
		if op == ir.OpLoad && a.traits.Assigned(v) == nil && a.disguises[v].has(marked) {
			return true // its keys are out of sight
		}
		for _, operand := range f.Args(v)[first:end] {
			switch {
			case op == ir.OpAnd:
			case a.Moves(operand):
				search.Add(operand)
			case op == ir.OpXor || op == ir.OpOr:
				key := a.traits.Definition(operand)
				if f.Op(key) == ir.OpLoad { // it is read anew for each use
					key = a.traits.Definition(f.Arg(key, 0))
				}
				if i := slices.IndexFunc(keys, func(other ir.Value) bool { return f.Same(key, other) }); i >= 0 {
					keys = slices.Delete(keys, i, i+1)
				} else {
					keys = append(keys, key)
				}
			}
		}
	}
	return len(keys) == 0
}

// readsLowTag reports whether v takes the low bits of a GC pointer, which shows that the collector lets pointers have tags.
// To ask whether they are all zero shows nothing, since that is a test of alignment.
func (a *Flow) readsLowTag(v ir.Value) bool {
	f := a.f
	var mask int64
	switch f.Op(v) {
	case ir.OpAnd:
		mask, _ = provenance.Constant(f.Func, f.Arg(v, 1))
	case ir.OpTrunc:
		mask = 1<<f.Type(v).Scalar().Bits - 1
	}
	if mask <= 0 || mask > provenance.LargestTag || !a.disguises[f.Arg(v, 0)].has(absolute) {
		return false
	}
	return mask < a.largestTag || slices.ContainsFunc(a.Uses(v), func(use ir.Use) bool { return f.Op(use.User) != ir.OpICmp || !f.IsZero(f.Arg(use.User, 1)) })
}
