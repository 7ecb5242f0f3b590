declare void @g()
define ptr addrspace(1) @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i32 %n, i1 %c) gc "statepoint-example" {
e:
  %d = getelementptr i8, ptr addrspace(1) %a, i32 %n
  switch i32 %n, label %l [ i32 0, label %x i32 1, label %l ]
l:
  %p = phi ptr addrspace(1) [ %d, %e ], [ %d, %e ], [ %s, %l ]
  %q = getelementptr i8, ptr addrspace(1) %p, i64 8
  %s = select i1 %c, ptr addrspace(1) %q, ptr addrspace(1) %b
  call void @g() [ "deopt"(ptr addrspace(1) %p) ]
  br i1 %c, label %l, label %x
u:
  br label %x
x:
  %r = phi ptr addrspace(1) [ null, %e ], [ %s, %l ], [ undef, %u ]
  %z = freeze ptr addrspace(1) %r
  call void @g()
  ret ptr addrspace(1) %z
}
