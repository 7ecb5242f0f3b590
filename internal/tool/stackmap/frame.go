package stackmap

// Frame records, which docs/frame-roots.md specifies.

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	frameMark = 0x727334676346 // "rs4gcF", above the version's 16 bits
	// The second version gives each region an offset, a count and a stride.
	plainRegions, repeatedRegions = 1, 2
)

// IsFrame reports whether the record is a frame record, of any version.
func (r *Record) IsFrame() bool {
	if r.ID>>16 == frameMark {
		return true
	}
	// llc 15 and 16 keep only an id's low 32 bits, which are too few to go by alone.
	const firstRegion = 5
	all := r.Locations
	return r.ID>>16 == frameMark&0xffff && len(all) > firstRegion && all[firstRegion].Kind == Direct &&
		all[firstRegion-1].Kind == Constant && all[firstRegion-2].Kind == Constant
}

// MayHaveRuns reports whether the record has runs, or is of the version that can describe them.
func (r *Record) MayHaveRuns() bool {
	return len(r.Runs) > 0 || uint16(r.ID) == repeatedRegions && r.IsFrame()
}

// Resolved returns the ordinary record that a frame record stands for: its own id and deopt values,
// runs for the regions that repeat, and a pair for each other live word. Any other record stands for itself.
func (r *Record) Resolved() (Record, error) {
	if !r.IsFrame() {
		return *r, nil
	}
	if version := uint16(r.ID); version != plainRegions && version != repeatedRegions {
		return Record{}, diag.Errorf(r.Pos, "this frame record has version %d, and this rs4gc reads versions up to %d; use a later release", version, repeatedRegions)
	}
	s, ok := r.Statepoint()
	if !ok {
		return Record{}, r.damagedFrame("its locations are not those of a statepoint")
	}
	if len(s.Deopt) < 2 || s.Deopt[0].Kind != Constant || !s.Deopt[1].isCount(len(s.Deopt)) || s.Deopt[1].Value == 0 {
		return Record{}, r.damagedFrame("it does not start with an id and a number of regions")
	}
	resolved := *r
	resolved.ID = uint64(s.Deopt[0].Value)
	var words []Pair
	rest := s.Deopt[2:]
	for range s.Deopt[1].Value {
		runs, after, err := r.readRegion(rest)
		if err != nil {
			return Record{}, err
		}
		for _, run := range runs {
			if run.Count > 1 {
				resolved.Runs = append(resolved.Runs, run)
			} else {
				words = run.AppendPairs(words)
			}
		}
		rest = after
	}
	s.Deopt, s.Pairs = rest, append(words, s.Pairs...)
	resolved.Locations = s.Locations()
	return resolved, nil
}

// readRegion returns a run for each mask of the region with which operands start, and the operands after it.
func (r *Record) readRegion(operands []Location) (runs []Run, rest []Location, err error) {
	head := 2
	if uint16(r.ID) == repeatedRegions {
		head += 3
	}
	if len(operands) < head || operands[0].Kind != Direct || slices.ContainsFunc(operands[1:head], func(l Location) bool { return l.Kind != Constant }) {
		return nil, nil, r.damagedFrame("a region does not start with a fixed place in the frame and a size")
	}
	start, shape := operands[0], uint32(operands[head-1].Value)
	words, size := int64(shape>>8), int64(shape&0xff)
	var offset, count, stride int64 = 0, 1, 0
	if uint16(r.ID) == repeatedRegions {
		offset, count, stride = int64(int32(operands[1].Value)), int64(int32(operands[2].Value)), int64(int32(operands[3].Value))
	}
	if offset < 0 || count < 1 || count > 1 && stride < words*size {
		return nil, nil, r.damagedFrame("a region has a negative offset, no repetition, or repetitions that overlap")
	}
	masks := int(words+63) / 64
	if size == 0 || start.Value+offset+(count-1)*stride+words*size > math.MaxInt32 || masks > len(operands)-head {
		return nil, nil, r.damagedFrame("a region's size does not agree with its masks or its frame")
	}
	for m, mask := range operands[head : head+masks] {
		live := uint64(mask.Value)
		if mask.Kind != Constant || int64(64*m+bits.Len64(live)) > words {
			return nil, nil, r.damagedFrame("a mask is not a constant with a bit for each word")
		}
		if live != 0 {
			skipped := bits.TrailingZeros64(live)
			first := Location{Indirect, uint16(size), start.Register, start.Value + offset + size*int64(64*m+skipped)}
			runs = append(runs, Run{first, live >> skipped >> 1, count, stride})
		}
	}
	return runs, operands[head+masks:], nil
}

func (r *Record) damagedFrame(reason string) error {
	return diag.Errorf(r.Pos, "this frame record is damaged: %s", reason)
}
