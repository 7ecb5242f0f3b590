; An interior pointer is made from an integer by `or disjoint 8`, which instcombine makes of an add.
; expect: unsafe start of an object
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %i = ptrtoint ptr addrspace(1) %p to i64
  %j = or disjoint i64 %i, 8
  %q = inttoptr i64 %j to ptr addrspace(1)
  call void @rt_poll()
  %q.at = getelementptr i64, ptr addrspace(1) %q, i64 4
  %q.word = load i64, ptr addrspace(1) %q.at
  call void @rt_mix(i64 %q.word)
  ret void
}
