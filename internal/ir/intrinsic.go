package ir

import "strings"

// Intrinsic identifies the intrinsics that some pass treats specially.
type Intrinsic uint8

// The intrinsics.
const (
	NotIntrinsic Intrinsic = iota
	OtherIntrinsic
	GCStatepoint
	GCResult
	GCRelocate
	GCPointerBase
	GCPointerOffset
	GCRoot
	Deoptimize
	Guard
	Patchpoint
	AtomicMemcpy
	AtomicMemmove
	AtomicMemset
	Memcpy // and memmove
	Memset
	Assume
	InvariantStart
	InvariantEnd
	Lifetime
	DebugDeclare
	DebugValue // and the other debug intrinsics
	PtrMask
	InvariantGroup // launder and strip
	LocalEscape
)

// Longer names come before their prefixes.
var intrinsicNames = [...]struct {
	name string
	id   Intrinsic
}{
	{"experimental.gc.statepoint", GCStatepoint}, {"experimental.gc.result", GCResult},
	{"experimental.gc.relocate", GCRelocate}, {"experimental.gc.get.pointer.base", GCPointerBase},
	{"experimental.gc.get.pointer.offset", GCPointerOffset}, {"gcroot", GCRoot},
	{"experimental.deoptimize", Deoptimize}, {"experimental.guard", Guard}, {"experimental.patchpoint", Patchpoint},
	{"memcpy.element.unordered.atomic", AtomicMemcpy}, {"memmove.element.unordered.atomic", AtomicMemmove},
	{"memset.element.unordered.atomic", AtomicMemset}, {"memcpy", Memcpy}, {"memmove", Memcpy}, {"memset", Memset},
	{"assume", Assume}, {"invariant.start", InvariantStart}, {"invariant.end", InvariantEnd}, {"lifetime", Lifetime},
	{"dbg.declare", DebugDeclare}, {"dbg", DebugValue}, {"ptrmask", PtrMask},
	{"launder.invariant.group", InvariantGroup}, {"strip.invariant.group", InvariantGroup}, {"localescape", LocalEscape},
}

// IntrinsicNamed classifies a function by its name, which may be mangled.
func IntrinsicNamed(name string) Intrinsic {
	name, ok := strings.CutPrefix(name, "llvm.")
	if !ok {
		return NotIntrinsic
	}
	for _, known := range &intrinsicNames {
		if rest, ok := strings.CutPrefix(name, known.name); ok && (rest == "" || rest[0] == '.') {
			return known.id
		}
	}
	return OtherIntrinsic
}

// The fixed arguments of a gc.statepoint. The wrapped call's arguments follow them.
const (
	StatepointID = iota
	StatepointPatchBytes
	StatepointTarget
	StatepointArgCount
	StatepointFlags
	StatepointFirstArg
)

// StatepointOf returns the statepoint that the token of a gc.relocate or
// gc.result stands for, looking through a landing pad, or 0 if there is none.
func (f *Func) StatepointOf(token Value) Value {
	if f.Op(token) == OpLandingPad {
		preds := f.Preds(f.BlockOf(token))
		if len(preds) != 1 {
			return 0
		}
		token = f.Last(preds[0])
	}
	if f.Intrinsic(token) != GCStatepoint {
		return 0
	}
	return token
}

// CallOf returns the call whose result v is: the statepoint of a gc.result, or 0
// if that is gone. Any other value is returned as it is.
func (f *Func) CallOf(v Value) Value {
	if f.Intrinsic(v) == GCResult {
		return f.StatepointOf(f.Arg(v, 0))
	}
	return v
}

// Relocated returns the base and derived pointer that a gc.relocate names, or
// zeros if it is malformed or its statepoint is gone.
func (f *Func) Relocated(relocate Value) (base, derived Value) {
	args := f.Args(relocate)
	if len(args) != 4 {
		return 0, 0
	}
	statepoint := f.StatepointOf(args[0])
	if statepoint == 0 {
		return 0, 0
	}
	live, ok := f.Bundle(statepoint, "gc-live")
	if !ok {
		live = f.CallArgs(statepoint) // the form from before operand bundles
	}
	baseIndex, baseOK := f.IntValue(args[1])
	derivedIndex, derivedOK := f.IntValue(args[2])
	if !baseOK || !derivedOK || max(uint64(baseIndex), uint64(derivedIndex)) >= uint64(len(live)) {
		return 0, 0
	}
	return live[baseIndex], live[derivedIndex]
}

// IsLifetimeStart reports whether v is a call of llvm.lifetime.start.
func (f *Func) IsLifetimeStart(v Value) bool {
	return f.Intrinsic(v) == Lifetime && strings.HasPrefix(f.CalledFunction(v).Name, "llvm.lifetime.start")
}
