; expect: interior-handover

define void @passes_interior(ptr %root) gc "statepoint-example" {
  %a = load ptr addrspace(1), ptr %root
  %in = getelementptr i8, ptr addrspace(1) %a, i64 8
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @uses_at_once, i32 2, i32 0, ptr null, ptr addrspace(1) %in, i32 0, i32 0)
  %b = load ptr addrspace(1), ptr %root
  %also = getelementptr i8, ptr addrspace(1) %b, i64 8
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @forwards, i32 2, i32 0, ptr null, ptr addrspace(1) %also, i32 0, i32 0)
  %p = call ptr addrspace(1) @field(ptr addrspace(1) null)
  %v = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %p) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %v, i32 0, i32 0)
  ret void
}

define void @uses_at_once(ptr %unused, ptr addrspace(1) %a) gc "statepoint-example" {
  store i8 0, ptr addrspace(1) %a
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

define void @forwards(ptr %unused, ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @keeps, i32 2, i32 0, ptr null, ptr addrspace(1) %a, i32 0, i32 0)
  ret void
}

define ptr addrspace(1) @field(ptr addrspace(1) %a) "gc-leaf-function" gc "statepoint-example" {
  %in = getelementptr i8, ptr addrspace(1) %a, i64 8
  ret ptr addrspace(1) %in
}

define void @keeps(ptr %unused, ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %a) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  ret void
}

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
