declare void @g()
declare void @leaf() "gc-leaf-function"
declare i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1))
declare ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1))
declare i64 @llvm.experimental.deoptimize.i64(...)
declare void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1), ptr addrspace(1), i32, i32)
define i64 @f(ptr addrspace(1) %a, i32 %n) gc "statepoint-example" {
  %b = load ptr addrspace(1), ptr addrspace(1) %a, !invariant.load !0
  %d = getelementptr i8, ptr addrspace(1) %b, i32 %n
  call void @llvm.memcpy.element.unordered.atomic.p1.p1.i32(ptr addrspace(1) align 8 %d, ptr addrspace(1) align 8 %a, i32 %n, i32 1) [ "deopt"() ]
  call void @leaf()
  %s = call ptr addrspace(1) @llvm.experimental.gc.get.pointer.base.p1.p1(ptr addrspace(1) %d)
  %o = call i64 @llvm.experimental.gc.get.pointer.offset.p1(ptr addrspace(1) %d)
  call void @g()
  %r = call i64 (...) @llvm.experimental.deoptimize.i64(i64 %o) [ "deopt"(ptr addrspace(1) %s) ]
  ret i64 %r
}
!0 = !{}
