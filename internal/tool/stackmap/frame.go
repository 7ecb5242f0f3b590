package stackmap

// Frame records, which docs/frame-record.md specifies.

import (
	"math"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	frameMark    = 0x727334676346 // "rs4gcF", above the version's 16 bits
	frameVersion = 1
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

// Expanded returns the ordinary record that a frame record stands for: its own id and
// deopt values, and a pair for each live word. Any other record stands for itself.
func (r *Record) Expanded() (Record, error) {
	if !r.IsFrame() {
		return *r, nil
	}
	if version := uint16(r.ID); version != frameVersion {
		return Record{}, diag.Errorf(r.Pos, "this frame record has version %d, and this rs4gc reads version %d; use a later release", version, frameVersion)
	}
	s, ok := r.Statepoint()
	if !ok {
		return Record{}, r.damagedFrame("its locations are not those of a statepoint")
	}
	if len(s.Deopt) < 2 || s.Deopt[0].Kind != Constant || !s.Deopt[1].isCount(len(s.Deopt)) || s.Deopt[1].Value == 0 {
		return Record{}, r.damagedFrame("it does not start with an id and a number of regions")
	}
	expanded := *r
	expanded.ID = uint64(s.Deopt[0].Value)
	var words []Pair
	rest := s.Deopt[2:]
	for range s.Deopt[1].Value {
		var err error
		words, rest, err = r.appendRegion(words, rest)
		if err != nil {
			return Record{}, err
		}
	}
	s.Deopt, s.Pairs = rest, append(words, s.Pairs...)
	expanded.Locations = s.Locations()
	return expanded, nil
}

// appendRegion appends the live words of the region with which operands start, and returns the operands after it.
func (r *Record) appendRegion(pairs []Pair, operands []Location) ([]Pair, []Location, error) {
	if len(operands) < 2 || operands[0].Kind != Direct || operands[1].Kind != Constant {
		return nil, nil, r.damagedFrame("a region does not start with a fixed place in the frame and a size")
	}
	start, shape := operands[0], uint32(operands[1].Value)
	words, size := int64(shape>>8), int64(shape&0xff)
	masks := int(words+63) / 64
	if size == 0 || start.Value+words*size > math.MaxInt32 || masks > len(operands)-2 {
		return nil, nil, r.damagedFrame("a region's size does not agree with its masks or its frame")
	}
	for m, mask := range operands[2 : 2+masks] {
		live := uint64(mask.Value)
		if mask.Kind != Constant || int64(64*m+bits.Len64(live)) > words {
			return nil, nil, r.damagedFrame("a mask is not a constant with a bit for each word")
		}
		for ; live != 0; live &= live - 1 {
			word := Location{Indirect, uint16(size), start.Register, start.Value + size*int64(64*m+bits.TrailingZeros64(live))}
			pairs = append(pairs, Pair{word, word})
		}
	}
	return pairs, operands[2+masks:], nil
}

func (r *Record) damagedFrame(reason string) error {
	return diag.Errorf(r.Pos, "this frame record is damaged: %s", reason)
}
