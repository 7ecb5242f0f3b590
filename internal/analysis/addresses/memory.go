package addresses

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// An address is followed through slots word by word. Each word is a node that gets all that
// is ever stored there, and gives it to each load that no store in its own block settles.

// An access of more bytes than this is taken to touch any word.
const widestAccess = 512

type memory struct {
	// wordSize is that of the narrowest GC pointer.
	wordSize int64
	found    *slots.Memory
	layout   []slotNodes // beside found.Slots
	edges    dense.Groups[ir.Value, ir.Value]
	// holdsPointer has the nodes that may get a GC pointer, with the store that writes it, or the slot.
	holdsPointer map[ir.Value]ir.Value
	passages     []passage
	// mayReadPointer has the loads that are not indexed within a slot's declared data.
	mayReadPointer dense.Set[ir.Value]
}

// A passage is a word that a copy, a callee or a return reads.
type passage struct {
	word, reader ir.Value
	// isSettled says that the word was written since the last collection.
	isSettled bool
}

type slotNodes struct {
	words map[int64]ir.Value
	// anywhere gets what is written at unknown offsets, and all gets everything.
	anywhere, all ir.Value
}

func (m *memory) reset(wordSize int64) {
	m.wordSize = wordSize
	m.found, m.layout, m.holdsPointer, m.passages = nil, nil, nil, nil
	m.edges.Reset()
}

func (a *Flow) newNode() ir.Value {
	a.disguises = append(a.disguises, disguise{})
	return ir.Value(len(a.disguises) - 1)
}

func isNarrow(access slots.Access) bool {
	return access.Offset >= 0 && access.End-access.Offset <= widestAccess
}

// nodesOf returns the words that an access touches, or else the given node.
func (a *Flow) nodesOf(s slotNodes, access slots.Access, otherwise ir.Value) (nodes []ir.Value) {
	if !isNarrow(access) {
		return []ir.Value{otherwise}
	}
	for word := access.Offset / a.memory.wordSize; word*a.memory.wordSize < access.End; word++ {
		if s.words[word] == 0 {
			s.words[word] = a.newNode()
			a.memory.edges.Add(s.anywhere, s.words[word])
			a.memory.edges.Add(s.words[word], s.all)
		}
		nodes = append(nodes, s.words[word])
	}
	return nodes
}

func (a *Flow) connectSlots() {
	m := &a.memory
	m.found, m.holdsPointer = slots.Context{}.Find(a.f, a.found), map[ir.Value]ir.Value{}
	// Looking at the slots may have added constants.
	a.disguises = dense.Extend(a.disguises, a.f.NumValues())
	m.mayReadPointer.Reset(a.f.NumValues())
	type copySource struct {
		nodes     []ir.Value
		isAligned bool
	}
	sources := map[ir.Value][]copySource{}
	for _, s := range m.found.Slots {
		nodes := slotNodes{map[int64]ir.Value{}, a.newNode(), a.newNode()}
		m.layout = append(m.layout, nodes)
		m.edges.Add(nodes.anywhere, nodes.all)
		a.connectAccesses(s, nodes)
		for _, access := range s.Accesses {
			if access.Kind == slots.CopiesOut {
				source := copySource{a.nodesOf(nodes, access, nodes.all), isNarrow(access) && access.Offset%a.memory.wordSize == 0}
				sources[access.Instr] = append(sources[access.Instr], source)
			}
		}
	}
	for i, s := range m.found.Slots {
		for _, access := range s.Accesses {
			if access.Kind != slots.CopiesIn {
				continue
			}
			targets := a.nodesOf(m.layout[i], access, m.layout[i].anywhere)
			for _, source := range sources[access.Instr] {
				a.connectCopy(source.nodes, targets, source.isAligned && isNarrow(access) && access.Offset%a.memory.wordSize == 0)
			}
		}
	}
	m.edges.Finish(len(a.disguises))
	a.convertPointersInSlots()
}

func (a *Flow) connectCopy(from, to []ir.Value, isWordForWord bool) {
	for i, source := range from {
		for j, target := range to {
			if i == j || !isWordForWord {
				a.memory.edges.Add(source, target)
			}
		}
	}
}

func (a *Flow) connectAccesses(s *slots.Slot, nodes slotNodes) {
	f, m := a.f, &a.memory
	lastWrite := map[ir.Value]slots.Access{}
	for _, access := range s.Accesses {
		switch v := access.Instr; access.Kind {
		case slots.Loads, slots.CopiesOut, slots.Reads:
			for _, node := range a.nodesOf(nodes, access, nodes.all) {
				// Only a load has what it reads for its value.
				if access.Kind != slots.Loads {
					m.passages = append(m.passages, passage{node, v, a.settles(lastWrite[node], access)})
					continue
				}
				if last := lastWrite[node]; a.settles(last, access) {
					node = last.Instr
				}
				m.edges.Add(node, v)
				if isNarrow(access) || !m.found.IsDeclaredData(s, access) {
					m.mayReadPointer.Add(v)
				}
			}
		case slots.Stores:
			if !isNarrow(access) {
				clear(lastWrite)
			}
			for _, node := range a.nodesOf(nodes, access, nodes.anywhere) {
				m.edges.Add(v, node)
				lastWrite[node] = access
			}
			a.stack = append(a.stack, v)
			if value := f.Arg(v, 0); f.IsGCPointer(value) && isNarrow(access) && a.traits.May(value, provenance.Movable) {
				m.holdsPointer[v] = v
			}
			if f.IsGCAggregate(f.Arg(v, 0)) && isNarrow(access) {
				a.notePointerFields(s, nodes, f.Type(f.Arg(v, 0)), access.Offset)
			}
		default:
			clear(lastWrite)
		}
	}
	if s.Type != nil && f.Strategy.Holds(s.Type) && (s.IsPinned || f.Op(s.Memory) == ir.OpParam) {
		a.notePointerFields(s, nodes, s.Type, 0) // other code may fill it
	}
}

