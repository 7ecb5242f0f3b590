// Shapes that ordinary front ends and optimizers make, and that a rewrite easily gets silently wrong.

package progen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// helper returns the name of a function that belongs to this program alone, so that a message
// about it refuses no other. Its text has %s for that name.
func (f *function) helper(suffix, text string) string {
	name := fmt.Sprintf("@p%d.%s", f.seed, suffix)
	if definition := "\n" + strings.Replace(text, "%s", name, 1) + "\n"; !slices.Contains(f.ownHelpers, definition) {
		f.ownHelpers = append(f.ownHelpers, definition)
	}
	return name
}

// managed has uwtable, since opt finds some helpers to be nounwind and they get polls afterwards.
const managed = `noinline uwtable gc "statepoint-example"`

// layOutFrame gives the function a frame that is realigned or of varying size, and returns its attributes.
func (f *function) layOutFrame() string {
	if !f.has(FrameLayouts) {
		return ""
	}
	if f.oneIn(2) {
		f.emit("store volatile i64 0, ptr %s", f.alloca("i64, align %d", pick(f.program, 32, 64)))
	}
	if f.oneIn(4) {
		count := f.assign("add i64 %s, 1", f.assign("and %s, 7", f.some(word, anyPointers)))
		f.emit("store volatile i64 0, ptr %s", f.assign("alloca i64, i64 %s", count))
	}
	return pick(f.program, "", "", "optsize ", "minsize optsize ", `"frame-pointer"="all" `, `"stackrealign" `)
}

const sevenWords = "i64, i64, i64, i64, i64, i64, i64"

// passOnStack has a pointer arrive on the stack of a realigned frame, where it is the only root, and wait
// there across a call that takes space on the stack too.
func (f *function) passOnStack() {
	const zeros = "i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0"
	const polls = managed + " {\n  call void @gc_poll()\n  ret void\n}"
	var suffix, call string
	if f.has(TailCalls) && f.oneIn(2) {
		wide := f.helper("wide", "define tailcc void %s("+sevenWords+", "+sevenWords+") "+polls)
		jumps := f.helper("jumps", "define tailcc void %s() "+managed+" {\n  tail call tailcc void "+wide+"("+zeros+", "+zeros+")\n  ret void\n}")
		suffix, call = "keeps.tail", "tailcc void "+jumps+"()"
	} else {
		suffix, call = "keeps", "void "+f.helper("pushes", "define void %s("+sevenWords+") "+polls)+"("+zeros+")"
	}
	keeps := f.helper(suffix, "define "+ref+" %s("+sevenWords+", "+ref+" %object) "+managed+` {
entry:
  %line = alloca i64, align 64
  store volatile i64 0, ptr %line
  br label %loop
loop:
  call `+call+`
  %choice = call i64 @choose(i64 2)
  %again = trunc i64 %choice to i1
  br i1 %again, label %loop, label %done
done:
  ret `+ref+` %object
}`)
	f.observe(f.keep(value{pointer, f.assign("call %s %s(%s, %s)", ref, keeps, zeros, f.some(pointer, basesOnly)), noOffset}))
}

// foldOnUnwind needs, in a landing pad, a pointer that llc can see to be null.
func (f *function) foldOnUnwind() {
	number := f.some(word, anyPointers)
	always := "true"
	if f.oneIn(2) {
		always = f.assign("icmp uge %s, 0", number)
	}
	null := f.assign("select i1 %s, %s null, %s", always, ref, f.some(pointer, basesOnly))
	pad, next := f.fresh("b"), f.fresh("b")
	f.emit("invoke void %s() to label %%%s unwind label %%%s", f.unwinder.maybeThrow, next, pad)
	f.label(pad)
	f.catchAll()
	f.observe(value{bit, f.assign("icmp eq %s %s, null", ref, null), noOffset})
	f.emit("br label %%%s", next)
	f.label(next)
}

// undefinedPointer passes, returns or copies a pointer that is never set, and never used either.
func (f *function) undefinedPointer() {
	undefined, object := pick(f.program, "undef", "poison"), f.some(pointer, basesOnly)
	switch kind := f.below(3); {
	case kind == 0:
		optional := f.helper("optional", "define "+ref+" %s("+ref+" %value, "+ref+" %fallback, i1 %present) "+managed+` {
  call void @gc_poll()
  %chosen = select i1 %present, `+ref+" %value, "+ref+` %fallback
  ret `+ref+" %chosen\n}")
		object.name = f.assign("call %s %s(%[1]s %[3]s, %s, i1 false)", ref, optional, undefined, object)
	case kind == 1 || !f.has(Escapes):
		lookup := f.helper("lookup."+undefined, "define "+ref+" %s("+ref+" %table, i1 %hit) "+managed+` {
  br i1 %hit, label %found, label %missing
found:
  ret `+ref+` %table
missing:
  %junk = call i64 @draw()
  ret `+ref+" "+undefined+"\n}")
		hit := f.some(bit, anyPointers)
		result := value{pointer, f.assign("call %s %s(%s, %s)", ref, lookup, object, hit), noOffset}
		f.poll()
		object = f.choose(hit.String(), result, object)
	default:
		const pair = "{ " + ref + ", " + ref + " }"
		half := f.helper("half", "define void %s(ptr %out, "+ref+" %object) "+managed+` {
  %local = alloca `+pair+`
  store `+ref+` %object, ptr %local
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %local, i64 `+strconv.Itoa(2*f.Target.pointerSize())+`, i1 false)
  ret void
}`)
		dirty := f.helper("dirty", `define void %s() noinline "gc-leaf-function" {
  %junk = alloca [64 x i64]
  call void @llvm.memset.p0.i64(ptr %junk, i8 2, i64 512, i1 true)
  ret void
}`)
		out := f.alloca(pair)
		f.emit("call void %s()", dirty)
		f.emit("call void %s(ptr %s, %s)", half, out, object)
		object.name = f.assign("call %s @get_after_poll(ptr %s) noinline", ref, out)
	}
	f.observe(object)
}

