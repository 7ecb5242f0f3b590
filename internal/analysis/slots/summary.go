package slots

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A summary is what a function does with the memory that one parameter points to.
type summary struct {
	// accesses is empty if isVague, which says that they would be too many.
	accesses []Access
	isVague  bool
	shapes   []placedType
	// sources are the parameters that are, or point to, pointers that it may put there.
	sources                        []int
	keeps, isMixed, writesInterior bool
	// These two are true of the whole function.
	collects, hasStrayInterior bool
}

const mostAccesses = 256

// summarize returns the summaries by parameter.
func (m *Memory) summarize() []*summary {
	f, summaries := m.f, make([]*summary, len(m.f.Params))
	if len(m.Slots) == 0 {
		return summaries
	}
	numbers, links, readers, hasStray := map[ir.Value]int{}, m.integerLinks(), m.readers(), m.strayInterior() != 0
	for i, param := range f.Params {
		numbers[param] = i
	}
	var returns []ir.Block
	for _, b := range f.ReversePostorder() {
		if f.Op(f.Last(b)) == ir.OpRet {
			returns = append(returns, b)
		}
	}
	for _, s := range m.Slots {
		if s.Passing != lent {
			continue
		}
		sum := &summary{keeps: len(s.keepers) > 0, isMixed: s.isMixed, collects: len(m.found.Collections()) > 0, hasStrayInterior: hasStray}
		summaries[numbers[s.Memory]] = sum
		sum.accesses, sum.shapes = m.effectsOn(s, returns, links), m.shapesWithin(s)
		if len(sum.accesses) > mostAccesses {
			sum.accesses, sum.isVague = nil, true
		}
		var params []ir.Value
		params, sum.writesInterior = m.sourcesOf(s, readers)
		for _, param := range params {
			sum.sources = append(sum.sources, numbers[param])
		}
	}
	return summaries
}

// linkNumbers tells apart the copies that one function makes between its parameters' memory.
type linkNumbers map[copyID]int32

func (l linkNumbers) number(id copyID) int32 {
	l[id] = cmp.Or(l[id], int32(len(l)+1))
	return l[id]
}

// integerLinks numbers the integers that are stored with no collection since they were loaded.
func (m *Memory) integerLinks() linkNumbers {
	f, t, links := m.f, m.timeline, linkNumbers{}
	for _, s := range m.Slots {
		for _, a := range s.Accesses {
			id, isCopied := m.integerCopyOf(a)
			if isCopied && a.Kind >= Stores && f.BlockOf(id.instr) == f.BlockOf(a.Instr) && t.Collections[id.instr] == t.Collections[a.Instr] {
				links.number(id)
			}
		}
	}
	return links
}

// effectsOn returns the accesses as a caller sees them, each once. Links numbers the copies between parameters.
func (m *Memory) effectsOn(s *Slot, returns []ir.Block, links linkNumbers) (effects []Access) {
	f, isAdded := m.f, map[Access]bool{}
	add := func(a Access) {
		if !isAdded[a] {
			isAdded[a], effects = true, append(effects, a)
		}
	}
	anyWrite := func(a Access) bool { return a.Kind >= Stores && a.Kind != Clears }
	readsLate := m.walkBack(everywhere, s.Accesses, anyWrite, Reads, true)
	for _, a := range s.Accesses {
		effect := Access{Kind: Reads, Offset: a.Offset, End: a.End, at: a.at, size: a.size, typ: a.typ, isParked: a.isParked || m.parks(a)}
		if a.Kind >= Stores {
			effect.Kind, effect.IsLate = writes, !m.collectionFollows(a)
		}
		if a.Partner != nil && a.Partner.Passing == lent {
			add(Access{Kind: a.Kind, Offset: a.Offset, End: a.End, at: a.at, size: a.size, IsLate: effect.IsLate, link: links.number(copyID{a.Instr, a.link})})
		} else if id, isCopied := m.integerCopyOf(a); isCopied && links[id] != 0 {
			effect.link = links[id]
		}
		// An early write may yet come after a late read, so it cannot be said to hide what the caller left.
		if a.Kind >= Stores && a.IsExact && (effect.IsLate || !readsLate) && m.timeline.Spend(len(returns)) {
			effect.IsExact = !slices.ContainsFunc(returns, func(b ir.Block) bool { return !f.Dominators().Dominates(f.BlockOf(a.Instr), b) })
		}
		if a.Kind == Clears || a.value != 0 && f.IsZero(a.value) {
			effect.Kind, effect.typ = Clears, nil
		}
		add(effect)
		if effect.Kind == Reads && readsLate {
			effect.IsLate = true
			add(effect)
		}
	}
	return effects
}

// parks reports a copy to bytes of the function's own that hold no known pointer, and that are copied on after a collection.
func (m *Memory) parks(a Access) bool {
	own := a.Partner
	if a.Kind != CopiesOut || own == nil || own.Passing != Alloca || len(own.Cells) > 0 || !m.timeline.Spend(len(own.Accesses)) {
		return false
	}
	return m.GoesStale(own, func(in Access) bool { return in.Kind == CopiesIn && in.Instr == a.Instr }, Reads) &&
		slices.ContainsFunc(own.Accesses, func(out Access) bool { return out.Kind == CopiesOut })
}

// parker returns a call that parks one of the slot's pointers, or 0.
func (s *Slot) parker() ir.Value {
	for _, a := range s.Accesses {
		if a.isParked && len(s.CellsIn(a.Offset, a.End)) > 0 {
			return a.Instr
		}
	}
	return 0
}

// shapesWithin adds the pointers that are copied between a parameter's memory and the function's own slots.
func (m *Memory) shapesWithin(s *Slot) []placedType {
	for _, a := range s.Accesses {
		if a.Partner == nil || a.Partner.isMixed || a.isLooseThere || !a.hasKnownSize() {
			continue
		}
		start := a.at.offset + a.Shift
		cells := a.Partner.CellsIn(start, start+a.size)
		if !m.timeline.Spend(len(cells)) {
			break
		}
		for _, c := range cells {
			s.shapes = append(s.shapes, placedType{c.Type, a.at.shifted(c.Offset - start)})
		}
	}
	return m.pointerShapes(s)
}
