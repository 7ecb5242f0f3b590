package check

// This file reports what is wrong with the frame. The analysis runs from records.go, through
// addresses.go, effects.go and segments.go, to contents.go.

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// faultNames has the faults that hang on what an optimizer or a callee does. The others are sure.
var faultNames = [numFaultKinds]diag.Name{reportedUncaptured: diag.DoubtfulFrame, unreportedEscape: diag.StaleSlot}

// checkFrame reports a kind of fault once for each slot and instruction, or just once if it is the whole slot's.
func (c *Checker) checkFrame() {
	for _, record := range c.frame.damaged {
		c.report(diag.NoName, record.call, func() string { return "damaged frame record: " + record.err.Error() })
	}
	type key struct {
		kind     faultKind
		slot, at ir.Value
	}
	isReported := map[key]bool{}
	for _, fault := range c.contents.faults {
		k := key{fault.kind, c.frame.slotAt(c.contents.segments.cuts[fault.segment]).address, fault.at}
		if faultNames[fault.kind] != diag.NoName {
			k.at = 0
		}
		if !isReported[k] {
			isReported[k] = true
			c.report(faultNames[fault.kind], fault.at, func() string { return c.describeFault(fault, c.f.Describe(k.slot)) })
		}
	}
}

func (c *Checker) describeFault(fault frameFault, slot string) string {
	word := c.describeWord(fault)
	switch fault.kind {
	case reportedTwice:
		return fmt.Sprintf("damaged frame record: it reports %s twice, so a collector would move that pointer twice", word)
	case reportedUnset:
		return fmt.Sprintf("the frame record reports %s, which may never have been written, or be out of its lifetime; store a pointer or null there first", word)
	case reportedStale:
		return fmt.Sprintf("the frame record reports %s, which is stale since %s did not report it", word, c.describeOmission(fault))
	case reportedNonBase:
		return fmt.Sprintf("the frame record reports %s, which may be given %s; store null or the start of an object", word, c.describeNonBase(fault))
	case reportedUncaptured:
		return fmt.Sprintf("nothing captures the address of %s, so an optimizer may forward its stores across the call; pass it to an empty asm sideeffect", slot)
	case unreportedEscape:
		return fmt.Sprintf("%s has escaped and may hold a GC pointer, which the call to %s does not report; add it to that frame record", slot, safepointir.DescribeCallee(c.f, fault.at))
	}
	return "this may read a stale pointer: " + c.describeRead(fault)
}

func (c *Checker) describeWord(fault frameFault) string {
	start := c.contents.segments.cuts[fault.segment]
	slot := c.frame.slotAt(start)
	return fmt.Sprintf("%s at byte %d", c.f.Describe(slot.address), start-slot.start)
}

// describeRead says what is wrong with a word that is read.
func (c *Checker) describeRead(fault frameFault) string {
	if fault.kind == readUnset {
		return fmt.Sprintf("it is loaded from %s, which may never have been written; store the pointer there first", c.describeWord(fault))
	}
	return fmt.Sprintf("it waited in %s, which %s did not report; set the word's bit in that mask, or store the pointer again", c.describeWord(fault), c.describeOmission(fault))
}

// describeOmission walks back from a fault to a statepoint that left its segment out, with no write between.
// The dataflow keeps no causes, since only a message needs them.
func (c *Checker) describeOmission(fault frameFault) string {
	f, isReported, isWritten := c.f, map[ir.Value]bool{}, map[ir.Value]bool{}
	for _, e := range c.contents.segments.eventsOn(fault.segment) {
		isReported[e.instr] = isReported[e.instr] || e.action == reports
		isWritten[e.instr] = isWritten[e.instr] || e.action == writes || e.action == mayWrite
	}
	seen := map[ir.Value]bool{}
	for queue := []ir.Value{fault.at}; len(queue) > 0; queue = queue[1:] {
		earlier := []ir.Value{f.Prev(queue[0])}
		if earlier[0] == 0 {
			earlier = nil
			for _, pred := range f.Preds(f.BlockOf(queue[0])) {
				earlier = append(earlier, f.Last(pred))
			}
		}
		for _, v := range earlier {
			if c.frame.isDescribed(v) && !isReported[v] {
				return c.wording.Safepoint(f, v)
			}
			if !seen[v] && !isWritten[v] {
				seen[v], queue = true, append(queue, v)
			}
		}
	}
	return "a safepoint"
}

// describeNonBase names the first store that spoils a segment.
func (c *Checker) describeNonBase(fault frameFault) string {
	events := c.contents.segments.eventsOn(fault.segment)
	store := events[slices.IndexFunc(events, func(e event) bool { return e.action == writes && e.content == nonBase })]
	content := "poison, undef or a stack address"
	if c.offsets.isInterior(store.node) {
		content = "an interior pointer, made by " + c.wording.Located(c.f, c.graph.nodes[c.offsets.of[store.node].cause].value) + ","
	}
	return fmt.Sprintf("%s on line %d", content, c.wording.Line(c.f, store.instr))
}
