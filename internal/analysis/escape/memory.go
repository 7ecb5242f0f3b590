package escape

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file summarizes loads, stores and copies. One of native memory gives an Access, for whoever owns
// that memory, and a cellAccess, by which the solver joins stores to loads.

type memoryState struct {
	// variables are the allocas that are only loaded and stored whole, as at -O0. Each is a node like a phi.
	variables map[ir.Value]*variable
	// slots has the function's own allocas, by node.
	slots map[Node]ir.Value
	// reads has the access that each integer load made.
	reads map[ir.Value]int
	// passesLate says that a pointer goes to a callee after a collection, and storesInterior that an interior one goes into the heap.
	passesLate, storesInterior bool
	// These are computed on first use. Exit dominates all returns, and order is by block.
	timeline *safepoints.Timeline
	exit     ir.Block
	order    []int32
}

type variable struct {
	node   Node
	stores int
	// last is the store that was visited last, and value what it wrote.
	last  ir.Value
	value ref
}

func (m *memoryState) reset() { *m = memoryState{order: m.order[:0]} }

// isBehind reports whether the sweep is done with a block when it comes to another.
func (m *memoryState) isBehind(block, now ir.Block, f *ir.Func) bool {
	if len(m.order) == 0 {
		m.order = dense.Zeroed(m.order, f.NumBlocks())
		for i, b := range f.ReversePostorder() {
			m.order[b] = int32(i)
		}
	}
	return m.order[block] < m.order[now]
}

func (b *builder) findVariables() {
	f, m := b.f, &b.memory
	if len(b.Found.Allocas) == 0 {
		return
	}
	m.variables = map[ir.Value]*variable{}
	for _, alloca := range b.Found.Allocas {
		if f.Op(alloca) == ir.OpAlloca && !f.ElemType(alloca).IsAggregate() && !f.IsGCPointer(alloca) && !f.Strategy.Holds(f.ElemType(alloca)) {
			m.variables[alloca] = &variable{}
		}
	}
	if len(m.variables) == 0 {
		return
	}
	for user := range f.AllInstrs() {
		for i, arg := range f.Args(user) {
			if f.Op(arg) != ir.OpAlloca || m.variables[arg] == nil {
				continue
			}
			switch op := f.Op(user); {
			case op == ir.OpStore && i == 1 && f.Type(f.Arg(user, 0)) == f.ElemType(arg):
				m.variables[arg].stores++
			case op == ir.OpLoad && f.Type(user) == f.ElemType(arg), op == ir.OpDebugRecord, f.Intrinsic(user) == ir.Lifetime:
			default:
				delete(m.variables, arg)
			}
		}
	}
}

// addPassedSlots makes objects of the byval and sret parameters, whose memory the function answers for while it runs.
func (b *builder) addPassedSlots() {
	for i, param := range b.f.Params {
		attrs := b.f.Global.Param(i)
		if !attrs.Has(ir.ArgumentABI) || b.refs[param].path&native == 0 {
			continue
		}
		_, isCopied := attrs.Find("byval")
		if _, isResult := attrs.Find("sret"); isCopied || isResult {
			b.Objects = append(b.Objects, Object{Kind: StackSlot, Node: b.refs[param].node, Pos: b.f.Pos(param), Value: param})
		}
	}
}

func (b *builder) isCollection(call ir.Value) bool {
	return b.Epochs != nil && b.Epochs.Before(call) != b.Epochs.Of(call)
}

func (b *builder) followsCollection(v ir.Value) bool {
	return b.Epochs != nil && b.Epochs.Before(v) != 0
}

