; A tail call under tailcc is guaranteed to be a jump, so ten million steps must run in constant stack.
; expect: rewrite
; require: tail call tailcc i64 @step
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define tailcc i64 @step(ptr addrspace(1) %cell, i64 %n) noinline gc "statepoint-example" {
entry:
  %end = icmp eq i64 %n, 0
  br i1 %end, label %done, label %more
more:
  %m = sub i64 %n, 1
  %r = tail call tailcc i64 @step(ptr addrspace(1) %cell, i64 %m)
  ret i64 %r
done:
  call void @rt_poll()
  %at = getelementptr i64, ptr addrspace(1) %cell, i64 4
  %v = load i64, ptr addrspace(1) %at
  ret i64 %v
}

define void @program() gc "statepoint-example" {
  %cell = call ptr addrspace(1) @rt_alloc()
  %r = call tailcc i64 @step(ptr addrspace(1) %cell, i64 10000000)
  call void @rt_mix(i64 %r)
  %cell.at = getelementptr i64, ptr addrspace(1) %cell, i64 5
  %cell.word = load i64, ptr addrspace(1) %cell.at
  call void @rt_mix(i64 %cell.word)
  ret void
}
