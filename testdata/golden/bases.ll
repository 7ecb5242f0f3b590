; Merges of bases need no twin, and merges of derived pointers get one.
declare void @collect()

define ptr addrspace(1) @phi(i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
entry:
  %a8 = getelementptr i8, ptr addrspace(1) %a, i64 8
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %derived = phi ptr addrspace(1) [ %a8, %entry ], [ %b, %left ]
  %own = phi ptr addrspace(1) [ %a, %entry ], [ %b, %left ]
  call void @collect()
  store ptr addrspace(1) %own, ptr addrspace(1) %derived
  ret ptr addrspace(1) %own
}

define void @loop(ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr addrspace(1) %p, i64 1
  call void @collect()
  br i1 %c, label %loop, label %exit
exit:
  ret void
}

define ptr addrspace(1) @lanes(<2 x ptr addrspace(1)> %v, ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
  %d = getelementptr i8, <2 x ptr addrspace(1)> %v, i64 8
  %i = insertelement <2 x ptr addrspace(1)> %d, ptr addrspace(1) %a, i32 0
  %s = shufflevector <2 x ptr addrspace(1)> %i, <2 x ptr addrspace(1)> %v, <2 x i32> <i32 1, i32 2>
  %e = extractelement <2 x ptr addrspace(1)> %s, i32 0
  %p = select i1 %c, ptr addrspace(1) %e, ptr addrspace(1) null
  call void @collect()
  ret ptr addrspace(1) %p
}

define <2 x ptr addrspace(1)> @splat(ptr addrspace(1) %a, <2 x i64> %i) gc "statepoint-example" {
  %v = getelementptr i8, ptr addrspace(1) %a, <2 x i64> %i
  call void @collect()
  ret <2 x ptr addrspace(1)> %v
}

define ptr addrspace(1) @constant() gc "statepoint-example" {
  %p = getelementptr i8, ptr addrspace(1) null, i64 8
  call void @collect()
  ret ptr addrspace(1) %p
}
