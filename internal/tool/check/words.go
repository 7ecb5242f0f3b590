package check

// This file divides slots into the words that may hold an address, and spells
// out each access as touches of single words. A word holds a GC pointer if the
// slot's type says so, if any access or frame record treats it as one, or if it
// is copied to or from such a word. Where the exact words cannot be told, or
// would cost too much, one loose word stands for many: it is never overwritten.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

const (
	maxTypedWords   = 1 << 12 // taken from the type of one slot
	maxLentWords    = 1 << 8  // of a parameter, since every call repeats them
	maxGuessedWords = 1 << 6  // for one access at an unknown offset
	spareWork       = 1 << 18 // beyond what grows with the function
)

type wordID int32

type word struct {
	slot slotID
	span
	managed, loose bool
	// guessed says that a pointer is read or written somewhere near, so that this may as well be data.
	guessed bool
}

// A wordRange has the words of one slot: the loose ones, and then the others by offset.
type wordRange struct {
	first, exact, end wordID
	widest            int64 // of the exact ones
}

// A touch is what an access does to one word.
type touch struct {
	deed
	word wordID
	// source is the index of the read that a write by copy takes its bytes from.
	source int32
	// cell is what is read or written, or absent.
	cell cellID
}

type words struct {
	f        *ir.Func
	shapes   *shapes
	accesses *accesses
	slots    *slots
	all      []word
	touches  []touch // in the order of the timeline
	known    map[word]struct{}
	// isSettled says, by slot, that its type or a frame record gives all its GC pointers.
	isSettled []bool
	firstOf   []int32 // by access: its first touch
	// isHandedAddresses says that parameters and results may be addresses in disguise.
	isHandedAddresses bool
}

func (w *words) find(a *accesses, records *frameRecords) {
	w.f, w.shapes, w.slots, w.accesses = a.f, a.shapes, a.slots, a
	w.all, w.touches, w.known = w.all[:0], w.touches[:0], nil
	if len(w.slots.all) == 0 {
		return
	}
	w.known, w.isSettled = map[word]struct{}{}, dense.Zeroed(w.isSettled, len(w.slots.all))
	for _, union := range records.unions {
		for i := range union.live.All() {
			w.add(word{slot: union.slot, span: union.word(i), managed: true})
		}
	}
	for id := range w.slots.all {
		w.addTyped(slotID(id))
	}
	for _, placed := range [...]bool{true, false} { // what is known comes before what is guessed
		for i := range a.all {
			if access := &a.all[i]; access.class == managedClass && access.isPlaced() == placed {
				w.addAccessed(access)
			}
		}
	}
	w.followCopies(a)
	w.addHidden(a)
	w.addStrays(a)
	w.index()
	w.addPlain(a)
	w.index()
	w.boundCost(a)
	w.spellOut(a)
}

func (w *words) add(made word) {
	key := made
	key.guessed = false
	if _, isKnown := w.known[key]; !isKnown {
		w.known[key] = struct{}{}
		w.all = append(w.all, made)
	}
}

// addAccessed adds the words of an access that is known to move GC pointers.
func (w *words) addAccessed(a *access) {
	fits := func(space uint32) bool { return w.pointerSize(space) == a.bytes }
	if a.isPlaced() && slices.ContainsFunc(w.shapes.strategy.Spaces, fits) {
		w.add(word{slot: a.slot, span: a.span, managed: true})
	} else {
		w.addSomewhere(a)
	}
}

func (w *words) pointerSize(space uint32) int64 {
	return int64(w.shapes.layout.PointerBits(space)+7) / 8
}

// addSomewhere adds all the words that an access may touch.
func (w *words) addSomewhere(a *access) {
	extent := w.slots.all[a.slot].extent(w.shapes.layout)
	start, end := max(a.start, extent.start), min(a.end, extent.end)
	size := w.pointerSize(w.shapes.strategy.Spaces[0])
	switch {
	case w.isSettled[a.slot]:
	case end-start > maxGuessedWords*size:
		w.add(word{slot: a.slot, span: a.span, managed: true, loose: true})
	default:
		for bytes := (span{0, size}).shifted(start - start%size); bytes.start < end; bytes = bytes.shifted(size) {
			if a.mayTouch(bytes) {
				w.add(word{slot: a.slot, span: bytes, managed: true, guessed: true})
			}
		}
	}
}

func (w *words) addLoose(slot slotID) {
	if !w.isSettled[slot] {
		w.add(word{slot: slot, span: everywhere, managed: true, loose: true})
	}
}

func (w *words) addTyped(id slotID) {
	slot := &w.slots.all[id]
	w.isSettled[id] = slot.isRegion
	if slot.elem == nil || !w.shapes.strategy.Holds(slot.elem) {
		return
	}
	var pointers []span
	stride := int64(min(w.shapes.layout.Size(slot.elem), uint64(far/maxTypedWords)))
	for i := int64(0); i < min(slot.count, maxTypedWords+1) && len(pointers) <= maxTypedWords; i++ {
		pointers = w.shapes.appendPointers(pointers, slot.elem, i*stride, maxTypedWords)
	}
	if len(pointers) > maxTypedWords || slot.elem.Scalable {
		w.addLoose(id)
		return
	}
	w.isSettled[id] = true
	for _, bytes := range pointers {
		w.add(word{slot: id, span: bytes, managed: true})
	}
}

