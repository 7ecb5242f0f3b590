; A function lacks its gc attribute, yet holds a GC pointer across a call that collects.
; expect: unsafe no gc attribute
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @thunk(ptr addrspace(1) %box) noinline {
  call void @rt_poll()
  %box.at = getelementptr i64, ptr addrspace(1) %box, i64 4
  %box.word = load i64, ptr addrspace(1) %box.at
  call void @rt_mix(i64 %box.word)
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  call void @thunk(ptr addrspace(1) %p)
  ret void
}
