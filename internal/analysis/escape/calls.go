package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file summarizes calls of the module's own functions and of code outside it.

// visitCall returns the ref of the call's result.
func (b *builder) visitCall(call ir.Value) ref {
	if g := b.f.CalledFunction(call); g != nil && g.Intrinsic == ir.Lifetime {
		return ref{}
	}
	c := gc.CallSiteOf(b.f.Func, call)
	if c.Callee != nil && c.Callee.Intrinsic != ir.NotIntrinsic && c.Callee.Intrinsic != ir.Deoptimize {
		return b.visitIntrinsic(call, &c)
	}
	target := b.targetOf(&c)
	b.addToCallGraph(call, target)
	if b.IsManaged && b.isCollection(call) {
		b.visitSafepoint(call, &c, target)
	}
	if target != (symbol{}) {
		return b.visitCallWithin(call, &c, target)
	}
	return b.visitCallOutside(call, &c)
}

// targetOf returns the zero symbol for code outside the module.
func (b *builder) targetOf(c *gc.CallSite) symbol {
	switch {
	case c.Callee != nil && c.Callee.IsDefinedFunction():
		return symbol{global: c.Callee}
	case b.f.Op(c.Target).IsLocal():
		return symbol{signature: c.Signature()}
	}
	return symbol{}
}

// visitSafepoint adds that a statepoint shows the collector its operands.
func (b *builder) visitSafepoint(call ir.Value, c *gc.CallSite, target symbol) {
	f, args := b.f, b.f.Args(call)
	if len(c.Args) == 1 && target == (symbol{}) && c.Callee != nil && f.IsGCPointer(c.Args[0]) {
		b.SafepointCallees = append(b.SafepointCallees, c.Callee)
	}
	for i, arg := range args[:len(args)-1] {
		if b.states[arg] == plain {
			continue
		}
		if f.HoldsGCPointer(arg) {
			b.use(b.refs[arg], Base, call)
		} else if i >= len(c.Args) && i >= len(f.CallArgs(call)) && !gc.HasRecord(f.Func, call) {
			b.use(b.operand(arg), Published, call)
			b.opaque(b.operand(arg), MayRead, call)
		}
	}
}

// resultType is that of a statepoint's gc.result too.
func (b *builder) resultType(call ir.Value, c *gc.CallSite) *ir.Type {
	if c.First != 0 && c.Signature() != nil {
		return c.Signature().Result
	}
	return b.f.Type(call)
}

// visitCallWithin takes a call that runs, or may run, a function of the module. It returns the ref of its result.
func (b *builder) visitCallWithin(call ir.Value, c *gc.CallSite, target symbol) ref {
	var first Node
	params := target.params()
	for i, arg := range c.Args {
		r := b.operand(arg)
		if r.path&native != 0 {
			r = b.visitPointerArgument(call, c, i, r, target)
		}
		if i >= len(params) { // the graph does not follow variable arguments, but they stay in the module
			b.use(r, Published, call)
			b.capture(r)
			b.lose(call, c.First+i)
			continue
		}
		origin := b.originOf(call, c.First+i)
		if dropsGCType(b.f.Strategy, b.f.Type(arg), params[i]) {
			r, origin = ref{}, Address
		}
		if r.node == 0 && origin == Ordinary {
			continue
		}
		first = b.nodesOf(target, c, first)
		b.addSource(origin, call, c.First+i, paramOf(first, i))
		if r.node == 0 || r.path&(managed|madePointer) == managed && b.facts[r.node].Uses&Base != 0 {
			continue
		}
		e := edge{from: r, to: paramOf(first, i)}
		if r.path&copied == 0 {
			e.detail = uint32(b.f.Pos(call))
		}
		if b.edges = append(b.edges, e); target.signature != nil { // it may run outside code too
			b.use(r, Published, call)
		}
	}
	typ := b.resultType(call, c)
	if !carries(typ) {
		return ref{}
	}
	if target.global != nil && dropsGCType(b.f.Strategy, target.global.ValueType.Result, typ) {
		address := ref{node: b.node()}
		b.Sources = append(b.Sources, Source{Origin: Address, Node: address.node, Pos: b.f.Pos(call), Op: ir.OpRet})
		return address
	}
	return ref{node: b.nodesOf(target, c, first), path: b.pathOf(typ)}
}

