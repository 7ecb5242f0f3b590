; Four threads each build a list that only a global keeps alive, and fill the heap as they go.
; The first to finish spins until the others have, so that only its polls can stop it.
; flags: --global-roots -passes=place-safepoints,rewrite-statepoints-for-gc

%Cell = type { ptr addrspace(1), i64 } ; next, value
%Result = type { i64, ptr addrspace(1) } ; sum, list

@results = internal global [4 x %Result] zeroinitializer
@finished = internal global i64 0
@format = private constant [23 x i8] c"thread %lld: sum %lld\0A\00"
@gc_requested = external global i32

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare void @gc_poll()
declare void @gc_run_threads(i64, ptr)
declare i32 @printf(ptr, ...) "gc-leaf-function"

define void @gc.safepoint_poll() {
entry:
  %flag = load volatile i32, ptr @gc_requested
  %requested = icmp ne i32 %flag, 0
  br i1 %requested, label %stop, label %done

stop:
  call void @gc_poll()
  br label %done

done:
  ret void
}

define void @work(i64 %index) gc "statepoint-example" {
entry:
  %list.field = getelementptr %Result, ptr @results, i64 %index, i32 1
  br label %grow

grow:
  %i = phi i64 [ 1, %entry ], [ %i.next, %grow ]
  call ptr addrspace(1) @gc_alloc(i64 0, i64 8192) ; garbage
  %cell = call ptr addrspace(1) @gc_alloc(i64 1, i64 8)
  %rest = load ptr addrspace(1), ptr %list.field
  %value = shl i64 %i, %index
  %linked = insertvalue %Cell poison, ptr addrspace(1) %rest, 0
  %filled = insertvalue %Cell %linked, i64 %value, 1
  store %Cell %filled, ptr addrspace(1) %cell
  store ptr addrspace(1) %cell, ptr %list.field
  %i.next = add i64 %i, 1
  %more = icmp ule i64 %i.next, 100
  br i1 %more, label %grow, label %announce

announce:
  %earlier = atomicrmw add ptr @finished, i64 1 seq_cst
  %is.first = icmp eq i64 %earlier, 0
  br i1 %is.first, label %spin, label %add

spin:
  %count = load atomic i64, ptr @finished seq_cst, align 8
  %all = icmp eq i64 %count, 4
  br i1 %all, label %add, label %spin

add:
  %at = phi ptr addrspace(1) [ %cell, %announce ], [ %cell, %spin ], [ %next, %add ]
  %sum = phi i64 [ 0, %announce ], [ 0, %spin ], [ %sum.next, %add ]
  %here = load %Cell, ptr addrspace(1) %at
  %next = extractvalue %Cell %here, 0
  %term = extractvalue %Cell %here, 1
  %sum.next = add i64 %sum, %term
  %at.end = icmp eq ptr addrspace(1) %next, null
  br i1 %at.end, label %done, label %add

done:
  %sum.field = getelementptr %Result, ptr @results, i64 %index, i32 0
  store i64 %sum.next, ptr %sum.field
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  call void @gc_run_threads(i64 4, ptr @work)
  br label %report

report:
  %index = phi i64 [ 0, %entry ], [ %index.next, %report ]
  %sum.field = getelementptr %Result, ptr @results, i64 %index, i32 0
  %sum = load i64, ptr %sum.field
  call i32 (ptr, ...) @printf(ptr @format, i64 %index, i64 %sum)
  %index.next = add i64 %index, 1
  %more = icmp ult i64 %index.next, 4
  br i1 %more, label %report, label %done

done:
  ret i32 0
}
