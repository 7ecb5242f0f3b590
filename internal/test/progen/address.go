// Addresses that are not GC pointers, and GC pointers that are not addresses of objects.

package progen

// A disguise is a form that an address can take.
type disguise uint8

const (
	undisguised disguise = iota
	asInteger
	asTagged     // a base with its low bit set; or else zero
	asCompressed // a base without its low zeros
	asBoxed      // the payload of a NaN; or else a number
	asView       // a raw pointer
)

const (
	boxTag      = -1 << 50
	payloadMask = 1<<48 - 1
)

var disguisedTypes = []*irType{
	disguised("i64", asInteger), disguised("i64", asTagged), disguised("i64", asCompressed),
	disguised("double", asBoxed), disguised("ptr", asView),
}

func disguised(text string, d disguise) *irType {
	return &irType{kind: disguisedKind, text: text, offsetText: "i64", disguise: d}
}

func (f *function) addressOf(p value) string { return f.assign("ptrtoint %s to i64", p) }

// hide returns some pointer in disguise, or at times a constant. That reveals as null, since opt
// may keep what is revealed across a safepoint before it tests the tag.
func (f *function) hide(t *irType, c constraint) value {
	if t.disguise == asTagged || t.disguise == asCompressed {
		c = basesOnly
	}
	p := f.some(pointer, c)
	var name string
	switch d := t.disguise; {
	case d == asTagged && f.oneIn(4):
		name = "0"
	case d == asBoxed && f.oneIn(4):
		name = "0x7FFC000000000000"
	case d == asTagged:
		name = f.assign("%s i64 %s, 1", pick(f.program, "or", "add"), f.addressOf(p))
	case d == asCompressed:
		name = f.assign("lshr i64 %s, 4", f.addressOf(p))
	case d == asBoxed:
		name = f.assign("bitcast i64 %s to double", f.assign("or i64 %s, %d", f.addressOf(p), boxTag))
	case d == asView:
		name = f.assign("addrspacecast %s to ptr", p)
	default:
		name = f.addressOf(p)
	}
	return value{t, name, p.offset}
}

// reveal turns a disguised value into a GC pointer. For a constant it gives any other.
func (f *function) reveal(v value) value {
	var address, isObject string
	switch v.typ.disguise {
	case asView:
		return value{pointer, f.assign("addrspacecast %s to %s", v, ref), v.offset}
	case asTagged:
		address, isObject = f.assign("and %s, -2", v), f.assign("trunc %s to i1", v)
	case asCompressed:
		address = f.assign("shl %s, 4", v)
	case asBoxed:
		bits := f.assign("bitcast %s to i64", v)
		address, isObject = f.assign("and i64 %s, %d", bits, payloadMask), f.assign("icmp uge i64 %s, %d", bits, boxTag)
	default:
		address = v.name
	}
	p := value{pointer, f.assign("inttoptr i64 %s to %s", address, ref), v.offset}
	if isObject == "" {
		return p
	}
	return f.choose("i1 "+isObject, p, f.some(pointer, constraint(v.isBase())))
}

// observeDisguised reads through a disguised value, with or without making it a GC pointer.
func (f *function) observeDisguised(v value) {
	distance := func() string { return f.assign("sub i64 %d, %s", 8*pointerFields, v.offset) }
	switch d := v.typ.disguise; {
	case d == asView && f.oneIn(2):
		at := f.assign("getelementptr i8, %s, i64 %s", v, distance())
		f.observe(value{word, f.assign("load i64, ptr %s", at), noOffset})
	case d == asInteger && f.oneIn(2):
		f.emit("call void @mix_at(i64 %s)", f.assign("add %s, %s", v, distance()))
	default:
		f.observe(f.reveal(v))
	}
}

// disguise hides a pointer for later, or brings a base back.
func (f *function) disguise() {
	t := pick(f.program, f.merged[len(f.types):]...)
	if f.oneIn(3) {
		f.keep(f.reveal(f.some(t, basesOnly)))
	} else {
		f.keep(f.hide(t, f.someConstraint()))
	}
}

