; flags: --remat=mincut
declare void @poll()
declare void @keep(ptr addrspace(1))

; A field that is live across calls in a loop, and used only after it.
define i64 @used_after_loop(ptr addrspace(1) %object, i1 %again) gc "statepoint-example" {
entry:
  %field = getelementptr i8, ptr addrspace(1) %object, i64 16
  br label %loop

loop:
  call void @poll()
  call void @poll()
  br i1 %again, label %loop, label %done

done:
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}

; A field that is used in a loop, after one call outside it.
define void @used_in_loop(ptr addrspace(1) %object, i64 %index, i1 %again) gc "statepoint-example" {
entry:
  %element = getelementptr i64, ptr addrspace(1) %object, i64 %index
  call void @poll()
  br label %loop

loop:
  store volatile i64 0, ptr addrspace(1) %element
  br i1 %again, label %loop, label %done

done:
  ret void
}

; A cursor, which no chain of getelementptrs recomputes.
define void @cursor(ptr addrspace(1) %array, i1 %again) gc "statepoint-example" {
entry:
  br label %loop

loop:
  %at = phi ptr addrspace(1) [ %array, %entry ], [ %next, %loop ]
  call void @poll()
  store i64 0, ptr addrspace(1) %at
  %next = getelementptr i64, ptr addrspace(1) %at, i64 1
  br i1 %again, label %loop, label %done

done:
  ret void
}
