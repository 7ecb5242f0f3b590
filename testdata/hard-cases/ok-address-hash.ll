; A hash of an address crosses a call and is only compared with a saved copy of itself. It must keep its value.
; expect: same
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"
@saved = global i64 0

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %address = ptrtoint ptr addrspace(1) %p to i64
  %product = mul i64 %address, -7046029254386353131
  %hash = lshr i64 %product, 32
  store volatile i64 %hash, ptr @saved
  call void @rt_poll()
  %old = load volatile i64, ptr @saved
  %same = icmp eq i64 %hash, %old
  %wide = zext i1 %same to i64
  call void @rt_mix(i64 %wide)
  %p.at = getelementptr i64, ptr addrspace(1) %p, i64 4
  %p.word = load i64, ptr addrspace(1) %p.at
  call void @rt_mix(i64 %p.word)
  ret void
}
