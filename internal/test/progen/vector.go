// Statements on vectors of pointers. Only poisonLanes has an undefined lane at a safepoint.

package progen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// someVector fails in a program that has no vectors.
func (f *function) someVector() (value, bool) {
	for range 4 {
		t := pick(f.program, f.types...)
		if t.kind == vectorKind {
			return f.some(t, anyPointers), true
		}
	}
	return f.find(func(v value) bool { return v.typ.kind == vectorKind })
}

// splat returns a constant with n in as many lanes as t has.
func splat(t *irType, n int) string {
	return "<" + strings.Join(slices.Repeat([]string{fmt.Sprint("i64 ", n)}, len(t.elements)), ", ") + ">"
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
		indices, operand = splat(t, bytes), fmt.Sprint("i64 ", bytes)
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

// poisonLanes widens a vector, and reads only the lanes that it had.
func (f *function) poisonLanes() {
	v := f.some(vectorOf(2), anyPointers)
	wide := f.mirror(vectorOf(4), "shufflevector %s, %s, <4 x i32> <i32 0, i32 poison, i32 1, i32 poison>", v, value{v.typ, "poison", noOffset})
	if f.oneIn(2) {
		wide = f.insert(value{wide.typ, pick(f.program, "poison", "undef"), noOffset}, f.somePointer(), "0")
		wide = f.insert(wide, f.somePointer(), "2")
	}
	f.poll()
	f.keep(f.extract(wide, 2*f.below(2)))
}

// someMask returns a typed vector of bits with as many lanes as t.
func (f *function) someMask(t *irType) string {
	n := len(t.elements)
	bits := f.assign("trunc %s to i%d", f.some(word, anyPointers), n)
	return fmt.Sprintf("<%d x i1> %s", n, f.assign("bitcast i%d %s to <%[1]d x i1>", n, bits))
}

// maskedAccess reads or writes some pointer fields of one object, or one field of some objects.
func (f *function) maskedAccess() {
	t := vectorOf(2)
	read, write := "load.v2p1.p1", "store.v2p1.p1"
	address := f.heapAddress(t)
	if f.oneIn(2) || f.Target.pointerSize() < 8 {
		read, write = "gather.v2p1.v2p1", "scatter.v2p1.v2p1"
		objects := f.some(t, anyPointers)
		distances := f.assign("sub %s %s, %s", t.offsetText, splat(t, 8*f.below(pointerFields)), objects.offset)
		address = value{typ: t, name: f.assign("getelementptr i8, %s, %s %s", objects, t.offsetText, distances)}
	}
	mask := f.someMask(t)
	operand := fmt.Sprintf("%s align 8 %s, %s", address.typ, address.name, mask)
	if f.oneIn(3) {
		f.emit("call void @llvm.masked.%s(%s, %s)", write, f.some(t, basesOnly), operand)
		return
	}
	others := f.some(t, anyPointers)
	loaded := value{t, f.assign("call %s @llvm.masked.%s(%s, %s)", t, read, operand, others), noOffset}
	if !others.isBase() {
		loaded.offset = f.assign("select %s, %s zeroinitializer, %s", mask, t.offsetText, others.typedOffset())
	}
	f.keep(loaded)
}

// moveLanes calls an intrinsic that picks or reorders lanes.
func (f *function) moveLanes() {
	two, four := vectorOf(2), vectorOf(4)
	a, b := f.some(two, anyPointers), f.some(two, anyPointers)
	// In callee, P stands for the type of a lane.
	call := func(result *irType, callee string, operands ...value) {
		var values, offsets []any
		for _, operand := range operands {
			values, offsets = append(values, operand), append(offsets, operand.typedOffset())
		}
		name := f.assign("call "+result.text+" @llvm."+strings.ReplaceAll(callee, "P", "p1"), values...)
		offset := f.assign("call "+result.offsetText+" @llvm."+strings.ReplaceAll(callee, "P", "i64"), offsets...)
		f.keep(value{result, name, offset})
	}
	switch f.below(8) {
	case 0:
		call(two, "vector.reverse.v2P(%s)", a)
	case 1:
		call(two, "vector.splice."+pick(f.program, "left", "right")+".v2P(%s, %s, i32 1)", a, b)
	case 2:
		call(four, "vector.insert.v4P.v2P(%s, %s, i64 2)", f.some(four, anyPointers), a)
	case 3:
		call(two, "vector.extract.v2P.v4P(%s, i64 2)", f.some(four, anyPointers))
	case 4:
		call(four, "vector.interleave2.v4P(%s, %s)", a, b)
	case 5:
		call(two, "experimental.vector.compress.v2P(%s, "+escape(f.someMask(two))+", %s)", a, b)
	case 6:
		call(two, "vp.merge.v2P("+escape(f.someMask(two))+", %s, %s, i32 2)", a, b)
	default:
		halves := structOf(two, two)
		f.keep(value{halves, f.assign("call %s @llvm.vector.deinterleave2.v4p1(%s)", halves, f.some(four, basesOnly)), noOffset})
	}
}