// nodesOf returns the first node of a call's target, which is made once for each function.
func (b *builder) nodesOf(target symbol, c *gc.CallSite, known Node) Node {
	switch {
	case known != 0:
		return known
	case target.global == nil:
		return b.symbol(target)
	case b.callees.Get(c.Target) == 0:
		b.callees.Set(c.Target, b.symbol(target))
	}
	return b.callees.Get(c.Target)
}

// visitCallOutside returns the ref of the call's result.
func (b *builder) visitCallOutside(call ir.Value, c *gc.CallSite) ref {
	f, typ := b.f, b.resultType(call, c)
	var role role
	if len(c.Args) > 0 && b.pathOf(f.Type(c.Args[0])) != 0 || typ.Kind == ir.PointerKind { // each role has one of the two
		role = roleOf(c)
	}
	if role == copies {
		b.visitCopy(call, c)
		return b.operand(c.Args[0])
	}
	for i, arg := range c.Args {
		r := b.operand(arg)
		if role == sorts && i < 2 && b.isCollection(call) && b.pathOf(f.Type(arg)) == native { // it reads on after a comparison
			b.use(r, Stale(Published), call)
			b.lose(call, c.First+i)
		}
		if r.node == 0 || r.path&managed != 0 {
			continue
		}
		b.count(arg)
		if r.path&native != 0 && i != role.outParameter() {
			r = b.visitPointerArgument(call, c, i, r, symbol{})
		}
		b.addUses(r, Published, call)
	}
	if role != unknown {
		if result, isKnown := b.visitLibrary(call, c, role); isKnown {
			return result
		}
	}
	switch {
	case f.Op(c.Target) == ir.OpAsm && len(c.Args) > 0 && carries(typ): // it may be a barrier to the optimizer, which returns its operand
		return b.operand(c.Args[0]).along(indirect)
	case b.pathOf(typ) != native:
		return ref{}
	}
	result := ref{node: b.node(), path: native}
	if (role == keepsNothing || b.Leaves.IsLibrary(c.Callee)) && len(c.Args) > 0 && b.pathOf(f.Type(c.Args[0])) == native {
		b.merge(b.offsetBy(b.operand(c.Args[0]), provenance.Steps(1)).along(indirect), result.node)
	} else {
		b.foreign = append(b.foreign, result.node)
	}
	return result
}

// visitPointerArgument adds the accesses that a call makes or may hide, and returns how the callee gets the pointer.
func (b *builder) visitPointerArgument(call ir.Value, c *gc.CallSite, i int, r ref, target symbol) ref {
	m, attrs := b.f.Module, c.Attrs(i)
	may, isSeen := PermissionsOf(attrs), target.global != nil && b.IsFinal(target.global)
	if attrs.Has(ir.ArgumentABI) {
		if byval, isCopied := attrs.Find("byval"); isCopied {
			read := b.typedAccess(Read, provenance.TypeIn(m, byval))
			b.use(r, Dereferenced, call)
			b.access(r, read, call)
			b.takeNumbers(call, r, read.Size)
			return r.along(copied)
		}
		if sret, isResult := attrs.Find("sret"); isResult && !isSeen {
			b.access(r, b.typedAccess(Write, provenance.TypeIn(m, sret)), call)
			may = 0
		}
	}
	switch {
	case isSeen:
		b.memory.passesLate = b.memory.passesLate || b.followsCollection(call)
		return r.along(intoCallee | b.timing(call))
	case target != symbol{}:
		b.opaque(r, may, call)
		return r.along(intoCallee | indirect | b.timing(call))
	case i == 0 && len(c.Args) > 3 && c.IsDeclared("qsort", "qsort_r"):
		b.visitSort(call, c, r)
	case b.Leaves.IsLibrary(c.Callee) || roleOf(c) != unknown:
		if b.f.Type(call).Kind != ir.PointerKind { // these keep no address, but may return one, as memchr does
			may &^= MayCapture
		}
	case may&MayCapture != 0 && b.f.Op(c.Target) != ir.OpAsm:
		b.use(r, Outside, call)
	}
	b.opaque(r, may, call)
	return r
}
