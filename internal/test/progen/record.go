// Records: structs and arrays on the stack. Every cell of a record holds a base that is
// not null, so any cell may be read, or overwritten from any other, by whatever road.

package progen

import (
	"fmt"
	"slices"
	"strings"
)

// A shape is the type of a record, with its layout on x86-64. Its cells are evenly spaced.
type shape struct {
	text          string
	size          int
	first, stride int
	paths         []string // the indices of each cell
	word          int      // the offset of an i64, or noWord
}

const noWord = -1

var shapes = []shape{
	{"{ " + ref + " }", 8, 0, 8, []string{"i32 0"}, noWord},
	{"[3 x " + ref + "]", 24, 0, 8, []string{"i64 0", "i64 1", "i64 2"}, noWord},
	{"{ " + ref + ", i64, " + ref + " }", 24, 0, 16, []string{"i32 0", "i32 2"}, 8},
	{"{ [2 x " + ref + "], i64 }", 24, 0, 8, []string{"i32 0, i64 0", "i32 0, i64 1"}, 16},
	{"[2 x { i64, " + ref + " }]", 32, 8, 16, []string{"i64 0, i32 1", "i64 1, i32 1"}, 16},
	{"{ i32, i64, i32, " + ref + " }", 32, 24, 8, []string{"i32 3"}, 8}, // smaller in LLVM's default layout
}

var wideShape = shape{"{ i64, i128, i64, " + ref + " }", 48, 40, 8, []string{"i32 3"}, 32}

// narrowShapes are for pointers of 4 bytes. They leave no gap, since targets differ in how they align an i64.
var narrowShapes = []shape{
	{"{ " + ref + " }", 4, 0, 4, []string{"i32 0"}, noWord},
	{"[3 x " + ref + "]", 12, 0, 4, []string{"i64 0", "i64 1", "i64 2"}, noWord},
	{"{ " + ref + ", i32, i64, " + ref + ", i32 }", 24, 0, 16, []string{"i32 0", "i32 3"}, 8},
	{"{ [2 x " + ref + "], i64 }", 16, 0, 4, []string{"i32 0, i64 0", "i32 0, i64 1"}, 8},
	{"[2 x { i64, i32, " + ref + " }]", 32, 12, 16, []string{"i64 0, i32 2", "i64 1, i32 2"}, 16},
}

func (p *program) chooseShape() {
	if p.Target.pointerSize() < 8 {
		p.shape = narrowShapes[p.seed%uint64(len(narrowShapes))]
		return
	}
	p.shape = shapes[p.seed%uint64(len(shapes))]
	if p.has(WideIntegers) && p.oneIn(5) {
		p.shape = wideShape
	}
}

func (s shape) byValue() string { return "ptr byval(" + s.text + ") align 8" }

// Traits say what a use does to a record.
type traits uint8

const (
	escapes  traits = 1 << iota // it prevents promotion
	captures                    // it lets later calls find the record
	collects                    // it has a safepoint while the record is in use

	anyUse = escapes | captures | collects
)

type record struct {
	address string
	allows  traits
}

// lent names the parameter through which a function gets a record.
const lent = "%record"

// A way is one means to an end on a record.
type way[T any] struct {
	traits traits
	means  T
}

// anyWay takes one of the ways that a record allows.
func anyWay[T any](f *function, r record, ways []way[T]) T {
	ways = slices.DeleteFunc(ways, func(w way[T]) bool { return w.traits&^r.allows != 0 })
	return pick(f.program, ways...).means
}

func (f *function) makeRecords() {
	if f.has(Records) {
		for range f.below(3) {
			f.addRecord(collects)
		}
	}
	if f.has(Escapes) {
		for range 1 + f.below(2) {
			f.addRecord(anyUse)
		}
	}
}

func (f *function) addRecord(allows traits) {
	r := f.newRecord(allows)
	f.fillRecord(r)
	f.records = append(f.records, r)
}

// newRecord declares a record by its type, as bytes, or by a count.
func (f *function) newRecord(allows traits) record {
	declared := f.shape.text
	// Bytes that escape have no layout to report, so they are rare.
	if f.oneIn(3) && (allows != anyUse || f.oneIn(16)) {
		declared = fmt.Sprintf("[%d x i8]", f.shape.size)
	} else if f.shape.word == noWord && f.oneIn(2) {
		declared = fmt.Sprintf("%s, i32 %d", ref, len(f.shape.paths))
	}
	return record{f.alloca("%s, align 16", declared), allows}
}

