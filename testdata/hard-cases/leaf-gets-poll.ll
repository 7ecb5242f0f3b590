; A managed function is a "gc-leaf-function". Its callers trust that, so it must get no entry poll.
; flags: -passes=place-safepoints,rewrite-statepoints-for-gc
; expect: rewrite
; require: @leaf\(\) [^\n]*\n  ret void
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_quiet_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @gc.safepoint_poll() {
  call void @rt_quiet_poll()
  ret void
}

define void @leaf() noinline "gc-leaf-function" gc "statepoint-example" {
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  call void @leaf()
  %p.at = getelementptr i64, ptr addrspace(1) %p, i64 4
  %p.word = load i64, ptr addrspace(1) %p.at
  call void @rt_mix(i64 %p.word)
  ret void
}
