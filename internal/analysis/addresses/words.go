package addresses

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file finds the integers that are GC pointers though no ptrtoint made them. Clang writes atomics on pointers as
// atomics on i64, and the optimizer copies a struct of one pointer as an i64, which it may then hoist over a call.
// The heap has no types, so the evidence is in the function: the integer is made a GC pointer, or the word that it
// comes from or goes to is accessed as a GC pointer, gets an address from an atomic, is a GC pointer by its getelementptr,
// or is a pointer by its TBAA tag.

// findPointerWords returns such integers, of those that may cross a collection.
func (a *Flow) findPointerWords() (words []ir.Value) {
	f := a.f
	if len(a.found.Collections()) == 0 {
		return nil
	}
	for _, made := range a.found.MadePointers {
		if f.Op(made) == ir.OpIntToPtr && !a.isSmallInteger(f.Arg(made, 0)) {
			words = a.appendOrigins(words, made)
		}
	}
	if len(a.found.WordLoads) > 0 {
		words = append(words, a.findCopiedPointers()...)
	}
	return words
}

// appendOrigins follows the operand of an inttoptr back through tags and merges, to where it enters the function.
// One from memory is a GC pointer all along. Any other may be a number in disguise, unless it is stale by now.
func (a *Flow) appendOrigins(words []ir.Value, made ir.Value) []ir.Value {
	type step struct {
		use     ir.Use
		isStale bool
	}
	const reach = 16 // keeps the search linear; longer ways within the module are the escape analysis's
	var room [reach]step
	f, steps := a.f, append(room[:0], step{use: ir.Use{User: made}})
	for i := 0; i < len(steps); i++ {
		v := f.Arg(steps[i].use.User, int(steps[i].use.Index))
		op := f.Op(v)
		if !op.IsLocal() || f.Type(v).HasPointerLanes() {
			continue
		}
		isStale := steps[i].isStale || a.Epochs().Crossed(steps[i].use) != 0
		first, end := 0, 1
		switch {
		case op == ir.OpLoad || op == ir.OpAtomicRMW || op == ir.OpCmpXchg:
			if address := f.Arg(v, 0); f.Op(f.ChainRoot(address)) != ir.OpAlloca && (isStale || f.Type(v).Scalar().Kind != ir.FloatKind) {
				words = append(words, v)
			}
			continue
		case op == ir.OpParam || op.IsCall():
			if isStale && (!a.trustsBoxes || f.Type(v).Kind != ir.FloatKind || len(a.blocksThatShow(made, true)) > 0) && (f.Intrinsic(v) == ir.NotIntrinsic || f.Intrinsic(v) == ir.GCResult) {
				words = append(words, v)
			}
			continue
		case op == ir.OpPhi || op == ir.OpSelect:
			first, end = Carriers(f.Func, v)
		case op == ir.OpAdd || op == ir.OpSub || op >= ir.OpAnd && op <= ir.OpXor:
			if !f.Op(f.Arg(v, 1)).IsConstant() {
				continue
			}
		case op != ir.OpBitCast && op != ir.OpFreeze && op != ir.OpExtractValue && op != ir.OpExtractElement:
			continue
		}
		for input := first; input < end && len(steps) < reach; input++ {
			steps = append(steps, step{ir.Use{User: v, Index: int32(input)}, isStale})
		}
	}
	return words
}

// A field is a word at a constant offset from a pointer.
type field struct {
	root   ir.Value
	offset provenance.Offset
}

func (a *Flow) fieldOf(address ir.Value) field {
	const reach = 8
	var at provenance.Offset
	for n := 0; n < reach && a.f.ExprOp(address) == ir.OpGEP; n++ {
		step := provenance.OffsetOf(a.f.Func, address)
		if step.Stride == 1 && a.found.IsRewritten() { // every field may be rebuilt so, from its base and a difference
			break
		}
		at, address = at.Plus(step), a.f.Arg(address, 0)
	}
	return field{address, provenance.Offset{Start: at.Start, Stride: at.Stride}}
}

func addressOf(f *ir.Func, access ir.Value) ir.Value {
	if f.Op(access) == ir.OpStore {
		return f.Arg(access, 1)
	}
	return f.Arg(access, 0)
}

