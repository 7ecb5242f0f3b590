package frame

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// docs/frame-record.md describes the operands that are made here.

func appendRegion(f *ir.Func, record []ir.Value, memory ir.Value, words int, size int64, masks []uint64) []ir.Value {
	record = append(record, memory, f.Index(words<<8|int(size)))
	for _, mask := range masks {
		record = append(record, f.Int(ir.I64, int64(mask)))
	}
	return record
}

// describe makes a region for each width of pointer in each object.
func (fr *Frame) describe(objects []Object) {
	fr.fixed, fr.fixedCount = nil, 0
	for _, object := range objects {
		for rest := slices.Clone(object.Words); len(rest) > 0; fr.fixedCount++ {
			size, words := rest[0].Size, 0
			var masks []uint64
			for _, word := range rest {
				if index := int(word.Offset / size); word.Size == size {
					words, masks = index+1, dense.Extend(masks, index/64+1)
					masks[index/64] |= 1 << (index % 64)
				}
			}
			fr.fixed = appendRegion(fr.f.Func, fr.fixed, object.Memory, words, size, masks)
			rest = slices.DeleteFunc(rest, func(word slots.Cell) bool { return word.Size == size })
		}
	}
}

// liveMasks returns the masks of a site, up to the last that has a bit set.
func (a *area) liveMasks(site int) []uint64 {
	masks := a.row(safepoints.Epoch(site + 1))
	for len(masks) > 0 && masks[len(masks)-1] == 0 {
		masks = masks[:len(masks)-1]
	}
	return masks
}

// AppendRegions implements statepoint.Roots.
func (fr *Frame) AppendRegions(record []ir.Value, site int) (_ []ir.Value, regions int) {
	for _, a := range fr.areas {
		if masks := a.liveMasks(site); len(masks) > 0 {
			record = appendRegion(fr.f.Func, record, a.memory, min(a.words, 64*len(masks)), a.size, masks)
			regions++
		}
	}
	return append(record, fr.fixed...), regions + fr.fixedCount
}

// Listed implements statepoint.Roots. The runtime must be given the new value of each deopt operand.
func (fr *Frame) Listed(site int) (listed []ir.Value) {
	if len(fr.shown) == 0 {
		return nil
	}
	f, call := fr.f, fr.Sites[site]
	isListed := map[ir.Value]bool{}
	for _, shown := range fr.shown[site] {
		for _, v := range [...]ir.Value{f.Arg(call, shown.operand), shown.base} {
			if shown.operand < len(f.CallArgs(call)) || f.Op(shown.base).IsConstant() || isListed[v] {
				continue
			}
			isListed[v], listed = true, append(listed, v)
		}
	}
	return listed
}

type shownOperand struct {
	site    int
	operand ir.Value
}

// indexShown must wait until the operands have been given their loads.
func (fr *Frame) indexShown() {
	fr.shownBases = map[shownOperand]ir.Value{}
	for site, all := range fr.shown {
		for _, shown := range slices.Backward(all) {
			fr.shownBases[shownOperand{site, fr.f.Arg(fr.Sites[site], shown.operand)}] = shown.base
		}
	}
}

// BaseOf implements statepoint.Roots.
func (fr *Frame) BaseOf(site int, v ir.Value) ir.Value {
	if fr.f.Op(v).IsConstant() {
		return 0
	}
	return cmp.Or(fr.shownBases[shownOperand{site, v}], v)
}
