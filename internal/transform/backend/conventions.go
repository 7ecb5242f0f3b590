package backend

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A convention is what a calling convention does to its caller's frame.
type convention uint8

const (
	// usesStack is any that is not known to leave the stack alone when its arguments are few.
	usesStack convention = iota
	usesRegisters
	// popsArguments lets a tail call change the size of the arguments, and so move the return address.
	popsArguments
	clobbersBasePointer
	clobbersBothPointers
	// ghc clobbers both too. Outside x86-64, its functions also get no prologue, and so no frame.
	ghc
)

// conventionOf takes a name, or "cc" and a number.
func conventionOf(spelled string) convention {
	if spelled == "" { // as for nearly every call
		return usesRegisters
	}
	switch strings.ReplaceAll(spelled, " ", "") {
	case "ccc", "cc0", "fastcc", "cc8", "coldcc", "cc9", "preserve_mostcc", "cc14", "preserve_allcc", "cc15", "swiftcc", "cc16":
		return usesRegisters
	case "tailcc", "cc18", "swifttailcc", "cc20":
		return popsArguments
	case "preserve_nonecc", "cc21":
		return clobbersBasePointer
	case "cc11", "hhvmcc", "cc81":
		return clobbersBothPointers
	case "ghccc", "cc10":
		return ghc
	}
	return usesStack
}

func conventionAt(f *ir.Func, call ir.Value) convention { return conventionOf(f.Call(call).CallConv) }

// mendTailCallees makes the frame independent of the stack pointer if a callee may move the return address.
// An unwinder takes the callee's CFA for the caller's stack pointer, which then is off by the change in the
// arguments' size. A frame pointer mends the unwinding, but llc finds roots from it only if the frame's size varies.
func mendTailCallees(f *ir.Func, sites []Site) {
	if !slices.ContainsFunc(sites, func(site Site) bool { return conventionAt(f, site.Call) == popsArguments }) {
		return
	}
	mayJump := f.Global.IsInterposable() || hasJump(f)
	for _, site := range sites {
		// Only the body at hand can be seen to make no tail call.
		if conventionAt(f, site.Call) != popsArguments || f.CalledFunction(site.Call) == f.Global && !mayJump {
			continue
		}
		keepFramePointer(f)
		if site.hasLocations(f) {
			addEmptyAlloca(f)
			return
		}
	}
}

func hasJump(f *ir.Func) bool {
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpCall && gc.IsJump(f, v) {
			return true
		}
	}
	return false
}

// addEmptyAlloca adds an alloca whose size is 0, which the back end does not know.
func addEmptyAlloca(f *ir.Func) {
	top := afterAllocas(f)
	alloca := f.Emit(top, ir.OpAlloca, f.Module.Types.Pointer(f.Module.Layout.AllocaSpace), opaque(f, f.Int(ir.I64, 0), top))
	f.SetElemType(alloca, ir.I8)
	f.SetAlign(alloca, 1)
	f.SetName(alloca, "gc.varying")
	Capture(f, alloca, top)
}

// MendUnmanaged lets a walk pass through a function that has no collector, for the reason that mendTailCallees gives.
func MendUnmanaged(f *ir.Func) {
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() && f.Call(v).CallConv != "" && conventionAt(f, v) == popsArguments && !f.CallHas(v, ir.GCLeaf) && !gc.IsJump(f, v) {
			keepFramePointer(f)
			return
		}
	}
}

