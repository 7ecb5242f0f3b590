package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// This file summarizes loads and stores. One of native memory gives an Access, for whoever owns
// that memory, and a cellAccess, by which the solver joins stores to loads.

type memoryState struct {
	variables dense.Table[ir.Value, *variable]
	// slots has the function's own allocas, by node.
	slots dense.Table[Node, ir.Value]
	// reads has, for an integer that is just as it was read from native memory, one more than its index in rawReads.
	reads    dense.Table[ir.Value, int32]
	rawReads []rawRead
	// numbers has the latest stores of numbers to each slot.
	numbers map[Node][]numberStore
	// heapAddresses is beside Summary.heapWords.
	heapAddresses []ir.Value
	// passesLate says that a pointer goes to a callee after a collection, and storesInterior that an interior one goes into the heap.
	passesLate, storesInterior bool
}

func (m *memoryState) reset() {
	m.variables.Reset(0)
	m.slots.Reset(0)
	m.reads.Reset(0)
	m.rawReads, m.heapAddresses, m.numbers, m.passesLate, m.storesInterior = m.rawReads[:0], m.heapAddresses[:0], nil, false, false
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

func (b *builder) typedAccess(kind AccessKind, typ *ir.Type) Access {
	a := Access{Kind: kind, Type: typ}
	if typ != nil && (typ.Kind == ir.IntKind || typ.Kind == ir.FloatKind) {
		a.Size = int64(typ.Bits+7) / 8
		return a
	}
	if a.Size = provenance.StoreSizeOf(b.f.Module, typ); typ != nil && b.f.Strategy.Holds(typ) {
		a.Flags = HoldsPointer
	}
	return a
}

// access adds what an instruction does through a pointer, and returns its index, or -1 if it tells nothing.
func (b *builder) access(pointer ref, a Access, at ir.Value) int {
	// An integer that is made a pointer is most often a raw view of the heap, and the owner of a slot sees its accesses itself,
	// though not what becomes of a number that it reads from a union.
	slot := b.memory.slots.Get(pointer.node)
	isMoot := pointer.path&(native|plainGlobal) != native || slot != 0 && (a.Kind != Read || !b.f.Strategy.Holds(b.f.ElemType(slot)))
	if pointer.node == 0 || pointer.path&managed != 0 || isMoot && !a.bearsOnPointers() {
		return -1
	}
	return b.addAccess(pointer, a, at)
}

func (b *builder) addAccess(pointer ref, a Access, at ir.Value) int {
	if at != 0 {
		a.Flags |= Always
		pointer.path |= b.timing(at)
	}
	b.accesses = append(b.accesses, localAccess{Access: pointer.path.flagged(a).shifted(b.offsets.at(pointer.offset)), pointer: pointer.node})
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
	if may&MayRead != 0 && b.Scope == DirectCalls {
		b.access(pointer.along(uncertain), Access{Kind: Read}, call)
	}
	if may&MayWrite != 0 {
		b.access(pointer.along(uncertain), Access{Kind: Write}, call)
	}
	if may&MayCapture != 0 {
		b.capture(pointer)
	}
}

// capture notes a pointer that goes where DirectCalls does not follow.
func (b *builder) capture(pointer ref) {
	if b.Scope == DirectCalls && pointer.path&(native|indirect) == native {
		b.access(pointer, Access{Kind: Capture}, 0)
	}
}

// publish notes a value that goes where the graph does not follow.
func (b *builder) publish(r ref, at ir.Value) {
	if r.node != 0 {
		b.addUses(r, Published|Outside, at)
		b.capture(r)
	}
}

func (b *builder) visitLoad(load ir.Value) ref {
	f, address := b.f, b.f.Arg(load, 0)
	if f.IsGCPointer(address) {
		return b.loadFromHeap(load, f.Type(load))
	}
	if b.states[address] != plain {
		return b.load(load, b.refOf(address), f.Type(load))
	}
	if variable := b.memory.variables.Get(address); variable != nil {
		return b.loadVariable(load, variable)
	}
	return ref{}
}

func (b *builder) visitStore(store ir.Value, operands state) {
	args := b.f.Args(store)
	switch variable, typ := b.memory.variables.Get(args[1]), b.f.Type(args[0]); {
	case variable != nil:
		b.storeVariable(store, variable)
	case operands != plain || b.HasAddresses || typ.Kind >= ir.PointerKind || typ.Bits == b.wordBits:
		b.store(store, 1, 0, typ)
	}
}

// visitMemory returns the ref of the instruction.
func (b *builder) visitMemory(v ir.Value) (r ref) {
	f, args := b.f, b.f.Args(v)
	switch f.Op(v) {
	case ir.OpAlloca:
		if b.memory.variables.Get(v) == nil && !f.IsGCPointer(v) {
			r = ref{node: b.node(), path: native}
			b.memory.slots.Set(r.node, v)
			b.Objects = append(b.Objects, Object{Kind: StackSlot, Node: r.node, Pos: f.Pos(v), Value: v, Size: provenance.SizeOf(f.Module, f.ElemType(v), f.AllocaCount(v))})
		}
	case ir.OpVAArg:
		r = b.load(v, b.load(v, b.operand(args[0]), ir.Ptr), f.Type(v))
	default:
		value := len(args) - 1
		typ := f.Type(args[value])
		b.use(b.operand(args[1]), Published, v)
		if f.IsGCPointer(args[0]) {
			r = b.loadFromHeap(v, typ)
		} else {
			r = b.load(v, b.operand(args[0]), typ)
		}
		b.store(v, 0, value, typ)
	}
	return r
}

// load returns the ref of a value of the given type that an instruction reads from native memory.
func (b *builder) load(v ir.Value, pointer ref, typ *ir.Type) ref {
	if pointer.node == 0 || pointer.path&managed != 0 {
		return ref{}
	}
	b.addUses(pointer, Dereferenced, v)
	read := b.typedAccess(Read, typ)
	switch isScalar := typ.Kind == ir.IntKind || typ.Kind == ir.FloatKind; {
	case read.Has(HoldsPointer) && b.readsUnguarded(v, pointer, read):
		read.Flags |= Unguarded
	case isScalar && (typ.Kind == ir.FloatKind || typ.Bits < b.wordBits) && (b.memory.slots.Get(pointer.node) != 0 || b.isByVal(pointer.node)):
		read.Flags |= ReadsNumber
	}
	index := b.access(pointer, read, v)
	if lane := typ.Scalar(); pointer.path&(native|plainGlobal) == native && (lane.Kind == ir.IntKind || lane == ir.Double) {
		b.noteRawRead(v, pointer, index)
	}
	if pointer.path&native == 0 && !read.Has(HoldsPointer) || !carries(typ) || read.Size < 4 {
		return ref{}
	}
	result := ref{node: b.node(), path: b.pathOf(typ)}
	if index >= 0 {
		b.accesses[index].result = result.node
	}
	b.addCell(cellAccess{address: pointer, value: result, words: b.wordsIn(read.Size)}, typ)
	return result
}

func (b *builder) wordSize() int64 { return int64(max(b.wordBits/8, 1)) }

func (b *builder) wordsIn(size int64) uint8 {
	return uint8(min((size+b.wordSize()-1)/b.wordSize(), manyWords))
}

// addCell keeps GC pointers apart from other words. A word that is both is its owner's fault, and is found by its accesses.
func (b *builder) addCell(cell cellAccess, typ *ir.Type) {
	const mostFields = 16
	f := b.f
	cell.wordSize = uint8(b.wordSize())
	if !typ.IsAggregate() || !f.Strategy.Holds(typ) {
		cell.isGC = f.Strategy.IsPointer(typ)
		b.cells = append(b.cells, cell)
		return
	}
	fields := f.FieldsOf(typ)
	if fields == nil || len(fields) > mostFields {
		b.cells = append(b.cells, cell, cellAccess{cell.address, cell.value, cell.words, cell.wordSize, cell.isStore, true})
		return
	}
	for _, field := range fields {
		address := b.offsetBy(cell.address, provenance.Offset{}.Shifted(field.Offset))
		b.cells = append(b.cells, cellAccess{address, cell.value, b.wordsIn(provenance.StoreSizeOf(f.Module, field.Type)), cell.wordSize, cell.isStore, field.IsGC})
	}
}

// store adds an instruction that writes one operand to the address in another.
func (b *builder) store(v ir.Value, address, value int, typ *ir.Type) {
	f, stored := b.f, b.f.Arg(v, value)
	pointer, r := b.operand(f.Arg(v, address)), b.operand(stored)
	if pointer.path&managed != 0 || f.IsGCPointer(f.Arg(v, address)) {
		b.storeInHeap(v, f.Arg(v, address), value, r)
		return
	}
	b.use(pointer, Dereferenced, v)
	if pointer.node == 0 || pointer.path&native == 0 && !f.Strategy.Holds(typ) {
		b.publish(r, v)
		return
	}
	b.use(r, Published, v)
	b.capture(r)
	written, origin := b.typedAccess(Write, typ), b.originOf(v, value)
	if origin >= InteriorPointer && origin != ConstantPointer {
		written.Flags |= StoresInterior
	}
	if f.IsZero(stored) && f.Op(v) == ir.OpStore {
		written.Kind = Clear
	} else if origin == Ordinary && b.isNumber(stored) {
		written.Flags |= WritesNumber
	} else if b.isWord(typ) && (origin == Address || f.Op(stored) == ir.OpLoad && f.IsGCPointer(f.Arg(stored, 0))) {
		written.Flags |= WritesBits
	}
	if written.Link = b.linkOf(stored, pointer); b.memory.slots.Get(pointer.node) != 0 {
		b.noteSlotStore(v, pointer, written)
	}
	b.access(pointer, written, v)
	if origin != Ordinary {
		source := Source{Origin: origin, Node: b.node(), Pos: f.Pos(v), Op: ir.OpStore, Into: pointer.node, Offset: b.offsets.at(pointer.offset).Start}
		b.Sources, r = append(b.Sources, source), b.either(r, ref{node: source.Node})
	}
	if r.node != 0 {
		b.addCell(cellAccess{address: pointer, value: r, words: b.wordsIn(written.Size), isStore: true}, typ)
	}
}
