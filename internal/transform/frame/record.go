package frame

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// docs/frame-roots.md describes the operands that are made here.

// mostOperands bounds those of the objects at one site. llc crashes on a call that has 32,768.
const mostOperands = 30000

// spelledRegions are some regions, and their operands if there will be statepoints.
type spelledRegions struct {
	regions  []gc.Region
	operands []ir.Value
}

func (fr *Frame) spell(regions []gc.Region) spelledRegions {
	spelled := spelledRegions{regions: regions}
	if fr.IsLinked {
		return spelled
	}
	for _, r := range regions {
		spelled.operands = r.AppendOperands(fr.f.Func, spelled.operands, fr.version)
	}
	return spelled
}

// describe makes the regions of the objects, in the first version of the record if that will do for all.
func (fr *Frame) describe(fixed [][]wordSet) error {
	always, scoped := regionsOf(slices.Concat(fixed...)), make([][]gc.Region, len(fr.Objects))
	fr.version = gc.VersionFor(always)
	for i, object := range fr.Objects {
		if object.isScoped {
			scoped[i] = regionsOf(addWords(nil, object.Memory, 0, object))
			fr.version = max(fr.version, gc.VersionFor(scoped[i]))
		}
	}
	fr.fixed, fr.scoped = fr.spell(always), fr.scoped[:0]
	for _, regions := range scoped {
		fr.scoped = append(fr.scoped, fr.spell(regions))
	}
	for site, call := range fr.Sites {
		operands := len(fr.fixed.operands)
		for _, i := range fr.aliveAt(site) {
			operands += len(fr.scoped[i].operands)
		}
		if operands > mostOperands {
			return fr.f.Errorf(call, "the stack objects at %s need %d operands in its frame record, and the limit is %d; give them lifetime markers, or keep them in the heap",
				fr.f.DescribeCall(call), operands, mostOperands)
		}
	}
	return nil
}

func (fr *Frame) aliveAt(site int) []int {
	if fr.alive == nil {
		return nil
	}
	return fr.alive[site]
}

// Version implements statepoint.Roots.
func (fr *Frame) Version() gc.RecordVersion { return fr.version }

// liveMasks returns the masks of a site, up to the last that has a bit set.
func (a *area) liveMasks(site int) []uint64 {
	masks := a.row(safepoints.Epoch(site + 1))
	for len(masks) > 0 && masks[len(masks)-1] == 0 {
		masks = masks[:len(masks)-1]
	}
	return masks
}

func (a *area) regionAt(site int) (_ gc.Region, isLive bool) {
	masks := a.liveMasks(site)
	return gc.Region{Start: a.memory, Offset: a.header, Count: 1, Words: int64(min(a.words, 64*len(masks))), Size: a.size, Live: masks}, len(masks) > 0
}

// AppendRegions implements statepoint.Roots.
func (fr *Frame) AppendRegions(record []ir.Value, site int) (_ []ir.Value, regions int) {
	for _, a := range fr.areas {
		if region, isLive := a.regionAt(site); isLive {
			record = region.AppendOperands(fr.f.Func, record, fr.version)
			regions++
		}
	}
	for _, i := range fr.aliveAt(site) {
		record, regions = append(record, fr.scoped[i].operands...), regions+len(fr.scoped[i].regions)
	}
	return append(record, fr.fixed.operands...), regions + len(fr.fixed.regions)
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
