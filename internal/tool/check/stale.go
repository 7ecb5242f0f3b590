package check

// This file finds the cells that are stale where they are used. A cell that holds
// an address is as old as the oldest parameter, load, call, relocate, phi or
// ptrtoint that it is computed from. A phi that takes a stale cell is stale from
// birth, and so is a load of a stale word.

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const never moment = math.MaxInt32

type age struct {
	// since is when it was last sure to be right; never if it cannot move.
	since moment
	// horizon is the moment before which values were already stale then.
	horizon moment
	// eldest is the cell that has its age.
	eldest cellID
	// spoiled is set if it is stale from birth.
	spoiled blame
}

// A blame says why a cell is stale. The zero blame says that it is not.
type blame struct {
	// Either a safepoint came while the source waited in a value, or a touch read it from a stale word.
	safepoint ir.Value
	touch     *touch
	source    cellID
}

func (b blame) isStale() bool { return b.source != absentCell }

type staleness struct {
	g       *graph
	origins *origins
	ages    []age // by cell
	stack   []cellID
}

func (s *staleness) compute(g *graph, origins *origins, calls *calls, staleReads []*touch) {
	s.g, s.origins, s.ages = g, origins, dense.Zeroed(s.ages, len(g.cells))
	for id := range cellID(len(g.cells)) {
		own, c := &s.ages[id], &g.cells[id]
		own.since = never
		if !origins.of[id].has(anyAddress) || c.inMemory {
			continue
		}
		own.since, own.horizon, own.eldest = c.born, c.horizon, id
		if !s.inheritsAge(id) {
			continue
		}
		for _, input := range g.inputsOf(id) {
			// An address is as young as its conversion, unless it was stale by then.
			if older := &s.ages[input]; older.since < own.since && (c.kind != exposed || older.since < c.horizon) {
				own.since, own.horizon, own.eldest = older.since, older.horizon, older.eldest
			}
		}
	}
	for _, read := range staleReads {
		s.spoil(read.cell, blame{touch: read, source: read.cell})
	}
	s.findSpoiledPhis()
	// A second return finds what the first one left in the frame.
	for _, relocate := range g.relocates {
		if call := g.f.StatepointOf(g.f.Arg(relocate, 0)); calls.resumes[call] {
			for _, id := range g.of(relocate) {
				s.spoil(id, blame{safepoint: call, source: id})
			}
		}
	}
	flood(&s.stack, &g.users, func(from, to cellID) bool {
		if g.cells[to].kind == relocated || !s.canSpoil(to) { // its statepoint is a use
			return false
		}
		s.ages[to].spoiled = s.ages[from].spoiled
		return true
	})
}

func (s *staleness) inheritsAge(id cellID) bool {
	switch s.g.cells[id].kind {
	case stepped, exposed, adopted, combined, chosen, blended:
		return true
	}
	return false
}

func (s *staleness) canSpoil(id cellID) bool {
	return s.origins.of[id].has(anyAddress) && !s.ages[id].spoiled.isStale()
}

func (s *staleness) spoil(id cellID, by blame) {
	if s.canSpoil(id) {
		s.ages[id].spoiled = by
		s.stack = append(s.stack, id)
	}
}

func (s *staleness) findSpoiledPhis() {
	g := s.g
	for id := range cellID(len(g.cells)) {
		c := &g.cells[id]
		if c.kind != joined || c.inMemory {
			continue
		}
		preds := g.f.Preds(c.selector.block)
		for i, input := range g.inputsOf(id) {
			if exit := g.timeline.exit(preds[i]); s.ages[input].since < exit.before {
				s.spoil(id, blame{safepoint: exit.safepoint, source: s.ages[input].eldest})
			}
		}
	}
}

func (s *staleness) blame(id cellID, now horizon) blame {
	own := &s.ages[id]
	if !own.spoiled.isStale() && own.since < now.before {
		return blame{safepoint: now.safepoint, source: own.eldest}
	}
	return own.spoiled
}

// mayCompare allows a stale cell to be compared with, or subtracted from, what is no address, or a cell that may have gone stale with it.
func (s *staleness) mayCompare(stale, other cellID, now horizon) bool {
	own, others := &s.ages[stale], &s.ages[other]
	if !s.origins.of[stale].has(wholeAddress) { // a part, as in a test for the same region
		return s.origins.of[other]&anyAddress != partialAddress || s.blame(other, now).isStale()
	}
	if !s.origins.of[other].has(wholeAddress) || others.spoiled.isStale() {
		return true
	}
	return s.blame(other, now).isStale() && (own.spoiled.isStale() || own.since >= others.horizon)
}

// A staleOperand is a lane of an operand that is stale where an instruction depends on it.
type staleOperand struct {
	user, operand ir.Value
	class         class
	cell          cellID
	blame
}

// eachUse calls found for each operand of v that holds a stale address which v depends on.
func (s *staleness) eachUse(v ir.Value, now horizon, found func(staleOperand)) {
	g, f := s.g, s.g.f
	relates := f.Op(v) == ir.OpICmp || f.Op(v) == ir.OpSub || f.Op(v) == ir.OpXor
	if g.forwards[v] && !relates || f.Op(v) == ir.OpDebugRecord {
		return
	}
	for position, operand := range f.Args(v) {
		for i, id := range g.of(operand) {
			isWhole := s.origins.of[id].has(wholeAddress)
			if !isWhole && (!relates || f.Op(v) == ir.OpXor || !s.origins.of[id].has(partialAddress)) {
				continue
			}
			blame := s.blame(id, now)
			if !blame.isStale() {
				continue
			}
			class := g.shapeOf(operand).lanes[i].class
			isHarmless := class == integerClass && !handsOnNumbers(f, v)
			if relates {
				isHarmless = s.mayCompare(id, g.of(f.Arg(v, 1-position))[i], now)
			}
			if !isHarmless {
				found(staleOperand{v, operand, class, id, blame})
				break
			}
		}
	}
}

// handsOnNumbers reports whether v takes its integer operands out of sight, where they may be made pointers.
func handsOnNumbers(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpStore, ir.OpAtomicRMW, ir.OpCmpXchg, ir.OpRet, ir.OpResume:
		return true
	default:
		return op.IsCall() && (f.Intrinsic(v) != ir.OtherIntrinsic || f.Type(v) == ir.Void) && f.Intrinsic(v) != ir.Assume
	}
}
