// Statements on scalar pointers, on memory, and on values of any type.

package progen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// An option is a thing to emit, with its chance.
type option struct {
	weight int
	needs  Features
	emit   func()
}

// emitOne emits one of the options that the features allow.
func (f *function) emitOne(options []option) {
	var allowed []func()
	for _, o := range options {
		if f.has(o.needs) {
			allowed = append(allowed, slices.Repeat([]func(){o.emit}, o.weight)...)
		}
	}
	pick(f.program, allowed...)()
}

// statement emits one random statement.
func (f *function) statement() {
	known := len(f.block.values)
	f.emitOne([]option{
		{3, 0, f.allocate},
		{2, 0, f.poll},
		{2, 0, f.call},
		{6, 0, f.derive},
		{4, 0, f.selectValue},
		{1, 0, f.selectNull},
		{1, 0, f.freeze},
		{1, 0, f.compare},
		{2, 0, f.load},
		{2, 0, f.store},
		{1, 0, f.exchange},
		{4, Vectors, f.vectorGEP},
		{4, Vectors, f.shuffle},
		{4, Vectors, f.accessLane},
		{6, Aggregates, f.accessField},
		{2, Aggregates, f.buildAcrossPoll},
		{1, Aggregates, f.compareExchange},
		{6, Slots, f.accessSlot},
		{3, Intrinsics, f.intrinsic},
		{3, RoundTrips, f.roundTrip},
		{2, BaseQueries, f.queryBase},
		{4, Relays, f.relay},
		{3, Vectors | VectorCalls, f.maskedAccess},
		{3, Vectors | VectorCalls, f.moveLanes},
		{8, Records, f.useRecord},
		{3, BriefEscapes, f.escapeBriefly},
		{2, BriefAddresses, f.briefAddress},
		{1, NonObjects, f.nonObject},
		{1, NonObjects | Vectors, f.poisonLanes},
		{12, Escapes, f.useRecord},
		{2, Escapes, f.scopedRecord},
		{2, Setjmp, f.jump},
		{6, Disguises, f.disguise},
		{2, Disguises, f.markCard},
		{1, Mistakes, f.mistake},
		{1, FrameLayouts, f.passOnStack},
		{1, FoldedConstants | Unwinding, f.foldOnUnwind},
		{2, UndefinedPointers, f.undefinedPointer},
		{1, DeclaredNumbers, f.declaredNumber},
		{6, TaggedIntegers, f.taggedInteger},
		{3, AgeTests, f.testAge},
		{3, HiddenWords, f.hiddenWord},
		{1, LargeObjects | Escapes, f.largeObject},
	})
	// Many values are left to chance, so that their first use can be far away.
	if n := len(f.block.values); n > known && f.oneIn(3) {
		f.poll()
		f.observe(f.block.values[n-1])
	}
}

func (f *function) somePointer() value { return f.some(pointer, anyPointers) }

func (f *function) allocate() {
	object := value{pointer, f.assign("call %s @gc_alloc(i64 %d, i64 %d)", ref, pointerFields*8/f.Target.pointerSize(), 8*wordFields), noOffset}
	f.keep(object)
	for i := range pointerFields {
		f.emit("store %s, %s", f.some(pointer, basesOnly), f.field(object, i))
	}
	stamp := f.some(word, anyPointers)
	for i := pointerFields; i < pointerFields+wordFields; i++ {
		f.emit("store i64 %s, %s", f.assign("add %s, %d", stamp, i), f.field(object, i))
	}
}

func (f *function) poll() { f.emit("call void @gc_poll()%s", f.deoptBundle()) }

func (f *function) maybePoll() {
	if f.oneIn(2) {
		f.poll()
	}
}

func (f *function) deoptBundle() string {
	if !f.has(Deopt) || !f.oneIn(8) {
		return ""
	}
	base := f.some(pointer, basesOnly)
	if f.Reference {
		return ""
	}
	return fmt.Sprintf(` [ "deopt"(i32 7, %s) ]`, base)
}

