; flags: --roots=frame --prune --gc narrow=1,2
target datalayout = "e-p2:32:32"

declare void @take(ptr addrspace(1))

define ptr addrspace(2) @f(ptr addrspace(1) %wide, ptr addrspace(2) %narrow, ptr addrspace(1) %argument) gc "narrow" {
  call void @take(ptr addrspace(1) %argument)
  store ptr addrspace(2) %narrow, ptr addrspace(1) %wide
  ret ptr addrspace(2) %narrow
}
