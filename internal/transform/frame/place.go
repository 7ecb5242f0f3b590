package frame

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// mostClimb bounds a walk up the dominator tree. Past it a simpler place is taken.
const mostClimb = 64

type placer struct {
	// coldest has, for each block, the coldest of its dominators whose end is in the era of its top, or 0.
	coldest []ir.Block
	loads   []plannedLoad
	// served has, for each need of the era at hand, the index of its load, or -1.
	served []int

	isLive dense.Set[safepoints.Era]
	live   liveRange
}

type plannedLoad struct{ before, value ir.Value }

// A liveRange says where a pointer waits in its slot.
type liveRange struct {
	// eras are those that it is live into.
	eras []safepoints.Era
	// departures are the last points in the era of its definition. Spills are those at which it last is in a register.
	departures, spills []ir.Value
}

func (fr *Frame) startPlacing() {
	f, p := fr.f, &fr.placer
	p.coldest = dense.Zeroed(p.coldest, f.NumBlocks())
	for _, b := range f.ReversePostorder()[1:] {
		parent := fr.dom.Parent(b)
		last := f.Last(parent)
		if fr.eras.Before(last) != fr.eras.Before(f.First(b)) {
			continue
		}
		p.coldest[b] = fr.coldestAtEnd(parent)
		if !f.CanPrecede(f.Last(p.coldest[b])) {
			p.coldest[b] = 0
		}
	}
}

// hoisted returns the coldest point of its era that dominates an instruction.
func (fr *Frame) hoisted(before ir.Value) ir.Value {
	f, b := fr.f, fr.f.BlockOf(before)
	colder := fr.placer.coldest[b]
	if colder == 0 || fr.frequencies.Of(colder) >= fr.frequencies.Of(b) || fr.eras.Before(f.Last(colder)) != fr.eras.Before(before) {
		return before
	}
	return f.Last(colder)
}

func (fr *Frame) coldestAtEnd(b ir.Block) ir.Block { return fr.f.BlockOf(fr.hoisted(fr.f.Last(b))) }

// commonDominator returns 0 if it lies too far above a.
func (fr *Frame) commonDominator(a, b ir.Block) ir.Block {
	for range mostClimb {
		if a == 0 || fr.dom.Dominates(a, b) {
			return a
		}
		a = fr.dom.Parent(a)
	}
	return 0
}

// planLoads finds the loads that serve the needs of one era, and returns their cost.
func (fr *Frame) planLoads(needs []need) (cost float64) {
	f, p := fr.f, &fr.placer
	p.loads, p.served = p.loads[:0], p.served[:0]
	blockOf := func(load int) ir.Block { return f.BlockOf(p.loads[load].before) }
	var common ir.Block
	for _, n := range needs {
		// In this order, no load but the last can dominate a need.
		load := len(p.loads) - 1
		if load >= 0 && !fr.dom.Dominates(blockOf(load), f.BlockOf(n.before)) {
			load = -1
		}
		if load < 0 && n.isLoaded() {
			load, p.loads = len(p.loads), append(p.loads, plannedLoad{before: fr.hoisted(n.before)})
			cost += fr.cost(blockOf(load))
			if load == 0 {
				common = blockOf(load)
			}
			common = fr.commonDominator(common, blockOf(load))
		}
		p.served = append(p.served, load)
	}
	if len(p.loads) < 2 || common == 0 || common == blockOf(0) {
		return cost
	}
	// One load above them all may be cheaper.
	shared := fr.hoisted(f.Last(common))
	if fr.eras.Before(shared) != needs[0].era || !f.CanPrecede(shared) || fr.cost(f.BlockOf(shared)) >= cost {
		return cost
	}
	p.loads = append(p.loads[:0], plannedLoad{before: shared})
	for i, load := range p.served {
		p.served[i] = min(load, 0)
	}
	return fr.cost(f.BlockOf(shared))
}

func (fr *Frame) placeLoads(v ir.Value, at slot, needs []need) {
	f, p := fr.f, &fr.placer
	for run := range eachEra(needs) {
		if era := run[0].era; fr.carrier.isCarried.Has(era) {
			for _, n := range run {
				fr.supply(n, fr.carrier.phis.Get(era))
			}
			continue
		}
		fr.planLoads(run)
		for i := range p.loads {
			load := f.LoadAt(p.loads[i].before, at.memory, at.offset, f.Type(v), at.align)
			f.SetFlags(load, at.flags)
			f.NameAfter(load, v, ".reloaded", "")
			fr.Loads = append(fr.Loads, load)
			p.loads[i].value, fr.Copies = load, append(fr.Copies, ssarepair.Definition{Variable: v, Value: load})
		}
		for i, n := range run {
			if p.served[i] >= 0 {
				fr.supply(n, p.loads[p.served[i]].value)
			}
		}
	}
}

