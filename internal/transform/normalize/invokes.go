package normalize

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An invoke's relocates go at the top of its successors, so each must be the
// invoke's alone. A shared normal destination gets a new block on the edge.
// A shared landing pad is split into two pads that jump to it: one for this
// invoke and one for the rest, which the next invoke splits in turn.
//
// Done naively, each split moves every remaining edge and phi entry. Here the
// remaining ones wait in a sharedPad and are moved once, at the end.

type invokeSplitter struct {
	f *ir.Func
	// incoming counts the edges into each block as they were before any split.
	incoming dense.Table[ir.Block, int32]
	joins    map[ir.Block][]*entryList // for each phi of a shared normal destination
	pads     map[ir.Block]*sharedPad
	order    []*sharedPad
}

// An entryList has the entries of a phi, in the order that LLVM's edits would leave them.
type entryList struct {
	phi      ir.Value
	position map[ir.Block]int
	// The rest is for landing pads, where each split reverses the entries that remain.
	entries    []phiEntry
	namesake   ir.Value
	first, end int
	reversed   bool
	counts     map[valueKey]int
}

type phiEntry struct {
	value ir.Value
	from  ir.Block
}

// A valueKey is equal for equal constants.
type valueKey struct {
	local   ir.Value
	literal string
}

type sharedPad struct {
	original ir.Block
	// rest is the pad of the invokes that have none of their own yet.
	rest      ir.Block
	invokes   []ir.Value // newest edge first
	remaining int
	splits    int
	phis      []*entryList
	isUsed    bool // the landingpad's value
}

// IsolateInvokes gives each invoke among the sites successors of its own.
func IsolateInvokes(f *ir.Func, sites []ir.Value) {
	if !slices.ContainsFunc(sites, func(site ir.Value) bool { return f.Op(site) == ir.OpInvoke }) {
		return
	}
	r := ir.Scratch[invokeSplitter](f)
	r.f = f
	r.findSharedSuccessors(sites)
	for _, site := range sites {
		if f.Op(site) != ir.OpInvoke {
			continue
		}
		if normal := f.Targets(site)[0]; r.incoming.Get(normal) > 1 {
			r.isolateNormalEdge(site, r.joins[normal])
		} else {
			foldPhis(f, normal)
		}
		unwind := f.Targets(site)[1]
		if pad := r.pads[unwind]; pad != nil {
			r.splitPad(pad, site)
		} else if r.incoming.Get(unwind) == 1 {
			foldPhis(f, unwind)
		}
	}
	for _, pad := range r.order {
		r.finishPad(pad)
	}
	f.ApplyReplacements()
}

func (r *invokeSplitter) findSharedSuccessors(sites []ir.Value) {
	f := r.f
	r.incoming.Reset(f.NumBlocks())
	r.joins, r.pads, r.order = map[ir.Block][]*entryList{}, map[ir.Block]*sharedPad{}, r.order[:0]
	var useCounts []int32
	for _, site := range sites {
		for i, succ := range f.Targets(site) {
			preds := f.Preds(succ)
			if r.incoming.Get(succ) != 0 {
				continue
			}
			r.incoming.Set(succ, int32(len(preds)))
			switch {
			case len(preds) == 1:
			case i == 0:
				r.joins[succ] = r.entryLists(succ)
			case f.Op(f.FirstNonPhi(succ)) == ir.OpLandingPad: // a funclet pad cannot be split
				if useCounts == nil {
					useCounts = f.UseCounts()
				}
				pad := &sharedPad{original: succ, rest: succ, remaining: len(preds), phis: r.entryLists(succ), isUsed: useCounts[f.FirstNonPhi(succ)] > 0}
				for _, pred := range preds {
					pad.invokes = append(pad.invokes, f.Last(pred))
				}
				r.pads[succ], r.order = pad, append(r.order, pad)
			}
		}
	}
}

func (r *invokeSplitter) entryLists(b ir.Block) (lists []*entryList) {
	for phi := range r.f.Phis(b) {
		list := &entryList{phi: phi, position: map[ir.Block]int{}}
		for i, from := range r.f.Targets(phi) {
			list.position[from] = i
		}
		lists = append(lists, list)
	}
	return lists
}

// isolateNormalEdge splits the edge, and moves its entry in each phi to the end.
func (r *invokeSplitter) isolateNormalEdge(invoke ir.Value, phis []*entryList) {
	f, from, added := r.f, r.f.BlockOf(invoke), r.f.SplitNormalEdge(invoke)
	for _, list := range phis {
		i, last := list.position[from], len(f.Args(list.phi))-1
		list.position[f.Targets(list.phi)[last]] = i
		f.SwapIncoming(list.phi, i, last)
		f.SetTarget(list.phi, last, added)
	}
}