// callText returns what follows "call" or "invoke".
func (f *function) callText(callee signature) string {
	var args []string
	for _, t := range callee.params {
		args = append(args, f.some(t, basesOnly).String())
	}
	if callee.record != "" {
		args = append(args, callee.record+" "+f.someRecord(escapes|collects).address)
	}
	return fmt.Sprintf("%s %s(%s)%s", callee.result, callee.name, strings.Join(args, ", "), f.deoptBundle())
}

func (f *function) call() {
	if f.block.index == 0 || f.block.index == len(f.blocks)-1 {
		return // these blocks run even without fuel
	}
	callee := pick(f.program, f.functions...)
	result := f.keep(value{callee.result, f.assign("call %s", f.callText(callee)), noOffset})
	if f.oneIn(2) {
		f.observe(result)
	}
}

// someDistance is often far enough to reach another object, or no object at all.
func (f *function) someDistance() int {
	far := -1 << 33
	if f.Target.pointerSize() < 8 {
		far = -1 << 21
	}
	return pick(f.program, 8*f.below(objectSize/8), f.below(objectSize), objectSize, -f.below(200), f.below(400), 1<<20, far)
}

// derive makes a chain of GEPs, at times too long or too costly to rematerialize.
func (f *function) derive() {
	p := f.somePointer()
	for range pick(f.program, 1, 1, 1, 1, 2, 2, 4, 12) {
		switch f.below(4) {
		case 0:
			p = f.wordField(p)
		case 1:
			index := f.assign("sub i64 %s, 8", f.assign("and %s, 31", f.some(word, anyPointers)))
			name := f.assign("getelementptr i64, %s, i64 %s", p, index)
			p = value{pointer, name, f.assign("add %s, %s", p.typedOffset(), f.assign("shl i64 %s, 3", index))}
		case 2:
			// A narrow index is sign-extended.
			index := f.assign("trunc %s to i8", f.some(word, anyPointers))
			name := f.assign("getelementptr { i32, [3 x i32] }, %s, i8 %s, i32 1, i64 2", p, index)
			bytes := f.assign("add i64 %s, 12", f.assign("shl i64 %s, 4", f.assign("sext i8 %s to i64", index)))
			p = value{pointer, name, f.assign("add %s, %s", p.typedOffset(), bytes)}
		default:
			p = f.displace(p, f.someDistance())
		}
		if f.oneIn(4) {
			f.keep(f.mirror(pointer, "freeze %s", p))
		}
	}
	f.keep(p)
}

func (f *function) choose(condition string, a, b value) value {
	return f.mirror(a.typ, "select "+escape(condition)+", %s, %s", a, b)
}

func (f *function) selectValue() {
	t, c := pick(f.program, f.merged...), f.someConstraint()
	condition := f.some(bit, c).String()
	if lanes := len(t.elements); t.kind == vectorKind && f.oneIn(2) {
		condition = fmt.Sprintf("<%d x i1> %s", lanes, f.assign("trunc %s %s to <%d x i1>", t.offsetText, f.someIndices(t), lanes))
	}
	f.keep(f.choose(condition, f.some(t, c), f.some(t, c)))
}

// selectNull carries what may be null across a safepoint, and then replaces the null.
func (f *function) selectNull() {
	t := pick(f.program, f.types...)
	condition := f.some(bit, anyPointers).String()
	maybe := f.choose(condition, f.some(t, anyPointers), value{t, "zeroinitializer", noOffset})
	f.poll()
	f.keep(f.choose(condition, maybe, f.some(t, anyPointers)))
}

func (f *function) freeze() {
	v := f.someValue()
	f.keep(f.mirror(v.typ, "freeze %s", v))
}

// compare observes whether two pointers belong to one object.
func (f *function) compare() {
	a, b := f.field(f.somePointer(), 1), f.field(f.somePointer(), 1)
	same := f.assign("icmp eq %s, %s", a, b.name)
	f.maybePoll()
	f.observe(value{bit, same, noOffset})
}

// heapAddress returns a place in some object for a value of a heapType, or a word.
func (f *function) heapAddress(t *irType) value {
	switch t {
	case word:
		return f.wordField(f.somePointer())
	case pointer:
		return f.field(f.somePointer(), f.below(pointerFields))
	}
	return f.field(f.somePointer(), 0)
}

