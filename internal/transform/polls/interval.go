package polls

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An interval holds the integers low, low+1, ..., low+span of one width, wrapping round at the top.
type interval struct {
	low, span uint64
	mask      uint64 // the width's largest unsigned number
	zeros     int    // low bits that are zero in every member that can occur
}

func maskOf(width uint32) uint64 { return ^uint64(0) >> (64 - width) }

func anything(mask uint64) interval { return interval{span: mask, mask: mask} }

func exactly(n, mask uint64) interval {
	return interval{low: n & mask, mask: mask, zeros: bits.TrailingZeros64(n & mask)}
}

func between(least, most, mask uint64) interval {
	return interval{low: least & mask, span: (most - least) & mask, mask: mask}
}

func (r interval) withZeros(zeros int) interval {
	r.zeros = min(zeros, 64)
	return r
}

// signBit is also what must be added to signed numbers to order them as unsigned ones.
func (r interval) signBit() uint64 { return r.mask>>1 + 1 }

// bounds returns the least and the greatest member, as unsigned numbers.
func (r interval) bounds() (least, most uint64) {
	if r.span > r.mask-r.low {
		return 0, r.mask
	}
	return r.low, r.low + r.span
}

func (r interval) shifted(n uint64) interval { return r.plus(exactly(n, r.mask)) }

func (r interval) plus(s interval) interval {
	sum := anything(r.mask)
	if s.span < r.mask-r.span {
		sum.low, sum.span = (r.low+s.low)&r.mask, r.span+s.span
	}
	return sum.withZeros(min(r.zeros, s.zeros))
}

func (r interval) negated() interval {
	r.low = -(r.low + r.span) & r.mask
	return r
}

func (r interval) times(n uint64) interval {
	product := anything(r.mask)
	if high, span := bits.Mul64(r.span, n); high == 0 && span < r.mask {
		product.low, product.span = r.low*n&r.mask, span
	}
	return product.withZeros(r.zeros + bits.TrailingZeros64(n))
}

// resized extends or truncates the members to another width.
func (r interval) resized(mask uint64, signed bool) interval {
	var bias uint64
	if signed {
		bias = r.signBit()
	}
	least, most := r.shifted(bias).bounds()
	if most-least >= mask {
		return anything(mask).withZeros(r.zeros)
	}
	return between(least-bias, most-bias, mask).withZeros(r.zeros)
}

// An order is a comparison, other than for equality, taken apart.
type order struct{ signed, greater, orEqual bool }

func orderOf(p ir.Predicate) order {
	return order{
		signed:  p >= ir.SGT && p <= ir.SLE,
		greater: p == ir.SGT || p == ir.SGE || p == ir.UGT || p == ir.UGE,
		orEqual: p == ir.SGE || p == ir.SLE || p == ir.UGE || p == ir.ULE,
	}
}

// ascending maps r so that the order becomes unsigned "less". It is its own inverse.
func (o order) ascending(r interval) interval {
	if o.signed {
		r = r.shifted(r.signBit())
	}
	if o.greater {
		r = r.negated().shifted(r.mask)
	}
	return r
}

// where narrows r to hold the members that stand in relation p to some member of other.
func (r interval) where(p ir.Predicate, other interval) interval {
	narrowed := r
	switch {
	case p == ir.EQ:
		narrowed = other
	case p != ir.NE:
		o := orderOf(p)
		own := o.ascending(r)
		least, most := own.bounds()
		_, limit := o.ascending(other).bounds()
		if !o.orEqual {
			limit--
		}
		if own.low > limit { // only the part that has wrapped round is left
			most = (own.low + own.span) & r.mask
		}
		if limit >= least {
			narrowed = o.ascending(between(least, min(most, limit), r.mask))
		}
	case other.span != 0 || r.span == 0:
	case r.span == r.mask:
		narrowed = between(other.low+1, other.low-1, r.mask)
	case other.low == r.low:
		narrowed = between(r.low+1, r.low+r.span, r.mask)
	case other.low == (r.low+r.span)&r.mask:
		narrowed.span--
	}
	if narrowed.span < r.span {
		return narrowed.withZeros(r.zeros)
	}
	return r
}

// negation returns the predicate that holds when p does not.
func negation(p ir.Predicate) ir.Predicate {
	return [...]ir.Predicate{
		ir.EQ: ir.NE, ir.NE: ir.EQ, ir.SGT: ir.SLE, ir.SGE: ir.SLT, ir.SLT: ir.SGE, ir.SLE: ir.SGT,
		ir.UGT: ir.ULE, ir.UGE: ir.ULT, ir.ULT: ir.UGE, ir.ULE: ir.UGT,
	}[p]
}

// mirror returns the predicate that says the same as p of swapped operands.
func mirror(p ir.Predicate) ir.Predicate {
	return [...]ir.Predicate{
		ir.EQ: ir.EQ, ir.NE: ir.NE, ir.SGT: ir.SLT, ir.SGE: ir.SLE, ir.SLT: ir.SGT, ir.SLE: ir.SGE,
		ir.UGT: ir.ULT, ir.UGE: ir.ULE, ir.ULT: ir.UGT, ir.ULE: ir.UGE,
	}[p]
}
