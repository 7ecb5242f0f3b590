package gc

// This file reads the frame record of a statepoint, as docs/frame-record.md describes it.

import (
	"errors"
	"fmt"
	"iter"
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const (
	frameMark    = 0x727334676346 // "rs4gcF", above the version's 16 bits
	frameVersion = 1
	maskBits     = 64
)

// A Record is a frame record, taken apart.
type Record struct {
	// ID is the id that the call would otherwise have, and Deopt its own deopt operands.
	ID      ir.Value
	Deopt   []ir.Value
	Regions []Region
}

// A Region is a run of words of Size bytes each.
type Region struct {
	Start       ir.Value
	Words, Size int64
	Live        Mask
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
	if id, _ := f.IntValue(f.Arg(statepoint, ir.StatepointID)); uint16(id) != frameVersion {
		return Record{}, fmt.Errorf("it is of version %d, and this release knows version %d", uint16(id), frameVersion)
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
		region, err := readRegion(f, record.Deopt)
		if err != nil {
			return Record{}, err
		}
		record.Regions, record.Deopt = append(record.Regions, region), record.Deopt[2+len(region.Live):]
	}
	return record, nil
}

func readRegion(f *ir.Func, operands []ir.Value) (Region, error) {
	shape, hasShape := constantAt(f, operands, 1)
	if !hasShape {
		return Region{}, errShortRecord
	}
	region := Region{Start: operands[0], Words: int64(uint32(shape) >> 8), Size: shape & 0xff}
	for first := int64(0); first < region.Words; first += maskBits {
		mask, hasMask := constantAt(f, operands, 2+len(region.Live))
		if !hasMask {
			return Region{}, errShortRecord
		}
		if first+int64(bits.Len64(uint64(mask))) > region.Words {
			return Region{}, fmt.Errorf("its mask has bits beyond the %d words of %s", region.Words, f.Describe(region.Start))
		}
		region.Live = append(region.Live, uint64(mask))
	}
	return region, nil
}

func constantAt(f *ir.Func, operands []ir.Value, i int) (int64, bool) {
	if i >= len(operands) {
		return 0, false
	}
	return f.IntValue(operands[i])
}