// taggedInteger keeps a word that is an object or, with its low bit set, a small integer, and adds to the latter.
func (f *function) taggedInteger() {
	box := func(number string) string {
		return f.assign("inttoptr i64 %s to %s", f.assign("or i64 %s, 1", f.assign("shl i64 %s, 1", number)), ref)
	}
	unbox := func(v value) string { return f.assign("ashr i64 %s, 1", f.addressOf(v)) }
	small := value{pointer, "inttoptr (i64 41 to " + ref + ")", noOffset}
	if !f.oneIn(3) {
		small.name = box(f.some(word, anyPointers).name)
	}
	mixed := f.choose(f.some(bit, anyPointers).String(), small, f.some(pointer, basesOnly))
	f.poll()
	if f.has(Escapes) && f.oneIn(2) {
		cell := f.alloca(ref)
		f.emit("store %s, ptr %s", mixed, cell)
		mixed.name = f.assign("call %s @get_after_poll(ptr %s) noinline", ref, cell)
	}
	tag := f.assign("and i64 %s, 1", f.addressOf(mixed))
	f.aside(f.assign("icmp eq i64 %s, 0", tag), func() bool {
		f.observe(mixed)
		return false
	})
	f.aside(f.assign("icmp ne i64 %s, 0", tag), func() bool {
		sum := f.assign("add i64 %s, 3", unbox(mixed))
		f.poll()
		boxed := value{pointer, box(sum), noOffset}
		f.maybePoll()
		f.observe(value{word, unbox(boxed), noOffset})
		return false
	})
}

// declaredNumber takes an address for an identity, which must keep its value when the object moves.
func (f *function) declaredNumber() {
	address := f.addressOf(f.some(pointer, basesOnly))
	identity := f.assign("call i64 @llvm.annotation.i64.p0(i64 %s, ptr @number, ptr null, i32 0)", address)
	f.emit("store volatile i64 %s, ptr @identity", identity)
	f.poll()
	f.observe(value{bit, f.assign("icmp eq i64 %s, %s", identity, f.assign("load volatile i64, ptr @identity")), noOffset})
}

// testAge is a generational barrier whose comparison has been lifted above a safepoint. It observes
// whether the branch that it takes agrees with the object's age by then.
func (f *function) testAge() {
	side := pick(f.program, "ule", "uge") // the collector may move objects either way
	mark := f.helper("mark", "define void %s("+ref+` %object) noinline "gc-leaf-function" {
  %address = ptrtoint `+ref+` %object to i64
  store volatile i64 %address, ptr @boundary
  ret void
}`)
	isYoung := f.helper("young."+side, "define i1 %s("+ref+` %object, i64 %boundary) noinline "gc-leaf-function" {
  %address = ptrtoint `+ref+` %object to i64
  %is = icmp `+side+` i64 %address, %boundary
  ret i1 %is
}`)
	object := f.some(pointer, basesOnly)
	f.emit("call void %s(%s)", mark, object)
	boundary := f.assign("load volatile i64, ptr @boundary")
	young := f.assign("icmp %s i64 %s, %s", side, f.addressOf(object), boundary)
	f.poll()
	truth := f.assign("call i1 %s(%s, i64 %s)", isYoung, object, boundary)
	f.aside(young, func() bool {
		f.emit("store volatile i1 %s, ptr @agrees", truth)
		return false
	})
	f.aside(f.assign("xor i1 %s, true", young), func() bool {
		f.emit("store volatile i1 %s, ptr @agrees", f.assign("xor i1 %s, true", truth))
		return false
	})
	f.observe(value{bit, f.assign("load volatile i1, ptr @agrees"), noOffset})
}

// hiddenWord puts in front of the collector a word that it cannot take, or keeps one from it:
// a sentinel in a stack object, or a variable argument that is read after a safepoint.
func (f *function) hiddenWord() {
	object := f.some(pointer, basesOnly)
	if f.oneIn(2) {
		cell := f.alloca(ref)
		f.emit("store %s inttoptr (i64 2 to %[1]s), ptr %s", ref, cell)
		f.emit("call void @set_after_poll(ptr %s, %s) noinline", cell, object)
		f.observe(value{pointer, f.assign("load %s, ptr %s", ref, cell), noOffset})
		return
	}
	variadic := f.helper("variadic", "define void %s(i32 %count, ...) "+managed+` {
  %list = alloca { i32, i32, ptr, ptr }, align 16
  call void @llvm.va_start(ptr %list)
  call void @gc_poll()
  %object = va_arg ptr %list, `+ref+`
  call void @llvm.va_end(ptr %list)
  %at = getelementptr i64, `+ref+` %object, i64 2
  %word = load i64, `+ref+` %at
  call void @mix(i64 %word)
  ret void
}`)
	f.emit("call void (i32, ...) %s(i32 1, %s)", variadic, object)
}
