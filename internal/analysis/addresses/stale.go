package addresses

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Reliance is a way in which an instruction counts on an address being up to date.
type Reliance string

// The reliances.
const (
	Dereferenced Reliance = "dereferenced"
	MadePointer  Reliance = "made a GC pointer"
	Stored       Reliance = "stored"
	Returned     Reliance = "returned"
	PassedOn     Reliance = "passed on"
	Compared     Reliance = "set against an address of another time"
	PicksBit     Reliance = "used to pick a bit of side data"
)

// FromSlot is the index of a stale use that takes its address from a slot, not from an operand.
const FromSlot = -1

// A StaleUse relies on an address that a collection may have made out of date.
type StaleUse struct {
	ir.Use
	Reliance Reliance
	// Conversion took the address, and Safepoint may have moved the object since.
	Conversion, Safepoint ir.Value
}

// StaleUses returns them in the order of the source.
func (a *Flow) StaleUses() (found []StaleUse) {
	f := a.f
	var useCounts []int32
	origins := map[ir.Value]ir.Value{}
	add := func(use ir.Use, d disguise, reliance Reliance) {
		if reliance == MadePointer && useCounts == nil {
			useCounts = f.UseCounts()
		}
		if reliance != "" && (reliance != MadePointer || useCounts[use.User] > 0) {
			found = append(found, StaleUse{use, reliance, d.conversion, d.safepoint})
		}
	}
	for _, user := range a.readers {
		if d := a.disguises[user]; d.safepoint != 0 && f.Op(user) == ir.OpLoad && f.IsGCPointer(user) {
			add(ir.Use{User: user, Index: FromSlot}, d, MadePointer)
		}
		for i := range f.Args(user) {
			if d := a.operand(user, i); d.safepoint != 0 {
				use := ir.Use{User: user, Index: int32(i)}
				add(use, d, a.reliance(use, d, origins))
			}
		}
	}
	for _, p := range a.memory.passages {
		if d := a.disguises[p.word]; d.safepoint != 0 && !p.isSettled && a.isWhole(d) {
			add(ir.Use{User: p.reader, Index: FromSlot}, d, a.relianceOnSlot(p.reader))
		}
	}
	slices.SortStableFunc(found, func(x, y StaleUse) int { return cmp.Compare(f.Pos(x.User), f.Pos(y.User)) })
	return found
}

func (a *Flow) relianceOnSlot(reader ir.Value) Reliance {
	switch {
	case a.f.Intrinsic(reader) == ir.Memcpy:
		return Stored
	case a.f.Op(reader) == ir.OpRet:
		return Returned
	}
	return PassedOn
}

