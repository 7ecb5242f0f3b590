; A raw view is copied between slots, and waits in the second across a poll.
; expect: unsafe addrspacecast
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @program() gc "statepoint-example" {
  %s = alloca ptr
  %t = alloca ptr
  %p = call ptr addrspace(1) @rt_alloc()
  %raw = addrspacecast ptr addrspace(1) %p to ptr
  store ptr %raw, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 8, i1 false)
  call void @rt_poll()
  %view = load ptr, ptr %t
  %view.at = getelementptr i64, ptr %view, i64 4
  %view.word = load i64, ptr %view.at
  call void @rt_mix(i64 %view.word)
  ret void
}
