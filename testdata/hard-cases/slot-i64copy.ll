; A pointer is copied between slots as an i64, as instcombine makes of an 8-byte memcpy, with a poll in the middle.
; expect: unsafe where a GC pointer was stored
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @program() gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %t = alloca ptr addrspace(1)
  %p = call ptr addrspace(1) @rt_alloc()
  store ptr addrspace(1) %p, ptr %s
  %bits = load i64, ptr %s
  call void @rt_poll()
  store i64 %bits, ptr %t
  %q = load ptr addrspace(1), ptr %t
  %q.at = getelementptr i64, ptr addrspace(1) %q, i64 4
  %q.word = load i64, ptr addrspace(1) %q.at
  call void @rt_mix(i64 %q.word)
  ret void
}
