package check

// This file finds how far each cell lies from the start of its object, by
// propagating offsets forwards from the objects until nothing changes. A cell's
// distance changes at most three times.

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type stepKind uint8

const (
	byBytes      stepKind = iota
	byVariable            // an index that is not constant
	byDifference          // a subtraction, which may undo an earlier step
	byMask                // rounds down to a multiple of bytes
	toBase
	toUnknown
)

// A step is what a getelementptr or an intrinsic does to an address.
type step struct {
	kind  stepKind
	bytes int64
}

func stepOfGEP(f *ir.Func, gep ir.Value, lane int) step {
	if len(f.Attachments(gep)) > 0 && f.Attachment(gep, "is_base_value") != "" {
		return step{kind: toUnknown}
	}
	if bytes, constant := f.ConstantOffset(gep); constant {
		return step{byBytes, bytes}
	}
	kind := byBytes
	for _, index := range f.Args(gep)[1:] {
		if f.Op(index) == ir.OpSub {
			return step{kind: byDifference}
		}
		if n, constant := constantLane(f, index, lane); !constant || n != 0 {
			kind = byVariable
		}
	}
	return step{kind: kind}
}

func stepOfMask(f *ir.Func, mask ir.Value, lane int) step {
	const largestAlignment = 64 // a wider mask may well be finding the header of a page
	if n, constant := constantLane(f, mask, lane); constant && n < 0 && n >= -largestAlignment {
		return step{byMask, -n}
	}
	return step{kind: toUnknown}
}

// distanceKind is a lattice, from bottom to top.
type distanceKind uint8

const (
	noObject distanceKind = iota
	exactly
	varying // not always zero
	unknowable
)

type distance struct {
	kind distanceKind
	// cause is the cell whose step led away from the start.
	cause cellID
	bytes int64
}

func (d distance) isInterior() bool { return d.kind == varying || d.kind == exactly && d.bytes != 0 }

func (d distance) after(s step, id cellID) distance {
	wasInterior := d.isInterior()
	if !wasInterior {
		d.cause = id
	}
	switch {
	case s.kind == toBase:
		return distance{kind: exactly}
	case s.kind == byBytes:
		d.bytes += s.bytes
	case s.kind == byVariable, s.kind == byDifference && !wasInterior:
		d.kind = max(d.kind, varying)
	case s.kind == byMask && d.kind == exactly && d.bytes >= s.bytes:
		d.kind = varying
	case s.kind != byMask || d.kind == exactly:
		d.kind = unknowable
	}
	return d
}

// join raises d to cover other, and reports whether that changed it.
func (d *distance) join(other distance) bool {
	switch {
	case other.kind > d.kind:
		*d = other
	case other.kind == exactly && d.kind == exactly && other.bytes != d.bytes:
		if d.bytes == 0 {
			d.cause = other.cause
		}
		d.kind = varying
	default:
		return false
	}
	return true
}

type distances struct {
	of    []distance // by cell
	stack []cellID
}

func (d *distances) compute(g *graph) {
	d.of = dense.Zeroed(d.of, len(g.cells))
	for id := range cellID(len(g.cells)) {
		if g.cells[id].kind == object {
			d.of[id].kind = exactly
			d.stack = append(d.stack, id)
		}
	}
	flood(&d.stack, &g.users, func(from, to cellID) bool {
		switch c := &g.cells[to]; c.kind {
		case viewed, blended:
			return false
		case stepped:
			return d.of[to].join(d.of[from].after(c.step, to))
		}
		return d.of[to].join(d.of[from])
	})
}
