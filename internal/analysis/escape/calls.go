package escape

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file summarizes calls: of the module's own functions, of code outside it, and of intrinsics.

// Callee returns the function of the module that a call runs, if it names one, and whether the call is taken not to collect.
func Callee(f *ir.Func, call ir.Value, leaves *gc.Leaves) (callee *ir.Global, isLeaf bool) {
	reason := leaves.Reason(f, call)
	callee = gc.CallSiteOf(f, call).Callee
	if callback := gc.Callback(f, call); reason == gc.Library && callback != 0 {
		callee = gc.FunctionAt(f, callback)
	}
	if callee != nil && !callee.IsDefinedFunction() {
		callee = nil
	}
	return callee, reason != gc.NotLeaf && reason != gc.AlreadyStatepoint && reason != gc.MustTail && !gc.SwitchesCoroutine(f, call)
}

func (b *builder) visitCall(call ir.Value) {
	f, c := b.f, gc.CallSiteOf(b.f.Func, call)
	if c.Callee != nil && c.Callee.Intrinsic != ir.NotIntrinsic && c.Callee.Intrinsic != ir.Deoptimize {
		b.visitIntrinsic(call, &c)
		return
	}
	target := b.targetOf(&c)
	b.addToCallGraph(call, target)
	if b.IsManaged && b.isCollection(call) { // a statepoint shows the collector its operands
		if target == (symbol{}) && c.Callee != nil && len(c.Args) == 1 && f.IsGCPointer(c.Args[0]) {
			b.SafepointCallees = append(b.SafepointCallees, c.Callee)
		}
		for i, arg := range f.Args(call) {
			if r := b.refs[arg]; r.node != 0 && f.HoldsGCPointer(arg) {
				b.use(r, Base, call)
			} else if i >= len(f.CallArgs(call)) && i < len(f.Args(call))-1 && !gc.HasRecord(f.Func, call) {
				b.use(b.operand(call, i), Published, call)
				b.opaque(b.operand(call, i), MayRead, call)
			}
		}
	}
	if c.CopiesMemory() {
		b.visitCopy(call, c.First)
		b.refs[call] = b.operand(call, c.First)
		return
	}
	if c.IsDeclared("posix_memalign") && len(c.Args) > 0 && b.operand(call, c.First).path&native != 0 {
		b.cells = append(b.cells, cellAccess{address: b.operand(call, c.First), value: b.allocation(call), size: 1, isStore: true})
		b.access(b.operand(call, c.First), b.typedAccess(Write, ir.Ptr), call)
		return
	}
	for i := range c.Args {
		b.visitArgument(call, &c, i, target)
	}
	b.refs[call] = b.resultOf(call, &c, target)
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

func (b *builder) partOf(target symbol, part int) Node {
	target.part = int32(part)
	return b.symbol(target)
}

func (b *builder) addToCallGraph(call ir.Value, target symbol) {
	callee, isLeaf := Callee(b.f.Func, call, b.Request.Leaves)
	switch {
	case callee == nil && !isLeaf:
		b.facts[b.body].Uses |= collects
		if target.signature != nil {
			b.merge(ref{node: b.partOf(target, callersPart)}, b.callers)
		}
	case callee != nil:
		if isLeaf {
			b.Summary.Leaves = append(b.Summary.Leaves, callee)
		}
		if callee.GC != "" {
			b.facts[b.callers].Uses |= runsManaged
		} else {
			b.merge(ref{node: b.partOf(symbol{global: callee}, callersPart)}, b.callers)
		}
		if callee != b.lastCallee && b.facts[b.body].Uses&collects == 0 {
			b.merge(ref{node: b.body}, b.partOf(symbol{global: callee}, bodyPart))
		}
		b.lastCallee = callee
	}
}

func (b *builder) visitArgument(call ir.Value, c *gc.CallSite, i int, target symbol) {
	r, operand := b.operand(call, c.First+i), c.First+i
	if r.node != 0 && r.path&native != 0 {
		r = b.visitPointerArgument(call, c, i, r, target)
	}
	typ := target.signature
	if target.global != nil {
		typ = target.global.ValueType
	}
	switch {
	case typ == nil:
		b.use(r, Published, call)
		if c.IsDeclared("bsearch", "qsort", "qsort_r") && b.isCollection(call) && i < 2 && b.holdsNative(b.f.Type(c.Args[i])) { // it reads on after a comparison
			b.use(r, Stale(Published), call)
			b.addSource(call, operand, func() Node { return b.sink(&b.lost, Base|Stale(Published), call) })
		}
	case i >= len(typ.Params): // the graph does not follow variable arguments
		b.publish(r, call)
		b.addSource(call, operand, func() Node { return b.sink(&b.lost, Base|Stale(Published), call) })
	default:
		var param Node
		paramNode := func() Node {
			if param == 0 {
				param = b.partOf(target, i)
			}
			return param
		}
		if r.node != 0 {
			b.edges = append(b.edges, edge{from: r, to: paramNode(), site: b.f.Pos(call)})
		}
		b.addSource(call, operand, paramNode)
		if target.signature != nil { // it may run outside code too
			b.use(r, Published, call)
		}
	}
}

// visitPointerArgument adds the accesses that a call makes or may hide, and returns how the callee gets the pointer.
func (b *builder) visitPointerArgument(call ir.Value, c *gc.CallSite, i int, r ref, target symbol) ref {
	m, attrs := b.f.Module, c.Attrs(i)
	if byval, isCopied := attrs.Find("byval"); isCopied {
		b.use(r, Dereferenced, call)
		b.access(r, b.typedAccess(Read, provenance.TypeIn(m, byval)), call)
		return r.along(copied)
	}
	may, isSeen := PermissionsOf(attrs), target.global != nil && b.IsFinal(target.global)
	if sret, isResult := attrs.Find("sret"); isResult && !isSeen {
		written := b.typedAccess(Write, provenance.TypeIn(m, sret))
		b.access(r, written, call)
		may = 0
	}
	switch {
	case isSeen:
		b.memory.passesLate = b.memory.passesLate || b.followsCollection(call)
		return r.along(intoCallee | b.timing(call))
	case c.IsDeclared("qsort", "qsort_r") && i == 0 && len(c.Args) > 3:
		b.visitSort(call, c, r)
	case target == symbol{} && (b.Request.Leaves.IsLibrary(c.Callee) || b.f.Op(c.Target) == ir.OpAsm):
		if b.f.Type(call).Kind != ir.PointerKind && b.f.Op(c.Target) != ir.OpAsm { // these keep no address, but may return one, as memchr does
			may &^= MayCapture
		}
	case target == symbol{} && may&MayCapture != 0:
		b.use(r, Outside, call)
	}
	b.opaque(r, may, call)
	return r.along(intoCallee | indirect | b.timing(call))
}

// visitSort adds that qsort keeps copies of the elements while it calls the comparison.
func (b *builder) visitSort(call ir.Value, c *gc.CallSite, array ref) {
	if b.isCollection(call) {
		b.access(array, Access{Kind: Read, Size: provenance.Far, Flags: ReadsStale}, call)
		b.use(array, Stale(Dereferenced), call)
	}
	if compare := gc.FunctionAt(b.f.Func, c.Args[3]); compare != nil && compare.IsDefinedFunction() && len(compare.ValueType.Params) > 1 {
		for i := range 2 {
			b.merge(array.along(intoCallee|indirect), b.partOf(symbol{global: compare}, i))
		}
	}
}

// resultOf returns the ref of what a call returns. For a statepoint, that of its gc.result.
func (b *builder) resultOf(call ir.Value, c *gc.CallSite, target symbol) ref {
	f, typ := b.f, b.f.Type(call)
	if c.First != 0 && c.Signature() != nil {
		typ = c.Signature().Result
	}
	var p path
	switch {
	case !carries(typ):
		return ref{}
	case f.Strategy.IsPointer(typ):
		p = managed
	case b.holdsNative(typ):
		p = native
	}
	switch {
	case target != symbol{}:
		return ref{node: b.partOf(target, resultPart), path: p}
	case f.Op(c.Target) == ir.OpAsm && len(c.Args) > 0: // it may be a barrier to the optimizer, which returns its operand
		return b.operand(call, 0).along(indirect)
	case p != native:
		return ref{}
	}
	isNew := c.Callee != nil && (strings.HasPrefix(c.Callee.Name, "_Znw") || strings.HasPrefix(c.Callee.Name, "_Zna"))
	if isNew || c.IsDeclared("malloc", "calloc", "realloc", "reallocarray", "aligned_alloc", "memalign", "valloc", "mmap") {
		block := b.allocation(call)
		if strings.HasPrefix(c.Callee.Name, "realloc") && len(c.Args) > 0 {
			b.merge(b.operand(call, c.First).along(indirect|afterCollection), block.node)
		}
		return block
	}
	result := ref{node: b.node(), path: native}
	if b.Request.Leaves.IsLibrary(c.Callee) && len(c.Args) > 0 && b.holdsNative(f.Type(c.Args[0])) {
		b.merge(b.offsetBy(b.operand(call, c.First), provenance.Steps(1)).along(indirect), result.node)
	} else {
		b.foreign = append(b.foreign, result.node)
	}
	return result
}

func (b *builder) allocation(call ir.Value) ref {
	block := ref{node: b.node(), path: native}
	b.Objects = append(b.Objects, Object{Kind: Allocation, Node: block.node, Pos: b.f.Pos(call), Value: call, IsExposed: true})
	return block
}

func (b *builder) visitIntrinsic(call ir.Value, c *gc.CallSite) {
	f := b.f
	switch c.Callee.Intrinsic {
	case ir.Lifetime, ir.Assume, ir.DebugDeclare, ir.DebugValue, ir.InvariantStart, ir.InvariantEnd, ir.GCRelocate, ir.GCPointerOffset:
	case ir.GCPointerBase:
		b.use(b.operand(call, 0), Base, call)
	case ir.GCResult:
		b.refs[call] = b.refs[f.Arg(call, 0)]
	case ir.Memcpy, ir.AtomicMemcpy, ir.AtomicMemmove:
		b.visitCopy(call, 0)
	case ir.Memset, ir.AtomicMemset:
		b.visitFill(call)
	default:
		b.visitOtherIntrinsic(call, c)
	}
}

func (b *builder) visitOtherIntrinsic(call ir.Value, c *gc.CallSite) {
	f, name := b.f, c.Callee.Name
	switch {
	case gc.DeclaresNumber(f.Func, call):
		return
	case gc.SwitchesCoroutine(f.Func, call):
		b.facts[b.body].Uses |= collects
	case strings.HasPrefix(name, "llvm.threadlocal.address") && len(c.Args) == 1:
		b.refs[call] = b.operand(call, 0)
		return
	case strings.HasPrefix(name, "llvm.va_start"):
		b.visitVAStart(call)
	case strings.HasPrefix(name, "llvm.va_copy"):
		b.alias(b.operand(call, 0), b.operand(call, 1))
	case strings.HasPrefix(name, "llvm.masked."):
		b.visitMasked(call, c)
		return
	}
	flow, _ := provenance.FlowOf(f.Func, call)
	var result ref
	for i, arg := range c.Args {
		r := b.operand(call, i)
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
			result = b.either(result, r.along(computed))
		}
	}
	b.refs[call] = result
}
