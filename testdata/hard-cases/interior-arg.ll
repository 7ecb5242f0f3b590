; An interior pointer is passed to a managed function of the same module, which takes it for a base and collects.
; expect: unsafe interior pointer
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @show(ptr addrspace(1) %field) noinline gc "statepoint-example" {
  call void @rt_poll()
  %field.at = getelementptr i64, ptr addrspace(1) %field, i64 4
  %field.word = load i64, ptr addrspace(1) %field.at
  call void @rt_mix(i64 %field.word)
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %d = getelementptr inbounds i8, ptr addrspace(1) %p, i64 8
  call void @show(ptr addrspace(1) %d)
  ret void
}
