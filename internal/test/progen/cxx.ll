
@_ZTIi = external constant ptr
@_ZTIj = external constant ptr

declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64) "gc-leaf-function"
declare ptr @__cxa_begin_catch(ptr) "gc-leaf-function"
declare void @__cxa_end_catch() "gc-leaf-function"
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare void @__cxa_rethrow() noreturn
declare i32 @llvm.eh.typeid.for(ptr)

; Collects, and throws an int or an unsigned.
define void @cxx_throw() noinline noreturn {
  call void @gc_poll()
  %exception = call ptr @__cxa_allocate_exception(i64 4)
  %bits = call i64 @draw()
  %number = trunc i64 %bits to i32
  store i32 %number, ptr %exception
  %signed = icmp sgt i32 %number, -1000000000
  %type = select i1 %signed, ptr @_ZTIi, ptr @_ZTIj
  call void @__cxa_throw(ptr %exception, ptr %type, ptr null)
  unreachable
}

define void @cxx_maybe_throw() {
  %choice = call i64 @choose(i64 2)
  %throws = trunc i64 %choice to i1
  br i1 %throws, label %throw, label %return
throw:
  call void @cxx_throw()
  unreachable
return:
  call void @gc_poll()
  ret void
}
