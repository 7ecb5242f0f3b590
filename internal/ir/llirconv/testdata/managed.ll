; Managed functions whose rewriting depends on the order of values, blocks and edges.
%node = type { i64, %node addrspace(1)* }

@root = addrspace(1) global %node zeroinitializer

declare void @collect()
declare %node addrspace(1)* @allocate(i64)
declare i32 @personality(...)
declare token @llvm.experimental.gc.statepoint.p0f_isVoidf(i64, i32, void ()*, i32, i32, ...)

define i64 @sum(%node addrspace(1)* %list, %node addrspace(1)* %other) gc "statepoint-example" {
entry:
  %start = getelementptr %node, %node addrspace(1)* %list, i64 0, i32 0
  br label %loop
exit:
  %last = select i1 %end, i64 addrspace(1)* %field, i64 addrspace(1)* %start
  call void @collect() [ "deopt"(i32 65536, %node addrspace(1)* %next) ]
  %value = load i64, i64 addrspace(1)* %last
  ret i64 %value
loop:
  %cursor = phi i64 addrspace(1)* [ %field, %loop ], [ %start, %entry ]
  %at = phi %node addrspace(1)* [ %next, %loop ], [ %other, %entry ]
  call void @collect()
  store i64 4096, i64 addrspace(1)* %cursor
  %link = getelementptr %node, %node addrspace(1)* %at, i64 0, i32 1
  %next = load %node addrspace(1)*, %node addrspace(1)* addrspace(1)* %link
  %field = bitcast %node addrspace(1)* %next to i64 addrspace(1)*
  %end = icmp eq %node addrspace(1)* %next, @root
  br i1 %end, label %exit, label %loop
}

define %node addrspace(1)* @tries(%node addrspace(1)*, i1) gc "statepoint-example" personality i32 (...)* @personality {
  br i1 %1, label %5, label %3
3:
  %4 = invoke %node addrspace(1)* @allocate(i64 16) to label %6 unwind label %8
5:
  invoke void @collect() to label %6 unwind label %8
6:
  %7 = phi %node addrspace(1)* [ %0, %5 ], [ %4, %3 ]
  call void @collect()
  ret %node addrspace(1)* %7
8:
  %9 = landingpad token cleanup
  ret %node addrspace(1)* %0
}

define <2 x i64 addrspace(1)*> @lanes(i64 addrspace(1)* %base) gc "statepoint-example" {
  %both = getelementptr i64, i64 addrspace(1)* %base, <2 x i64> <i64 1, i64 2>
  call void @collect()
  ret <2 x i64 addrspace(1)*> %both
}

define void @already() gc "statepoint-example" {
  %token = call token (i64, i32, void ()*, i32, i32, ...) @llvm.experimental.gc.statepoint.p0f_isVoidf(i64 2882400000, i32 0, void ()* @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}
