package check

// This file reads the frame records of a function, and finds those that a runtime would misread.
//
// A slot is an alloca or a byval parameter that some record names. The slots are laid end to end,
// so that one number names a byte of the frame. A region becomes runs of such bytes:
//
//	ptr %frame, 4 words of 8 bytes, mask 0b1011            [0, 16) and [24, 32)
//	ptr %array, 65536 times a word of 8 bytes              [32, 524320)
//
// so the cost follows the length of a record, and not the size of what it describes.

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"sort"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type slotID int32

type slot struct {
	address ir.Value
	span
}

// A region stands for all the equal regions of a function's records.
type region struct {
	gc.Region
	// first is where the first repetition starts in the frame.
	first int64
	// runs are live from end to end. Rest has the further repetitions, if there are gaps in those.
	runs []span
	rest span
}

// A damagedRecord is ignored, and reported.
type damagedRecord struct {
	call ir.Value
	err  error
}

type frame struct {
	f       *ir.Func
	chain   *chain
	slots   []slot
	slotOf  map[ir.Value]slotID
	regions []region
	// regionsAt has, by statepoint, indices into regions.
	regionsAt dense.Groups[ir.Value, int]
	damaged   []damagedRecord

	indices map[string]int // of regions, by key
	key     []byte
}

func (fr *frame) read(t *safepointir.Timeline, linked *chain) {
	f := t.Func
	fr.f, fr.slots, fr.regions, fr.damaged = f, fr.slots[:0], fr.regions[:0], fr.damaged[:0]
	fr.slotOf, fr.indices = map[ir.Value]slotID{}, map[string]int{}
	fr.chain = linked
	fr.regionsAt.Reset()
	for _, call := range t.Safepoints {
		if err := fr.addRecord(call); err != nil {
			fr.damaged = append(fr.damaged, damagedRecord{call, err})
		}
	}
	for _, memory := range linked.frames { // even one that never reports a word
		fr.slotNamed(memory)
	}
	fr.regionsAt.Finish(f.NumValues())
}

// isDescribed reports whether v is a safepoint at which a collector is shown the roots.
func (fr *frame) isDescribed(v ir.Value) bool {
	_, isLinked := fr.chain.regionsAt[v]
	return isLinked || fr.f.Intrinsic(v) == ir.GCStatepoint
}

func (fr *frame) addRecord(call ir.Value) error {
	regions := fr.chain.regionsAt[call]
	if gc.HasRecord(fr.f, call) {
		record, err := gc.ReadRecord(fr.f, call)
		if err != nil {
			return err
		}
		regions = record.Regions
	}
	for _, r := range regions {
		id, isSlot := fr.slotNamed(r.Start)
		if !isSlot {
			return fmt.Errorf("its region %s is neither a static alloca nor a byval parameter", fr.f.Describe(r.Start))
		}
		if s := fr.slots[id]; r.Size == 0 || r.End() > s.end-s.start {
			return fmt.Errorf("%s does not hold %d words of %d bytes", fr.f.Describe(r.Start), r.Count*r.Words, r.Size)
		}
		fr.regionsAt.Add(call, fr.intern(r, fr.slots[id].start+r.Offset))
	}
	return nil
}

// slotNamed makes a slot of v when it first meets it.
func (fr *frame) slotNamed(v ir.Value) (id slotID, isSlot bool) {
	if id, isKnown := fr.slotOf[v]; isKnown {
		return id, true
	}
	size, isStatic := staticSize(fr.f, v)
	if !isStatic {
		return 0, false
	}
	var start int64
	if len(fr.slots) > 0 {
		start = fr.slots[len(fr.slots)-1].end
	}
	fr.slotOf[v] = slotID(len(fr.slots))
	fr.slots = append(fr.slots, slot{v, span{start, start + size}})
	return fr.slotOf[v], true
}

// staticSize returns the size of memory that llc gives a fixed place in the frame.
func staticSize(f *ir.Func, v ir.Value) (size int64, isStatic bool) {
	var typ *ir.Type
	count := int64(1)
	switch f.Op(v) {
	case ir.OpAlloca:
		typ, count = f.ElemType(v), f.AllocaCount(v)
	case ir.OpParam:
		index := sort.Search(len(f.Params), func(i int) bool { return f.Params[i] >= v })
		attr, isByVal := f.Global.Param(index).Find("byval")
		if !isByVal {
			return 0, false
		}
		if typ = f.Module.Types.Spelled(attr.Value()); typ == nil { // one that all modules share
			return maxBytes, true
		}
	}
	if typ == nil || count <= 0 || f.DefiningBlock(v) != f.Entry() {
		return 0, false
	}
	high, bytes := bits.Mul64(f.Module.Layout.Size(typ), uint64(count))
	if high != 0 || typ.Scalable {
		bytes = maxBytes
	}
	return int64(min(bytes, maxBytes)), true
}

// intern returns the index of a region whose first repetition starts at the given byte of the frame.
func (fr *frame) intern(r gc.Region, first int64) int {
	fr.key = fr.key[:0]
	for _, n := range [...]int64{first, r.Count, r.Stride, r.Words, r.Size} {
		fr.key = binary.AppendVarint(fr.key, n)
	}
	for _, mask := range r.Live {
		fr.key = binary.AppendUvarint(fr.key, mask)
	}
	index, isKnown := fr.indices[string(fr.key)]
	if !isKnown {
		index = len(fr.regions)
		fr.indices[string(fr.key)], fr.regions = index, append(fr.regions, newRegion(r, first))
	}
	return index
}

func newRegion(r gc.Region, first int64) region {
	made := region{Region: r, first: first}
	for i := range r.Live.All() {
		word := span{i * r.Size, (i + 1) * r.Size}.shifted(first)
		if last := len(made.runs) - 1; last >= 0 && made.runs[last].end == word.start {
			made.runs[last].end = word.end
		} else {
			made.runs = append(made.runs, word)
		}
	}
	switch {
	case r.Count == 1 || len(made.runs) == 0:
	case made.runs[0].end-made.runs[0].start == r.Stride:
		made.runs[0].end += (r.Count - 1) * r.Stride
	default:
		made.rest = span{r.Stride, r.End() - r.Offset}.shifted(first)
	}
	return made
}

// restHasLiveByteIn reports whether some bytes within r.rest include a live one.
func (r *region) restHasLiveByteIn(s span) bool {
	s = s.shifted(-(s.start - r.first) / r.Stride * r.Stride) // back to the first repetition
	next := sort.Search(len(r.runs), func(i int) bool { return r.runs[i].end > s.start })
	if next == len(r.runs) {
		return r.runs[0].start+r.Stride < s.end
	}
	return r.runs[next].start < s.end
}

// slotAt returns the slot that has a byte of the frame.
func (fr *frame) slotAt(offset int64) slot {
	return fr.slots[sort.Search(len(fr.slots), func(i int) bool { return fr.slots[i].end > offset })]
}
