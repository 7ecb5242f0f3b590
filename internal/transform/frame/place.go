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
	// coldest has, for each block, the coldest of its dominators whose end is in the epoch of its top, or 0.
	coldest []ir.Block
	loads   []plannedLoad
	// served has, for each need of the epoch at hand, the index of its load, or -1.
	served []int

	isLive dense.Set[safepoints.Epoch]
	live   liveRange
}

type plannedLoad struct{ before, value ir.Value }

// A liveRange says where a pointer waits in its slot.
type liveRange struct {
	// epochs are those that it is live into.
	epochs []safepoints.Epoch
	// departures are the last points in the epoch of its definition. Spills are those at which it last is in a register.
	departures, spills []ir.Value
}

func (fr *Frame) startPlacing() {
	f, p := fr.f, &fr.placer
	p.coldest = dense.Zeroed(p.coldest, f.NumBlocks())
	for _, b := range f.ReversePostorder()[1:] {
		parent := fr.dom.Parent(b)
		last := f.Last(parent)
		if fr.epochs.Before(last) != fr.epochs.Before(f.First(b)) {
			continue
		}
		p.coldest[b] = fr.coldestAtEnd(parent)
		if !f.CanPrecede(f.Last(p.coldest[b])) {
			p.coldest[b] = 0
		}
	}
}

// hoisted returns the coldest point of its epoch that dominates an instruction.
func (fr *Frame) hoisted(before ir.Value) ir.Value {
	f, b := fr.f, fr.f.BlockOf(before)
	colder := fr.placer.coldest[b]
	if colder == 0 || fr.frequencies.Of(colder) >= fr.frequencies.Of(b) || fr.epochs.Before(f.Last(colder)) != fr.epochs.Before(before) {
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

// planLoads finds the loads that serve the needs of one epoch, and returns their cost.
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
	if fr.epochs.Before(shared) != needs[0].epoch || !f.CanPrecede(shared) || fr.cost(f.BlockOf(shared)) >= cost {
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
	for run := range eachEpoch(needs) {
		if epoch := run[0].epoch; fr.carrier.isCarried.Has(epoch) {
			for _, n := range run {
				fr.supply(n, fr.carrier.phis.Get(epoch))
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

// findLiveRange walks back from the needs to the epoch of the definition.
func (fr *Frame) findLiveRange(v ir.Value, needs []need) *liveRange {
	f, p, born := fr.f, &fr.placer, fr.epochs.Of(v)
	live := &p.live
	*live = liveRange{live.epochs[:0], live.departures[:0], live.spills[:0]}
	p.isLive.Reset(fr.epochs.Len())
	for _, n := range needs {
		if n.kind != inDebugger && p.isLive.Add(n.epoch) {
			live.epochs = append(live.epochs, n.epoch)
		}
	}
	for i := 0; i < len(live.epochs); i++ {
		epoch := live.epochs[i]
		arrive := func(from safepoints.Epoch, point ir.Value) {
			if from == born {
				live.departures = append(live.departures, point)
			} else if p.isLive.Add(from) {
				live.epochs = append(live.epochs, from)
			}
			if (from == born || fr.carrier.isCarried.Has(from)) && !fr.carrier.isCarried.Has(epoch) {
				live.spills = append(live.spills, point)
			}
		}
		b := fr.epochs.Join(epoch)
		if b == 0 {
			call := fr.epochs.Witness(epoch)
			arrive(fr.epochs.Before(call), call)
			continue
		}
		for _, pred := range f.Preds(b) {
			arrive(fr.epochs.Closing(pred), f.Last(pred))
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
			if epoch := fr.epochs.Before(point); epoch != fr.epochs.Of(v) {
				store(fr.carrier.phis.Get(epoch), point)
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
