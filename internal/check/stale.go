package check

// This file finds the cells that are stale where they are used. A cell that can
// move is as old as the oldest parameter, load, call, relocate or phi that it is
// computed from; a phi that takes a stale cell is stale from birth.

import (
	"math"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/ssa"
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
	// spoiledBy is the safepoint to blame, if it is stale from birth.
	spoiledBy ssa.Value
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
			own.since = g.cells[id].born
		}
		if s.inheritsAge(id) {
			for _, input := range g.inputsOf(id) {
				own.since = min(own.since, s.ages[input].since)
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
			if s.ages[id].mobility = native; c.managed {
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
func (s *staleness) blame(id cellID, now horizon) ssa.Value {
	own := &s.ages[id]
	if own.spoiledBy == 0 && own.since < now.before {
		return now.safepoint
	}
	return own.spoiledBy
}

// eachUse calls found for each operand of v that holds a stale pointer which v depends on.
func (s *staleness) eachUse(v ssa.Value, now horizon, found func(use StaleUse, stale cellID)) {
	g, f := s.g, s.g.f
	if g.forwards[v] || f.Op(v) == ssa.OpDebugRecord {
		return
	}
	for position, operand := range f.Args(v) {
		for i, id := range g.of(operand) {
			safepoint := s.blame(id, now)
			if safepoint == 0 {
				continue
			}
			if f.Op(v) == ssa.OpICmp {
				// Moving objects changes no comparison with a constant, or of two old addresses.
				if other := g.of(f.Arg(v, 1-position))[i]; s.ages[other].mobility != mobile || s.blame(other, now) != 0 {
					continue
				}
			}
			found(StaleUse{v, operand, safepoint}, id)
			break
		}
	}
}
