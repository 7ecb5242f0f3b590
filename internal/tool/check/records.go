package check

// This file ties the frame records of a function to its slots, and finds those that a runtime would misread.

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A region is a slot seen as an array of words of one size.
type region struct {
	slot slotID
	size int64
}

func (r region) word(i int64) span { return span{i * r.size, (i + 1) * r.size} }

// A showing is one region of one record.
type showing struct {
	call ir.Value
	region
	live gc.Mask
}

func (s showing) shows(w word) bool {
	i := w.start / s.size
	return w.slot == s.slot && (w.loose || w.span == s.word(i) && s.live.Has(i))
}

type recordFault struct {
	call ir.Value
	err  error
}

type frameRecords struct {
	f        *ir.Func
	slots    *slots
	showings []showing // in the order of the timeline
	faults   []recordFault
	// unions has each region, with every word that some record reports.
	unions  []showing
	indices map[region]int // in unions
}

// ownDeoptOperands returns a call's deopt operands, less its frame record.
func ownDeoptOperands(f *ir.Func, call ir.Value) []ir.Value {
	if gc.HasRecord(f, call) {
		record, _ := gc.ReadRecord(f, call) // a damaged one is reported, and has none
		return record.Deopt
	}
	operands, _ := f.Bundle(call, "deopt")
	return operands
}

func (r *frameRecords) find(t *timeline, slots *slots) {
	*r = frameRecords{f: t.f, slots: slots, showings: r.showings[:0], indices: map[region]int{}}
	for v := range t.instrs() {
		if !t.collects[v] || !gc.HasRecord(t.f, v) {
			continue
		}
		if err := r.add(v); err != nil {
			r.faults = append(r.faults, recordFault{v, err})
		}
	}
}

func (r *frameRecords) add(call ir.Value) error {
	f, first := r.f, len(r.showings)
	record, err := gc.ReadRecord(f, call)
	if err != nil {
		return err
	}
	for _, each := range record.Regions {
		id, isSlot := r.slots.named(each.Start)
		if !isSlot || r.slots.all[id].param >= 0 || r.slots.all[id].count >= far || f.DefiningBlock(each.Start) != f.Entry() {
			return fmt.Errorf("its region %s is neither a static alloca nor a byval parameter", f.Describe(each.Start))
		}
		slot := &r.slots.all[id]
		if each.Size == 0 || each.Words*each.Size > slot.extent(f.Module.Layout).end {
			return fmt.Errorf("%s does not hold %d words of %d bytes", f.Describe(each.Start), each.Words, each.Size)
		}
		slot.isRegion = true
		r.include(showing{call, region{id, each.Size}, each.Live})
	}
	return r.findRepeats(r.showings[first:])
}

func (r *frameRecords) include(shown showing) {
	r.showings = append(r.showings, shown)
	index, isKnown := r.indices[shown.region]
	if !isKnown {
		index = len(r.unions)
		r.indices[shown.region], r.unions = index, append(r.unions, showing{region: shown.region})
	}
	union := &r.unions[index]
	union.live = dense.Extend(union.live, len(shown.live))
	for i, mask := range shown.live {
		union.live[i] |= mask
	}
}

// findRepeats looks for bytes that two regions of one record both report.
func (r *frameRecords) findRepeats(record []showing) error {
	if len(record) == 1 {
		return nil
	}
	regionsOf := map[slotID]int{}
	for _, shown := range record {
		regionsOf[shown.slot]++
	}
	taken := map[place]bool{}
	for _, shown := range record {
		if regionsOf[shown.slot] == 1 {
			continue
		}
		for i := range shown.live.All() {
			for offset := i * shown.size; offset < (i+1)*shown.size; offset++ {
				at := place{shown.slot, justOffset(offset)}
				if taken[at] {
					return fmt.Errorf("it reports byte %d of %s twice, so a collector would move that pointer twice", offset, r.f.Describe(r.slots.all[shown.slot].address))
				}
				taken[at] = true
			}
		}
	}
	return nil
}
