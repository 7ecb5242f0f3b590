; Two managed address spaces, as with compressed pointers.
; flags: --gc compressed=2,3
declare void @collect()

define void @f(ptr addrspace(1) %native, ptr addrspace(2) %narrow) gc "compressed" {
  %field = getelementptr i8, ptr addrspace(2) %narrow, i64 8
  %wide = addrspacecast ptr addrspace(2) %field to ptr addrspace(3)
  call void @collect()
  store ptr addrspace(1) %native, ptr addrspace(3) %wide
  store i8 0, ptr addrspace(2) %narrow
  ret void
}
