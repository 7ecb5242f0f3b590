// Package addresses follows the addresses of objects within one function, once they are out of the
// collector's sight: as integers, tagged words, NaN boxes, raw views, card addresses and age tests.
//
// It is a forward dataflow analysis over SSA values and the words of slots. The abstract value is a disguise:
// which bits of the value change when the object moves, what has been done to them, and the first
// collection that the address has crossed. A stale address is harmless until a use relies on it:
//
//	%bits = ptrtoint ptr addrspace(1) %p to i64   ; absolute
//	%card = lshr i64 %bits, 9                     ; a part
//	%hash = mul i64 %bits, 2654435761             ; hashed: it no longer moves
//	call void @poll()
//	%raw = inttoptr i64 %bits to ptr              ; a view, stale
//	store i64 %hash, ptr %raw                     ; relies on %raw, and only the object can be meant
//	%at = getelementptr i8, ptr @table, i64 %card
//	store i8 1, ptr %at                           ; relies on %at, but is that a card or a lock?
//
// The cost is one sweep over the function, and more only for loops and slots that carry addresses.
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

// A Flow has the addresses of one function.
type Flow struct {
	f      *gc.Func
	found  *safepoints.Survey
	traits *provenance.Traits
	epochs *safepoints.Epochs
	// naturalBits are those that move in an address as ptrtoint gives it.
	naturalBits  uint64
	largestTag   int64
	trustsBoxes  bool
	hasDistances bool
	// shown is nil until it is needed.
	shown map[wordKind][]ir.Block
	// disguises is by value. That of a store is what it writes, and that of a GC pointer what it is made from.
	// Nodes past the function's values are words of slots.
	disguises []disguise
	// readers are the instructions that have an address as an operand or take one from a slot.
	readers  []ir.Value
	isReader dense.Set[ir.Value]
	memory   memory

	uses    ir.Uses
	hasUses bool
	stack   []ir.Value
	marks   dense.Set[ir.Value]
	// isPointerTag caches what the TBAA tags of the module tagged say.
	isPointerTag map[string]bool
	tagged       *ir.Module
}

// Options adjust a trace.
type Options struct {
	// Epochs are those that the survey gives, or nil to have them made if they are needed.
	Epochs *safepoints.Epochs
	// Traits, if not nil, are those of the function as it is now.
	Traits *provenance.Traits
	// TrustsBoxes takes the front end's word on the doubles that it roots by inttoptr. Such a NaN box may be a number, and
	// the front end knows which calls move nothing, so one is followed only from its ptrtoint to the end of that function.
	TrustsBoxes bool
}

// Trace returns the flow of f, or nil if it has no address. It lasts until the next one.
func Trace(f *gc.Func, found *safepoints.Survey, options Options) *Flow {
	a := ir.Scratch[Flow](f.Func)
	a.f, a.found, a.traits, a.epochs, a.hasUses = f, found, cmp.Or(options.Traits, provenance.Of(f)), options.Epochs, false
	a.trustsBoxes, a.traits.IsRewritten = options.TrustsBoxes, found.IsRewritten()
	a.hasDistances, a.shown = false, nil
	words := a.findPointerWords()
	hasSlots := len(found.Allocas) > 0 || slices.ContainsFunc(f.Global.ParamAttrs, func(attrs *ir.Attrs) bool { return attrs.Has(ir.ArgumentABI) })
	if converts := found.HasConversions || len(words) > 0; !converts && !hasSlots {
		return nil
	}
	a.disguises, a.readers = dense.Zeroed(a.disguises, f.NumValues()), a.readers[:0]
	a.isReader.Reset(f.NumValues())
	a.memory.reset(f.WordSize())
	a.largestTag = provenance.LargestTagOf(f)
	a.naturalBits = naturalBits(f) &^ uint64(a.largestTag)
	for _, v := range words {
		a.disguises[v] = a.asInteger(a.taken(v, absolute|assumed))
	}
	phis, storesPointer := a.sweep(len(words) > 0)
	for _, phi := range phis {
		a.update(phi)
	}
	a.spread()
	storesAddress := func(v ir.Value) bool { return f.Op(v) == ir.OpStore && a.disguises[v].moves() }
	if isSet := a.followAgeBranches(); hasSlots && (storesPointer || isSet || slices.ContainsFunc(a.readers, storesAddress)) {
		a.connectSlots()
		a.spread()
		a.followAgeBranches()
	}
	a.spread()
	a.ageSlots()
	a.spread()
	if len(a.readers) == 0 {
		return nil
	}
	return a
}

