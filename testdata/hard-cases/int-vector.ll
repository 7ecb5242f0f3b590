; An interior pointer made by inttoptr crosses a safepoint in a vector.
; expect: unsafe start of an object
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %i = ptrtoint ptr addrspace(1) %p to i64
  %j = add i64 %i, 8
  %q = inttoptr i64 %j to ptr addrspace(1)
  %v = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %q, i64 0
  call void @rt_poll()
  %r = extractelement <2 x ptr addrspace(1)> %v, i64 0
  %r.at = getelementptr i64, ptr addrspace(1) %r, i64 4
  %r.word = load i64, ptr addrspace(1) %r.at
  call void @rt_mix(i64 %r.word)
  ret void
}
