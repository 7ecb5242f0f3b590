package check

// This file finds what each cell may hold, by flooding the graph from its
// sources. Arithmetic on two cells is the one thing that is not monotone, since
// the difference of two addresses is none. So each such cell waits until all
// before it are settled.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An origin is a set of things that a cell may hold.
type origin uint16

const (
	undefinedBits origin = 1 << iota
	constantBits
	stackBits
	// foreignBits are a number or a native pointer, which is the collector's only once a cast says so.
	foreignBits
	// The three forms of an object's address.
	wholeAddress
	negatedAddress
	partialAddress
	// What has been done to that address.
	shiftedLeft
	shiftedRight
	disguisedAddress // it has been an integer
	hashedBits       // which make a hash of the address that they are added to

	anyAddress = wholeAddress | negatedAddress | partialAddress
)

func (o origin) has(some origin) bool { return o&some != 0 }

func (o origin) after(r recode) origin {
	if r == keeps || !o.has(anyAddress) {
		return o
	}
	history := o & (shiftedLeft | shiftedRight | disguisedAddress)
	switch {
	case r == scrambles, r == scales && !o.has(partialAddress):
		return foreignBits | hashedBits
	case r == erases, r == keepsLowBits && !o.has(shiftedRight):
		return foreignBits
	case (r == shiftsLeft || r == overflows) && o.has(shiftedRight):
		return wholeAddress | history | shiftedLeft
	case r == shiftsLeft:
		return o | shiftedLeft
	case r == shiftsRight && o.has(shiftedLeft):
		return o | shiftedRight
	case r == shiftsRight: // the commonest hash of an address, until it is shifted back
		return partialAddress | history | shiftedRight
	case r == negates:
		return o&wholeAddress<<1 | o&negatedAddress>>1 | o&partialAddress | history
	}
	return partialAddress | history
}

// as returns what the bits are, once they are held in a lane of some class.
func (o origin) as(c class) origin {
	switch {
	case c == managedClass && o.has(anyAddress|foreignBits):
		return o&(undefinedBits|constantBits|stackBits) | wholeAddress
	case !o.has(anyAddress):
		return o
	case c == nativeClass:
		return o&^anyAddress | wholeAddress
	}
	return o | disguisedAddress
}

type origins struct {
	g     *graph
	of    []origin // by cell
	stack []cellID
}

func (o *origins) compute(g *graph) {
	o.g, o.of = g, dense.Zeroed(o.of, len(g.cells))
	o.raise(undefinedCell, undefinedBits)
	o.raise(zeroCell, constantBits)
	o.raise(fixedCell, constantBits)
	o.raise(stackCell, constantBits|stackBits)
	for id := numberCell; int(id) < len(g.cells); id++ {
		if c := &g.cells[id]; c.kind == given || c.open {
			o.raise(id, foreignBits.as(c.class))
		} else if c.kind == received {
			o.raise(id, wholeAddress|disguisedAddress)
		}
	}
	settled := absentCell
	pass := func(from, to cellID) bool {
		if g.cells[to].kind == combined && to > settled {
			return false
		}
		old := o.of[to]
		o.of[to] |= o.arriving(from, to)
		return o.of[to] != old
	}
	flood(&o.stack, &g.users, pass)
	for id := range cellID(len(g.cells)) {
		if g.cells[id].kind == combined {
			settled = id
			o.raise(id, o.combination(id))
			flood(&o.stack, &g.users, pass)
		}
	}
}

func (o *origins) raise(id cellID, by origin) {
	o.of[id] |= by
	o.stack = append(o.stack, id)
}

func (o *origins) arriving(from, to cellID) origin {
	c, bits := &o.g.cells[to], o.of[from]
	switch {
	case c.kind == combined:
		return o.combination(to)
	case c.kind == stepped && from != o.g.inputsOf(to)[0]: // an index
		if !bits.has(wholeAddress | partialAddress) {
			return 0
		}
	case c.open: // someone else may have filled it
		bits &^= undefinedBits
	}
	return bits.after(c.step.recode).as(c.class)
}

func (o *origins) combination(id cellID) origin {
	v, inputs := o.g.cells[id].value, o.g.inputsOf(id)
	left, right := o.of[inputs[0]], o.of[inputs[1]]
	fromLeft, fromRight := left.after(o.g.stepByVariable(v, 0).recode), right.after(o.g.stepByVariable(v, 1).recode)
	const entire = wholeAddress | negatedAddress
	switch op := o.g.f.Op(v); {
	case (left | right).has(hashedBits) && left.has(anyAddress) != right.has(anyAddress):
		return (fromLeft | fromRight).after(narrows)
	case !left.has(anyAddress) || !right.has(anyAddress), op == ir.OpOr, op == ir.OpAnd:
		return fromLeft | fromRight
	case op == ir.OpXor, left.has(entire) == right.has(entire): // a hash or a difference
		return foreignBits
	case left.has(entire) && op == ir.OpSub: // as when a card's address loses its index
		return left.after(narrows)
	case left.has(entire):
		return fromLeft
	}
	return fromRight
}