// timing places an instruction among the function's collections and returns.
func (b *builder) timing(v ir.Value) (p path) {
	f, m := b.f, &b.memory
	if m.timeline == nil {
		m.timeline = safepoints.NewTimeline(f.Func, b.Found)
		for _, block := range f.ReversePostorder() {
			if f.Op(f.Last(block)) != ir.OpRet {
				continue
			}
			if m.exit == 0 {
				m.exit = block
			}
			for !f.Dominators().Dominates(m.exit, block) {
				m.exit = f.Dominators().Parent(m.exit)
			}
		}
	}
	if b.followsCollection(v) {
		p |= afterCollection
	}
	if m.timeline.CollectionFollows(v) {
		p |= beforeCollection
	}
	if m.exit != 0 && !f.Dominators().Dominates(f.BlockOf(v), m.exit) || f.Op(v) == ir.OpInvoke {
		p |= uncertain
	}
	return p
}

func (b *builder) typedAccess(kind AccessKind, typ *ir.Type) Access {
	a := Access{Kind: kind, Type: typ, Size: provenance.StoreSizeOf(b.f.Module, typ)}
	if typ != nil && b.f.Strategy.Holds(typ) {
		a.Flags = HoldsPointer
	}
	return a
}

// access adds what an instruction does through a pointer, and returns its index, or -1 if it tells nothing.
func (b *builder) access(pointer ref, a Access, at ir.Value) int {
	// An integer that is made a pointer is most often a raw view of the heap, and the owner of a slot sees its accesses itself.
	isMoot := pointer.path&(native|plainGlobal) != native || b.memory.slots[pointer.node] != 0
	if pointer.node == 0 || pointer.path&managed != 0 || isMoot && !a.bearsOnPointers() {
		return -1
	}
	if at != 0 {
		a.Flags |= Always
		pointer.path |= b.timing(at)
	}
	b.accesses = append(b.accesses, localAccess{Access: pointer.path.flagged(a).shifted(b.offsets[pointer.offset]), pointer: pointer.node})
	return len(b.accesses) - 1
}

// opaque adds all that unseen code may do during a call.
func (b *builder) opaque(pointer ref, may Permission, call ir.Value) {
	if pointer.path&native == 0 {
		return
	}
	if b.isCollection(call) {
		pointer.path |= afterCollection | beforeCollection
	}
	if may&MayRead != 0 {
		b.access(pointer.along(uncertain), Access{Kind: Read}, call)
	}
	if may&MayWrite != 0 {
		b.access(pointer.along(uncertain), Access{Kind: Write}, call)
	}
	if may&MayCapture != 0 {
		b.capture(pointer)
	}
}

func (b *builder) capture(pointer ref) {
	if pointer.path&native != 0 && pointer.path&indirect == 0 {
		b.access(pointer, Access{Kind: Capture}, 0)
	}
}

// publish notes a value that goes where the graph does not follow.
func (b *builder) publish(r ref, at ir.Value) {
	b.use(r, Published|Outside, at)
	b.capture(r)
}

func (b *builder) visitMemory(v ir.Value) {
	f := b.f
	switch f.Op(v) {
	case ir.OpAlloca:
		b.visitAlloca(v)
	case ir.OpLoad:
		if variable := b.memory.variables[f.Arg(v, 0)]; variable != nil {
			b.refs[v] = b.loadVariable(v, variable)
		} else {
			b.refs[v] = b.load(v, b.operand(v, 0), f.Type(v))
		}
	case ir.OpStore:
		if variable := b.memory.variables[f.Arg(v, 1)]; variable != nil {
			variable.last, variable.value = v, b.operand(v, 0)
			b.merge(variable.value, variable.node)
		} else {
			b.store(v, 1, 0, f.Type(f.Arg(v, 0)))
		}
	case ir.OpAtomicRMW, ir.OpCmpXchg:
		value := len(f.Args(v)) - 1
		b.use(b.operand(v, 1), Published, v)
		b.refs[v] = b.load(v, b.operand(v, 0), f.Type(f.Arg(v, value)))
		b.store(v, 0, value, f.Type(f.Arg(v, value)))
	case ir.OpVAArg:
		b.refs[v] = b.load(v, b.load(v, b.operand(v, 0), ir.Ptr), f.Type(v))
	}
}