func (a *Flow) notePointerFields(s *slots.Slot, nodes slotNodes, typ *ir.Type, offset int64) {
	for _, field := range a.f.FieldsOf(typ) {
		start := offset + field.Offset
		if access := (slots.Access{Offset: start, End: start + int64(a.f.Module.Layout.StoreSize(field.Type))}); field.IsGC && isNarrow(access) {
			for _, node := range a.nodesOf(nodes, access, 0) {
				a.memory.holdsPointer[node] = s.Memory
			}
		}
	}
}

// settles reports whether a read is sure to get just what a store wrote, with no collection between them.
func (a *Flow) settles(store, read slots.Access) bool {
	f := a.f
	return store.IsExact && read.IsExact && store.Offset <= read.Offset && read.End <= store.End &&
		f.BlockOf(store.Instr) == f.BlockOf(read.Instr) && a.Epochs().Of(store.Instr) == a.Epochs().Of(read.Instr)
}

// convertPointersInSlots takes a load for a conversion if it gets the bits of a GC pointer in another type.
func (a *Flow) convertPointersInSlots() {
	f, m := a.f, &a.memory
	var stack []ir.Value
	for node := range ir.Value(len(a.disguises)) {
		if len(m.edges.Of(node)) > 0 && m.holdsPointer[node] != 0 {
			stack = append(stack, node)
		}
	}
	for len(stack) > 0 {
		node := dense.Pop(&stack)
		writer := m.holdsPointer[node]
		for _, next := range m.edges.Of(node) {
			isLoad := a.isInstruction(next) && f.Op(next) == ir.OpLoad
			if m.holdsPointer[next] != 0 || isLoad && !m.mayReadPointer.Has(next) {
				continue
			}
			m.holdsPointer[next], stack = writer, append(stack, next)
			isWide := isLoad && f.Module.Layout.StoreSize(f.Type(next)) >= uint64(m.wordSize)
			if isWide && !f.HoldsGCPointer(next) {
				d := a.taken(next, view|absolute)
				if f.Op(writer) == ir.OpStore && a.traits.May(f.Arg(writer, 0), provenance.Interior) {
					d.forms |= displaced
				}
				a.grow(next, a.asMember(next, d))
			}
		}
	}
}

func (a *Flow) isInstruction(node ir.Value) bool {
	return (len(a.memory.layout) == 0 || node < a.memory.layout[0].anywhere) && a.f.Op(node).IsInstruction()
}

// stored returns what a store writes.
func (a *Flow) stored(store ir.Value) disguise { return a.operand(store, 0).with(untraced) }

// copiesPointer reports a store that moves a base, as an integer, from one word for GC pointers to another. It is in no disguise there.
func (a *Flow) copiesPointer(store, word ir.Value) bool {
	f, d := a.f, a.disguises[store]
	if !a.isInstruction(store) || a.isInstruction(word) || a.memory.holdsPointer[word] == 0 {
		return false
	}
	return f.Op(store) == ir.OpStore && f.Op(d.conversion) == ir.OpLoad && f.Arg(store, 0) == d.conversion && !d.isInterior()
}

func (a *Flow) spreadInMemory(node ir.Value) {
	d := a.disguises[node]
	if d.forms == 0 {
		return
	}
	for _, next := range a.memory.edges.Of(node) {
		if a.copiesPointer(node, next) {
			continue
		}
		if !a.isInstruction(next) {
			a.grow(next, d)
			continue
		}
		a.noteReader(next)
		a.grow(next, a.asMember(next, d).settled())
	}
}

// ageSlots makes stale the addresses that wait in slots across a collection.
func (a *Flow) ageSlots() {
	if len(a.found.Collections()) == 0 {
		return
	}
	for i, nodes := range a.memory.layout {
		if !a.disguises[nodes.all].moves() {
			continue
		}
		s := a.memory.found.Slots[i]
		var write ir.Value
		writesAddress := func(access slots.Access) bool {
			matters := access.Kind == slots.CopiesIn || access.Kind == slots.Stores && a.disguises[access.Instr].moves()
			if matters {
				write = access.Instr
			}
			return matters
		}
		// A callee that is passed a slot with a fresh address answers for it, as if it were an argument.
		early := *s
		early.Accesses = slices.DeleteFunc(slices.Clone(s.Accesses), func(access slots.Access) bool { return access.Kind == slots.Reads && access.IsLate })
		if !a.memory.found.GoesStale(&early, writesAddress) {
			continue
		}
		safepoint := a.collectionAfter(write, s)
		for _, node := range append([]ir.Value{nodes.anywhere}, a.memory.edges.Of(nodes.anywhere)...) {
			// The analysis of slots answers for a word that holds GC pointers, and the collector may update it.
			if d := a.disguises[node]; a.memory.holdsPointer[node] == 0 {
				d.safepoint = safepoint
				a.grow(node, d.settled())
			}
		}
	}
}

// collectionAfter returns a collection that comes between a write and some read of a slot.
func (a *Flow) collectionAfter(write ir.Value, s *slots.Slot) ir.Value {
	epochs := a.Epochs()
	for _, read := range s.Accesses {
		epoch := epochs.At(ir.Use{User: read.Instr})
		if read.Kind < slots.Stores && epoch != epochs.Of(write) && epochs.Witness(epoch) != 0 {
			return epochs.Witness(epoch)
		}
	}
	return a.found.Collections()[0]
}