// checkConventions refuses the first site at which the frame, or the register that finds it, is lost.
func checkConventions(f *ir.Func, arch facts.Arch, sites []Site) *diag.Diagnostic {
	refuse := func(call ir.Value, format string, args ...any) *diag.Diagnostic {
		return f.Warningf(diag.MiscompiledCall, call, "%s "+format+`, or mark it "gc-leaf-function" if it cannot collect`, append([]any{f.DescribeCall(call)}, args...)...)
	}
	isX86 := arch == facts.X86_64 || arch == facts.NoArch
	if hasAttr(f, "naked") || !isX86 && conventionOf(f.Global.CallConv) == ghc {
		return refuse(sites[0].Call, "is in a function to which LLVM gives no prologue, so it has no frame for a stack map to describe; make the call from an ordinary function")
	}
	var shape *frameShape
	for _, site := range sites {
		call, kind := site.Call, conventionAt(f, site.Call)
		if isX86 && savesNoRegisters(f, call) {
			return refuse(call, `is "no_callee_saved_registers", which LLVM overlooks in a statepoint; use preserve_nonecc`)
		}
		if kind < clobbersBasePointer {
			continue
		}
		if shape == nil {
			shape = shapeOf(f, isX86)
		}
		const lost = "is under %s, which clobbers the %s pointer, and the stack map does not allow for that; use another convention, or do without %s in %s"
		switch spelled := f.Call(call).CallConv; {
		case kind == ghc && !isX86:
			return refuse(call, "is under %s, whose functions get no prologue on this target, so the stack cannot be walked; use another convention", spelled)
		case kind != clobbersBasePointer && shape.framePointerCause() != "":
			return refuse(call, lost, spelled, "frame", shape.framePointerCause(), f.Global.Ref)
		case shape.varying != "" && (shape.realigned != "" || !isX86):
			return refuse(call, lost, spelled, "base", shape.varying, f.Global.Ref)
		case kind != clobbersBasePointer && !hasAttr(f, `"frame-pointer"`):
			addAttr(f, `"frame-pointer"="none"`) // which llc's own flag does not override
		}
	}
	return nil
}

func savesNoRegisters(f *ir.Func, call ir.Value) bool {
	const key = `"no_callee_saved_registers"`
	_, found := f.Call(call).FnAttrs.Find(key)
	if callee := f.CalledFunction(call); callee != nil && !found {
		_, found = callee.FnAttrs.Find(key)
	}
	return found
}

// A frameShape says what may make llc use a frame pointer or a base pointer. Each field names a cause, or is empty.
type frameShape struct{ asked, varying, realigned string }

func (s *frameShape) framePointerCause() string { return cmp.Or(s.varying, s.realigned, s.asked) }

// frameIntrinsics are the prefixes of those that give their function a frame pointer.
var frameIntrinsics = []string{
	"llvm.frameaddress", "llvm.returnaddress", "llvm.eh.", "llvm.localescape", "llvm.localaddress", "llvm.swift.async.context.addr",
	"llvm.experimental.stackmap", "llvm.experimental.patchpoint", "llvm.x86.flags.",
}

func shapeOf(f *ir.Func, isX86 bool) *frameShape {
	const stackAlign = 16
	s := &frameShape{}
	if asksForFramePointer(f) || attrValue(f, `"no-frame-pointer-elim"`) == "true" {
		s.asked = `"frame-pointer"`
	}
	if hasAttr(f, `"stackrealign"`, "alignstack") {
		s.realigned = "the realignment of the stack"
	}
	note := func(v ir.Value) {
		switch op := f.Op(v); {
		case op == ir.OpAlloca && (f.BlockOf(v) != f.Entry() || f.AllocaCount(v) == 0):
			s.varying = "the dynamic alloca " + f.Describe(v)
		case op.IsPad() && op != ir.OpLandingPad:
			s.asked = "funclets"
		case op.IsCall() && f.Op(f.Callee(v)) == ir.OpAsm && movesStackPointer(f.Literal(f.Callee(v))):
			s.varying = "inline assembly that moves the stack pointer"
		case op.IsCall() && f.Intrinsic(v) != ir.NotIntrinsic:
			if name := f.CalledFunction(v).Name; hasAnyPrefix(name, frameIntrinsics...) {
				s.asked = name
			} else if hasAnyPrefix(name, "llvm.stackrestore", "llvm.call.preallocated.") {
				s.varying = name
			}
		}
		switch typ := f.Type(v); {
		case f.Op(v) == ir.OpAlloca && max(f.Align(v), f.Module.Layout.PreferredAlign(f.ElemType(v))) > stackAlign:
			s.realigned = "the alignment of " + f.Describe(v)
		case isX86 && holds(typ, func(part *ir.Type) bool { return part.IsVector() && f.Module.Layout.StoreSize(part) > stackAlign }):
			s.realigned = "the wide vector " + f.Describe(v) // whose spill slot is aligned to its size
		}
	}
	for v := range values(f) {
		note(v)
	}
	return s
}

func movesStackPointer(asm string) bool {
	return strings.Contains(asm, "~{rsp}") || strings.Contains(asm, "~{esp}") || strings.Contains(asm, "~{sp}")
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}