// reliance says how a use relies on a stale operand, or is "" if it only computes with it.
func (a *Flow) reliance(use ir.Use, d disguise, origins map[ir.Value]ir.Value) Reliance {
	f, user := a.f, use.User
	switch op := f.Op(user); {
	case f.IsGCPointer(user) && !op.IsCall() && op != ir.OpLoad && a.disguises[user].moves():
		return MadePointer
	case !a.isWhole(d) && a.picksBit(use):
		return PicksBit
	case op == ir.OpICmp || op == ir.OpSub || op == ir.OpAdd || op == ir.OpXor:
		if a.mixesAges(use, d, origins) {
			return Compared
		}
	case !a.isWhole(d):
	case op == ir.OpStore && use.Index == 0, (op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && use.Index > 0:
		return Stored
	case op == ir.OpLoad || op == ir.OpStore || op == ir.OpAtomicRMW || op == ir.OpCmpXchg || op == ir.OpVAArg || op == ir.OpIndirectBr:
		return Dereferenced
	case op == ir.OpRet || op == ir.OpResume:
		return Returned
	case op.IsCall() && !a.onlyComputes(user, d) || op.IsPad():
		return PassedOn
	}
	return ""
}

// picksBit reports a part of an address that meets a word of side data, as the bit for an object in a bitmap does.
// If the word's address is repaired, so must the bit be.
func (a *Flow) picksBit(use ir.Use) bool {
	f, op := a.f, a.f.Op(use.User)
	if op == ir.OpAtomicRMW {
		return use.Index == 1 && a.operand(use.User, 0).has(view)
	}
	if op < ir.OpShl || op > ir.OpXor {
		return false
	}
	word := f.Arg(use.User, int(1-use.Index))
	for f.Op(word) == ir.OpZExt || f.Op(word) == ir.OpSExt || f.Op(word) == ir.OpTrunc {
		word = f.Arg(word, 0)
	}
	return f.Op(word) == ir.OpLoad && a.operand(word, 0).has(view) && a.Eras().Of(word) == a.Eras().At(use)
}

func (a *Flow) onlyComputes(call ir.Value, argument disguise) bool {
	f := a.f
	switch f.Intrinsic(call) {
	case ir.Assume, ir.Lifetime, ir.DebugValue, ir.DebugDeclare, ir.PtrMask, ir.InvariantGroup, ir.InvariantStart, ir.InvariantEnd:
		return true
	case ir.OtherIntrinsic:
		return IsPure(f.Func, call) || !argument.has(view) && f.Type(call) != ir.Void
	}
	return false
}

// mixesAges reports a comparison or a difference of a stale address with one that was taken at another time.
func (a *Flow) mixesAges(use ir.Use, d disguise, origins map[ir.Value]ir.Value) bool {
	f, user := a.f, use.User
	own, other := f.Arg(user, int(use.Index)), f.Arg(user, int(1-use.Index))
	theirs := a.operand(user, int(1-use.Index))
	isAddress := func(d disguise) bool { return a.isWhole(d) || d.has(negated) && a.isUnshifted(d) }
	switch op := f.Op(user); {
	case !isAddress(d): // parts too, as in a test for the same region
		return (op == ir.OpICmp || op == ir.OpSub) && d.bits != 0 && theirs.bits != 0 && !isAddress(theirs) && theirs.safepoint == 0
	case op == ir.OpAdd && d.has(negated) == theirs.has(negated):
		return false
	case !isAddress(theirs): // an integer may be a saved copy, kept as a hash
		return d.has(view) && f.Op(other).IsLocal()
	case theirs.safepoint == 0:
		return true
	}
	x, y := a.origin(own, origins), a.origin(other, origins)
	if a.disguises[x].safepoint != 0 || a.disguises[y].safepoint != 0 {
		return f.BlockOf(x) != f.BlockOf(y) || f.Op(x) != f.Op(y)
	}
	return a.Eras().Of(x) != a.Eras().Of(y)
}

// origin returns the conversion, phi or load at which the computation of an address starts.
func (a *Flow) origin(v ir.Value, known map[ir.Value]ir.Value) ir.Value {
	var path []ir.Value
	for known[v] == 0 {
		first, end := Carriers(a.f.Func, v)
		carriers := a.f.Args(v)[first:end]
		i := slices.IndexFunc(carriers, a.Moves)
		if i < 0 || a.f.Op(v) == ir.OpPhi {
			known[v] = v
			break
		}
		path, v = append(path, v), carriers[i]
	}
	for _, step := range path {
		known[step] = known[v]
	}
	return known[v]
}

// An Exit is an integer or native pointer that is passed or returned, and is a whole address, and not yet stale.
type Exit struct {
	ir.Use
	Conversion ir.Value
}

// Exits returns the uses by which addresses go to other functions.
func (a *Flow) Exits() (found []Exit) {
	f := a.f
	for _, user := range a.readers {
		if f.Op(user) != ir.OpRet && (!f.Op(user).IsCall() || f.Intrinsic(user) != ir.NotIntrinsic) {
			continue
		}
		for i, v := range f.Args(user) {
			// A front end that boxes in floats passes them everywhere, so following those would cost a second pass.
			isFollowed := f.Type(v).Kind == ir.IntKind || f.Type(v).Kind == ir.PointerKind
			if d := a.operand(user, i); isFollowed && d.safepoint == 0 && a.isWhole(d) {
				found = append(found, Exit{ir.Use{User: user, Index: int32(i)}, d.conversion})
			}
		}
	}
	return found
}

// A LostBase is a GC pointer that is made from an interior address, and that a safepoint takes for a base.
type LostBase struct{ Pointer, Conversion, Safepoint ir.Value }

// Interiors returns the GC pointers that are made from interior addresses, with no Safepoint yet.
func (a *Flow) Interiors() (found []LostBase) {
	for _, v := range a.readers {
		if d := a.disguises[v]; a.f.IsGCPointer(v) && d.moves() && d.isInterior() && d.has(untraced) {
			found = append(found, LostBase{Pointer: v, Conversion: d.conversion})
		}
	}
	return found
}

// LostBases returns those of the interior pointers that the collector will be shown, be it through others.
func LostBases(f *gc.Func, sites []ir.Value, interiors []LostBase) []LostBase {
	if len(interiors) == 0 {
		return nil
	}
	var uses ir.Uses
	uses.Compute(f.Func, f.HoldsGCPointer)
	var isSite dense.Set[ir.Value]
	isSite.Fill(f.NumValues(), sites)
	eras := safepoints.NewEras(f.Func, sites)
	// shownAt spreads back from the pointers that meet a safepoint to those that they derive from.
	shownAt := make([]ir.Value, f.NumValues())
	var stack []ir.Value
	for v := range f.AllInstrs() {
		for _, use := range uses.Of(v) {
			if isSite.Has(use.User) {
				shownAt[v] = cmp.Or(shownAt[v], use.User)
			}
			shownAt[v] = cmp.Or(shownAt[v], eras.Crossed(use))
		}
		if shownAt[v] != 0 {
			stack = append(stack, v)
		}
	}
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		_, sources := provenance.FlowOf(f.Func, v)
		for _, source := range sources {
			if shownAt[source] == 0 && f.Op(source).IsInstruction() {
				shownAt[source], stack = shownAt[v], append(stack, source)
			}
		}
	}
	var lost []LostBase
	for _, interior := range interiors {
		interior.Safepoint = shownAt[interior.Pointer]
		if interior.Safepoint != 0 {
			lost = append(lost, interior)
		}
	}
	return lost
}
