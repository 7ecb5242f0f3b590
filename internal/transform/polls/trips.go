package polls

// A loop is bounded by a test that it passes on every way round and that
// compares a counter with a limit. The counter is a phi of the header that goes
// up or down by a constant, or is shifted right. The proof allows for wrapping,
// except where nsw, nuw or inbounds make the branch on a wrapped counter undefined.
//
// The search starts from the branches and not from the loops, since the counter
// tells which loop a test belongs to. So nesting costs nothing.

import (
	"math"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type tripCounter struct {
	f      *ir.Func
	loops  *ir.Loops
	ranges ranges
	facts  []loopFacts
	tests  []relation
}

type loopFacts struct {
	bounded bool
	repeats uint64 // the most times that the back edge is taken
}

// A counter is the value that a loop tests.
type counter struct {
	start  ir.Value
	offset uint64 // of the tested value from the phi
	step   uint64
	// The tested value cannot wrap round as a signed or an unsigned number.
	keepsSigned, keepsUnsigned bool
}

// fits reports whether a loop is sure to repeat fewer than 2^width times.
func (t *tripCounter) fits(loop ir.Loop, width int) bool {
	return t.facts[loop].bounded && bits.Len64(t.facts[loop].repeats) <= width
}

func (t *tripCounter) compute(f *ir.Func, loops *ir.Loops) {
	t.f, t.loops, t.facts = f, loops, dense.Zeroed(t.facts, loops.Len())
	t.ranges.reset(f)
	for _, b := range f.Postorder() {
		if loops.Innermost(b) == 0 {
			continue
		}
		branch, succs := f.Last(b), f.Succs(b)
		for i, exit := range succs {
			if loops.Contains(loops.Innermost(b), exit) {
				continue
			}
			t.tests = t.tests[:0]
			switch {
			case f.Op(branch) == ir.OpBr && len(succs) == 2:
				t.tests = appendRelations(t.tests, f, f.Arg(branch, 0), i == 1, conditionDepth)
			case f.Op(branch) == ir.OpSwitch && i > 0:
				t.tests = append(t.tests, relation{f.Arg(branch, 0), ir.NE, f.Arg(branch, i)})
			}
			for _, test := range t.tests {
				t.consider(test, b, exit)
			}
		}
	}
}

// consider takes note of a test that must hold at the end of b, or else control goes to exit.
func (t *tripCounter) consider(test relation, b, exit ir.Block) {
	f := t.f
	if maskFor(f, test.left) == 0 {
		return
	}
	phi, _ := stripOffset(f, stripTrunc(f, test.left))
	if f.Op(phi) == ir.OpLShr {
		phi = f.Arg(phi, 0)
	}
	if f.Op(phi) != ir.OpPhi || len(f.Args(phi)) != 2 {
		return
	}
	header, from := f.BlockOf(phi), f.Targets(phi)
	loop, back := t.loops.Innermost(header), 0
	if !t.loops.IsBackEdge(from[back], header) {
		back = 1
	}
	if !t.loops.IsBackEdge(from[back], header) || t.loops.IsIrreducible(loop) || t.loops.Contains(loop, from[1-back]) ||
		!t.loops.Contains(loop, b) || t.loops.Contains(loop, exit) || !f.Dominators().Dominates(b, from[back]) {
		return
	}
	t.ranges.enter(from[1-back], header)
	start, next := f.Arg(phi, 1-back), f.Arg(phi, back)
	repeats, bounded := t.countShifts(test, phi, next)
	if c, ok := counterOf(f, test.left, phi, start, next); ok {
		repeats, bounded = t.countSteps(test, c, loop)
	}
	if facts := &t.facts[loop]; bounded && (!facts.bounded || repeats < facts.repeats) {
		*facts = loopFacts{true, repeats}
	}
}

// stripOffset takes v apart into another value and a constant that is added to it.
func stripOffset(f *ir.Func, v ir.Value) (base ir.Value, offset uint64) {
	for range operandDepth {
		operand, n := addend(f, v)
		if operand == 0 {
			break
		}
		v, offset = operand, offset+uint64(n)
	}
	return v, offset
}

// stripTrunc returns the number whose low bits v is, or else v.
func stripTrunc(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpTrunc && maskFor(f, f.Arg(v, 0)) != 0 {
		return f.Arg(v, 0)
	}
	return v
}

// addend returns the operand to which v adds a constant, or 0.
func addend(f *ir.Func, v ir.Value) (operand ir.Value, n int64) {
	ok := false
	switch args := f.Args(v); f.Op(v) {
	case ir.OpAdd:
		n, ok = f.IntValue(args[0])
		if ok {
			return args[1], n
		}
		n, ok = f.IntValue(args[1])
	case ir.OpSub:
		n, ok = f.IntValue(args[1])
		n = -n
	case ir.OpGEP:
		n, ok = f.ConstantOffset(v)
	}
	if !ok {
		return 0, 0
	}
	return f.Arg(v, 0), n
}

func counterOf(f *ir.Func, tested, phi, start, next ir.Value) (c counter, ok bool) {
	testedBase, offset := stripOffset(f, stripTrunc(f, tested))
	nextBase, step := stripOffset(f, next)
	mask := maskFor(f, tested)
	c = counter{start: start, offset: offset & mask, step: step & mask}
	if testedBase != phi || nextBase != phi || c.step == 0 || c.step == mask>>1+1 {
		return c, false
	}
	if operand, _ := addend(f, next); operand == phi && (tested == phi || tested == next) {
		flags, op, rises := f.Flags(next), f.Op(next), c.step <= mask>>1
		c.keepsSigned = flags&ir.NSW != 0
		c.keepsUnsigned = flags&ir.NUW != 0 && rises == (op != ir.OpSub) || flags&(ir.InBounds|ir.NUSW) != 0
	}
	return c, true
}

// countShifts bounds a loop that shifts its counter right, and ends by the time that it is zero.
func (t *tripCounter) countShifts(test relation, phi, next ir.Value) (repeats uint64, bounded bool) {
	f := t.f
	if f.Op(next) != ir.OpLShr || f.Arg(next, 0) != phi || test.left != phi && test.left != next {
		return 0, false
	}
	shift, _ := f.IntValue(f.Arg(next, 1))
	limit, isConstant := f.IntValue(test.right)
	p := test.predicate
	failsAtZero := p == ir.NE && limit == 0 || p == ir.UGT || p == ir.UGE && limit != 0 || p == ir.SGT && limit >= 0 || p == ir.SGE && limit > 0
	return uint64(f.Type(phi).Bits), shift > 0 && isConstant && failsAtZero
}

func (t *tripCounter) countSteps(test relation, c counter, loop ir.Loop) (repeats uint64, bounded bool) {
	limit := t.ranges.of(test.right, operandDepth)
	first := t.ranges.of(c.start, operandDepth)
	if first.mask != limit.mask {
		first = first.resized(limit.mask, false)
	}
	first = first.shifted(c.offset)
	if _, most := first.bounds(); c.keepsSigned && max(most, c.step) < first.signBit() {
		c.keepsUnsigned = true // it rises, and stays positive
	}
	switch test.predicate {
	case ir.EQ:
		return 0, false
	case ir.NE:
		if t.loops.Contains(loop, t.f.DefiningBlock(test.right)) || t.f.Op(test.right).IsUndefined() {
			return 0, false
		}
		distance := limit.plus(first.negated())
		if relative, ok := t.relativeRange(test.right, c.start); ok {
			distance = relative.shifted(-c.offset)
		}
		return stepsToReach(distance, c)
	}
	return stepsToPass(orderOf(test.predicate), first, limit, c)
}

// relativeRange returns the range of limit less start, if the one is computed from the other.
func (t *tripCounter) relativeRange(limit, start ir.Value) (interval, bool) {
	f, mask := t.f, maskFor(t.f, limit)
	limit, limitOffset := stripOffset(f, limit)
	start, startOffset := stripOffset(f, start)
	offset := exactly(limitOffset-startOffset, mask)
	switch op, args := f.Op(limit), f.Args(limit); {
	case f.Op(start).IsUndefined():
	case limit == start:
		return offset, true
	case op == ir.OpAdd && args[0] == start:
		return t.ranges.of(args[1], operandDepth).plus(offset), true
	case op == ir.OpAdd && args[1] == start:
		return t.ranges.of(args[0], operandDepth).plus(offset), true
	case op == ir.OpGEP && len(args) == 2 && args[0] == start && maskFor(f, args[1]) != 0 && !f.ElemType(limit).Scalable:
		index := t.ranges.of(args[1], operandDepth).resized(mask, true)
		return index.times(f.Module.Layout.Size(f.ElemType(limit))).plus(offset), true
	}
	return offset, false
}

// stepsToReach bounds a loop that runs until its counter has covered exactly some distance.
func stepsToReach(distance interval, c counter) (repeats uint64, bounded bool) {
	stride := c.step
	if stride >= distance.signBit() {
		stride, distance = -stride&distance.mask, distance.negated()
	}
	_, most := distance.bounds()
	twos := bits.TrailingZeros64(stride)
	switch {
	case distance.span == 0 && most%stride == 0, distance.zeros >= twos && stride == 1<<twos:
		return most / stride, true
	case distance.zeros >= twos: // the counter may wrap, but meets every such number before it repeats
		return distance.mask >> twos, true
	}
	return distance.mask/stride + 1, c.keepsSigned || c.keepsUnsigned
}

// stepsToPass bounds a loop that runs while its counter and a limit, which may vary, are in some order.
func stepsToPass(o order, first, limit interval, c counter) (repeats uint64, bounded bool) {
	stride := c.step
	if o.greater {
		stride = -stride & first.mask
	}
	least, _ := o.ascending(first).bounds()
	_, last := o.ascending(limit).bounds() // the last value that can pass
	if !o.orEqual {
		if last == 0 {
			return 0, true
		}
		last--
	}
	cannotWrap := o.signed && c.keepsSigned || !o.signed && c.keepsUnsigned
	switch {
	case least > last:
		return 0, true
	case stride >= first.signBit(): // it moves away from the limit
		return 0, false
	}
	return min((last-least)/stride, math.MaxUint64-1) + 1, cannotWrap || stride <= first.mask-last
}
