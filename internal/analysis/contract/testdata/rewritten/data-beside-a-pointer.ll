; expect: clean

define i64 @data_beside_a_pointer(ptr addrspace(1) %a) gc "statepoint-example" {
  %object = alloca { ptr addrspace(1), i64 }
  call void asm sideeffect "", "r"(ptr %object)
  store ptr addrspace(1) null, ptr %object
  %length = getelementptr i8, ptr %object, i64 8
  store i64 1, ptr %length
  call void @set_either(ptr %object, ptr addrspace(1) %a, i1 false)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 8246992961297317889, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "deopt"(i64 0, i32 1, ptr %object, i32 520, i64 1) ]
  %n = load i64, ptr %length
  ret i64 %n
}

define void @set_either(ptr %words, ptr addrspace(1) %a, i1 %second) "gc-leaf-function" {
  %index = zext i1 %second to i64
  %at = getelementptr ptr addrspace(1), ptr %words, i64 %index
  store ptr addrspace(1) %a, ptr %at
  ret void
}

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
