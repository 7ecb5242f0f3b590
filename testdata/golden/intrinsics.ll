; The intrinsics that the rewrite lowers.
declare void @collect()
declare i32 @llvm.experimental.deoptimize.i32(...)

define i64 @base_and_offset(ptr addrspace(1) %a, i64 %i) gc "statepoint-example" {
  %d = getelementptr i8, ptr addrspace(1) %a, i64 %i
  %base = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %d)
  %offset = call i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1) %d)
  call void @collect()
  store i8 0, ptr addrspace(1) %base
  ret i64 %offset
}

define void @copy(ptr addrspace(1) %to, ptr addrspace(1) %from, i32 %n) gc "statepoint-example" {
  %d = getelementptr i8, ptr addrspace(1) %to, i64 16
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 8 %d, ptr addrspace(1) align 8 %from, i32 %n, i32 8)
  ret void
}

define i32 @deoptimize(ptr addrspace(1) %a) gc "statepoint-example" {
  %r = call i32 (...) @llvm.experimental.deoptimize.i32(i32 3) [ "deopt"(ptr addrspace(1) %a) ]
  ret i32 %r
}
