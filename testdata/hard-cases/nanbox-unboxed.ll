; An object's address is NaN-boxed in a double before a call, and unboxed after it.
; expect: rewrite
; require: \.repaired
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %address = ptrtoint ptr addrspace(1) %p to i64
  %tagged = or i64 %address, -1125899906842624
  %boxed = bitcast i64 %tagged to double
  call void @rt_poll()
  %bits = bitcast double %boxed to i64
  %payload = and i64 %bits, 281474976710655
  %q = inttoptr i64 %payload to ptr addrspace(1)
  %q.at = getelementptr i64, ptr addrspace(1) %q, i64 4
  %q.word = load i64, ptr addrspace(1) %q.at
  call void @rt_mix(i64 %q.word)
  ret void
}
