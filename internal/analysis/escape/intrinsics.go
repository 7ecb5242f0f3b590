package escape

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file summarizes the calls of intrinsics.

// visitIntrinsic returns the ref of the call's result.
func (b *builder) visitIntrinsic(call ir.Value, c *gc.CallSite) ref {
	f := b.f
	switch c.Callee.Intrinsic {
	case ir.Lifetime, ir.Assume, ir.DebugDeclare, ir.DebugValue, ir.InvariantStart, ir.InvariantEnd, ir.GCRelocate, ir.GCPointerOffset:
	case ir.GCPointerBase:
		b.use(b.operand(c.Args[0]), Base, call)
	case ir.GCResult:
		return b.refs[f.Arg(call, 0)]
	case ir.Memcpy, ir.AtomicMemcpy, ir.AtomicMemmove:
		b.visitCopy(call, c)
	case ir.Memset, ir.AtomicMemset:
		b.visitFill(call)
	default:
		return b.visitOtherIntrinsic(call, c)
	}
	return ref{}
}

func (b *builder) visitOtherIntrinsic(call ir.Value, c *gc.CallSite) (result ref) {
	f, name := b.f, c.Callee.Name
	switch {
	case gc.DeclaresNumber(f.Func, call):
		return result
	case gc.SwitchesCoroutine(f.Func, call):
		b.collects = true
	case strings.HasPrefix(name, "llvm.threadlocal.address") && len(c.Args) == 1:
		return b.operand(c.Args[0])
	case strings.HasPrefix(name, "llvm.va_start") && len(c.Args) > 0:
		b.visitVAStart(call, c)
	case strings.HasPrefix(name, "llvm.va_copy") && len(c.Args) > 1:
		b.alias(b.operand(c.Args[0]), b.operand(c.Args[1]))
	case strings.HasPrefix(name, "llvm.masked."):
		return b.visitMasked(call, c)
	}
	if !slices.ContainsFunc(c.Args, func(arg ir.Value) bool { return b.operand(arg).node != 0 }) {
		return result
	}
	flow, _ := provenance.FlowOf(f.Func, call)
	for i, arg := range c.Args {
		r := b.operand(arg)
		switch {
		case r.node == 0:
		case flow == provenance.Offsets && i == 0 && f.Type(call).HasPointerLanes():
			result = b.offsetBy(r, provenance.Steps(1))
		case flow != provenance.Origin && f.Type(call).HasPointerLanes():
			result = b.either(result, r)
		case f.Type(arg).HasPointerLanes():
			b.use(r, Dereferenced, call)
			may := PermissionsOf(c.Attrs(i))
			if !f.Type(call).HasPointerLanes() {
				may &^= MayCapture
			}
			b.opaque(r, may, call)
		case f.Type(call).Scalar().Kind != ir.FloatKind && carries(f.Type(call)):
			b.count(arg)
			result = b.either(result, r.along(computed))
		}
	}
	return result
}

// visitMasked adds a masked load, store, gather or scatter.
func (b *builder) visitMasked(call ir.Value, c *gc.CallSite) ref {
	f, isLoad := b.f, b.f.Type(call) != ir.Void
	address, typ := 0, f.Type(call)
	if !isLoad {
		address, typ = 1, f.Type(c.Args[0])
	}
	if address >= len(c.Args) || !f.Type(c.Args[address]).HasPointerLanes() {
		return ref{}
	}
	if f.Type(c.Args[address]).IsVector() {
		typ = typ.Scalar()
	}
	pointer := b.operand(c.Args[address]).along(uncertain)
	if isLoad {
		return b.either(b.load(call, pointer, typ), b.operand(c.Args[len(c.Args)-1]))
	}
	before := len(b.accesses)
	b.store(call, address, 0, typ)
	for i := before; i < len(b.accesses); i++ {
		b.accesses[i].Flags &^= Always
	}
	return ref{}
}

// visitVAStart makes an object of the variable arguments, which the va_list then points to.
func (b *builder) visitVAStart(call ir.Value, c *gc.CallSite) {
	area, list := b.node(), b.operand(c.Args[0])
	b.Objects = append(b.Objects, Object{Kind: VariableArguments, Node: area, Pos: b.f.Pos(call), Value: call})
	if list.path&native != 0 {
		b.cells = append(b.cells, cellAccess{address: b.offsetBy(list, provenance.Steps(1)), value: ref{node: area, path: native}, words: 1, isStore: true})
	}
}
