// Values: finding or building one of a given type, taking it apart, and observing it.

package progen

import (
	"fmt"
	"slices"
	"strconv"
)

// A value is an operand, with the distance of each pointer in it from its base. The
// offset is an operand too, of type typ.offsetText, so whatever is done to a value is
// done to its offset. Any pointer, however far out of bounds, can thus be read through.
type value struct {
	typ    *irType
	name   string
	offset string
}

// noOffset marks a value whose pointers are bases by construction.
const noOffset = "zeroinitializer"

func (v value) String() string      { return v.typ.text + " " + v.name }
func (v value) typedOffset() string { return v.typ.offsetText + " " + v.offset }
func (v value) isBase() bool        { return v.offset == noOffset }

// constantOffset returns a scalar pointer's offset, if it is known without running.
func (v value) constantOffset() (int, bool) {
	if v.isBase() {
		return 0, true
	}
	n, err := strconv.Atoi(v.offset)
	return n, err == nil
}

// A constraint says which pointers a value may hold.
type constraint bool

const (
	anyPointers constraint = false
	basesOnly   constraint = true
)

func (f *function) someConstraint() constraint { return constraint(f.oneIn(4)) }

// keep offers a value to later instructions.
func (f *function) keep(v value) value {
	if v.typ.kind != integerKind {
		f.block.values = append(f.block.values, v)
	}
	return v
}

// mirror emits an instruction on values and, unless they are all bases, on their offsets.
// The format has one %s for each operand.
func (f *function) mirror(result *irType, format string, operands ...value) value {
	var values, offsets []any
	for _, operand := range operands {
		values = append(values, operand)
		offsets = append(offsets, operand.typedOffset())
	}
	v := value{result, f.assign(format, values...), noOffset}
	if result.kind != integerKind && slices.ContainsFunc(operands, func(o value) bool { return !o.isBase() }) {
		v.offset = f.assign(format, offsets...)
	}
	return v
}

// find returns an available value that passes a test, favouring recent ones.
func (f *function) find(suits func(value) bool) (value, bool) {
	var found []value
	for _, v := range f.block.values {
		if suits(v) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return value{}, false
	}
	if f.oneIn(2) {
		found = found[max(0, len(found)-3):]
	}
	return pick(f.program, found...), true
}

// some returns a value of a type, building one if need be. It emits no safepoint.
func (f *function) some(t *irType, c constraint) value {
	switch t {
	case word:
		return value{word, f.assign("call i64 @draw()"), noOffset}
	case bit:
		return value{bit, f.assign("trunc %s to i1", f.some(word, c)), noOffset}
	}
	v, ok := f.find(func(v value) bool { return v.typ.equals(t) && (c == anyPointers || v.isBase()) })
	if t.kind == disguisedKind && (!ok || f.oneIn(3)) {
		return f.keep(f.hide(t, c))
	}
	if ok {
		return v
	}
	return f.keep(f.fill(value{t, pick(f.program, "poison", "undef", "zeroinitializer"), noOffset}, 0, c))
}

// fill sets the elements of v from the given one on.
func (f *function) fill(v value, from int, c constraint) value {
	for i := from; i < len(v.typ.elements); i++ {
		v = f.insert(v, f.some(v.typ.elements[i], c), strconv.Itoa(i))
	}
	return v
}

func (f *function) insert(whole, element value, index string) value {
	if whole.typ.kind == vectorKind {
		return f.mirror(whole.typ, "insertelement %s, %s, i64 "+escape(index), whole, element)
	}
	return f.mirror(whole.typ, "insertvalue %s, %s, "+index, whole, element)
}

func (f *function) extract(whole value, index int) value {
	format := "extractvalue %%s, %d"
	if whole.typ.kind == vectorKind {
		format = "extractelement %%s, i64 %d"
	}
	return f.mirror(whole.typ.elements[index], fmt.Sprintf(format, index), whole)
}

// displace returns p plus a constant number of bytes.
func (f *function) displace(p value, bytes int) value {
	name := f.assign("getelementptr i8, %s, i64 %d", p, bytes)
	if offset, ok := p.constantOffset(); ok {
		return value{pointer, name, strconv.Itoa(offset + bytes)}
	}
	return value{pointer, name, f.assign("add %s, %d", p.typedOffset(), bytes)}
}

// field returns the address of a field of the object that p belongs to.
func (f *function) field(p value, index int) value {
	offset, known := p.constantOffset()
	switch {
	case known && offset == 8*index:
		return p
	case known:
		return f.displace(p, 8*index-offset)
	}
	distance := f.assign("sub i64 %d, %s", 8*index, p.offset)
	return value{pointer, f.assign("getelementptr i8, %s, i64 %s", p, distance), strconv.Itoa(8 * index)}
}

func (f *function) wordField(p value) value { return f.field(p, pointerFields+f.below(wordFields)) }

// observe adds to the checksum a word from each object that v points to.
func (f *function) observe(v value) {
	switch v.typ {
	case word:
		f.emit("call void @mix(%s)", v)
	case bit:
		f.emit("call void @mix(i64 %s)", f.assign("zext %s to i64", v))
	case pointer:
		f.emit("call void @mix(i64 %s)", f.assign("load i64, %s", f.wordField(v)))
	default:
		if v.typ.kind == disguisedKind {
			f.observeDisguised(v)
		}
		for i := range v.typ.elements {
			f.observe(f.extract(v, i))
		}
	}
}

func (f *function) someValue() value {
	v, _ := f.find(func(value) bool { return true })
	return v
}

func (f *function) observeSome(count int) {
	for range count {
		f.observe(f.someValue())
	}
}
