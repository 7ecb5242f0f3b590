package frame

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/undefined"
)

// An object is scoped if its lifetime markers settle, at each site, whether it is alive. It then keeps them,
// is cleared after each start, and is reported only where it lives, so llc may overlap it with others.
// Any other object loses its markers, is cleared on entry, and is reported at every site.

// A scopeFinder walks from the starts of one object's lifetime to its ends.
type scopeFinder struct {
	*Frame
	// isMarker has the object's markers. It is alive at the top of entered blocks and at the end of left
	// ones, on some path. It is dead on some other at the top of doubtful ones.
	isMarker                  dense.Set[ir.Value]
	entered, left, isDoubtful dense.Set[ir.Block]
	// siteAfter has the number of each site, plus one.
	siteAfter dense.Table[ir.Value, int32]
	// budget bounds the instructions passed for all objects.
	budget int
}

// findScopes fills fr.alive, and marks the objects that are scoped.
func (fr *Frame) findScopes() {
	f := fr.f
	fr.alive = nil
	var candidates []int
	for i, object := range fr.Objects {
		if fr.mayBeScoped(object) {
			candidates = append(candidates, i)
		}
	}
	if len(candidates) == 0 || !fr.followsItsEdges() {
		return
	}
	r := ir.Scratch[scopeFinder](f.Func)
	r.Frame, r.budget, fr.alive = fr, 4*mostLooseObjects*f.NumValues(), make([][]int, len(fr.Sites))
	r.siteAfter.Reset(f.NumValues())
	for site, call := range fr.Sites {
		r.siteAfter.Set(call, int32(site)+1)
	}
	// Where too many live at once, the short lives should keep their scopes. Values are numbered as the text has them.
	length := func(i int) ir.Value { return slices.Max(fr.Objects[i].markers) - slices.Min(fr.Objects[i].markers) }
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(length(a), length(b)) })
	for _, i := range candidates {
		sites, isSettled := r.findLife(fr.Objects[i])
		if !isSettled || slices.ContainsFunc(sites, func(site int) bool { return len(fr.alive[site]) == mostLooseObjects }) {
			continue
		}
		fr.Objects[i].isScoped = true
		for _, site := range sites {
			fr.alive[site] = append(fr.alive[site], i)
		}
	}
}

func (fr *Frame) mayBeScoped(object Object) bool {
	f := fr.f
	isIndirect := func(marker ir.Value) bool { return !object.isMarkedBy(f.Func, marker) }
	return f.Op(object.Memory) == ir.OpAlloca && slices.ContainsFunc(object.markers, f.IsLifetimeStart) && !slices.ContainsFunc(object.markers, isIndirect)
}

// followsItsEdges reports whether the graph shows all the ways that control takes, and whether a call may stand anywhere in it.
func (fr *Frame) followsItsEdges() bool {
	f := fr.f
	return len(fr.Resumptions) == 0 && !slices.ContainsFunc(f.Blocks(), func(b ir.Block) bool {
		op := f.Op(f.FirstNonPhi(b))
		return op.IsPad() && op != ir.OpLandingPad
	})
}

// findLife returns the sites at which an object is alive, unless it may be dead at one of them too.
func (r *scopeFinder) findLife(object Object) (sites []int, isSettled bool) {
	f := r.f
	r.isMarker.Fill(f.NumValues(), object.markers)
	for _, set := range [...]*dense.Set[ir.Block]{&r.entered, &r.left, &r.isDoubtful} {
		set.Reset(f.NumBlocks())
	}
	var entered, doubtful []ir.Block
	pass := func(from ir.Value) {
		var isLeft bool
		if sites, isLeft = r.scan(sites, from); isLeft {
			r.left.Add(f.BlockOf(from))
			entered = r.appendSuccs(entered, &r.entered, f.BlockOf(from))
		}
	}
	for _, marker := range object.markers {
		if f.IsLifetimeStart(marker) {
			pass(f.Next(marker))
		}
	}
	for i := 0; i < len(entered) && r.budget > 0; i++ {
		pass(f.First(entered[i]))
	}
	for _, b := range entered {
		r.budget -= len(f.Preds(b))
		if slices.ContainsFunc(f.Preds(b), func(pred ir.Block) bool { return !r.left.Has(pred) }) && r.isDoubtful.Add(b) {
			doubtful = append(doubtful, b)
		}
	}
	for i := 0; i < len(doubtful) && r.budget > 0; i++ {
		met, isLeft := r.scan(nil, f.First(doubtful[i]))
		if len(met) > 0 {
			return nil, false
		}
		if isLeft {
			doubtful = r.appendSuccs(doubtful, &r.isDoubtful, doubtful[i])
		}
	}
	return sites, r.budget > 0
}

// scan appends the sites from an instruction up to the next marker, and reports whether it reached the block's end instead.
func (r *scopeFinder) scan(sites []int, from ir.Value) (_ []int, isLeft bool) {
	for v := from; v != 0; v = r.f.Next(v) {
		if r.budget--; r.isMarker.Has(v) || r.budget <= 0 {
			return sites, false
		}
		if after := r.siteAfter.Get(v); after != 0 {
			sites = append(sites, int(after)-1)
		}
	}
	return sites, true
}

func (r *scopeFinder) appendSuccs(blocks []ir.Block, seen *dense.Set[ir.Block], b ir.Block) []ir.Block {
	r.budget -= len(r.f.Succs(b))
	for _, succ := range r.f.Succs(b) {
		if seen.Add(succ) {
			blocks = append(blocks, succ)
		}
	}
	return blocks
}

// isMarkedBy reports whether a marker names the object's memory outright, and so no other object's.
func (o Object) isMarkedBy(f *ir.Func, marker ir.Value) bool {
	if f.Op(marker) != ir.OpCall || len(f.CallArgs(marker)) == 0 {
		return false
	}
	address := f.Arg(marker, len(f.CallArgs(marker))-1)
	for f.Op(address) == ir.OpBitCast || f.Op(address) == ir.OpGEP && provenance.KeepsAddress(f, address) {
		address = f.Arg(address, 0)
	}
	return address == o.Memory
}

// clearObjects puts the allocas at the top, and makes the words of each null before it is first reported.
func (fr *Frame) clearObjects() {
	f := fr.f.Func
	for _, object := range fr.Objects {
		for _, marker := range object.markers {
			switch {
			case f.Op(marker) == ir.OpInvalid: // it was another object's too
			case !object.isScoped:
				if object.isMarkedBy(f, marker) && !f.IsLifetimeStart(marker) {
					undefined.SetNull(f, object.Memory, object.Words, marker) // so that it keeps nothing alive
				}
				f.Remove(marker) // llc would let another slot share the memory
			case f.IsLifetimeStart(marker):
				undefined.SetNull(f, object.Memory, object.Words, f.Next(marker))
			}
		}
		if !object.startsUnset {
			continue
		}
		if top := f.First(f.Entry()); top != object.Memory {
			f.Unlink(object.Memory)
			f.InsertBefore(object.Memory, top)
		}
		if !object.isScoped {
			undefined.SetNull(f, object.Memory, object.Words, f.Next(object.Memory))
		}
	}
}
