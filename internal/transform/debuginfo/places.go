package debuginfo

import (
	"cmp"
	"slices"
	"sort"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Roots says where a form of roots keeps pointers.
type Roots struct {
	// OriginalOf returns the pointer that a relocate, a clone, a phi or a load stands for, or 0.
	OriginalOf func(ir.Value) ir.Value
	// Stores and Loads are those of frame slots. A pointer has one slot. That is its own from a store to the end of the
	// epoch, and throughout each later epoch from which a load or a call that holds it can be reached.
	Stores, Loads []ir.Value
	Held          []Hold
}

// A Hold says that a pointer waits in its slot during a call, though it may never be loaded.
type Hold struct{ Pointer, Call ir.Value }

// A place is a value, or the memory at an offset from one.
type place struct {
	value    ir.Value
	isMemory bool
	offset   int64
}

var (
	nowhere = place{}
	// unsettled stands for different places on different paths.
	unsettled = place{value: -1}
)

// mostCopies bounds the copies of a pointer that are looked at in one epoch.
const mostCopies = 8

// A pointerCopy is an instruction that gives a pointer a new place.
type pointerCopy struct {
	epoch safepoints.Epoch
	instr ir.Value
	// ready is the instruction before which to say so.
	ready ir.Value
}

// A slotUse says where a pointer that has a slot waits in it.
type slotUse struct {
	slot place
	// epochs start as those in which it is needed, and are completed and sorted when first asked for.
	epochs     []safepoints.Epoch
	isComplete bool
}

// epochPlaces are those of one pointer in one epoch. The slot is nowhere unless it holds the pointer from the start.
type epochPlaces struct {
	pointer ir.Value
	copies  []pointerCopy
	slot    place
}

type places struct {
	*follower
	roots  Roots
	copies dense.Groups[ir.Value, pointerCopy]
	slots  dense.Table[ir.Value, *slotUse]
	isLive dense.Set[safepoints.Epoch]
	// recent has, by epoch, what was last asked for. Many variables share a pointer.
	recent []epochPlaces
}

func (p *places) reset(w *follower, roots Roots) {
	f := w.f
	p.follower, p.roots, p.recent = w, roots, dense.Zeroed(p.recent, w.epochs.Len())
	p.slots.Reset(f.NumValues())
	p.copies.Reset()
	for _, store := range roots.Stores {
		v := p.originalOf(f.Arg(store, 0))
		p.copies.Add(v, pointerCopy{w.epochs.Of(store), store, f.Next(store)})
		w.blocks[f.BlockOf(store)].hasCopies = true
		memory, offset := startOf(f.Func, f.Arg(store, 1))
		p.slots.Set(v, &slotUse{slot: place{memory, true, offset}})
	}
	need := func(v ir.Value, epoch safepoints.Epoch) {
		if use := p.slots.Get(p.originalOf(v)); use != nil {
			use.epochs = append(use.epochs, epoch)
		}
	}
	for _, load := range roots.Loads {
		need(load, w.epochs.Of(load))
	}
	for _, hold := range roots.Held {
		need(hold.Pointer, w.epochs.Of(hold.Call))
	}
	for _, b := range f.ReversePostorder() {
		p.addCopies(b)
	}
	p.copies.Finish(f.NumValues())
	for v := range ir.Value(f.NumValues()) {
		if copies := p.copies.Of(v); len(copies) > 1 {
			slices.SortFunc(copies, func(a, b pointerCopy) int {
				return cmp.Or(cmp.Compare(a.epoch, b.epoch), cmp.Compare(w.positions[a.instr], w.positions[b.instr]))
			})
		}
	}
}

// addCopies leaves loads out, since a slot outlasts a register.
func (p *places) addCopies(b ir.Block) {
	f, ready := p.f, ir.Value(0)
	for v := f.Last(b); v != 0; v = f.Prev(v) {
		if original := p.originalOf(v); original != v && f.Op(v) != ir.OpLoad {
			if f.Op(v) == ir.OpPhi {
				ready = p.blocks[b].top
			} else {
				p.blocks[b].hasCopies = true
			}
			p.copies.Add(original, pointerCopy{p.epochs.Of(v), v, ready})
		}
		if f.Intrinsic(v) != ir.GCRelocate {
			ready = v
		}
	}
}

func (p *places) originalOf(v ir.Value) ir.Value {
	if p.roots.OriginalOf == nil {
		return v
	}
	return cmp.Or(p.roots.OriginalOf(v), v)
}

// isGoodAt reports whether a value is defined on every path to a position, with no collection between.
func (p *places) isGoodAt(v ir.Value, epoch safepoints.Epoch, b ir.Block, at position) bool {
	f := p.f
	return p.epochs.Of(v) == epoch && f.Op(v) != ir.OpInvalid && p.positions[v] < at && f.Dominators().Dominates(f.DefiningBlock(v), b)
}

// before returns the place of a source's pointer just before a position. If it got there within the epoch, ready follows that.
func (p *places) before(source *assignment, epoch safepoints.Epoch, b ir.Block, at position) (_ place, ready ir.Value) {
	switch {
	case source == nil || source.pointer == 0 && source.epoch != epoch:
		return nowhere, 0
	case source.pointer == 0:
		return place{value: source.instr}, 0
	}
	v, known := source.pointer, p.in(source.pointer, epoch)
	for _, c := range slices.Backward(known.copies) {
		switch {
		case !p.isGoodAt(c.instr, epoch, b, at):
		case p.f.Op(c.instr) == ir.OpStore:
			return p.slots.Get(v).slot, c.ready
		default:
			return place{value: c.instr}, c.ready
		}
	}
	if p.isGoodAt(v, epoch, b, at) {
		return place{value: v}, 0
	}
	return known.slot, 0
}

// during returns the slot of a source's pointer if it waits there as an epoch begins, and so during the call that begins it.
func (p *places) during(source *assignment, epoch safepoints.Epoch) place {
	if source == nil || source.pointer == 0 {
		return nowhere
	}
	return p.in(source.pointer, epoch).slot
}

func (p *places) in(v ir.Value, epoch safepoints.Epoch) *epochPlaces {
	known := &p.recent[epoch]
	if known.pointer == v {
		return known
	}
	copies := p.copies.Of(v)
	first := sort.Search(len(copies), func(i int) bool { return copies[i].epoch >= epoch })
	end := first
	for end < min(len(copies), first+mostCopies) && copies[end].epoch == epoch {
		end++
	}
	*known = epochPlaces{pointer: v, copies: copies[first:end]}
	if use := p.slots.Get(v); use != nil {
		if !use.isComplete {
			p.complete(use, p.epochs.Of(v))
		}
		if _, isWaiting := slices.BinarySearch(use.epochs, epoch); isWaiting {
			known.slot = use.slot
		}
	}
	return known
}

// complete walks back to the epoch of the definition, as placing the slot has done.
func (p *places) complete(use *slotUse, born safepoints.Epoch) {
	p.isLive.Reset(p.epochs.Len())
	p.isLive.Add(born)
	live := p.isLive.AppendNew(nil, use.epochs)
	arrive := func(from safepoints.Epoch) {
		if p.isLive.Add(from) {
			live = append(live, from)
		}
	}
	for i := 0; i < len(live); i++ {
		b := p.epochs.Join(live[i])
		if b == 0 {
			arrive(p.epochs.Before(p.epochs.Witness(live[i])))
			continue
		}
		for _, pred := range p.f.Preds(b) {
			arrive(p.epochs.Closing(pred))
		}
	}
	slices.Sort(live)
	use.epochs, use.isComplete = live, true
}

// describe returns the source as it must read while its pointer is in a place.
func (p *places) describe(source *assignment, at place) record {
	f, r := p.f, source.record
	if at == nowhere {
		return r.unknown(f.Func)
	}
	for i, v := range source.operands {
		if p.originalOf(v) != source.pointer {
			continue
		}
		var steps []string
		if at.isMemory {
			steps = load(at.offset)
			// As a last step it only says where the variable is. Before others it reads as much as an address has.
			if layout := f.Module.Layout; len(r.steps) > 0 && layout.StoreSize(f.Type(v)) < layout.StoreSize(ir.Ptr) {
				steps = append(plus(at.offset), "DW_OP_deref_size", strconv.FormatUint(layout.StoreSize(f.Type(v)), 10))
			}
		}
		r = r.with(f.Func, i, at.value, steps)
	}
	return r
}

// startOf strips casts and constant offsets from an address. llc finds a frame slot only by its alloca.
func startOf(f *ir.Func, address ir.Value) (_ ir.Value, offset int64) {
	for depth := 0; depth < deepest && !f.Type(address).IsVector(); depth++ {
		switch f.Op(address) {
		case ir.OpGEP:
			added, isConstant := f.ConstantOffset(address)
			if !isConstant {
				return address, offset
			}
			offset += added
		case ir.OpBitCast:
		default:
			return address, offset
		}
		address = f.Arg(address, 0)
	}
	return address, offset
}
