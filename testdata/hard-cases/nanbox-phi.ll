; A phi merges a boxed address with a boxed constant, and the result crosses a call. Both ways are run.
; expect: unsafe passed on
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @maybe(ptr addrspace(1) %p, i1 %present) noinline gc "statepoint-example" {
entry:
  br i1 %present, label %box, label %join
box:
  %address = ptrtoint ptr addrspace(1) %p to i64
  %tagged = or i64 %address, -1125899906842624
  %boxed = bitcast i64 %tagged to double
  br label %join
join:
  %value = phi double [ %boxed, %box ], [ 0x7FFC000000000001, %entry ]
  call void @rt_poll()
  %bits = bitcast double %value to i64
  %object = icmp uge i64 %bits, -1125899906842624
  br i1 %object, label %unbox, label %other
unbox:
  %payload = and i64 %bits, 281474976710655
  %q = inttoptr i64 %payload to ptr addrspace(1)
  %q.at = getelementptr i64, ptr addrspace(1) %q, i64 4
  %q.word = load i64, ptr addrspace(1) %q.at
  call void @rt_mix(i64 %q.word)
  ret void
other:
  call void @rt_mix(i64 %bits)
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  call void @maybe(ptr addrspace(1) %p, i1 false)
  call void @maybe(ptr addrspace(1) %p, i1 true)
  ret void
}