func (f *function) fillRecord(r record) {
	for i := range f.shape.paths {
		f.emit("store %s, ptr %s", f.some(pointer, basesOnly), f.cell(r, i))
		if r.allows&collects != 0 && f.oneIn(6) {
			f.poll() // while the other cells hold anything
		}
	}
	if f.shape.word != noWord {
		f.emit("store %s, ptr %s", f.some(word, anyPointers), f.byteOf(r.address, f.shape.word))
	}
}

// someRecord returns a record that allows a use. There must be one.
func (f *function) someRecord(use traits) record {
	suitable := slices.DeleteFunc(slices.Clone(f.records), func(r record) bool { return use&^r.allows != 0 })
	return pick(f.program, suitable...)
}

func (f *function) byteOf(address string, offset int) string {
	return f.assign("getelementptr i8, ptr %s, i64 %d", address, offset)
}

// cell returns the address of a cell, by bytes or by type.
func (f *function) cell(r record, i int) string {
	if f.oneIn(2) {
		return f.byteOf(r.address, f.shape.first+i*f.shape.stride)
	}
	return f.assign("getelementptr %s, ptr %s, i64 0, %s", f.shape.text, r.address, f.shape.paths[i])
}

// someCell returns the address of any cell of r, or of a record like it.
func (f *function) someCell(r record) string {
	plain := func(r record) string { return f.cell(r, f.below(len(f.shape.paths))) }
	direct := func() string { return plain(r) }
	through := func(holder string) string {
		f.emit("store ptr %s, ptr %s", r.address, holder)
		return plain(record{address: f.assign("load ptr, ptr %s", holder)})
	}
	return anyWay(f, r, []way[func() string]{
		{0, direct},
		{0, direct},
		{0, direct},
		{0, func() string { return through(f.alloca("ptr")) }},
		{escapes, func() string {
			index := f.assign("urem %s, %d", f.some(word, anyPointers), len(f.shape.paths))
			return f.assign("getelementptr [%d x i8], ptr %s, i64 %s", f.shape.stride, f.cell(r, 0), index)
		}},
		{escapes, func() string {
			return f.mergePointers(f.some(bit, anyPointers), direct(), plain(f.someRecord(r.allows)))
		}},
		{escapes | captures, func() string { return through("@stash") }},
		{escapes | captures, func() string { return f.assign("call ptr @same(ptr %s)%s", direct(), f.inlining()) }},
		{escapes | captures, func() string {
			return f.assign("inttoptr i64 %s to ptr", f.assign("ptrtoint ptr %s to i64", direct()))
		}},
	})()
}

// inlining returns a call's attribute, which mostly keeps the optimizer from undoing an escape.
func (f *function) inlining() string { return pick(f.program, " noinline", " noinline", "") }

func (f *function) readCell(r record) value {
	cell := f.someCell(r)
	by := func(format string) func() string { return func() string { return f.assign(format, ref, cell) } }
	return value{pointer, anyWay(f, r, []way[func() string]{
		{0, by("load %s, ptr %s")},
		{0, by("load %s, ptr %s")},
		{escapes, by("load volatile %s, ptr %s")},
		{escapes, by("load atomic %s, ptr %s unordered, align 8")},
		{escapes, by("call %s @get(ptr %s)" + f.inlining())},
		{escapes, func() string { return f.assign("atomicrmw xchg ptr %s, %s seq_cst", cell, f.some(pointer, basesOnly)) }},
		{escapes, func() string {
			pair := f.assign("cmpxchg ptr %s, %s, %s seq_cst seq_cst", cell, f.some(pointer, basesOnly), f.some(pointer, basesOnly))
			return f.assign("extractvalue { %s, i1 } %s, 0", ref, pair)
		}},
		{escapes | collects, by("call %s @get_after_poll(ptr %s)" + f.inlining())},
		{escapes | collects, func() string {
			return f.assign("call %s %s(ptr %s)", ref, f.assign("load ptr, ptr @getter"), cell)
		}},
		{anyUse, func() string {
			f.emit("store ptr %s, ptr @stash", cell)
			return f.assign("call %s @get_stashed()%s", ref, f.inlining())
		}},
	})(), noOffset}
}

