; Promises about memory go from every function.
declare void @collect() nofree nosync
declare noalias ptr addrspace(1) @make(ptr addrspace(1) dereferenceable(8) readonly) memory(read)

define i64 @managed(ptr addrspace(1) noalias nocapture %a) gc "statepoint-example" {
  call void @collect()
  %v = load i64, ptr addrspace(1) %a, !invariant.load !0, !range !1, !tbaa !2
  ret i64 %v
}

define void @native(ptr dereferenceable(8) %p) {
  %i = call ptr @llvm.invariant.start.p0(i64 8, ptr %p)
  ret void
}

!0 = !{}
!1 = !{i64 0, i64 9}
!2 = !{!3, !3, i64 0, i64 1}
!3 = !{!"long", !4, i64 0}
!4 = !{!"root"}
