// Leaving a function by other ways than its end: exceptions and longjmp.

package progen

// An unwinder is a way to throw and catch.
type unwinder struct{ personality, padType, throw, maybeThrow string }

const structPad = "{ ptr, i32 }"

var (
	tokenPads  = &unwinder{"@__gcc_personality_v0", "token", "@gc_throw", "@maybe_throw"}
	structPads = &unwinder{"@__gcc_personality_v0", structPad, "@gc_throw", "@maybe_throw"}
	cxx        = &unwinder{"@__gxx_personality_v0", structPad, "@cxx_throw", "@cxx_maybe_throw"}
)

func (p *program) usualUnwinder() *unwinder {
	if p.has(CxxExceptions) {
		return cxx
	}
	return tokenPads
}

func (p *program) mixesPads() bool { return p.has(StructPads) && !p.has(CxxExceptions) }

// catchAll starts a landing pad that ends any unwinding.
func (f *function) catchAll() {
	if f.unwinder != cxx {
		f.assign("landingpad %s cleanup", f.unwinder.padType)
		return
	}
	f.beginCatch(f.assign("landingpad %s catch ptr null", structPad))
	f.emit("call void @__cxa_end_catch()")
}

// landingPad starts a pad. One of C++ catches an int, and may throw it again; for
// anything else it only cleans up.
func (f *function) landingPad() {
	if f.unwinder != cxx || f.oneIn(4) {
		f.catchAll()
		return
	}
	pad := f.assign("landingpad %s cleanup catch ptr @_ZTIi", structPad)
	f.maybePoll()
	selector := f.assign("extractvalue %s %s, 1", structPad, pad)
	isOther := f.assign("icmp ne i32 %s, %s", selector, f.assign("call i32 @llvm.eh.typeid.for(ptr @_ZTIi)"))
	f.aside(isOther, func() bool {
		f.busyWork()
		f.emit("resume %s %s", structPad, pad)
		return true
	})
	f.beginCatch(pad)
	f.busyWork()
	if f.oneIn(2) {
		f.aside(f.some(bit, anyPointers).name, f.rethrow)
	}
	f.emit("call void @__cxa_end_catch()")
}

func (f *function) beginCatch(pad string) {
	thrown := f.assign("call ptr @__cxa_begin_catch(ptr %s)", f.assign("extractvalue %s %s, 0", structPad, pad))
	f.observe(value{word, f.assign("zext i32 %s to i64", f.assign("load i32, ptr %s", thrown)), noOffset})
}

func (f *function) rethrow() (ended bool) {
	never, cleanup := f.fresh("b"), f.fresh("b")
	f.emit("invoke void @__cxa_rethrow() to label %%%s unwind label %%%s", never, cleanup)
	f.label(never)
	f.emit("unreachable")
	f.label(cleanup)
	pad := f.assign("landingpad %s cleanup", structPad)
	f.busyWork()
	f.emit("call void @__cxa_end_catch()")
	f.emit("resume %s %s", structPad, pad)
	return true
}

// busyWork makes and reads values around a safepoint. It cannot throw, and writes to no slot.
func (f *function) busyWork() {
	for range f.below(3) {
		pick(f.program, f.allocate, f.derive, f.load)()
	}
	f.poll()
	f.observeSome(1 + f.below(2))
}

// jump returns from setjmp a second time, after a collection. Where it always does,
// no edge shows that what is used afterwards is live at that collection.
func (f *function) jump() {
	buffer := f.alloca("[64 x i64], align 16")
	isFirst := f.assign("icmp eq i32 %s, 0", f.assign("call i32 @_setjmp(ptr %s) returns_twice", buffer))
	f.aside(isFirst, func() bool {
		f.busyWork()
		if f.oneIn(2) {
			f.emit("call void @maybe_jump(ptr %s, %s)", buffer, f.some(bit, anyPointers))
			return false
		}
		f.emit("call void @maybe_jump(ptr %s, i1 true)", buffer)
		f.emit("unreachable")
		return true
	})
	f.observeSome(1)
}