func (b *builder) visitAlloca(alloca ir.Value) {
	f, m := b.f, &b.memory
	switch {
	case m.variables[alloca] != nil:
		m.variables[alloca].node = b.node()
	case !f.IsGCPointer(alloca):
		node := b.node()
		if m.slots == nil {
			m.slots = map[Node]ir.Value{}
		}
		m.slots[node], b.refs[alloca] = alloca, ref{node: node, path: native}
		b.Objects = append(b.Objects, Object{Kind: StackSlot, Node: node, Pos: f.Pos(alloca), Value: alloca})
	}
}

func (b *builder) loadVariable(load ir.Value, v *variable) ref {
	f := b.f
	// The last store in the sweep is the one that the load sees if it is in the same block, or the only one.
	if v.last != 0 && (v.stores == 1 || f.BlockOf(v.last) == f.BlockOf(load)) {
		if b.Epochs != nil && b.Epochs.Of(v.last) != b.Epochs.Of(load) {
			return v.value.along(crossing)
		}
		return v.value
	}
	r := b.typed(load, v.node)
	if b.followsCollection(load) {
		r.path |= crossing
	}
	return r
}

// load returns the ref of a value of the given type that an instruction reads.
func (b *builder) load(v ir.Value, pointer ref, typ *ir.Type) ref {
	f := b.f
	b.use(pointer, Dereferenced, v)
	if pointer.node == 0 || pointer.path&managed != 0 {
		return ref{}
	}
	read := b.typedAccess(Read, typ)
	index := b.access(pointer, read, v)
	if pointer.path&native == 0 && !read.Has(HoldsPointer) || !carries(typ) || read.Size < 4 {
		return ref{}
	}
	result := ref{node: b.node()}
	switch {
	case f.Strategy.IsPointer(typ):
		result.path = managed
	case b.holdsNative(typ):
		result.path = native
	}
	if index >= 0 && !read.Has(HoldsPointer) {
		b.accesses[index].result = result.node
		if b.memory.reads == nil {
			b.memory.reads = map[ir.Value]int{}
		}
		b.memory.reads[v] = index
	}
	b.addCell(cellAccess{address: pointer, value: result, size: int32(min(read.Size, math.MaxInt32))}, typ)
	return result
}

// addCell keeps GC pointers apart from other words. A word that is both is its owner's fault, and is found by its accesses.
func (b *builder) addCell(cell cellAccess, typ *ir.Type) {
	const mostFields = 16
	f := b.f
	if !typ.IsAggregate() || !f.Strategy.Holds(typ) {
		cell.isGC = f.Strategy.IsPointer(typ)
		b.cells = append(b.cells, cell)
		return
	}
	fields := f.FieldsOf(typ)
	if fields == nil || len(fields) > mostFields {
		b.cells = append(b.cells, cell, cellAccess{cell.address, cell.value, cell.size, cell.isStore, true})
		return
	}
	for _, field := range fields {
		size := int32(min(provenance.StoreSizeOf(f.Module, field.Type), math.MaxInt32))
		b.cells = append(b.cells, cellAccess{b.offsetBy(cell.address, provenance.Offset{}.Shifted(field.Offset)), cell.value, size, cell.isStore, field.IsGC})
	}
}