// Retrace brings the flow up to date after instructions have been added.
func (a *Flow) Retrace() { Trace(a.f, a.found, Options{TrustsBoxes: a.trustsBoxes}) }

// Variables returns the variables from which an address is loaded. It has none if a call returns twice,
// since no edge shows which store the second return sees.
func (a *Flow) Variables() (variables []ir.Value) {
	for _, v := range a.readers {
		if a.f.Op(v) == ir.OpLoad && len(a.found.ReturnsTwice) == 0 && a.Moves(v) && !a.f.HoldsGCPointer(v) && a.traits.IsVariable(a.f.Arg(v, 0)) {
			variables = append(variables, a.f.Arg(v, 0))
		}
	}
	slices.Sort(variables)
	return slices.Compact(variables)
}

// taken returns the disguise of an address that v takes out of the collector's sight.
func (a *Flow) taken(v ir.Value, forms form) disguise {
	return disguise{forms: forms, largestTag: uint8(a.largestTag), conversion: v}
}

func naturalBits(f *gc.Func) uint64 {
	width := uint32(addressBits)
	for _, space := range f.Strategy.Spaces {
		width = min(width, f.Module.Layout.PointerBits(space))
	}
	return 1<<width - 1
}

// sweep evaluates each instruction once, after its operands. It returns the phis, which may
// precede theirs, and whether a GC pointer may be put in a slot.
func (a *Flow) sweep(hasAddress bool) (phis []ir.Value, storesPointer bool) {
	f := a.f
	for _, b := range f.ReversePostorder() {
		for v := f.First(b); v != 0; v = f.Next(v) {
			op := f.Op(v)
			if op == ir.OpPhi && !f.IsGCPointer(v) {
				phis = append(phis, v)
			}
			isReader := false
			if hasAddress {
				for _, arg := range f.Args(v) {
					isReader = isReader || a.disguises[arg].forms != 0
				}
			}
			if isReader && a.hasDisguisedOperand(v) || op.IsCast() && a.IsConversion(v) {
				a.disguises[v], hasAddress = a.disguises[v].join(a.evaluate(v).settled()), true
			}
			switch op {
			case ir.OpStore:
				storesPointer = storesPointer || f.HoldsGCPointer(f.Arg(v, 0)) && !f.IsGCPointer(f.Arg(v, 1))
			case ir.OpICmp:
				if f.Predicate(v) > ir.NE && f.IsGCPointer(f.Arg(v, 0)) {
					a.disguises[v] = a.comparePointers(v)
					hasAddress = hasAddress || a.disguises[v].moves()
				}
			case ir.OpAlloca:
				storesPointer = storesPointer || f.Strategy.Holds(f.ElemType(v))
			}
		}
	}
	return phis, storesPointer
}

// hasDisguisedOperand also notes such an instruction as a reader.
func (a *Flow) hasDisguisedOperand(v ir.Value) bool {
	for _, arg := range a.f.Args(v) {
		if a.disguises[arg].forms != 0 && !a.f.IsGCPointer(arg) && a.f.Op(v) != ir.OpDebugRecord {
			a.noteReader(v)
			return true
		}
	}
	return false
}

func (a *Flow) noteReader(v ir.Value) {
	if a.isReader.Add(v) {
		a.readers = append(a.readers, v)
	}
}

