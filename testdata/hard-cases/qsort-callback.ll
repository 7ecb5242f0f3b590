; qsort is a C library function, but the callback that it is given is managed and collects.
; expect: rewrite
; require: gc\.statepoint.*@qsort.*"gc-live"
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"
declare void @qsort(ptr, i64, i64, ptr)
@keys = global [2 x i64] [i64 2, i64 1]

define i32 @compare(ptr %a, ptr %b) gc "statepoint-example" {
  call void @rt_poll()
  ret i32 0
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  call void @qsort(ptr @keys, i64 2, i64 8, ptr @compare)
  %p.at = getelementptr i64, ptr addrspace(1) %p, i64 4
  %p.word = load i64, ptr addrspace(1) %p.at
  call void @rt_mix(i64 %p.word)
  ret void
}
