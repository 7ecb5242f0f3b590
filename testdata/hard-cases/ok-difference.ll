; The difference of two pointers into one object crosses a call, and indexes the object afterwards.
; expect: same
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %d = getelementptr i64, ptr addrspace(1) %p, i64 6
  %start = ptrtoint ptr addrspace(1) %p to i64
  %end = ptrtoint ptr addrspace(1) %d to i64
  %distance = sub i64 %end, %start
  call void @rt_poll()
  call void @rt_mix(i64 %distance)
  %q = getelementptr i8, ptr addrspace(1) %p, i64 %distance
  %q.at = getelementptr i64, ptr addrspace(1) %q, i64 4
  %q.word = load i64, ptr addrspace(1) %q.at
  call void @rt_mix(i64 %q.word)
  ret void
}