func (f *function) writeCell(r record) {
	object, cell := f.some(pointer, basesOnly), f.someCell(r)
	f.emit(anyWay(f, r, []way[string]{
		{0, "store %s, ptr %s"},
		{0, "store %s, ptr %s"},
		{escapes, "store volatile %s, ptr %s"},
		{escapes, "store atomic %s, ptr %s release, align 8"},
		{escapes, "call void @set(ptr %[2]s, %[1]s)" + f.inlining()},
		{escapes | collects, "call void @set_before_poll(ptr %[2]s, %[1]s)" + f.inlining()},
		{escapes | collects, "call void @set_after_poll(ptr %[2]s, %[1]s)" + f.inlining()},
	}), object, cell)
}

// useRecord does one thing to one record, if there is any.
func (f *function) useRecord() {
	if len(f.records) == 0 {
		return
	}
	r, s := f.someRecord(0), f.shape
	other := f.someRecord(r.allows)
	read, write := func() { f.keep(f.readCell(r)) }, func() { f.writeCell(r) }
	ways := []way[func()]{
		{0, read}, {0, read}, {0, read}, {0, write}, {0, write},
		{0, func() { f.copyRecord(r, other, fmt.Sprint(s.size)) }},
		{0, func() { f.copyWithHeap(r) }},
		{0, func() {
			f.emit("call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 %d, i1 false)", r.address, s.size)
			f.fillRecord(r)
		}},
		{collects, func() {
			whole := f.assign("load %s, ptr %s, align 8", s.text, other.address)
			f.maybePoll()
			f.emit("store %s %s, ptr %s, align 8", s.text, whole, r.address)
		}},
		{collects, func() {
			f.callsTake = true
			f.emit("call void @p%d.take(%s %s)%s", f.seed, s.byValue(), r.address, f.inlining())
		}},
		{escapes, func() {
			f.copyRecord(r, other, f.assign("select %s, i64 0, i64 %d", f.some(bit, anyPointers), s.size))
		}},
		{escapes | collects, func() {
			f.callsMake = true
			f.emit("call void @p%d.make(ptr sret(%s) %s, %s)%s", f.seed, s.text, r.address, f.some(pointer, basesOnly), f.inlining())
		}},
	}
	// In a record that was lent, an integer over a pointer cannot be told from a union.
	if f.has(WordCopies) && r.address != lent && other.address != lent {
		ways = append(ways, way[func()]{escapes, func() {
			bits := f.assign("load i%d, ptr %s", 8*f.Target.pointerSize(), f.cell(other, f.below(len(s.paths))))
			f.emit("store i%d %s, ptr %s", 8*f.Target.pointerSize(), bits, f.cell(r, 0))
		}})
	}
	if s.word != noWord {
		ways = append(ways, way[func()]{escapes, func() {
			f.emit("call void @set_word(ptr %s, %s)%s", f.byteOf(r.address, s.word), f.some(word, anyPointers), f.inlining())
		}})
	}
	if pair := vectorOf(2); s.stride == f.Target.pointerSize() && len(s.paths) > 1 && f.has(Vectors) {
		ways = append(ways, way[func()]{0, func() {
			f.keep(value{pair, f.assign("load %s, ptr %s, align 8", pair, f.cell(r, 0)), noOffset})
		}})
		if f.has(VectorCalls) {
			ways = append(ways, way[func()]{escapes, func() {
				store := pick(f.program, "store.v2p1.p0", "compressstore.v2p1")
				f.emit("call void @llvm.masked.%s(%s, ptr align 8 %s, %s)", store, f.some(pair, basesOnly), f.cell(r, 0), f.someMask(pair))
			}})
		}
	}
	anyWay(f, r, ways)()
}

func (f *function) copyRecord(to, from record, length string) {
	if f.shape.size <= 8 && !f.has(WordCopies) {
		return
	}
	copier := pick(f.program, "memcpy", "memmove") // two records are the same or apart, as memcpy asks
	f.emit("call void @llvm.%s.p0.p0.i64(ptr align 8 %s, ptr align 8 %s, i64 %s, i1 false)", copier, to.address, from.address, length)
}