// findCopiedPointers returns the integer loads from the heap that are shown to be of pointers.
func (a *Flow) findCopiedPointers() (words []ir.Value) {
	f := a.f
	// Each load that matters has itself for evidence, and the stores of its value.
	type evidence struct{ load, access ir.Value }
	var all []evidence
	a.marks.Fill(f.NumValues(), a.found.WordLoads)
	for user := range f.AllInstrs() {
		op := f.Op(user)
		if op == ir.OpICmp && a.marks.Has(f.Arg(user, 0)) && a.marks.Has(f.Arg(user, 1)) {
			if x, y := f.Arg(user, 0), f.Arg(user, 1); a.Epochs().Of(x) != a.Epochs().Of(y) {
				all = append(all, evidence{x, x}, evidence{y, y})
			}
		}
		if op != ir.OpStore && op != ir.OpRet && op != ir.OpPhi && op != ir.OpSelect && op != ir.OpCmpXchg && op != ir.OpAtomicRMW && !op.IsCall() && (op < ir.OpExtractElement || op > ir.OpInsertValue) {
			continue
		}
		for i, v := range f.Args(user) {
			isMerge := op == ir.OpPhi || op >= ir.OpSelect && !op.IsCall()
			if !a.marks.Has(v) || !isMerge && a.Epochs().Crossed(ir.Use{User: user, Index: int32(i)}) == 0 {
				continue
			}
			if isAtomicMove(f.Func, v) && isAtomicMove(f.Func, user) {
				words = append(words, v)
				continue
			}
			all = append(all, evidence{v, v})
			if op == ir.OpStore || op == ir.OpCmpXchg || op == ir.OpAtomicRMW {
				all = append(all, evidence{v, user})
			}
		}
	}
	if len(all) == 0 {
		return words
	}
	a.marks.Reset(f.NumValues())
	for _, e := range all {
		a.marks.Add(f.ChainRoot(addressOf(f.Func, e.access)))
	}
	holdsPointer := map[field]bool{}
	for v := range f.AllInstrs() {
		if access := a.accessOfPointer(v); access != 0 && a.marks.Has(f.ChainRoot(addressOf(f.Func, access))) {
			holdsPointer[a.fieldOf(addressOf(f.Func, access))] = true
		}
	}
	for _, e := range all {
		address := addressOf(f.Func, e.access)
		isPointerField := a.indexesPointer(address) || len(holdsPointer) > 0 && holdsPointer[a.fieldOf(address)]
		if a.isTaggedAsPointer(e.access) || isPointerField && !a.traits.IsNumberOfVariant(e.load) {
			words = append(words, e.load)
		}
	}
	return words
}

// isAtomicMove reports a load, store or exchange as Clang writes it for a pointer, with no sign of the type.
// Front ends that make every access unordered keep their types.
func isAtomicMove(f *ir.Func, v ir.Value) bool {
	if op := f.Op(v); op == ir.OpLoad || op == ir.OpStore {
		return f.Flags(v)&ir.Atomic != 0 && !strings.HasSuffix(f.Ordering(v), "unordered")
	}
	return f.Op(v) == ir.OpAtomicRMW && f.Predicate(v) == ir.Xchg
}

// accessOfPointer returns the access that v shows to be of a GC pointer, or 0.
// A plain store of an address shows nothing, since it may save a hash.
func (a *Flow) accessOfPointer(v ir.Value) ir.Value {
	f := a.f
	isAddress := func(v ir.Value) bool { return f.Op(v) == ir.OpPtrToInt && a.IsConversion(v) }
	var isShown bool
	switch f.Op(v) {
	case ir.OpLoad:
		isShown = f.IsGCPointer(v)
	case ir.OpStore:
		isShown = f.IsGCPointer(f.Arg(v, 0)) && !f.IsZero(f.Arg(v, 0)) || f.Flags(v)&ir.Atomic != 0 && isAddress(f.Arg(v, 0))
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		isShown = slices.ContainsFunc(f.Args(v)[1:], func(v ir.Value) bool { return isAddress(v) || f.IsGCPointer(v) })
	case ir.OpIntToPtr:
		if word := f.Arg(v, 0); f.IsGCPointer(v) && (f.Op(word) == ir.OpLoad || f.Op(word) == ir.OpAtomicRMW) {
			return word
		}
	}
	if !isShown {
		return 0
	}
	return v
}

// indexesPointer reports whether a getelementptr leads to a GC pointer by its types.
func (a *Flow) indexesPointer(address ir.Value) bool {
	f := a.f
	if f.Op(address) != ir.OpGEP || len(f.Args(address)) < 2 {
		return false
	}
	typ := f.ElemType(address)
	for _, index := range f.Args(address)[2:] {
		if n, _ := f.IntValue(index); typ.Kind == ir.StructKind {
			typ = typ.Fields[n]
		} else {
			typ = typ.Elem
		}
	}
	for typ.IsAggregate() && typ.NumMembers() > 0 {
		typ = typ.Member(0)
	}
	return f.Strategy.IsPointer(typ)
}

// Clang names the type of every pointer in one of these ways.
var pointerTypeName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^!"(any (p\d+ )?pointer"|p\d+ )`) })

func (a *Flow) isTaggedAsPointer(access ir.Value) bool {
	tag, nodes := a.f.Attachment(access, "tbaa"), &a.f.Module.Nodes
	if tag == "" {
		return false
	}
	if a.tagged != a.f.Module {
		a.tagged, a.isPointerTag = a.f.Module, map[string]bool{}
	}
	isPointer, isKnown := a.isPointerTag[tag]
	if !isKnown {
		// A tag has the type of the whole object and then that of the access, which has a name among its operands.
		operands := nodes.Parse(tag).Operands
		isPointer = len(operands) > 1 && slices.ContainsFunc(nodes.Parse(operands[1]).Operands, pointerTypeName().MatchString)
		a.isPointerTag[tag] = isPointer
	}
	return isPointer
}
