; expect: stale-slot

define ptr addrspace(1) @unreported_result() gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @result, i32 2, i32 0, ptr %s, ptr addrspace(1) null, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; With frame roots, it is the caller that reports a result.
define void @result(ptr sret(ptr addrspace(1)) %s, ptr addrspace(1) %a) gc "statepoint-example" {
  store ptr addrspace(1) %a, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
