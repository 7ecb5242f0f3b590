declare void @g()
define ptr addrspace(1) @f(<2 x ptr addrspace(1)> %v, ptr addrspace(1) %a, i32 %n) gc "coreclr" {
  %d = getelementptr i8, ptr addrspace(1) %a, <2 x i64> <i64 1, i64 2>
  %i = insertelement <2 x ptr addrspace(1)> %v, ptr addrspace(1) %a, i32 0
  %s = shufflevector <2 x ptr addrspace(1)> %d, <2 x ptr addrspace(1)> %i, <2 x i32> <i32 0, i32 3>
  call void @g()
  %e = extractelement <2 x ptr addrspace(1)> %s, i32 %n
  call void @g()
  ret ptr addrspace(1) %e
}