// followCopies gives each end of a copy the GC pointers of the other.
func (w *words) followCopies(a *accesses) {
	var ends dense.Groups[slotID, transfer]
	copies := slices.Concat(a.transfers, a.lentCopies)
	for _, t := range copies {
		ends.Add(a.all[t.read].slot, t)
		ends.Add(a.all[t.write].slot, transfer{t.write, t.read})
	}
	ends.Finish(len(w.slots.all))
	budget := spareWork + 16*len(a.all)
	for i := 0; i < len(w.all) && budget >= 0; i++ {
		pointer := w.all[i]
		for _, t := range ends.Of(pointer.slot) {
			budget--
			here, there := &a.all[t.read], &a.all[t.write]
			switch {
			case !here.mayTouch(pointer.span):
			case w.isSettled[there.slot] && (pointer.guessed || !here.isPlaced()): // what is known comes before what is guessed
			case isAligned(here, there) && !pointer.loose && here.covers(pointer.span):
				copied := word{slot: there.slot, span: pointer.shifted(there.start - here.start), managed: true, guessed: pointer.guessed}
				if w.slots.all[there.slot].extent(w.shapes.layout).covers(copied.span) {
					w.add(copied)
				}
			default:
				w.addSomewhere(there)
			}
		}
	}
	if budget < 0 {
		for _, t := range copies {
			w.addLoose(a.all[t.read].slot)
			w.addLoose(a.all[t.write].slot)
		}
	}
}

// addHidden adds the words of byte arrays that are copied from the heap and back, and that nothing shows to be data.
func (w *words) addHidden(a *accesses) {
	const fromHeap, toHeap, typed = 0, 1, 2
	f, size := w.f, w.pointerSize(w.shapes.strategy.Spaces[0])
	// A bit stands for each of the first words, and the last for all the rest.
	touched := make([][3]uint64, len(w.slots.all))
	for _, access := range a.all {
		first, end := min(max(access.start, 0)/size, 63), min(max(access.end+size-1, 0)/size, 64)
		mask, own := (uint64(1)<<end-1)&^(1<<first-1), &touched[access.slot]
		switch isCopy := f.Intrinsic(access.instr) == ir.Memcpy; {
		case access.route == inLane:
			own[typed] |= mask
		case isCopy && access.action == writes && w.shapes.strategy.IsPointer(f.Type(f.Arg(access.instr, 1))):
			own[fromHeap] |= mask
		case isCopy && access.action == reads && w.shapes.strategy.IsPointer(f.Type(f.Arg(access.instr, 0))):
			own[toHeap] |= mask
		}
	}
	for id, own := range touched {
		slot := &w.slots.all[id]
		for hidden := own[fromHeap] & own[toHeap] &^ own[typed]; hidden != 0 && slot.isBytes(); hidden &= hidden - 1 {
			bytes := span{0, size}.shifted(int64(bits.TrailingZeros64(hidden)) * size)
			if slot.extent(w.shapes.layout).covers(bytes) {
				w.add(word{slot: slotID(id), span: bytes, managed: true})
			}
		}
	}
}

// isAligned reports whether a copy is known to start at one offset of each slot, whatever its length.
func isAligned(read, write *access) bool { return read.starts.stride == 0 && write.starts.stride == 0 }

// addPlain adds the words that may hold an address in disguise, and those of parameters, whose callers know what they hold.
func (w *words) addPlain(a *accesses) {
	hasAddresses := len(w.all) > 0 || w.isHandedAddresses || w.exposesAddresses()
	for _, access := range a.all {
		slot := &w.slots.all[access.slot]
		isWanted := !slot.owned || hasAddresses && access.action == writes && (access.route == inLane || w.f.Intrinsic(access.instr) == ir.Memcpy)
		if !isWanted || access.action > writes || access.class == managedClass {
			continue
		}
		if first, end := w.candidates(slot.words, access.span); slot.owned && end-first > maxLentWords ||
			slot.owned && slices.ContainsFunc(w.all[first:end], func(pointer word) bool { return pointer.overlaps(access.span) }) {
			continue
		}
		w.add(word{slot: access.slot, span: access.span, loose: !access.isPlaced()})
	}
}

func (w *words) exposesAddresses() bool {
	f := w.f
	for v := range f.AllInstrs() {
		if f.Op(v).IsCast() && w.shapes.strategy.IsPointer(f.Type(f.Arg(v, 0))) {
			return true
		}
	}
	return false
}