func (r *invokeSplitter) splitPad(pad *sharedPad, invoke ir.Value) {
	f, join := r.f, pad.rest
	if pad.remaining == 1 {
		f.SetTarget(invoke, 1, join)
		return
	}
	namesake := join
	if pad.splits >= fullyNamedSplits {
		namesake = pad.original
	}
	own := f.NewBlockBefore(join, namesake, "")
	f.SetTarget(invoke, 1, own)
	rest := f.NewBlockBefore(join, namesake, ".split-lp")
	pad.phis = slices.DeleteFunc(pad.phis, func(list *entryList) bool {
		return !r.splitPadPhi(pad, list, f.BlockOf(invoke), own, rest)
	})

	landingPad := f.FirstNonPhi(join)
	ownPad, restPad := f.Clone(landingPad), f.Clone(landingPad)
	f.SetName(ownPad, "lpad")
	f.InsertBefore(ownPad, f.Last(own))
	f.SetName(restPad, "lpad.split-lp")
	f.InsertBefore(restPad, f.Last(rest))
	if pad.isUsed {
		merged := f.Emit(landingPad, ir.OpPhi, f.Type(landingPad), ownPad, restPad)
		f.SetTargets(merged, own, rest)
		f.SetAttachments(merged)
		f.SetName(merged, "lpad.phi")
		f.Replace(landingPad, merged)
	} else {
		f.Discard(landingPad)
	}
	pad.rest, pad.remaining, pad.splits = rest, pad.remaining-1, pad.splits+1
}

// fullyNamedSplits is how many times a suffix piles up on a name, as in LLVM.
// Beyond it the names would make the output quadratic.
const fullyNamedSplits = 24

// splitPadPhi makes a phi merge the two new pads. It reports whether the rest need a phi of their own.
func (r *invokeSplitter) splitPadPhi(pad *sharedPad, list *entryList, from, own, rest ir.Block) bool {
	f, phi := r.f, list.phi
	if list.entries == nil {
		list.end, list.counts = len(f.Args(phi)), map[valueKey]int{}
		for i, value := range f.Args(phi) {
			value = f.Resolve(value)
			list.entries = append(list.entries, phiEntry{value, f.Targets(phi)[i]})
			list.counts[r.keyOf(value)]++
		}
	}
	ownValue := list.take(from)
	key := r.keyOf(ownValue)
	list.counts[key]--
	if list.counts[key] == 0 {
		delete(list.counts, key)
	}
	restValue := list.entries[list.first].value
	if len(list.counts) > 1 {
		restValue = f.Emit(f.Last(rest), ir.OpPhi, f.Type(phi))
		f.SetAttachments(restValue)
		if pad.splits < fullyNamedSplits {
			list.namesake = phi
		}
		f.NameAfter(restValue, list.namesake, ".ph", ".ph")
		list.phi = restValue
	}
	f.SetArgs(phi, ownValue, restValue)
	f.SetTargets(phi, own, rest)
	return len(list.counts) > 1
}

func (r *invokeSplitter) keyOf(v ir.Value) valueKey {
	if r.f.Op(v).IsConstant() {
		return valueKey{literal: r.f.Literal(v)}
	}
	return valueKey{local: v}
}

// take removes the entry from a block, puts the last in its place, and reverses the list.
func (l *entryList) take(from ir.Block) ir.Value {
	i, last := l.position[from], l.end-1
	if l.reversed {
		last = l.first
		l.first++
	} else {
		l.end--
	}
	taken := l.entries[i].value
	l.entries[i], l.position[l.entries[last].from] = l.entries[last], i
	l.reversed = !l.reversed
	return taken
}

// finishPad moves the invokes that are not safepoints, and their phi entries, to the last pad.
func (r *invokeSplitter) finishPad(pad *sharedPad) {
	f := r.f
	if pad.splits%2 == 0 {
		slices.Reverse(pad.invokes)
	}
	for _, invoke := range pad.invokes {
		if f.Targets(invoke)[1] == pad.original {
			f.SetTarget(invoke, 1, pad.rest)
		}
	}
	for _, list := range pad.phis {
		entries := list.entries[list.first:list.end]
		if list.reversed {
			slices.Reverse(entries)
		}
		values, blocks := make([]ir.Value, len(entries)), make([]ir.Block, len(entries))
		for i, entry := range entries {
			values[i], blocks[i] = entry.value, entry.from
		}
		f.SetArgs(list.phi, values...)
		f.SetTargets(list.phi, blocks...)
	}
}