// markCard is a write barrier whose card was computed before a safepoint.
func (f *function) markCard() {
	cardOf := func(object value) string {
		index := f.assign("and i64 %s, 65535", f.assign("lshr i64 %s, 4", f.addressOf(object)))
		return f.assign("getelementptr i8, ptr @cards, i64 %s", index)
	}
	object := f.some(pointer, basesOnly)
	card := cardOf(object)
	if f.oneIn(2) {
		other, condition := f.some(pointer, basesOnly), f.some(bit, anyPointers)
		card = f.mergePointers(condition, cardOf(other), card)
		object = f.choose(condition.String(), other, object)
	}
	f.poll()
	f.emit("store i8 1, ptr %s", card)
	f.emit("call void @scan_card(%s)", object)
}

// briefAddress takes addresses, and keeps across a safepoint only what cannot go stale.
func (f *function) briefAddress() {
	switch f.below(3) {
	case 0:
		f.observeDisguised(f.hide(pick(f.program, disguisedTypes...), f.someConstraint()))
	case 1:
		p := f.somePointer()
		distance := f.assign("sub i64 %s, %s", f.addressOf(f.wordField(p)), f.addressOf(p))
		f.poll()
		at := f.assign("getelementptr i8, %s, i64 %s", p, distance)
		f.observe(value{word, f.assign("load i64, %s %s", ref, at), noOffset})
	default:
		hash := f.assign("lshr i64 %s, 40", f.assign("mul i64 %s, 6364136223846793005", f.addressOf(f.somePointer())))
		f.emit("store volatile i64 %s, ptr @hash", hash)
		f.poll()
		f.observe(value{bit, f.assign("icmp eq i64 %s, %s", hash, f.assign("load volatile i64, ptr @hash")), noOffset})
	}
}

// nonObject keeps plain data on the stack across a safepoint. The collector must not see it.
func (f *function) nonObject() {
	data := f.alloca("[2 x i64]")
	if f.oneIn(2) {
		f.emit("store %s, ptr %s", f.some(word, anyPointers), data)
		f.emit("call void @mix_after_poll(ptr %s)%s", data, f.inlining())
		return
	}
	cast := f.assign("addrspacecast ptr %s to %s", data, ref)
	f.emit("store %s, %s %s", f.some(word, anyPointers), ref, cast)
	f.poll()
	f.observe(value{word, f.assign("load i64, %s %s", ref, cast), noOffset})
}

// mistake hides a pointer or its base where the rewrite cannot follow, and then relies on it.
func (f *function) mistake() {
	p, cell := f.displace(f.some(pointer, basesOnly), 16), f.alloca("%s", pick(f.program, ref, "[8 x i8]", "i64"))
	switch f.below(5) {
	case 0:
		f.emit("call void @set(ptr %s, %s)%s", cell, p, f.inlining())
		p.name = f.assign("load %s, ptr %s", ref, cell)
	case 1:
		f.emit("store volatile %s, ptr %s", p, cell)
		f.maybePoll()
		p.name = f.assign("load volatile %s, ptr %s", ref, cell)
	case 2:
		f.emit("store %s, ptr %s", p, cell)
		bits, second := f.assign("load i64, ptr %s", cell), f.alloca("%s", ref)
		f.poll()
		f.emit("store i64 %s, ptr %s", bits, second)
		p.name = f.assign("load %s, ptr %s", ref, second)
	case 3:
		f.emit("store ptr %s, ptr %s", f.assign("addrspacecast %s to ptr", p), cell)
		f.maybePoll()
		p.name = f.assign("addrspacecast ptr %s to %s", f.assign("load ptr, ptr %s", cell), ref)
	default:
		address := f.assign("or disjoint i64 %s, 8", f.addressOf(f.some(pointer, basesOnly)))
		p = value{pointer, f.assign("inttoptr i64 %s to %s", address, ref), "8"}
	}
	f.poll()
	f.observe(p)
}
