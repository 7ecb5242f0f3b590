; flags: --prune
declare void @poll()
declare void @keep(ptr addrspace(1))

; An argument that is dead after its call.
define ptr addrspace(1) @last_use(ptr addrspace(1) %passed, ptr addrspace(1) %returned) gc "statepoint-example" {
  call void @keep(ptr addrspace(1) %passed)
  ret ptr addrspace(1) %returned
}

; A base merge that only a dead argument needed.
define void @merged(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %which) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %a, i64 8
  %either = select i1 %which, ptr addrspace(1) %field, ptr addrspace(1) %b
  call void @keep(ptr addrspace(1) %either)
  ret void
}

; A pointer that is recomputed, so that only its base is relocated.
define i64 @recomputed(ptr addrspace(1) %object) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %object, i64 16
  call void @poll()
  call void @poll()
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}
