declare void @collect()

define void @at_uses(ptr addrspace(1) %a) gc "statepoint-example" {
entry:
  %field = getelementptr i8, ptr addrspace(1) %a, i64 8
  call void @collect()
  call void @collect()
  br label %next
next:
  store i8 0, ptr addrspace(1) %field
  ret void
}

define void @after_calls(ptr addrspace(1) %a, i64 %i) gc "statepoint-example" {
  %element = getelementptr i64, ptr addrspace(1) %a, i64 %i
  store i8 0, ptr addrspace(1) %element
  call void @collect()
  store i8 1, ptr addrspace(1) %element
  ret void
}