func (w *words) index() {
	exactLast := func(x word) int {
		if x.loose {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(w.all, func(x, y word) int {
		return cmp.Or(cmp.Compare(x.slot, y.slot), exactLast(x)-exactLast(y), cmp.Compare(x.start, y.start))
	})
	for id := range w.slots.all {
		w.slots.all[id].words = wordRange{}
	}
	for i, each := range w.all {
		id, own := wordID(i), &w.slots.all[each.slot].words
		if i == 0 || w.all[i-1].slot != each.slot {
			own.first, own.exact = id, id
		}
		own.end = id + 1
		if each.loose {
			own.exact = id + 1
		} else {
			own.widest = max(own.widest, each.size())
		}
	}
}

// candidates returns a run of exact words that has all those which overlap the bytes.
func (w *words) candidates(r wordRange, bytes span) (first, end wordID) {
	from := func(offset int64) wordID {
		i, _ := slices.BinarySearchFunc(w.all[r.exact:r.end], offset, func(x word, offset int64) int { return cmp.Compare(x.start, offset) })
		return r.exact + wordID(i)
	}
	first = from(bytes.start - r.widest + 1)
	return first, max(first, from(bytes.end))
}

// exactly returns the word of a GC pointer, unless its slot has only a loose one.
func (w *words) exactly(slot slotID, bytes span) (wordID, bool) {
	first, end := w.candidates(w.slots.all[slot].words, bytes)
	for id := first; id < end; id++ {
		if w.all[id].span == bytes && w.all[id].managed {
			return id, true
		}
	}
	return 0, false
}

// boundCost gives a slot a single loose word if its touches would not be linear in number.
func (w *words) boundCost(a *accesses) {
	const touchesPerAccess, touchesPerWord = 64, 8
	excess := make([]int, len(w.slots.all))
	for _, access := range a.all {
		r := w.slots.all[access.slot].words
		first, end := w.candidates(r, access.span)
		excess[access.slot] += int(r.exact-r.first+end-first) - touchesPerAccess
	}
	spare, kept := spareWork, w.all[:0]
	for id := range w.slots.all {
		slot := &w.slots.all[id]
		own := w.all[slot.words.first:slot.words.end]
		cost := max(excess[id]-touchesPerWord*len(own), 0)
		if cost <= spare && (slot.param < 0 || len(own) <= maxLentWords) {
			spare -= cost
			kept = append(kept, own...)
			continue
		}
		slot.open = true
		kept = append(kept, word{slot: slotID(id), span: everywhere, managed: slices.ContainsFunc(own, func(x word) bool { return x.managed }), loose: true})
	}
	w.all = kept
	w.index()
}

func (w *words) spellOut(a *accesses) {
	w.firstOf = w.firstOf[:0]
	for _, access := range a.all {
		w.firstOf = append(w.firstOf, int32(len(w.touches)))
		r := w.slots.all[access.slot].words
		first, end := w.candidates(r, access.span)
		for _, run := range [...][2]wordID{{r.first, r.exact}, {first, end}} {
			for id := run[0]; id < run[1]; id++ {
				w.addTouch(&access, id)
			}
		}
	}
	w.firstOf = append(w.firstOf, int32(len(w.touches)))
	for _, t := range a.transfers {
		w.pairTouches(a, t)
	}
}

func (w *words) addTouch(a *access, id wordID) {
	touched, slot := w.all[id], &w.slots.all[a.slot]
	// Each read of a parameter has words of its own. Callers must not be told that it reads a wider one.
	isAnother := a.action == reads && !slot.owned && touched.size() > a.size() && slot.words.end-slot.words.first > 1
	// A pointer that goes to an unknown offset goes to a word that is meant for pointers.
	isData := a.class == managedClass && !a.isPlaced() && !touched.managed && w.isSettled[a.slot]
	if !a.mayTouch(touched.span) || isAnother || isData {
		return
	}
	made := touch{deed: a.deed, word: id}
	made.sure = a.sure && (a.action == forgets || !touched.loose && a.covers(touched.span))
	if a.action == writes && !made.sure && touched.managed {
		slot.open = true
	}
	w.touches = append(dense.Reserve(w.touches, 1), made)
}

// pairTouches lets the words that a copy carries whole keep what they held. The others go out of sight.
func (w *words) pairTouches(a *accesses, t transfer) {
	from, to := &a.all[t.read], &a.all[t.write]
	if !from.sure || !to.sure || !w.slots.all[from.slot].owned || !w.slots.all[to.slot].owned {
		return
	}
	sources := map[span]int32{}
	for i := w.firstOf[t.read]; i < w.firstOf[t.read+1]; i++ {
		if read := &w.touches[i]; read.sure {
			sources[w.all[read.word].shifted(to.start-from.start)] = i
		}
	}
	for i := w.firstOf[t.write]; i < w.firstOf[t.write+1]; i++ {
		write := &w.touches[i]
		if source, found := sources[w.all[write.word].span]; found && write.sure {
			write.route, write.source, w.touches[source].route = byCopy, source, byCopy
		}
	}
}

func (w *words) slotOf(id wordID) *slot { return &w.slots.all[w.all[id].slot] }
