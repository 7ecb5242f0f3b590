package addresses

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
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
	Tested       Reliance = "relied on to say where the object lies"
	AddedBack    Reliance = "used to find another object by its distance"
)

// A Remedy says whether computing an address again gives what the program meant.
type Remedy uint8

// The remedies.
const (
	// Certain: a whole address is dereferenced, made a GC pointer or measured against its object, and can only mean that object.
	Certain Remedy = iota
	// IfAsserted: the old value may be meant instead, as a hash or the choice of a lock.
	IfAsserted
	// Impossible: it would lead to another place in the object, or the choice has been made already.
	Impossible
)

// FromSlot is the index of a stale use that takes its address from a slot, not from an operand.
const FromSlot = -1

// A StaleUse relies on an address that a collection may have made out of date.
type StaleUse struct {
	ir.Use
	Reliance Reliance
	Remedy   Remedy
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
			found = append(found, StaleUse{use, reliance, a.remedy(use.User, d, reliance), d.conversion, d.safepoint})
		}
	}
	for _, user := range a.readers {
		if d := a.disguises[user]; d.safepoint != 0 && f.Op(user) == ir.OpLoad && f.IsGCPointer(user) {
			add(ir.Use{User: user, Index: FromSlot}, d, MadePointer)
		}
		for i, v := range f.Args(user) {
			if !a.Moves(v) {
				continue
			}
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
	found = append(found, a.unswitchedTests()...)
	slices.SortStableFunc(found, func(x, y StaleUse) int { return cmp.Compare(f.Pos(x.User), f.Pos(y.User)) })
	return found
}

func (a *Flow) remedy(user ir.Value, d disguise, reliance Reliance) Remedy {
	if d.bits != 0 {
		d = a.judged(d)
	}
	switch {
	case d.has(rounded):
		return Impossible
	case reliance == Compared && a.measuresWithin(user):
	case reliance != Dereferenced && reliance != MadePointer && reliance != AddedBack || d.has(ambiguous|ageTest|relative):
		return IfAsserted
	}
	return Certain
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
	case op == ir.OpBr || op == ir.OpSwitch || op == ir.OpSelect && use.Index == 0:
		if first, _ := a.Carriers(user); (op != ir.OpSelect || first != 0) && (d.has(ageTest) || d.isCoarse()) {
			return Tested
		}
	case d.has(difference) && !d.has(supposed) && f.IsGCPointer(user) && a.addsBack(use):
		return AddedBack
	case op == ir.OpStore && use.Index == 0 && a.traits.IsVariable(f.Arg(user, 1)): // the loads answer for it
	case f.IsGCPointer(user) && !op.IsCall() && op != ir.OpLoad && a.disguises[user].moves():
		return MadePointer
	case !a.isWhole(d) && a.picksBit(use):
		return PicksBit
	case op == ir.OpICmp || op == ir.OpSub || op == ir.OpAdd || op == ir.OpXor:
		if a.mixesAges(use, d, origins) {
			return Compared
		}
	case !a.isWhole(d):
		isHandedOn := op == ir.OpRet || op >= ir.OpLoad && op <= ir.OpAtomicRMW || op.IsCall() && !a.onlyComputes(user, d)
		if d.has(ageTest) && (isHandedOn || op == ir.OpGEP && f.IsGCPointer(user)) {
			return Tested
		}
	case op == ir.OpStore && use.Index == 0, (op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && use.Index > 0:
		return Stored
	case op == ir.OpLoad || op == ir.OpStore || op == ir.OpAtomicRMW || op == ir.OpCmpXchg || op == ir.OpVAArg || op == ir.OpIndirectBr:
		return Dereferenced
	case d.has(view) && accessesMemory(f.Func, user):
		return Dereferenced
	case op == ir.OpRet || op == ir.OpResume:
		return Returned
	case op.IsCall() && !a.onlyComputes(user, d) || op.IsPad():
		return PassedOn
	}
	return ""
}

func accessesMemory(f *ir.Func, call ir.Value) bool {
	intrinsic := f.Intrinsic(call)
	return intrinsic == ir.Memcpy || intrinsic == ir.Memset || intrinsic == ir.OtherIntrinsic && strings.HasPrefix(f.CalledFunction(call).Name, "llvm.masked.load")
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
	return f.Op(word) == ir.OpLoad && a.operand(word, 0).has(view) && a.Epochs().Of(word) == a.Epochs().At(use)
}

func (a *Flow) onlyComputes(call ir.Value, argument disguise) bool {
	f := a.f
	switch f.Intrinsic(call) {
	case ir.Assume, ir.Lifetime, ir.DebugValue, ir.DebugDeclare, ir.PtrMask, ir.InvariantGroup, ir.InvariantStart, ir.InvariantEnd:
		return true
	case ir.OtherIntrinsic:
		return gc.DeclaresNumber(f.Func, call) || IsPure(f.Func, call) || !argument.has(view) && f.Type(call) != ir.Void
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
		return !a.ageAlike(x, y, origins)
	}
	return a.Epochs().Of(x) != a.Epochs().Of(y)
}

// ageAlike reports whether two merges get addresses of one time on every edge, as a cursor and its limit do.
// Pairs that are met again are taken to, which is right by induction.
func (a *Flow) ageAlike(x, y ir.Value, origins map[ir.Value]ir.Value) bool {
	const reach = 32 // keeps the search linear
	f, pairs := a.f, [][2]ir.Value{{x, y}}
	for i := 0; i < len(pairs); i++ {
		x, y := pairs[i][0], pairs[i][1]
		switch {
		case x == y || !a.Moves(x) || !a.Moves(y):
		case a.disguises[x].safepoint == 0 && a.disguises[y].safepoint == 0:
			if a.Epochs().Of(x) != a.Epochs().Of(y) {
				return false
			}
		case f.Op(x) != ir.OpPhi || f.Op(y) != ir.OpPhi || f.BlockOf(x) != f.BlockOf(y) || len(f.Args(x)) > reach:
			return false
		default:
			for j, pred := range f.Targets(x) {
				if pair := [2]ir.Value{a.origin(f.Arg(x, j), origins), a.origin(f.Incoming(y, pred), origins)}; !slices.Contains(pairs, pair) {
					pairs = append(pairs, pair)
				}
			}
		}
		if len(pairs) > reach {
			return false
		}
	}
	return true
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

// OriginOf says what an operand that is no GC pointer holds of an address.
func (a *Flow) OriginOf(use ir.Use) escape.Origin {
	v := a.f.Arg(use.User, int(use.Index))
	if !a.Moves(v) {
		if a.f.Op(use.User) == ir.OpRet && a.disguises[use.User].has(ageTest) {
			return escape.AgeTest
		}
		return escape.Ordinary
	}
	switch d := a.operand(use.User, int(use.Index)); {
	case a.trustsBoxes && !d.has(born) && a.f.Type(v).Kind == ir.FloatKind:
		return escape.Ordinary
	case d.has(assumed) && d.bits != 0:
		return escape.PartOfAddress
	case a.isWhole(d) && d.isInterior() && !a.f.Strategy.InteriorPointers && !a.f.Strategy.Tag.IsSet():
		return escape.InteriorAddress
	case a.isWhole(d):
		return escape.Address
	case d.has(ageTest):
		return escape.AgeTest
	case d.bits == 0 && d.has(distance) && d.has(supposed):
		return escape.SupposedDistance
	case d.bits == 0 && d.has(distance):
		return escape.Distance
	case d.bits == 0:
		return escape.Ordinary
	case d.safepoint != 0:
		return escape.StalePart
	}
	return escape.PartOfAddress
}

// A LostBase is a GC pointer that is made from an interior address, and that a safepoint takes for a base.
type LostBase struct{ Pointer, Conversion, Safepoint ir.Value }

// Interiors returns the GC pointers that are made from interior addresses, or from marked ones, with no Safepoint yet.
func (a *Flow) Interiors() (found []LostBase) {
	marks := marked
	if !a.f.Strategy.Tag.IsSet() && !slices.ContainsFunc(a.readers, a.readsLowTag) {
		marks |= lowTag
	}
	for _, v := range a.readers {
		if d := a.disguises[v]; a.f.IsGCPointer(v) && d.has(view) && (d.isInterior() || d.has(marks) || d.highTag != 0) && d.has(untraced) && !d.has(assumed) {
			found = append(found, LostBase{Pointer: v, Conversion: d.conversion})
		}
	}
	return found
}

// LostBases returns those of the interior pointers that the collector will be shown, be it through others.
func LostBases(f *gc.Func, epochs *safepoints.Epochs, interiors []LostBase) []LostBase {
	if len(interiors) == 0 || epochs == nil {
		return nil
	}
	var uses ir.Uses
	uses.Compute(f.Func, f.HoldsGCPointer)
	// shownAt spreads back from the pointers that meet a safepoint to those that they derive from.
	shownAt := make([]ir.Value, f.NumValues())
	var stack []ir.Value
	for v := range f.AllInstrs() {
		for _, use := range uses.Of(v) {
			if epochs.Before(use.User) != epochs.Of(use.User) {
				shownAt[v] = cmp.Or(shownAt[v], use.User)
			}
			shownAt[v] = cmp.Or(shownAt[v], epochs.Crossed(use))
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
