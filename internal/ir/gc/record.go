package gc

// This file reads and writes the frame record of a statepoint, as docs/frame-roots.md describes it.

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const (
	frameMark = 0x727334676346 // "rs4gcF", above the version's 16 bits
	maskBits  = 64
)

// A RecordVersion says how a frame record spells its regions.
type RecordVersion uint16

// The versions. The first is written wherever it will do, since more runtimes read it.
const (
	PlainRegions    RecordVersion = 1
	RepeatedRegions RecordVersion = 2
)

// ID returns the id of a statepoint whose deopt operands start with a record of this version.
func (v RecordVersion) ID() int64 { return frameMark<<16 | int64(v) }

// A Record is a frame record, taken apart.
type Record struct {
	// ID is the id that the call would otherwise have, and Deopt its own deopt operands.
	ID      ir.Value
	Deopt   []ir.Value
	Regions []Region
}

// A Region is Words words of Size bytes each, Offset bytes from Start. They are there Count
// times, Stride bytes apart, and Live is the mask of each repetition.
type Region struct {
	Start                 ir.Value
	Offset, Count, Stride int64
	Words, Size           int64
	Live                  Mask
}

// End returns the distance from Start to the end of the last word.
func (r Region) End() int64 { return r.Offset + (r.Count-1)*r.Stride + r.Words*r.Size }

// VersionFor returns the first version that can spell the regions.
func VersionFor(regions []Region) RecordVersion {
	if slices.ContainsFunc(regions, func(r Region) bool { return r.Offset != 0 || r.Count != 1 }) {
		return RepeatedRegions
	}
	return PlainRegions
}

// AppendOperands spells the region.
func (r Region) AppendOperands(f *ir.Func, operands []ir.Value, version RecordVersion) []ir.Value {
	operands = append(operands, r.Start)
	if version == RepeatedRegions {
		operands = append(operands, f.Index(int(r.Offset)), f.Index(int(r.Count)), f.Index(int(r.Stride)))
	}
	operands = append(operands, f.Index(int(r.Words<<8|r.Size)))
	for _, mask := range r.Live {
		operands = append(operands, f.Int(ir.I64, int64(mask)))
	}
	return operands
}

// A Mask is a set of words, by index.
type Mask []uint64

// Has reports whether word i is in the set.
func (m Mask) Has(i int64) bool {
	return i >= 0 && i/maskBits < int64(len(m)) && m[i/maskBits]>>(i%maskBits)&1 != 0
}

// All yields the words in order.
func (m Mask) All() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for i, rest := range m {
			for ; rest != 0; rest &= rest - 1 {
				if !yield(int64(i*maskBits + bits.TrailingZeros64(rest))) {
					return
				}
			}
		}
	}
}

// HasRecord reports whether v is a statepoint whose id announces a frame record.
func HasRecord(f *ir.Func, v ir.Value) bool {
	if f.Intrinsic(v) != ir.GCStatepoint || len(f.CallArgs(v)) == 0 {
		return false
	}
	id, _ := f.IntValue(f.Arg(v, ir.StatepointID))
	return id>>16 == frameMark
}

var errShortRecord = errors.New("its deopt operands end too soon, or one of them should be a constant")

// ReadRecord takes apart the record of a statepoint that has one.
func ReadRecord(f *ir.Func, statepoint ir.Value) (Record, error) {
	id, _ := f.IntValue(f.Arg(statepoint, ir.StatepointID))
	version := RecordVersion(id)
	if version != PlainRegions && version != RepeatedRegions {
		return Record{}, fmt.Errorf("it is of version %d, and this release knows versions up to %d", version, RepeatedRegions)
	}
	operands, _ := f.Bundle(statepoint, "deopt")
	_, hasID := constantAt(f, operands, 0)
	count, hasCount := constantAt(f, operands, 1)
	switch {
	case !hasID || !hasCount:
		return Record{}, errShortRecord
	case count < 1:
		return Record{}, errors.New("it has no region")
	}
	record := Record{ID: operands[0], Deopt: operands[2:]}
	for range count {
		region, rest, err := readRegion(f, version, record.Deopt)
		if err != nil {
			return Record{}, err
		}
		record.Regions, record.Deopt = append(record.Regions, region), rest
	}
	return record, nil
}

// readRegion reads the region with which operands start, and returns the operands after it.
func readRegion(f *ir.Func, version RecordVersion, operands []ir.Value) (Region, []ir.Value, error) {
	taken, isWhole := 1, true
	next := func() int64 {
		value, isConstant := constantAt(f, operands, taken)
		taken, isWhole = taken+1, isWhole && isConstant
		return value
	}
	region := Region{Count: 1}
	if version == RepeatedRegions {
		region.Offset, region.Count, region.Stride = int64(int32(next())), int64(int32(next())), int64(int32(next()))
	}
	shape := uint32(next())
	region.Words, region.Size = int64(shape>>8), int64(shape&0xff)
	for first := int64(0); first < region.Words && isWhole; first += maskBits {
		mask := uint64(next())
		if first+int64(bits.Len64(mask)) > region.Words {
			return Region{}, nil, fmt.Errorf("its mask has bits beyond the %d words of %s", region.Words, f.Describe(operands[0]))
		}
		region.Live = append(region.Live, mask)
	}
	if !isWhole {
		return Region{}, nil, errShortRecord
	}
	region.Start = operands[0]
	if region.Offset < 0 || region.Count < 1 || region.Count > 1 && region.Stride < region.Words*region.Size {
		return Region{}, nil, fmt.Errorf("a region of %s has a negative offset, no repetition, or repetitions that overlap", f.Describe(region.Start))
	}
	return region, operands[taken:], nil
}

func constantAt(f *ir.Func, operands []ir.Value, i int) (int64, bool) {
	if i >= len(operands) {
		return 0, false
	}
	return f.IntValue(operands[i])
}
