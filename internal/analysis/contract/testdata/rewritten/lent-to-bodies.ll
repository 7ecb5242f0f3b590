; expect: stale-slot

define ptr addrspace(1) @lent_to_bodies(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca [8 x i8]
  %u = alloca [8 x i8]
  store ptr addrspace(1) %a, ptr %s
  %t0 = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @reads_at_once, i32 2, i32 0, ptr %s, ptr addrspace(1) null, i32 0, i32 0)
  %t1 = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @passes_on, i32 2, i32 0, ptr %s, ptr addrspace(1) null, i32 0, i32 0)
  %fresh = load ptr addrspace(1), ptr %s
  store i8 0, ptr addrspace(1) %fresh
  %t2 = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @reads_late, i32 2, i32 0, ptr %s, ptr addrspace(1) null, i32 0, i32 0)
  %t3 = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @writes_early, i32 2, i32 0, ptr %u, ptr addrspace(1) null, i32 0, i32 0)
  %old = load ptr addrspace(1), ptr %u
  ret ptr addrspace(1) %old
}

define void @reads_at_once(ptr %in, ptr addrspace(1) %a) gc "statepoint-example" {
  %p = load ptr addrspace(1), ptr %in
  store i8 0, ptr addrspace(1) %p
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

define void @passes_on(ptr %out, ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @writes_last, i32 2, i32 0, ptr %out, ptr addrspace(1) %a, i32 0, i32 0)
  ret void
}

define void @reads_late(ptr %in, ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %in
  store i8 0, ptr addrspace(1) %p
  ret void
}

define void @writes_early(ptr %out, ptr addrspace(1) %a) gc "statepoint-example" {
  store ptr addrspace(1) %a, ptr %out
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

define void @writes_last(ptr %out, ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %a) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  store ptr addrspace(1) %r, ptr %out
  ret void
}

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