func (a *Flow) update(v ir.Value) {
	if a.hasDisguisedOperand(v) {
		a.grow(v, a.evaluate(v).settled())
	}
}

func (a *Flow) grow(node ir.Value, gained disguise) {
	if grown := a.disguises[node].join(gained); grown != a.disguises[node] {
		a.disguises[node], a.stack = grown, append(a.stack, node)
	}
}

// spread carries what has changed around loops and through slots. A disguise can grow only so often.
func (a *Flow) spread() {
	for len(a.stack) > 0 {
		node := dense.Pop(&a.stack)
		a.spreadInMemory(node)
		for _, use := range a.Uses(node) {
			if a.f.Op(use.User) == ir.OpPhi { // which may be wide
				a.noteReader(use.User)
				a.grow(use.User, a.operand(use.User, int(use.Index)))
			} else {
				a.update(use.User)
			}
		}
	}
}

// Uses returns the uses of a value that is no GC pointer.
func (a *Flow) Uses(v ir.Value) []ir.Use {
	if !a.hasUses {
		a.uses.Compute(a.f.Func, func(v ir.Value) bool { return !a.f.IsGCPointer(v) })
		a.hasUses = true
	}
	return a.uses.Of(v)
}

// Epochs returns the epochs of the function, in which a second return counts as a collection.
func (a *Flow) Epochs() *safepoints.Epochs {
	if a.epochs == nil {
		a.epochs = a.found.Epochs(a.f.Func)
	}
	return a.epochs
}

// operand returns the disguise of an operand as its user sees it.
func (a *Flow) operand(user ir.Value, i int) disguise {
	v := a.f.Arg(user, i)
	if int(v) >= len(a.disguises) || a.disguises[v].forms == 0 && a.disguises[v].bits == 0 || !a.f.Op(v).IsLocal() || a.f.IsGCPointer(v) {
		return disguise{}
	}
	d := a.disguises[v]
	if d.has(xored|xoredHigh) && !a.testsHighBits(user) { // to any other user it is a hash
		d = d.without(xored | xoredHigh).settled()
	}
	if d.has(distance) {
		d = d.without(distance &^ a.keptBy(user, i)).settled()
	}
	use := ir.Use{User: user, Index: int32(i)}
	if d.bits != 0 && a.f.Strategy.Tag.IsSet() && a.isTestedInteger(use) {
		return disguise{}
	}
	if d.moves() && d.safepoint == 0 {
		d.safepoint = a.Epochs().Crossed(use)
	}
	return d
}

// testsHighBits reports a comparison with a constant, or a shift or a mask that may drop the offset within a page.
func (a *Flow) testsHighBits(v ir.Value) bool {
	op := a.f.Op(v)
	if op != ir.OpICmp && op != ir.OpLShr && op != ir.OpAnd {
		return false
	}
	n, isConstant := provenance.Constant(a.f.Func, a.f.Arg(v, 1))
	if !isConstant {
		return op == ir.OpLShr
	}
	return op == ir.OpICmp || op == ir.OpLShr && n >= pageBits || op == ir.OpAnd && n <= -pageSize
}

// Moves reports whether v is no GC pointer, and yet would have another value if its object had moved.
func (a *Flow) Moves(v ir.Value) bool {
	return int(v) < len(a.disguises) && a.disguises[v].moves() && a.f.Op(v).IsLocal() && !a.f.IsGCPointer(v)
}

// MovingBits returns the bits of an integer that depend on where its object is.
func (a *Flow) MovingBits(v ir.Value) uint64 {
	if a.disguises[v].has(misalignment) {
		return ^uint64(0)
	}
	return a.disguises[v].bits
}

// IsRawView reports whether v is a native pointer that the search for bases can follow back to its object.
func (a *Flow) IsRawView(v ir.Value) bool {
	return a.disguises[v].has(view) && !a.disguises[v].has(untraced)
}
