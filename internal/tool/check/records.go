package check

// This file reads the frame records of statepoints, as docs/frame-record.md describes them.

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const (
	frameMark    = 0x727334676346 // "rs4gcF", above the version's 16 bits
	frameVersion = 1
	maskBits     = 64
)

// A region is a slot seen as an array of words of one size.
type region struct {
	slot slotID
	size int64
}

// A showing is one region of one record.
type showing struct {
	call ir.Value
	region
	masks []uint64
}

// A recordFault is a record that a runtime would misread.
type recordFault struct {
	call ir.Value
	err  error
}

type frameRecords struct {
	f        *ir.Func
	slots    *slots
	showings []showing // in the order of the timeline
	faults   []recordFault
	// regions has, in order of appearance, each region with the union of its masks.
	regions  []showing
	indices  map[region]int
	masks    dense.Arena[uint64]
	operands []ir.Value // of the record at hand, yet to be read
}

func isFrameRecord(f *ir.Func, call ir.Value) bool {
	if f.Intrinsic(call) != ir.GCStatepoint {
		return false
	}
	id, _ := f.IntValue(f.Arg(call, ir.StatepointID))
	return id>>16 == frameMark
}

// ownDeoptOperands returns those that follow the frame record of a call, if it has one.
func ownDeoptOperands(f *ir.Func, call ir.Value) []ir.Value {
	operands, _ := f.Bundle(call, "deopt")
	if !isFrameRecord(f, call) || len(operands) < 2 {
		return operands
	}
	count, _ := f.IntValue(operands[1])
	for operands = operands[2:]; count > 0 && len(operands) >= 2; count-- {
		shape, _ := f.IntValue(operands[1])
		operands = operands[min(2+masksFor(shape), len(operands)):]
	}
	return operands
}

func masksFor(shape int64) int { return int((uint32(shape)>>8 + maskBits - 1) / maskBits) }

func (r *frameRecords) find(t *timeline, slots *slots) {
	r.f, r.slots, r.showings, r.faults, r.regions, r.indices = t.f, slots, r.showings[:0], r.faults[:0], r.regions[:0], nil
	r.masks.Reset()
	for v := range t.instrs() {
		if !t.collects[v] || !isFrameRecord(t.f, v) {
			continue
		}
		if err := r.read(v); err != nil {
			r.faults = append(r.faults, recordFault{v, err})
		}
	}
}

var errShortRecord = errors.New("its deopt operands end too soon, or one of them should be a constant")

func (r *frameRecords) number() (int64, error) {
	if len(r.operands) == 0 {
		return 0, errShortRecord
	}
	n, constant := r.f.IntValue(r.operands[0])
	r.operands = r.operands[1:]
	if !constant {
		return 0, errShortRecord
	}
	return n, nil
}

func (r *frameRecords) read(call ir.Value) error {
	if id, _ := r.f.IntValue(r.f.Arg(call, ir.StatepointID)); uint16(id) != frameVersion {
		return fmt.Errorf("it is of version %d, and this release knows version %d", uint16(id), frameVersion)
	}
	r.operands, _ = r.f.Bundle(call, "deopt")
	if _, err := r.number(); err != nil { // the call's own id
		return err
	}
	count, err := r.number()
	if err == nil && count < 1 {
		return errors.New("it has no region")
	}
	first := len(r.showings)
	for ; err == nil && count > 0; count-- {
		err = r.readRegion(call)
	}
	if err != nil {
		return err
	}
	return r.findRepeats(r.showings[first:])
}

func (r *frameRecords) readRegion(call ir.Value) error {
	f := r.f
	if len(r.operands) == 0 {
		return errShortRecord
	}
	start := r.operands[0]
	r.operands = r.operands[1:]
	shape, err := r.number()
	if err != nil {
		return err
	}
	id, isSlot := r.slots.named(start)
	if !isSlot || r.slots.all[id].param >= 0 || r.slots.all[id].count >= far || f.DefiningBlock(start) != f.Entry() {
		return fmt.Errorf("its region %s is neither a static alloca nor a byval parameter", f.Describe(start))
	}
	slot, count, size := &r.slots.all[id], int64(uint32(shape)>>8), shape&0xff
	if size == 0 || count*size > slot.extent(f.Module.Layout).end {
		return fmt.Errorf("%s does not hold %d words of %d bytes", f.Describe(start), count, size)
	}
	if masksFor(shape) > len(r.operands) {
		return errShortRecord
	}
	shown := showing{call, region{id, size}, r.masks.Make(masksFor(shape))}
	for i := range shown.masks {
		mask, err := r.number()
		if err != nil {
			return err
		}
		if int64(i*maskBits+bits.Len64(uint64(mask))) > count {
			return fmt.Errorf("its mask has bits beyond the %d words of %s", count, f.Describe(start))
		}
		shown.masks[i] = uint64(mask)
	}
	slot.isRegion = true
	r.showings = append(r.showings, shown)
	r.include(shown)
	return nil
}

func (r *frameRecords) include(shown showing) {
	if r.indices == nil {
		r.indices = map[region]int{}
	}
	index, isKnown := r.indices[shown.region]
	if !isKnown {
		index = len(r.regions)
		r.indices[shown.region], r.regions = index, append(r.regions, showing{call: shown.call, region: shown.region})
	}
	union := &r.regions[index]
	union.masks = dense.Extend(union.masks, len(shown.masks))
	for i, mask := range shown.masks {
		union.masks[i] |= mask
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
		for i := range shown.live() {
			for offset := i * shown.size; offset < (i+1)*shown.size; offset++ {
				if taken[place{shown.slot, justOffset(offset)}] {
					return fmt.Errorf("it reports byte %d of %s twice, so a collector would move that pointer twice", offset, r.f.Describe(r.slots.all[shown.slot].address))
				}
				taken[place{shown.slot, justOffset(offset)}] = true
			}
		}
	}
	return nil
}

// live yields the index of each word that is reported.
func (s showing) live() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, mask := range s.masks {
			for ; mask != 0; mask &= mask - 1 {
				if !yield(int64(i*maskBits + bits.TrailingZeros64(mask))) {
					return
				}
			}
		}
	}
}

func (r region) word(i int64) span { return span{i * r.size, (i + 1) * r.size} }

// shows reports whether a word is among those reported.
func (s showing) shows(w word) bool {
	i := w.start / s.size
	return w.slot == s.slot && (w.loose || w.span == s.word(i) && i >= 0 && i/maskBits < int64(len(s.masks)) && s.masks[i/maskBits]>>(i%maskBits)&1 != 0)
}

// eachWord calls found for each word that some record reports.
func (r *frameRecords) eachWord(found func(slotID, span)) {
	for _, union := range r.regions {
		for i := range union.live() {
			found(union.slot, union.word(i))
		}
	}
}
