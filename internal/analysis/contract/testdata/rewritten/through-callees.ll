; expect: interior-handover

define void @through_callees(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %other = alloca ptr addrspace(1)
  %inside = getelementptr i8, ptr addrspace(1) %a, i64 8
  call void @set_second(ptr %s, ptr addrspace(1) %inside, ptr addrspace(1) %a)
  call void @set_second(ptr %s, ptr addrspace(1) %a, ptr addrspace(1) %inside)
  %given = load ptr addrspace(1), ptr %s
  call void @set_both(ptr %other, ptr %s, ptr addrspace(1) %a)
  %made = load ptr addrspace(1), ptr %s
  store ptr addrspace(1) %inside, ptr %other
  call void @move(ptr %s, ptr %other)
  %moved = load ptr addrspace(1), ptr %s
  %fetched = call ptr addrspace(1) @fetch(ptr %other)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %given, ptr addrspace(1) %made, ptr addrspace(1) %moved, ptr addrspace(1) %fetched) ]
  %w = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %x = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 1, i32 1)
  %y = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 2, i32 2)
  %z = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 3, i32 3)
  ret void
}

define void @set_second(ptr %cell, ptr addrspace(1) %first, ptr addrspace(1) %second) "gc-leaf-function" {
  store ptr addrspace(1) %second, ptr %cell
  ret void
}

define void @set_both(ptr %start, ptr %cursor, ptr addrspace(1) %p) "gc-leaf-function" {
  store ptr addrspace(1) %p, ptr %start
  %inside = getelementptr i8, ptr addrspace(1) %p, i64 8
  store ptr addrspace(1) %inside, ptr %cursor
  ret void
}

define void @move(ptr %to, ptr %from) "gc-leaf-function" {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 8, i1 false)
  ret void
}

define ptr addrspace(1) @fetch(ptr %cell) "gc-leaf-function" {
  %p = load ptr addrspace(1), ptr %cell
  ret ptr addrspace(1) %p
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