func (fr *Frame) supply(n need, value ir.Value) {
	switch n.kind {
	case asOperand, inDebugger:
		fr.f.SetArg(n.use.User, int(n.use.Index), value)
	case asBase:
		fr.shown[int(n.use.User)][n.use.Index].base = value
	}
}

// findLiveRange walks back from the needs to the era of the definition.
func (fr *Frame) findLiveRange(v ir.Value, needs []need) *liveRange {
	f, p, born := fr.f, &fr.placer, fr.eras.Of(v)
	live := &p.live
	*live = liveRange{live.eras[:0], live.departures[:0], live.spills[:0]}
	p.isLive.Reset(fr.eras.Len())
	for _, n := range needs {
		if n.kind != inDebugger && p.isLive.Add(n.era) {
			live.eras = append(live.eras, n.era)
		}
	}
	for i := 0; i < len(live.eras); i++ {
		era := live.eras[i]
		arrive := func(from safepoints.Era, point ir.Value) {
			if from == born {
				live.departures = append(live.departures, point)
			} else if p.isLive.Add(from) {
				live.eras = append(live.eras, from)
			}
			if (from == born || fr.carrier.isCarried.Has(from)) && !fr.carrier.isCarried.Has(era) {
				live.spills = append(live.spills, point)
			}
		}
		b := fr.eras.Join(era)
		if b == 0 {
			call := fr.eras.Witness(era)
			arrive(fr.eras.Before(call), call)
			continue
		}
		for _, pred := range f.Preds(b) {
			arrive(fr.eras.Closing(pred), f.Last(pred))
		}
	}
	return live
}

// placeStores stores v once, above all its departures, or else at each spill if that is cheaper.
func (fr *Frame) placeStores(v ir.Value, at slot, live *liveRange) error {
	f := fr.f
	once, onceCost := fr.pointAbove(v, live.departures), math.Inf(1)
	if once != 0 {
		onceCost = fr.cost(f.BlockOf(once))
	}
	slices.Sort(live.spills)
	spills, spillCost := slices.Compact(live.spills), 0.0
	for _, point := range spills {
		spillCost += fr.cost(f.BlockOf(point))
		if !f.CanPrecede(point) {
			spillCost = math.Inf(1)
		}
	}
	store := func(value, before ir.Value) {
		made := f.StoreAt(before, at.memory, at.offset, value, at.align)
		f.SetFlags(made, at.flags)
		fr.Stores = append(fr.Stores, made)
	}
	switch {
	case spillCost < onceCost:
		for _, point := range spills {
			if era := fr.eras.Before(point); era != fr.eras.Of(v) {
				store(fr.carrier.phis.Get(era), point)
			} else {
				store(v, point)
			}
		}
	case once != 0:
		store(v, once)
	default:
		return f.Errorf(v, "%s is live across a safepoint, and there is no place at which to store it in the frame; copy it at the top of each destination", f.Describe(v))
	}
	return nil
}

// pointAbove returns the coldest point between the definition of v and all the given ones, or 0 if
// there is none. Of equals it takes the earliest, which frees a register soonest.
func (fr *Frame) pointAbove(v ir.Value, points []ir.Value) ir.Value {
	f, best := fr.f, fr.start
	if f.Op(v) != ir.OpParam {
		best = f.PointAfter(v)
	}
	if best == 0 {
		return 0
	}
	top := f.BlockOf(best)
	var common ir.Block
	for i, point := range points {
		if !fr.dom.Dominates(top, f.BlockOf(point)) {
			return 0
		}
		if i == 0 {
			common = f.BlockOf(point)
		}
		common = fr.commonDominator(common, f.BlockOf(point))
	}
	least := fr.frequencies.Of(top)
	for climbed := 0; common != 0 && common != top && climbed < mostClimb; climbed++ {
		if point := f.InsertionPoint(common); point != 0 && fr.frequencies.Of(common) < least {
			best, least = point, fr.frequencies.Of(common)
		}
		common = fr.dom.Parent(common)
	}
	return best
}
