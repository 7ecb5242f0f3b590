; A "gc-leaf-function" defined here visibly makes a call that collects, while its caller holds a pointer.
; expect: unsafe taken for a leaf
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_mix(i64) "gc-leaf-function"

define void @refresh() noinline "gc-leaf-function" gc "statepoint-example" {
  %junk = call ptr addrspace(1) @rt_alloc()
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  call void @refresh()
  %p.at = getelementptr i64, ptr addrspace(1) %p, i64 4
  %p.word = load i64, ptr addrspace(1) %p.at
  call void @rt_mix(i64 %p.word)
  ret void
}
