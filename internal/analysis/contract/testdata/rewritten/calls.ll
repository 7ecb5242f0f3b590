; expect: clean
define void @never_called(ptr addrspace(1) %a) {
  call void @collect()
  store i8 0, ptr addrspace(1) %a
  ret void
}

; expect: returns-twice
define ptr addrspace(1) @jumps(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr %buffer) gc "statepoint-example" {
entry:
  %s = alloca ptr addrspace(1)
  store ptr addrspace(1) %b, ptr %s
  %again = call i1 @setjmp(ptr %buffer)
  br i1 %again, label %caught, label %body
body:
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  unreachable
caught:
  store i8 0, ptr addrspace(1) %a
  %p = load volatile ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; expect: clean
define ptr addrspace(1) @jumps_without_collecting(ptr addrspace(1) %a, ptr %buffer) gc "statepoint-example" {
  %again = call i1 @setjmp(ptr %buffer)
  ret ptr addrspace(1) %a
}

declare i1 @setjmp(ptr) returns_twice "gc-leaf-function"
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
