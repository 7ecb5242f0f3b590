; Throws a C++ exception through ten frames. Each has a "finally" that allocates, adds its own
; object to a total, and resumes. The landing pads are the ordinary kind, which needs frame roots.
; flags: --roots=frame
; libraries: -lstdc++

@format = private constant [34 x i8] c"caught %d; the cleanups added %d\0A\00"
@_ZTIi = external constant ptr ; the type int

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare ptr @__cxa_allocate_exception(i64) "gc-leaf-function"
declare void @__cxa_throw(ptr, ptr, ptr) noreturn "gc-leaf-function"
declare ptr @__cxa_begin_catch(ptr) "gc-leaf-function"
declare void @__cxa_end_catch() "gc-leaf-function"
declare i32 @__gxx_personality_v0(...)

define void @descend(ptr addrspace(1) %total, i32 %depth) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %at.bottom = icmp eq i32 %depth, 0
  br i1 %at.bottom, label %throw, label %try

throw:
  %thrown = call ptr @__cxa_allocate_exception(i64 4)
  store i32 42, ptr %thrown
  call void @__cxa_throw(ptr %thrown, ptr @_ZTIi, ptr null)
  unreachable

try:
  %own = call ptr addrspace(1) @gc_alloc(i64 0, i64 4)
  store i32 %depth, ptr addrspace(1) %own
  %below = sub i32 %depth, 1
  invoke void @descend(ptr addrspace(1) %total, i32 %below) to label %return unwind label %finally

return:
  ret void

finally:
  %exception = landingpad { ptr, i32 } cleanup
  call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  %share = load i32, ptr addrspace(1) %own
  %before = load i32, ptr addrspace(1) %total
  %after = add i32 %before, %share
  store i32 %after, ptr addrspace(1) %total
  resume { ptr, i32 } %exception
}

define i32 @main() gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %total = call ptr addrspace(1) @gc_alloc(i64 0, i64 4)
  invoke void @descend(ptr addrspace(1) %total, i32 10) to label %nothing.thrown unwind label %catch

nothing.thrown:
  ret i32 1

catch:
  %exception = landingpad { ptr, i32 } catch ptr @_ZTIi
  %header = extractvalue { ptr, i32 } %exception, 0
  %thrown = call ptr @__cxa_begin_catch(ptr %header)
  %value = load i32, ptr %thrown
  call void @__cxa_end_catch()
  %sum = load i32, ptr addrspace(1) %total
  call i32 (ptr, ...) @printf(ptr @format, i32 %value, i32 %sum)
  ret i32 0
}
