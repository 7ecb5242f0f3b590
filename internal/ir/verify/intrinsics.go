package verify

// The rules of calls of intrinsics. What depends only on the declaration is worked out once.

import (
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An intrinsicUse is an intrinsic and the type at which it is called.
type intrinsicUse struct {
	global    *ir.Global
	signature *ir.Type
}

type intrinsicFacts struct {
	intrinsicUse
	// wanted has the forms that the signature should have, if it has none of them.
	wanted string
	// constants lists the arguments that must be constant integers.
	constants []int
	invokable bool
}

func (m *moduleFacts) intrinsicFacts(use intrinsicUse) *intrinsicFacts {
	if m.last == nil || m.last.intrinsicUse != use {
		m.last = m.intrinsics[use]
		if m.last == nil {
			m.last = studyIntrinsic(use)
			m.intrinsics[use] = m.last
		}
	}
	return m.last
}

func studyIntrinsic(use intrinsicUse) *intrinsicFacts {
	g := use.global
	facts := &intrinsicFacts{intrinsicUse: use, wanted: formsOf(g)}
	// Of the intrinsics that no pass knows, those of coroutines and of some targets may be invoked.
	facts.invokable = facts.wanted == "" && g.Intrinsic == ir.OtherIntrinsic || g.Intrinsic == ir.GCStatepoint || g.Intrinsic == ir.Patchpoint
	if facts.wanted == "" {
		return facts
	}
	for form := range strings.SplitSeq(facts.wanted, " or ") {
		if constants, ok := matchForm(form, use.signature); ok {
			facts.wanted, facts.constants = "", constants
			break
		}
	}
	return facts
}

func (v *Verifier) intrinsic(x ir.Value, g *ir.Global, call *ir.Call, args []ir.Value) error {
	f, facts := v.f, v.intrinsicFacts(intrinsicUse{g, call.Signature})
	switch {
	case call.Signature != g.ValueType && !mayBeUpgraded(g.Intrinsic):
		return v.fail(x, "calls %s as '%s', but it is declared as '%s'", g.Ref, call.Signature, g.ValueType)
	case facts.wanted != "":
		return v.fail(x, "calls %s, which has type '%s' but must have the form %s", g.Ref, call.Signature, explainForms(facts.wanted))
	case f.Op(x) != ir.OpCall && !facts.invokable:
		return v.fail(x, "has the target %s, which cannot unwind or branch; use a call", g.Ref)
	}
	for _, i := range facts.constants {
		if !isInteger(f.Op(args[i])) {
			return v.fail(x, "needs a constant integer as argument %d of %s, not %v", i+1, g.Ref, args[i])
		}
	}
	switch g.Intrinsic {
	case ir.GCRelocate:
		return v.relocate(x, args)
	case ir.GCStatepoint:
		return v.statepoint(x, call, args)
	case ir.GCResult:
		return v.result(x, args[0])
	case ir.GCRoot:
		return v.hasCollector(x)
	case ir.Deoptimize:
		return v.deoptimize(x)
	case ir.Guard:
		return v.hasDeoptState(x)
	case ir.AtomicMemcpy, ir.AtomicMemmove:
		return v.elementAtomic(x, call, args, 2)
	case ir.AtomicMemset:
		return v.elementAtomic(x, call, args, 1)
	}
	return nil
}

// mayBeUpgraded reports whether LLVM may replace such calls as it reads them, never comparing them with the declaration.
func mayBeUpgraded(id ir.Intrinsic) bool {
	return id == ir.OtherIntrinsic || id == ir.DebugDeclare || id == ir.DebugValue
}

func (v *Verifier) hasDeoptState(x ir.Value) error {
	if _, found := v.f.Bundle(x, "deopt"); !found {
		return v.fail(x, `calls %v, so it needs a "deopt" bundle`, v.f.Callee(x))
	}
	return nil
}

func (v *Verifier) deoptimize(x ir.Value) error {
	f := v.f
	next := v.following(x)
	switch want := f.Global.ValueType.Result; {
	case f.Type(x) != want:
		return v.fail(x, "calls %v, which must return the function's own type, '%s'", f.Callee(x), want)
	case f.Op(next) != ir.OpRet || len(f.Args(next)) == 1 && f.Arg(next, 0) != x:
		return v.fail(x, "calls %v, so a ret of its result must follow it", f.Callee(x))
	}
	return v.hasDeoptState(x)
}

// elementAtomic checks a copy or fill whose first arguments are that many pointers.
func (v *Verifier) elementAtomic(x ir.Value, call *ir.Call, args []ir.Value, pointers int) error {
	size, known := v.f.IntValue(args[3])
	if !known {
		return nil
	}
	if size&(size-1) != 0 || size <= 0 {
		return v.fail(x, "has the element size %d, which is not a power of two", size)
	}
	for i := range pointers {
		attr, found := call.Param(i).Find("align")
		if found {
			align, _ := strconv.ParseInt(attr.Value(), 10, 64)
			found = align >= size
		}
		if !found {
			return v.fail(x, "needs 'align %d' or more on %v, to suit its element size", size, args[i])
		}
	}
	return nil
}