// store adds an instruction that writes one operand to the address in another.
func (b *builder) store(v ir.Value, address, value int, typ *ir.Type) {
	f, pointer, r := b.f, b.operand(v, address), b.operand(v, value)
	b.use(pointer, Dereferenced, v)
	if f.IsGCPointer(f.Arg(v, address)) || pointer.path&managed != 0 {
		b.publish(r, v)
		isPointer := f.HoldsGCPointer(f.Arg(v, value))
		if isPointer { // the collector reads the heap
			b.use(r, Base, v)
		}
		// Clang stores a pointer atomically as an integer. One message is enough.
		if !b.memory.storesInterior && (isPointer || b.OriginOf(ir.Use{User: v, Index: int32(value)}) == InteriorAddress) {
			b.memory.storesInterior = b.addSource(v, value, func() Node { return b.sink(&b.heap, Base|MadeBase, v) }) == InteriorPointer
		}
		return
	}
	written := b.typedAccess(Write, typ)
	if pointer.node == 0 || pointer.path&native == 0 && !written.Has(HoldsPointer) {
		b.publish(r, v)
		return
	}
	b.use(r, Published, v)
	b.capture(r)
	origin := b.OriginOf(ir.Use{User: v, Index: int32(value)})
	if origin >= InteriorPointer && origin != ConstantPointer {
		written.Flags |= StoresInterior
	}
	if f.IsZero(f.Arg(v, value)) && f.Op(v) == ir.OpStore {
		written.Kind = Clear
	} else if origin == Ordinary && b.isNumber(f.Arg(v, value)) {
		written.Flags |= WritesNumber
	}
	b.linkIntegerCopy(v, value, b.access(pointer, written, v))
	if origin != Ordinary {
		source := Source{Origin: origin, Node: b.node(), Pos: f.Pos(v), Op: ir.OpStore, Into: pointer.node, Offset: b.offsets[pointer.offset].Start}
		b.Sources, r = append(b.Sources, source), b.either(r, ref{node: source.Node})
	}
	if r.node != 0 {
		b.addCell(cellAccess{address: pointer, value: r, size: int32(min(written.Size, math.MaxInt32)), isStore: true}, typ)
	}
}

// isNumber reports a word that is not read from memory as it is, and that the collector cannot tell from a pointer.
func (b *builder) isNumber(v ir.Value) bool {
	f, typ := b.f, b.f.Type(v)
	isCopy := f.Op(v) == ir.OpLoad && b.memory.variables[f.Arg(v, 0)] == nil
	return (typ.Kind == ir.IntKind || typ.Kind == ir.FloatKind) && typ.Bits >= 32 && !isCopy && !f.Strategy.Tag.IsSet()
}

// linkIntegerCopy pairs a store with the load of its integer, as instcombine makes of a small memcpy.
func (b *builder) linkIntegerCopy(store ir.Value, value, index int) {
	loaded := b.f.Arg(store, value)
	if read, isRead := b.memory.reads[loaded]; isRead && index >= 0 && b.f.Type(loaded).Kind == ir.IntKind && !b.crosses(store, value) {
		link := uint32(b.f.Pos(loaded))
		b.accesses[read].Link, b.accesses[index].Link = link, link
	}
}

func (b *builder) visitFill(call ir.Value) {
	f, pointer := b.f, b.operand(call, 0)
	size, isExact := provenance.LengthOf(f.Func, f.Arg(call, 2))
	fill := Access{Kind: Write, Type: ir.I8, Size: size}
	if f.IsZero(f.Arg(call, 1)) {
		fill.Kind, fill.Type = Clear, nil
	}
	if !isExact {
		pointer = pointer.along(uncertain)
	}
	b.use(pointer, Dereferenced, call)
	if size > 0 {
		b.access(pointer, fill, call)
	}
}

