; A boxed copy of an address crosses a call and is then handed to a leaf function. This function has no inttoptr.
; expect: unsafe passed on
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @show(double %value) noinline "gc-leaf-function" {
  %bits = bitcast double %value to i64
  %payload = and i64 %bits, 281474976710655
  %raw = inttoptr i64 %payload to ptr
  %raw.at = getelementptr i64, ptr %raw, i64 4
  %raw.word = load i64, ptr %raw.at
  call void @rt_mix(i64 %raw.word)
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %address = ptrtoint ptr addrspace(1) %p to i64
  %tagged = or i64 %address, -1125899906842624
  %boxed = bitcast i64 %tagged to double
  call void @rt_poll()
  call void @show(double %boxed)
  %p.at = getelementptr i64, ptr addrspace(1) %p, i64 5
  %p.word = load i64, ptr addrspace(1) %p.at
  call void @rt_mix(i64 %p.word)
  ret void
}
