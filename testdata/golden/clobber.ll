; flags: -rs4gc-clobber-non-live
declare void @collect()

define void @f(ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = load ptr addrspace(1), ptr addrspace(1) %a
  call void @collect()
  store i8 0, ptr addrspace(1) %p
  call void @collect()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
