; expect: missing-gc

define void @caller(ptr addrspace(1) %a) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @forgot, i32 2, i32 0, ptr null, ptr addrspace(1) %a, i32 0, i32 0)
  ret void
}

define void @forgot(ptr %unused, ptr addrspace(1) %a) {
  call void @barrier(ptr addrspace(1) %a)
  store i8 0, ptr addrspace(1) %a
  call void @collect()
  store i8 0, ptr addrspace(1) %a
  ret void
}

declare void @barrier(ptr addrspace(1))
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
