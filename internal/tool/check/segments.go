package check

// This file cuts the frame into segments, as SROA cuts an alloca into slices: wherever a slot, an
// access or a reported run starts or ends. Nothing tells the bytes of one segment apart, so they
// share one state, and an array of 65,536 pointers that is only cleared and passed on is one segment.
//
// The repetitions of a region that has gaps, such as an array of structs, are not cut apart after the
// first. A segment among them counts as reported if any of its words is.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A chunkID numbers 64 segments in a row, and a segmentSet is some of those.
type (
	chunkID    int32
	segmentSet uint64
)

// A target is the part of one chunk that an effect concerns.
type target struct {
	chunk chunkID
	set   segmentSet
	// hasGaps says that only some words of the segments are meant.
	hasGaps bool
}

// An event is an effect on one chunk.
type event struct {
	*effect
	target
}

type segments struct {
	// Segment i has the bytes from cuts[i] to cuts[i+1].
	cuts      []int64
	numChunks chunkID
	// events has, by chunk, its events in the order of the timeline.
	events dense.Groups[chunkID, event]
}

func (s *segments) cut(fr *frame, effects []effect) {
	s.cuts = append(s.cuts[:0], 0)
	for _, slot := range fr.slots {
		s.cuts = append(s.cuts, slot.end)
	}
	for _, r := range fr.regions {
		s.cuts = append(s.cuts, r.rest.start, r.rest.end)
		for _, run := range r.runs {
			s.cuts = append(s.cuts, run.start, run.end)
		}
	}
	for _, e := range effects {
		s.cuts = append(s.cuts, e.start, e.end)
	}
	slices.Sort(s.cuts)
	s.cuts = slices.Compact(s.cuts)
	s.numChunks = chunkID((len(s.cuts) + 62) / 64)

	ofRegions := make([][]target, len(fr.regions))
	for i := range fr.regions {
		ofRegions[i] = s.targetsOf(&fr.regions[i])
	}
	s.events.Reset()
	var scratch []target
	for i := range effects {
		e := &effects[i]
		scratch = s.appendSpan(scratch[:0], e.span)
		targets := scratch
		if e.action == reports {
			targets = ofRegions[e.region]
		}
		for _, t := range targets {
			s.events.Add(t.chunk, event{e, t})
		}
	}
	s.events.Finish(int(s.numChunks))
}

// eventsOn returns the events that concern one segment.
func (s *segments) eventsOn(segment int) []event {
	return slices.DeleteFunc(slices.Clone(s.events.Of(chunkID(segment/64))), func(e event) bool { return e.set>>(segment%64)&1 == 0 })
}

func (s *segments) targetsOf(r *region) (targets []target) {
	for _, run := range r.runs {
		targets = s.appendSpan(targets, run)
	}
	for i, end := s.index(r.rest.start), s.index(r.rest.end); i < end; i++ {
		if r.restHasLiveByteIn(span{s.cuts[i], s.cuts[i+1]}) {
			targets = appendSegments(targets, i, i+1, true)
		}
	}
	return targets
}

// index returns the segment that starts at a cut.
func (s *segments) index(cut int64) int {
	i, _ := slices.BinarySearch(s.cuts, cut)
	return i
}

func (s *segments) appendSpan(targets []target, bytes span) []target {
	return appendSegments(targets, s.index(bytes.start), s.index(bytes.end), false)
}

// appendSegments adds the segments from first up to end, which must follow those in targets.
func appendSegments(targets []target, first, end int, hasGaps bool) []target {
	for first < end {
		count := min(end-first, 64-first%64)
		t := target{chunkID(first / 64), (segmentSet(1)<<count - 1) << (first % 64), hasGaps}
		if last := len(targets) - 1; last >= 0 && targets[last].chunk == t.chunk && targets[last].hasGaps == hasGaps {
			targets[last].set |= t.set
		} else {
			targets = append(targets, t)
		}
		first += count
	}
	return targets
}
