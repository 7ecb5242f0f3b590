; Only the slots that hold a GC pointer across a safepoint are promoted.
declare void @collect()

define ptr addrspace(1) @f(i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
entry:
  %slot = alloca ptr addrspace(1)
  %brief = alloca ptr addrspace(1)
  %count = alloca i64
  store ptr addrspace(1) %a, ptr %slot
  store ptr addrspace(1) %b, ptr %brief
  store i64 0, ptr %count
  br i1 %c, label %then, label %join
then:
  %v = load ptr addrspace(1), ptr %brief
  store ptr addrspace(1) %v, ptr %slot
  br label %join
join:
  call void @collect()
  %r = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %r
}