// copyWithHeap copies as many cells as lie side by side from or to the start of an object.
func (f *function) copyWithHeap(r record) {
	length := f.Target.pointerSize()
	if f.shape.stride == 8 {
		length *= min(len(f.shape.paths), pointerFields)
	}
	if length <= 8 && !f.has(WordCopies) {
		return
	}
	cells, object := f.cell(r, 0), f.field(f.somePointer(), 0).name
	if f.oneIn(2) {
		f.emit("call void @llvm.memcpy.p0.p1.i64(ptr align 8 %s, %s align 8 %s, i64 %d, i1 false)", cells, ref, object, length)
	} else {
		f.emit("call void @llvm.memcpy.p1.p0.i64(%s align 8 %s, ptr align 8 %s, i64 %d, i1 false)", ref, object, cells, length)
	}
}

func (f *function) observeRecords() {
	for _, r := range f.records {
		if f.oneIn(2) {
			f.observe(f.readCell(r))
		}
		if f.shape.word != noWord && f.oneIn(2) {
			f.observe(value{word, f.assign("load i64, ptr %s", f.byteOf(r.address, f.shape.word)), noOffset})
		}
	}
}

// escapeBriefly uses records with no safepoint between their filling and their last read.
// Only the end of its lifetime shows that no later call reads a record that was captured.
func (f *function) escapeBriefly() {
	if f.has(Lifetimes) && f.oneIn(2) {
		f.inScope(escapes|captures, true)
	} else {
		f.inScope(escapes, false)
	}
}

// scopedRecord uses records whose memory llc may give to others afterwards.
func (f *function) scopedRecord() { f.inScope(anyUse, f.has(Lifetimes)) }

func (f *function) inScope(allows traits, hasLifetime bool) {
	outer := f.records
	f.records = nil
	for range 1 + f.below(2) {
		r := f.newRecord(allows)
		if hasLifetime {
			f.emit("call void @llvm.lifetime.start.p0(ptr %s)", r.address)
		}
		f.fillRecord(r)
		f.records = append(f.records, r)
	}
	for range 1 + f.below(3) {
		f.useRecord()
	}
	f.keep(f.readCell(f.someRecord(0)))
	for _, r := range f.records {
		if hasLifetime {
			f.emit("call void @llvm.lifetime.end.p0(ptr %s)", r.address)
		}
	}
	f.records = outer
}

// writeTake writes a function that takes a record by value.
func (p *program) writeTake(out *strings.Builder) {
	p.define(out, fmt.Sprintf("@p%d.take(%s %s)", p.seed, p.shape.byValue(), lent), func(f *function) {
		f.emit("call void @gc_poll()")
		f.observe(f.readCell(record{lent, collects}))
	})
}

// writeMake writes a function that returns a record.
func (p *program) writeMake(out *strings.Builder) {
	p.define(out, fmt.Sprintf("@p%d.make(ptr sret(%s) %s, %s %%object)", p.seed, p.shape.text, lent, ref), func(f *function) {
		f.keep(value{pointer, "%object", noOffset})
		f.allocate()
		f.fillRecord(record{lent, collects})
		f.maybePoll()
	})
}

// largeObject keeps pointers in a header and in an array far behind it, among plain data.
func (f *function) largeObject() {
	const elements = 12
	typ := fmt.Sprintf("{ %s, [9000 x i8], [%d x { %[1]s, [125 x i64], %[1]s }] }", ref, elements)
	object, hasLifetime := f.alloca("%s", typ), f.has(Lifetimes) && !f.oneIn(3)
	if hasLifetime {
		f.emit("call void @llvm.lifetime.start.p0(ptr %s)", object)
	}
	member := func(path string) string {
		return f.assign("getelementptr %s, ptr %s, i64 0, i32 2, i64 %d, %s", typ, object, pick(f.program, 0, f.below(elements), elements-1), path)
	}
	cells, number := []string{object, member("i32 0"), member("i32 2")}, member("i32 1, i64 0")
	f.emit("store %s, ptr %s", f.some(word, anyPointers), number)
	for _, cell := range cells {
		f.emit("call void @set_before_poll(ptr %s, %s) noinline", cell, f.some(pointer, basesOnly))
	}
	for _, cell := range cells {
		f.observe(value{pointer, f.assign("load %s, ptr %s", ref, cell), noOffset})
	}
	f.observe(value{word, f.assign("load i64, ptr %s", number), noOffset})
	if hasLifetime {
		f.emit("call void @llvm.lifetime.end.p0(ptr %s)", object)
	}
}