// visitCopy adds a memcpy, whose destination is the given operand.
func (b *builder) visitCopy(call ir.Value, first int) {
	f, m := b.f, &b.memory
	to, from := b.operand(call, first), b.operand(call, first+1)
	b.use(to, Dereferenced, call)
	b.use(from, Dereferenced, call)
	size, isExact := provenance.LengthOf(f.Func, f.Arg(call, first+2))
	if size == 0 {
		return
	}
	if !isExact {
		to, from = to.along(uncertain), from.along(uncertain)
	}
	end := Access{Size: size, Copy: f.Pos(call)}
	if to.path&from.path&native != 0 && m.slots[to.node] == 0 && m.slots[from.node] == 0 {
		end.Link = uint32(end.Copy)
	}
	for kind, pair := range [...][2]ref{Read: {from, to}, Write: {to, from}} {
		pointer, other := pair[0], pair[1]
		if pointer.path&native == 0 {
			continue
		}
		end.Kind = AccessKind(kind)
		b.access(pointer, end, call)
		// Memory that is copied to or from one of the function's slots has that slot's layout.
		if at := b.offsets[other.offset]; m.slots[other.node] != 0 && m.slots[pointer.node] == 0 && at.Stride == 0 && isExact {
			window := b.node()
			b.edges = append(b.edges, edge{from: pointer.along(copied), to: window, size: int32(size)})
			b.merge(b.offsetBy(ref{node: window}, provenance.Offset{}.Shifted(-at.Start)).along(copied), other.node)
			b.access(ref{node: other.node, path: native}, b.typedAccess(Layout, f.ElemType(m.slots[other.node])), 0)
		}
	}
	b.alias(to, from)
	if slot := m.slots[to.node]; slot != 0 && size == 8 && !f.ElemType(slot).IsAggregate() && !f.Strategy.Holds(f.ElemType(slot)) { // a load, as -O0 spells it
		if word := b.load(call, from, f.ElemType(slot)); word.node != 0 {
			b.addCell(cellAccess{address: to, value: word, size: int32(size), isStore: true}, f.ElemType(slot))
		}
	}
	if slot := m.slots[from.node]; slot != 0 && from.offset == 0 && f.IsGCPointer(f.Arg(call, first)) && f.Strategy.Holds(f.ElemType(slot)) {
		var heap Node
		b.addCell(cellAccess{address: from, value: ref{node: b.sink(&heap, Base, call)}, size: int32(min(size, math.MaxInt32))}, f.ElemType(slot))
	}
}

func (b *builder) alias(x, y ref) {
	if x.path&y.path&native != 0 && (x.path|y.path)&managed == 0 {
		b.aliases = append(b.aliases, [2]ref{x, y})
	}
}

// visitMasked adds a masked load, store, gather or scatter.
func (b *builder) visitMasked(call ir.Value, c *gc.CallSite) {
	f, isLoad := b.f, b.f.Type(call) != ir.Void
	address, typ := 0, f.Type(call)
	if !isLoad {
		address, typ = 1, f.Type(c.Args[0])
	}
	if address >= len(c.Args) || !f.Type(c.Args[address]).HasPointerLanes() {
		return
	}
	if f.Type(c.Args[address]).IsVector() {
		typ = typ.Scalar()
	}
	pointer := b.operand(call, address).along(uncertain)
	if isLoad {
		b.refs[call] = b.either(b.load(call, pointer, typ), b.operand(call, len(c.Args)-1))
		return
	}
	before := len(b.accesses)
	b.store(call, address, 0, typ)
	for i := before; i < len(b.accesses); i++ {
		b.accesses[i].Flags &^= Always
	}
}

// visitVAStart makes an object of the variable arguments, which the va_list then points to.
func (b *builder) visitVAStart(call ir.Value) {
	area, list := b.node(), b.operand(call, 0)
	b.Objects = append(b.Objects, Object{Kind: VariableArguments, Node: area, Pos: b.f.Pos(call), Value: call})
	if list.path&native != 0 {
		b.cells = append(b.cells, cellAccess{address: b.offsetBy(list, provenance.Steps(1)), value: ref{node: area, path: native}, size: 1, isStore: true})
	}
}

func (b *builder) finishMemory() {
	for i := range b.Objects {
		if b.Objects[i].Kind == VariableArguments {
			b.Objects[i].IsExposed = b.memory.passesLate
		}
	}
	b.accesses = slices.Compact(b.accesses)
}

// Demand gives a node of the summary a use that its client knows of.
func (s *Summary) Demand(node Node, uses Uses) {
	s.facts = append(s.facts, nodeFact{factAt(uses, s.Function.Pos), node})
}