func (f *function) load() {
	t := f.heapType()
	f.keep(value{t, f.assign("load %s, %s", t, f.heapAddress(t)), noOffset})
}

func (f *function) store() {
	t := pick(f.program, word, f.heapType())
	f.emit("store %s, %s", f.some(t, basesOnly), f.heapAddress(t))
}

func (f *function) exchange() {
	old := f.assign("atomicrmw xchg %s, %s seq_cst", f.heapAddress(pointer), f.some(pointer, basesOnly))
	f.keep(value{pointer, old, noOffset})
}

func (f *function) compareExchange() {
	address, expected := f.heapAddress(pointer), f.some(pointer, basesOnly)
	if f.oneIn(2) {
		expected.name = f.assign("load %s, %s", ref, address)
	}
	pair := f.assign("cmpxchg %s, %s, %s seq_cst seq_cst", address, expected, f.some(pointer, basesOnly))
	f.keep(value{structOf(pointer, bit), pair, noOffset})
}

// accessField reads or replaces a field of an aggregate, at any depth.
func (f *function) accessField() {
	whole := f.some(pick(f.program, f.types...), anyPointers)
	if whole.typ.kind != aggregateKind {
		var ok bool
		whole, ok = f.find(func(v value) bool { return v.typ.kind == aggregateKind })
		if !ok {
			return
		}
	}
	var path []string
	t := whole.typ
	for t.kind == aggregateKind && (path == nil || !f.oneIn(3)) {
		i := f.below(len(t.elements))
		path, t = append(path, strconv.Itoa(i)), t.elements[i]
	}
	indices := strings.Join(path, ", ")
	if f.oneIn(2) {
		f.keep(f.mirror(t, "extractvalue %s, "+indices, whole))
	} else {
		f.keep(f.insert(whole, f.some(t, anyPointers), indices))
	}
}

// buildAcrossPoll has a safepoint while some fields of an aggregate are still undefined.
func (f *function) buildAcrossPoll() {
	t := f.types[len(f.types)-1-f.below(2)]
	if t.kind != aggregateKind {
		return
	}
	empty := value{t, pick(f.program, "poison", "undef", "zeroinitializer"), noOffset}
	begun := f.insert(empty, f.some(t.elements[0], anyPointers), "0")
	f.poll()
	f.keep(f.fill(begun, 1, anyPointers))
}

// relay wraps a pointer in one container after another, and then takes it out again.
func (f *function) relay() {
	v := f.displace(f.somePointer(), f.someDistance())
	var places []int // of the pointer in each container, from the innermost
	unwrap := func() {
		last := len(places) - 1
		v, places = f.extract(v, places[last]), places[:last]
	}
	wrap := func(t *irType, place int) {
		empty := value{t, "zeroinitializer", noOffset}
		v, places = f.insert(empty, v, strconv.Itoa(place)), append(places, place)
	}
	for range 2 + f.below(7) {
		step := f.below(8)
		switch {
		case step < 2 && len(places) > 0:
			unwrap()
		case step < 3 && v.typ == pointer && f.has(Vectors):
			wrap(vectorOf(2), f.below(2))
		case step < 4 && len(places) < 3:
			wrap(pick(f.program, structOf(word, v.typ), structOf(pointer, v.typ), arrayOf(2, v.typ)), 1)
		case step < 5:
			s := slot{v.typ, f.alloca("%s", v.typ), f.alloca("%s", v.typ.offsetText)}
			f.storeSlot(s, v)
			f.maybePoll()
			v = f.loadSlot(s)
		case step < 6:
			v = f.choose(f.some(bit, anyPointers).String(), v, f.mirror(v.typ, "freeze %s", v))
		default:
			f.maybePoll()
		}
	}
	for len(places) > 0 {
		unwrap()
	}
	f.keep(v)
}

// A slot is an alloca, with a second one for the offset unless it holds only bases.
type slot struct {
	typ            *irType
	value, offsets string
}

func (f *function) makeSlots() {
	if !f.has(Slots) {
		return
	}
	for range f.below(4) {
		s := slot{typ: pick(f.program, f.types...)}
		s.value = f.alloca("%s", s.typ)
		if f.someConstraint() == anyPointers {
			s.offsets = f.alloca("%s", s.typ.offsetText)
		}
		if f.has(Lifetimes) && f.oneIn(4) {
			f.emit("call void @llvm.lifetime.start.p0(ptr %s)", s.value)
		}
		f.slots = append(f.slots, s)
		f.refillSlot(s)
	}
}

