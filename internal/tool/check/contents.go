package check

// This file finds what each segment of the frame may hold at each point. It is a forward dataflow
// analysis over bit vectors, with union at joins.
//
//	                                                  word 0     word 1
//	%frame = alloca [2 x ptr addrspace(1)]            unset      unset
//	store %a, %frame                                  pointer    unset
//	store %b, (%frame + 8)                            pointer    pointer
//	statepoint, with the mask 0b01                    pointer    stale
//	%b.again = load (%frame + 8)                                 a fault, if %b.again is used
//	statepoint, with the mask 0b11                               a fault: the collector follows it
//
// Segments do not affect each other, so they are solved 64 at a time, and memory stays linear.

import (
	"math/bits"
	"sort"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A state has the segments for which each thing is so on some path.
type state struct {
	unset   segmentSet // nothing has been written since the function or the slot's lifetime began
	pointer segmentSet // it holds a pointer that can move
	stale   segmentSet // and has been left out of a statepoint's record since
	nonBase segmentSet
	// These two are about the whole slot.
	escaped, captured segmentSet
}

func (s state) union(o state) state {
	return state{s.unset | o.unset, s.pointer | o.pointer, s.stale | o.stale, s.nonBase | o.nonBase, s.escaped | o.escaped, s.captured | o.captured}
}

func (s *state) overwrite(set segmentSet) {
	s.unset &^= set
	s.pointer &^= set
	s.stale &^= set
	s.nonBase &^= set
}

type faultKind uint8

const (
	reportedTwice faultKind = iota
	reportedUnset
	reportedStale
	reportedNonBase
	reportedUncaptured
	unreportedEscape
	readUnset
	readStale
	numFaultKinds
)

// A frameFault is an instruction that finds a segment in the wrong state.
type frameFault struct {
	kind    faultKind
	at      ir.Value
	segment int
	// node is the GC pointer that a load gives.
	node nodeID
}

type contents struct {
	timeline *safepointir.Timeline
	segments segments
	// faults has the first of each kind in each segment. A bad load of a GC pointer is kept apart,
	// and matters only if the pointer is used: an optimizer may load ahead of need.
	faults, badLoads []frameFault
	statepointsIn    dense.Groups[ir.Block, ir.Value]

	// The rest is about the chunk at hand.
	chunk    chunkID
	roots    segmentSet // those that some record reports
	eventsIn dense.Groups[ir.Block, event]
	entries  []state // by block
	isSolved bool
	found    [numFaultKinds]segmentSet
	queue    []ir.Block
	queued   dense.Set[ir.Block]
}

func (c *contents) solve(t *safepointir.Timeline, fr *frame, e *effects) {
	f := t.Func
	c.timeline, c.faults, c.badLoads = t, c.faults[:0], c.badLoads[:0]
	if len(fr.slots) == 0 {
		return
	}
	c.segments.cut(fr, e.all)
	c.statepointsIn.Reset()
	for _, call := range t.Safepoints {
		if fr.isDescribed(call) { // any other has a finding already
			c.statepointsIn.Add(f.BlockOf(call), call)
		}
	}
	c.statepointsIn.Finish(f.NumBlocks())
	for chunk := range c.segments.numChunks {
		c.solveChunk(chunk)
	}
}

func (c *contents) solveChunk(chunk chunkID) {
	f, t := c.timeline.Func, c.timeline
	c.chunk, c.roots, c.isSolved, c.found = chunk, 0, false, [numFaultKinds]segmentSet{}
	c.eventsIn.Reset()
	for _, e := range c.segments.events.Of(chunk) {
		c.eventsIn.Add(f.BlockOf(e.instr), e)
		if e.action == reports {
			c.roots |= e.set
		}
	}
	c.eventsIn.Finish(f.NumBlocks())
	c.entries = dense.Zeroed(c.entries, f.NumBlocks())
	c.entries[f.Entry()] = state{unset: ^segmentSet(0)}

	c.queued.Reset(f.NumBlocks())
	c.queue = c.queued.AppendNew(c.queue[:0], f.ReversePostorder())
	for i := 0; i < len(c.queue); i++ {
		b := c.queue[i]
		c.queued.Remove(b)
		exit := c.transfer(b)
		for _, succ := range f.Succs(b) {
			if merged := c.entries[succ].union(exit); merged != c.entries[succ] && t.IsLiveEdge(b, succ) {
				if c.entries[succ] = merged; c.queued.Add(succ) {
					c.queue = append(c.queue, succ)
				}
			}
		}
	}
	c.isSolved = true
	for _, b := range t.Live {
		c.transfer(b)
	}
}

// transfer returns the state at the end of a block.
func (c *contents) transfer(b ir.Block) state {
	s, events, calls, positions := c.entries[b], c.eventsIn.Of(b), c.statepointsIn.Of(b), c.timeline.Positions
	for len(calls) > 0 {
		var reported, whole segmentSet
		for ; len(events) > 0 && (positions[events[0].instr] < positions[calls[0]] || events[0].instr == calls[0] && !events[0].isLate); events = events[1:] {
			e := events[0]
			if e.action != reports {
				c.apply(&s, e)
				continue
			}
			if reported |= e.set; !e.hasGaps {
				c.note(reportedTwice, whole&e.set, e.instr)
				whole |= e.set
			}
		}
		c.collect(&s, calls[0], reported)
		// After a call that reports nothing, others like it change nothing. Skipping them keeps
		// the cost down where many objects each live across a few of many calls.
		next := 1
		if reported == 0 {
			next = max(1, sort.Search(len(calls), func(i int) bool { return len(events) > 0 && positions[calls[i]] >= positions[events[0].instr] }))
		}
		calls = calls[next:]
	}
	for _, e := range events {
		c.apply(&s, e)
	}
	return s
}

func (c *contents) apply(s *state, e event) {
	switch e.action {
	case reads:
		c.read(s, e)
	case writes:
		s.overwrite(e.set)
		switch {
		case e.content == untypedBytes:
			s.pointer |= e.set & c.roots
		case e.content != constantBytes && isOwn(e.node):
			s.pointer |= e.set
		}
		if e.content == nonBase {
			s.nonBase |= e.set
		}
	case mayWrite:
		s.overwrite(e.set)
		s.pointer |= e.set & c.roots
	case kills:
		s.overwrite(e.set)
		s.unset |= e.set
		s.escaped &^= e.set
	case escapes:
		c.note(readStale, e.set&s.stale&c.roots, e.instr)
		s.escaped |= e.set
	case captures:
		s.captured |= e.set
	}
}

func (c *contents) read(s *state, e event) {
	stale, unset := e.set&s.stale, e.set&s.unset&c.roots
	switch {
	case e.node == noNode:
		c.note(readStale, stale, e.instr)
	case c.isSolved && stale != 0:
		c.badLoads = append(c.badLoads, frameFault{readStale, e.instr, c.firstOf(stale), e.node})
	case c.isSolved && unset != 0:
		c.badLoads = append(c.badLoads, frameFault{readUnset, e.instr, c.firstOf(unset), e.node})
	}
}

func (c *contents) collect(s *state, call ir.Value, reported segmentSet) {
	c.note(reportedUnset, reported&s.unset, call)
	c.note(reportedStale, reported&s.stale, call)
	c.note(reportedNonBase, reported&s.nonBase, call)
	c.note(reportedUncaptured, reported&^s.captured, call)
	c.note(unreportedEscape, s.escaped&c.roots&^reported, call)
	s.stale |= s.pointer &^ reported
}

// note keeps the first of the segments that have not had this kind of fault.
func (c *contents) note(kind faultKind, set segmentSet, at ir.Value) {
	if set &^= c.found[kind]; set != 0 && c.isSolved {
		c.found[kind] |= set
		c.faults = append(c.faults, frameFault{kind: kind, at: at, segment: c.firstOf(set)})
	}
}

func (c *contents) firstOf(set segmentSet) int {
	return int(c.chunk)*64 + bits.TrailingZeros64(uint64(set))
}
