package frame

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Slots are shared by colouring. A pointer has its slot in every epoch that it is live into,
// and in the part of its own epoch that its definition dominates. Two such ranges overlap only
// if one holds the other's definition, so a slot that is free at a definition stays free.

// An area is the alloca for the pointers of one width.
type area struct {
	memory ir.Value
	lane   *ir.Type
	size   int64
	words  int
	// header is the room before the first slot, in bytes.
	header int64
	// taken has a row of stride masks for each epoch.
	taken  []uint64
	stride int
	// full counts, by epoch, leading masks that are known to have no free slot, so that each search need not pass them again.
	full []int
	// newest has, by epoch, the last of its occupants, plus one.
	newest    []int32
	occupants []occupant
}

// An occupant is a pointer that has slots in the epoch of its definition.
type occupant struct {
	block        ir.Block
	first, lanes int
	previous     int32
}

// A slot is where one pointer waits.
type slot struct {
	memory ir.Value
	offset int64
	align  uint64
	flags  ir.Flags
}

func (fr *Frame) assignSlot(v ir.Value, live *liveRange) slot {
	f := fr.f
	isResumed := false
	for _, epoch := range live.epochs {
		if site, isSite := fr.siteOf(epoch); isSite && fr.Records {
			fr.Waiting[site] = append(fr.Waiting[site], v)
		}
		isResumed = isResumed || len(fr.Resumptions) > 0 && fr.epochs.Join(epoch) == 0 && fr.isResumption(fr.epochs.Witness(epoch))
	}
	// A second return may come from any later call, so the slot must always be reported and never shared.
	if isResumed {
		object := fr.newObject(v)
		return slot{object, 0, f.Align(object), ir.Volatile}
	}
	a, lanes := fr.areaFor(f.Type(v).Scalar()), 1
	if f.Type(v).IsVector() {
		lanes = int(f.Type(v).Len)
	}
	born, block := fr.epochs.Of(v), f.DefiningBlock(v)
	a.evict(born, func(t occupant) bool { return !fr.dom.Dominates(t.block, block) })
	first := a.findFree(born, lanes)
	a.occupants = append(a.occupants, occupant{block, first, lanes, a.newest[born]})
	a.newest[born] = int32(len(a.occupants))
	a.flip(born, first, lanes)
	for _, epoch := range live.epochs {
		a.flip(epoch, first, lanes)
	}
	return slot{a.memory, a.header + int64(first)*a.size, uint64(a.size), 0}
}

func (fr *Frame) isResumption(call ir.Value) bool {
	return fr.f.Intrinsic(call) == ir.OtherIntrinsic || fr.f.CallHas(call, ir.ReturnsTwice)
}

func (fr *Frame) areaFor(lane *ir.Type) *area {
	size := int64(fr.f.Module.Layout.StoreSize(lane))
	if i := slices.IndexFunc(fr.areas, func(a *area) bool { return a.size == size }); i >= 0 {
		return fr.areas[i]
	}
	a := &fr.firstArea
	if len(fr.areas) > 0 {
		a = &area{}
	}
	*a = area{memory: fr.newAlloca(lane), lane: lane, size: size, occupants: a.occupants[:0],
		newest: dense.Zeroed(a.newest, fr.epochs.Len()), full: dense.Zeroed(a.full, fr.epochs.Len())}
	if fr.IsLinked && size == gc.WordSize(fr.f.Module) {
		a.header = gc.HeaderWords * size
	}
	fr.f.SetName(a.memory, "gc.frame")
	fr.areas = append(fr.areas, a)
	return a
}

func (a *area) row(epoch safepoints.Epoch) []uint64 { return a.taken[int(epoch)*a.stride:][:a.stride] }

func (a *area) flip(epoch safepoints.Epoch, first, lanes int) {
	for word := first; word < first+lanes; word++ {
		a.taken[int(epoch)*a.stride+word/64] ^= 1 << (word % 64)
	}
}

// evict frees the slots of an epoch's newest occupants, while they are picked.
func (a *area) evict(epoch safepoints.Epoch, picks func(occupant) bool) {
	for a.newest[epoch] != 0 && picks(a.occupants[a.newest[epoch]-1]) {
		t := a.occupants[a.newest[epoch]-1]
		a.flip(epoch, t.first, t.lanes)
		a.newest[epoch], a.full[epoch] = t.previous, min(a.full[epoch], t.first/64)
	}
}

// findFree returns the first of so many free slots in a row, adding slots if it must.
func (a *area) findFree(epoch safepoints.Epoch, lanes int) (first int) {
	row := a.row(epoch)
	for a.full[epoch] < len(row) && row[a.full[epoch]] == math.MaxUint64 {
		a.full[epoch]++
	}
	first = 64 * a.full[epoch]
	for word := first; word < first+lanes && word < a.words; word++ {
		if row[word/64] == math.MaxUint64 {
			word |= 63
		}
		if row[word/64]>>(word%64)&1 != 0 {
			first = word + 1
		}
	}
	a.words = max(a.words, first+lanes)
	if a.words > 64*a.stride {
		a.widen(max(2*a.stride, (a.words+63)/64))
	}
	return first
}

func (a *area) widen(stride int) {
	taken := make([]uint64, stride*len(a.newest))
	for epoch := range a.newest {
		copy(taken[epoch*stride:], a.row(safepoints.Epoch(epoch)))
	}
	a.taken, a.stride = taken, stride
}

// finish sizes the alloca, and leaves in each row just the slots that are live into its epoch.
func (a *area) finish(f *ir.Func) {
	for epoch := range a.newest {
		a.evict(safepoints.Epoch(epoch), func(occupant) bool { return true })
	}
	f.SetElemType(a.memory, f.Module.Types.Array(uint64(a.words), a.lane))
}
