; Recurses to a depth, with three roots in each frame, and calls @measure there.
declare ptr addrspace(1) @measure()

define void @descend(i64 %depth, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) gc "statepoint-example" {
  %is.deepest = icmp eq i64 %depth, 0
  br i1 %is.deepest, label %deepest, label %deeper
deepest:
  call ptr addrspace(1) @measure()
  ret void
deeper:
  %less = sub i64 %depth, 1
  call void @descend(i64 %less, ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c)
  ret void
}
