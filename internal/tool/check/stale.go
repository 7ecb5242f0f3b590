package check

// This file finds the cells that are stale where they are used. A cell that can
// move is as old as the oldest parameter, load, call, relocate or phi that it is
// computed from; a phi that takes a stale cell is stale from birth.

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// mobility says what a cell may point to.
type mobility uint8

const (
	immobile mobility = iota // constants and the stack
	native                   // memory that is the collector's only once a cast says so
	mobile
)

const never moment = math.MaxInt32

type age struct {
	mobility mobility
	// since is when it was last sure to be right; never if it cannot move.
	since moment
	// horizon is the moment before which values were already stale then.
	horizon moment
	// spoiledBy is the safepoint to blame, if it is stale from birth.
	spoiledBy ir.Value
}

type staleness struct {
	g     *graph
	ages  []age // by cell
	stack []cellID
}

func (s *staleness) compute(g *graph) {
	s.g, s.ages = g, dense.Zeroed(s.ages, len(g.cells))
	s.findMobile()
	for id := range cellID(len(g.cells)) {
		own := &s.ages[id]
		own.since = never
		if own.mobility == mobile {
			own.since, own.horizon = g.cells[id].born, g.cells[id].horizon
		}
		if s.inheritsAge(id) {
			for _, input := range g.inputsOf(id) {
				if older := s.ages[input]; older.since < own.since {
					own.since, own.horizon = older.since, older.horizon
				}
			}
		}
	}
	s.findSpoiled()
}

func (s *staleness) inheritsAge(id cellID) bool {
	kind := s.g.cells[id].kind
	return kind == stepped || kind == adopted || kind == chosen || kind == viewed
}

func (s *staleness) findMobile() {
	g := s.g
	for id := range cellID(len(g.cells)) {
		if c := &g.cells[id]; c.kind == object || c.kind == foreign {
			s.ages[id].mobility = native
			if c.managed {
				s.ages[id].mobility = mobile
			}
			s.stack = append(s.stack, id)
		}
	}
	flood(&s.stack, &g.users, func(from, to cellID) bool {
		arriving := s.ages[from].mobility
		if g.cells[to].kind == adopted {
			arriving = mobile
		}
		if arriving <= s.ages[to].mobility {
			return false
		}
		s.ages[to].mobility = arriving
		return true
	})
}

func (s *staleness) findSpoiled() {
	g := s.g
	for id := range cellID(len(g.cells)) {
		if g.cells[id].kind != joined {
			continue
		}
		preds := g.f.Preds(g.cells[id].selector.block)
		for i, input := range g.inputsOf(id) {
			if exit := g.timeline.exit(preds[i]); s.ages[input].since < exit.before {
				s.ages[id].spoiledBy = exit.safepoint
				s.stack = append(s.stack, id)
				break
			}
		}
	}
	flood(&s.stack, &g.users, func(from, to cellID) bool {
		if s.ages[to].spoiledBy != 0 || !s.inheritsAge(to) && g.cells[to].kind != joined {
			return false
		}
		s.ages[to].spoiledBy = s.ages[from].spoiledBy
		return true
	})
}

// blame returns a safepoint that has made a cell stale, or 0.
func (s *staleness) blame(id cellID, now horizon) ir.Value {
	own := &s.ages[id]
	if own.spoiledBy == 0 && own.since < now.before {
		return now.safepoint
	}
	return own.spoiledBy
}

// mayCompare allows a stale cell to meet a constant, or a cell that may have gone stale with it.
func (s *staleness) mayCompare(stale, other cellID, now horizon) bool {
	own, others := s.ages[stale], s.ages[other]
	if others.mobility != mobile || others.spoiledBy != 0 {
		return true
	}
	return s.blame(other, now) != 0 && (own.spoiledBy != 0 || own.since >= others.horizon)
}

// eachUse calls found for each operand of v that holds a stale pointer which v depends on.
func (s *staleness) eachUse(v ir.Value, now horizon, found func(use StaleUse, stale cellID)) {
	g, f := s.g, s.g.f
	if g.forwards[v] || f.Op(v) == ir.OpDebugRecord {
		return
	}
	for position, operand := range f.Args(v) {
		for i, id := range g.of(operand) {
			safepoint := s.blame(id, now)
			if safepoint != 0 && (f.Op(v) != ir.OpICmp || !s.mayCompare(id, g.of(f.Arg(v, 1-position))[i], now)) {
				found(StaleUse{v, operand, safepoint}, id)
				break
			}
		}
	}
}
