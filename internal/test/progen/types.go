package progen

import (
	"fmt"
	"slices"
	"strings"
)

// Every object has the same layout: pointers that are never null, and then plain words.
const (
	pointerFields = 2
	wordFields    = 4
	objectSize    = 8 * (pointerFields + wordFields)
)

type typeKind int

const (
	integerKind typeKind = iota
	pointerKind
	vectorKind
	aggregateKind
	disguisedKind
)

type irType struct {
	kind       typeKind
	text       string
	offsetText string    // the same shape, with i64 for each pointer
	elements   []*irType // the lanes or fields
	disguise   disguise
}

const ref = "ptr addrspace(1)"

var (
	bit     = &irType{kind: integerKind, text: "i1", offsetText: "i1"}
	word    = &irType{kind: integerKind, text: "i64", offsetText: "i64"}
	pointer = &irType{kind: pointerKind, text: ref, offsetText: "i64"}
)

func (t *irType) String() string { return t.text }

func (t *irType) equals(other *irType) bool {
	return t.text == other.text && t.kind == other.kind && t.disguise == other.disguise
}

func vectorOf(lanes int) *irType {
	return repeated(vectorKind, "<%d x %s>", lanes, pointer)
}

func arrayOf(length int, element *irType) *irType {
	return repeated(aggregateKind, "[%d x %s]", length, element)
}

func repeated(kind typeKind, format string, n int, element *irType) *irType {
	return &irType{
		kind:       kind,
		text:       fmt.Sprintf(format, n, element.text),
		offsetText: fmt.Sprintf(format, n, element.offsetText),
		elements:   slices.Repeat([]*irType{element}, n),
	}
}

func structOf(fields ...*irType) *irType {
	var texts, offsetTexts []string
	for _, field := range fields {
		texts = append(texts, field.text)
		offsetTexts = append(offsetTexts, field.offsetText)
	}
	return &irType{
		kind:       aggregateKind,
		text:       "{ " + strings.Join(texts, ", ") + " }",
		offsetText: "{ " + strings.Join(offsetTexts, ", ") + " }",
		elements:   fields,
	}
}

func (t *irType) scalars() int {
	if t.elements == nil {
		return 1
	}
	n := 0
	for _, element := range t.elements {
		n += element.scalars()
	}
	return n
}

// fitsReturnRegisters is false where llc would need a hidden buffer, which statepoints lack.
func (t *irType) fitsReturnRegisters() bool { return t.kind == vectorKind || t.scalars() <= 2 }

func (p *program) chooseTypes() {
	p.types = []*irType{pointer, pointer, pointer}
	if p.has(Vectors) && !p.oneIn(4) {
		p.types = append(p.types, vectorOf(2), vectorOf(pick(p, 2, 4)))
	}
	if p.has(Aggregates) && !p.oneIn(4) {
		p.types = append(p.types, p.newAggregate(2), pick(p, p.newAggregate(1), p.heapType()))
	}
	p.merged = p.types
	if p.has(Disguises) {
		p.merged = slices.Concat(p.types, []*irType{pick(p, disguisedTypes...), pick(p, disguisedTypes...)})
	}
}

// newAggregate returns a type that holds a pointer, nested at most depth deep.
func (p *program) newAggregate(depth int) *irType {
	element := func() *irType {
		switch {
		case depth > 1 && p.oneIn(2):
			return p.newAggregate(depth - 1)
		case p.has(Vectors) && p.oneIn(8):
			return vectorOf(2)
		}
		return pointer
	}
	if p.oneIn(3) {
		return arrayOf(1+p.below(2), element())
	}
	fields := []*irType{element()}
	for range p.below(3) {
		fields = slices.Insert(fields, p.below(len(fields)+1), pick(p, word, element()))
	}
	return structOf(fields...)
}

// heapType returns a type that can be loaded from, or stored to, the start of an object.
func (p *program) heapType() *irType {
	types := []*irType{pointer}
	if p.Target.pointerSize() < 8 { // two fields do not lie side by side
		return pointer
	}
	if p.has(Vectors) {
		types = append(types, vectorOf(2))
	}
	if p.has(Aggregates) {
		pair := arrayOf(2, pointer)
		types = append(types, pair, structOf(pointer, pointer), structOf(pair, word),
			structOf(structOf(pointer), structOf(pointer, word)))
	}
	return pick(p, types...)
}
