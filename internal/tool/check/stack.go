package check

// This file reports what is wrong with the words of the stack, and with the frame records that describe them.

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const slotRemedy = "keep the pointer in a value, or rewrite with --roots=frame"

// checkStaleReads finds the stale words that are read, in the slots that no use of a loaded value has led to.
func (c *Checker) checkStaleReads() {
	f := c.f
	for i := range c.words.touches {
		t := &c.words.touches[i]
		stale, word := c.staleness.ages[t.cell].spoiled, c.words.all[t.word]
		if t.parks && word.managed && !c.staleSlots.Has(word.slot) {
			c.staleSlots.Add(word.slot)
			c.report(staleSlot, t.instr, func() string {
				return fmt.Sprintf("the call to %s copies the pointer in %s to untyped memory, where a safepoint leaves it stale; give the copy a type that shows the pointer", calleeOf(f, t.instr), c.describeWord(t.word))
			})
		}
		if t.action != reads || stale.touch == nil || c.staleSlots.Has(word.slot) || !c.origins.of[t.cell].has(wholeAddress) || !c.mattersUnused(t) {
			continue
		}
		c.staleSlots.Add(word.slot)
		c.report(staleSlot, t.instr, func() string {
			reader := "the caller"
			switch op := f.Op(t.instr); {
			case t.route == inLane:
				reader = "this access"
			case op.IsCall():
				reader = "the call to " + calleeOf(f, t.instr)
			case op != ir.OpRet:
				reader = "whoever gets this address"
			}
			return fmt.Sprintf("%s may read a stale pointer: %s", reader, c.describeWait(stale.touch))
		})
	}
}

// mattersUnused reports whether a read of a stale word is a finding, whatever becomes of the bytes.
func (c *Checker) mattersUnused(read *touch) bool {
	switch isManaged := c.words.all[read.word].managed; read.route {
	case inLane: // a struct may be loaded for its other fields, and an optimizer may load from a frame ahead of need
		return isManaged && c.shapes.strategy.IsPointer(c.f.Type(read.value)) && !c.words.slotOf(read.word).isRegion
	case byCopy:
		return isManaged
	default: // a callee that is given an address in disguise must be done with it before it collects
		return isManaged || !read.late
	}
}

func (c *Checker) describeWord(id wordID) string {
	word, name := c.words.all[id], c.f.Describe(c.words.slotOf(id).address)
	if word.loose {
		return name
	}
	return fmt.Sprintf("%s at byte %d", name, word.start)
}

// describeWait says how a word that is read has gone stale.
func (c *Checker) describeWait(read *touch) string {
	remedy := slotRemedy
	if c.words.slotOf(read.word).isRegion {
		remedy = "set the word's bit in that mask, or store the pointer again"
	}
	return fmt.Sprintf("it waited in %s, which %s did not report; %s", c.describeWord(read.word), c.describeMiss(read.word, read.instr, read.late), remedy)
}

// describeMiss walks back from an instruction to a collection that was not told of a word.
func (c *Checker) describeMiss(id wordID, from ir.Value, includesFrom bool) string {
	f := c.f
	isTold, overwrites := map[ir.Value]bool{}, map[ir.Value]bool{}
	for _, t := range c.words.touches {
		if t.word == id {
			isTold[t.instr] = isTold[t.instr] || t.action == lists
			overwrites[t.instr] = overwrites[t.instr] || t.action == writes && t.sure && (t.late || !c.timeline.collects[t.instr])
		}
	}
	for _, shown := range c.records.showings {
		isTold[shown.call] = isTold[shown.call] || shown.shows(c.words.all[id])
	}
	var seen dense.Set[ir.Block]
	seen.Reset(f.NumBlocks())
	for queue := []ir.Value{from}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		for ; v != 0 && (v == from || !overwrites[v]); v = f.Prev(v) {
			if c.calls.kinds[v] != quietCall && !isTold[v] && includesFrom {
				return c.wording.safepoint(f, v)
			}
			includesFrom = true
		}
		for _, pred := range f.Preds(f.BlockOf(queue[0])) {
			if v == 0 && !seen.Has(pred) {
				seen.Add(pred)
				queue = append(queue, f.Last(pred))
			}
		}
	}
	return "a safepoint before the second return of a returns_twice call"
}

func (c *Checker) checkWords() {
	for _, fault := range c.records.faults {
		c.report(sureFault, fault.call, func() string { return "damaged frame record: " + fault.err.Error() })
	}
	type slotFault struct {
		slot  slotID
		fault wordFault
	}
	isReported := map[slotFault]bool{}
	for _, found := range c.contents.findings {
		key := slotFault{c.words.all[found.word].slot, found.fault}
		if found.fault == unreportedEscape && c.staleSlots.Has(key.slot) {
			continue
		}
		if isOncePerSlot := found.fault == unreportedEscape || found.fault == reportedUncaptured; !isOncePerSlot || !isReported[key] {
			c.reportWord(found)
		}
		isReported[key] = true
	}
}

func (c *Checker) reportWord(found wordFinding) {
	f := c.f
	kind, slot := sureFault, f.Describe(c.words.slotOf(found.word).address)
	switch {
	case found.fault == unreportedEscape, found.fault == reportedStale && !c.calls.allWrapped:
		kind = staleSlot
	case found.fault == reportedUncaptured:
		kind = doubtfulFrame
	}
	c.report(kind, found.at, func() string {
		word := c.describeWord(found.word)
		switch found.fault {
		case unreportedEscape:
			return fmt.Sprintf("%s has escaped and may hold a GC pointer, which the call to %s does not report; %s", slot, calleeOf(f, found.at), slotRemedy)
		case reportedUnset:
			return fmt.Sprintf("the frame record reports %s, which may never have been written; store a pointer or null there first", word)
		case reportedStale:
			return fmt.Sprintf("the frame record reports %s, which is stale since %s did not report it", word, c.describeMiss(found.word, found.at, false))
		case reportedBroken:
			return fmt.Sprintf("the frame record reports %s, which %s; store null or the start of an object", word, c.describeBreak(found.word))
		case reportedUncaptured:
			return fmt.Sprintf("nothing captures the address of %s, so an optimizer may forward its stores across the call; pass it to an empty asm sideeffect", slot)
		}
		return fmt.Sprintf("a load reads %s, which may never have been written", word)
	})
}

func (c *Checker) describeBreak(id wordID) string {
	i := slices.IndexFunc(c.words.touches, func(t touch) bool { return t.word == id && t.action == writes && c.contents.breaks(&t) })
	write := &c.words.touches[i]
	content := "poison, undef or a stack address"
	if distance := c.distances.of[write.cell]; distance.isInterior() {
		content = "an interior pointer, made by " + c.wording.located(c.f, c.graph.cells[distance.cause].value) + ","
	}
	return fmt.Sprintf("may be given %s on line %d", content, c.wording.line(c.f, write.instr))
}