func (f *function) refillSlot(s slot) { f.storeSlot(s, f.some(s.typ, constraint(s.offsets == ""))) }

func (f *function) storeSlot(s slot, v value) {
	f.emit("store %s, ptr %s", v, s.value)
	if s.offsets != "" {
		f.emit("store %s, ptr %s", v.typedOffset(), s.offsets)
	}
}

func (f *function) accessSlot() {
	if len(f.slots) == 0 {
		return
	}
	s := pick(f.program, f.slots...)
	if f.oneIn(2) {
		f.refillSlot(s)
		return
	}
	f.keep(f.loadSlot(s))
}

func (f *function) loadSlot(s slot) value {
	v := value{s.typ, f.assign("load %s, ptr %s", s.typ, s.value), noOffset}
	if s.offsets != "" {
		v.offset = f.assign("load %s, ptr %s", s.typ.offsetText, s.offsets)
	}
	return v
}

// intrinsic passes a pointer through a call that keeps its base.
func (f *function) intrinsic() {
	// Objects are aligned to 16 bytes, so these masks act on the offset alone.
	mask := pick(f.program, -2, -8, -16)
	index := fmt.Sprint("i", 8*f.Target.pointerSize())
	switch f.below(4) {
	case 0:
		p := f.somePointer()
		p.name = f.assign("call %s @llvm.%s.invariant.group.p1(%s)", ref, pick(f.program, "launder", "strip"), p)
		f.keep(p)
	case 1:
		v, ok := f.someVector()
		if ok {
			n, masks := len(v.typ.elements), splat(v.typ, mask)
			name := f.assign(strings.ReplaceAll(fmt.Sprintf("call %s @llvm.ptrmask.v%dp1.v%di64(%%s, %s %s)", v.typ, n, n, v.typ.offsetText, masks), "i64", index), v)
			f.keep(value{v.typ, name, f.assign("and %s, %s", v.typedOffset(), masks)})
		}
	default:
		p := f.somePointer()
		name := f.assign("call %s @llvm.ptrmask.p1.%s(%s, %[2]s %[4]d)", ref, index, p, mask)
		f.keep(value{pointer, name, f.assign("and %s, %d", p.typedOffset(), mask)})
	}
}

// roundTrip offsets and merges raw views of pointers, and casts the outcome back.
func (f *function) roundTrip() {
	view := func() (raw, offset string) {
		p, bytes := f.somePointer(), f.someDistance()
		raw = f.assign("getelementptr i8, ptr %s, i64 %d", f.assign("addrspacecast %s to ptr", p), bytes)
		return raw, f.assign("add %s, %d", p.typedOffset(), bytes)
	}
	raw, offset := view()
	if f.has(RawMerges) && f.oneIn(2) {
		otherRaw, otherOffset := view()
		condition := f.some(bit, anyPointers)
		offset = f.assign("select %s, i64 %s, i64 %s", condition, otherOffset, offset)
		raw = f.mergePointers(condition, otherRaw, raw)
	}
	f.keep(value{pointer, f.assign("addrspacecast ptr %s to %s", raw, ref), offset})
}

// queryBase asks the rewriter for what the generator knows, and so can tell the reference.
func (f *function) queryBase() {
	p := f.somePointer()
	base := fmt.Sprintf("call %s @llvm.experimental.gc.get.pointer.base.p1.p1(%s)", ref, p)
	offset := fmt.Sprintf("call i64 @llvm.experimental.gc.get.pointer.offset.p1(%s)", p)
	if f.Reference {
		base = fmt.Sprintf("getelementptr i8, %s, i64 %s", p, f.assign("sub i64 0, %s", p.offset))
		offset = "add i64 0, " + p.offset
	}
	if f.oneIn(2) {
		f.keep(value{pointer, f.assign("%s", base), noOffset})
	} else {
		f.observe(value{word, f.assign("%s", offset), noOffset})
	}
}
