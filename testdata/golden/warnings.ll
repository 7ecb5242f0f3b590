declare void @collect()
declare void @inspect(ptr)

define i8 @f(ptr addrspace(1) %a) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  %raw = addrspacecast ptr addrspace(1) %a to ptr
  %address = ptrtoint ptr addrspace(1) %a to i64
  %field = getelementptr i8, ptr addrspace(1) %a, i64 8
  call void @collect() [ "deopt"(ptr addrspace(1) %field) ]
  call void @inspect(ptr %slot)
  %back = inttoptr i64 %address to ptr addrspace(1)
  store i8 0, ptr addrspace(1) %back
  %v = load i8, ptr %raw
  ret i8 %v
}
