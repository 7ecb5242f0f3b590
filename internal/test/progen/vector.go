// Statements on vectors of pointers. No undefined lane lives across a safepoint, since
// the collector could not tell it from a pointer.

package progen

import (
	"fmt"
	"strconv"
	"strings"
)

// someVector fails in a program that has no vectors.
func (f *function) someVector() (value, bool) {
	for range 4 {
		if t := pick(f.program, f.types...); t.kind == vectorKind {
			return f.some(t, anyPointers), true
		}
	}
	return f.find(func(v value) bool { return v.typ.kind == vectorKind })
}

// someIndices returns a vector of integers with as many lanes as t.
func (f *function) someIndices(t *irType) string {
	lanes := make([]string, len(t.elements))
	for i := range lanes {
		lanes[i] = fmt.Sprint("i64 ", f.someDistance())
	}
	indices := "<" + strings.Join(lanes, ", ") + ">"
	if f.oneIn(2) {
		return indices
	}
	variable := f.assign("and %s, 255", f.some(word, anyPointers))
	return f.assign("insertelement %s %s, i64 %s, i64 %d", t.offsetText, indices, variable, f.below(len(lanes)))
}

func (f *function) vectorGEP() {
	v, ok := f.someVector()
	if !ok {
		return
	}
	t, from := v.typ, v
	var indices, operand string
	if f.oneIn(3) {
		bytes := f.someDistance()
		indices, operand = fmt.Sprintf("splat (i64 %d)", bytes), fmt.Sprint("i64 ", bytes)
	} else {
		indices = f.someIndices(t)
		operand = t.offsetText + " " + indices
		if f.oneIn(2) {
			from = f.somePointer()
			first := f.assign("insertelement %s poison, %s, i64 0", t.offsetText, from.typedOffset())
			v.offset = f.assign("shufflevector %s %s, %s poison, <%d x i32> zeroinitializer", t.offsetText, first, t.offsetText, len(t.elements))
		}
	}
	f.keep(value{t, f.assign("getelementptr i8, %s, %s", from, operand), f.assign("add %s, %s", v.typedOffset(), indices)})
}

// accessLane reads or replaces a lane, at a constant or a variable index.
func (f *function) accessLane() {
	v, ok := f.someVector()
	if !ok {
		return
	}
	lanes := len(v.typ.elements)
	index := strconv.Itoa(f.below(lanes))
	if f.oneIn(3) {
		index = f.assign("urem %s, %d", f.some(word, anyPointers), lanes)
	}
	if f.oneIn(2) {
		f.keep(f.mirror(pointer, "extractelement %s, i64 "+escape(index), v))
	} else {
		f.keep(f.insert(v, f.somePointer(), index))
	}
}

// shuffle widens, narrows, splats or mixes, from either operand or both.
func (f *function) shuffle() {
	a, ok := f.someVector()
	if !ok {
		return
	}
	b, width := f.some(a.typ, anyPointers), len(a.typ.elements)
	first, choices := 0, 2*width // the range of lanes to read
	switch f.below(6) {
	case 0:
		choices = 1
	case 1:
		first, choices = width, 1
	case 2:
		first, choices = f.below(2*width), 1
	case 3:
		first, choices = f.below(2)*width, width
	}
	unused := value{a.typ, pick(f.program, "poison", "undef", "zeroinitializer"), noOffset}
	if first+choices <= width && f.oneIn(2) {
		b = unused
	} else if first >= width && f.oneIn(2) {
		a = unused
	}

	mask := make([]string, pick(f.program, width, width, 2, 4))
	hole := f.below(4 * len(mask)) // a lane to leave undefined, if there is such a lane
	secondSplat := true
	for i := range mask {
		lane := first + f.below(choices)
		mask[i] = fmt.Sprint("i32 ", lane)
		if i == hole {
			mask[i] = "i32 poison"
		} else if lane != width {
			secondSplat = false
		}
	}
	if secondSplat && !f.has(SecondSplats) {
		return
	}
	format := fmt.Sprintf("shufflevector %%s, %%s, <%d x i32> <%s>", len(mask), strings.Join(mask, ", "))
	result := f.mirror(vectorOf(len(mask)), format, a, b)
	if hole < len(mask) {
		result = f.insert(result, f.somePointer(), strconv.Itoa(hole))
	}
	f.keep(result)
}
