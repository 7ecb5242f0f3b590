; Two invokes share a landing pad and a normal destination.
declare ptr addrspace(1) @make()
declare i32 @personality(...)

define ptr addrspace(1) @f(i1 %c, ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" personality ptr @personality {
entry:
  br i1 %c, label %left, label %right
left:
  %x = invoke ptr addrspace(1) @make() to label %join unwind label %pad
right:
  %y = invoke ptr addrspace(1) @make() to label %join unwind label %pad
join:
  %r = phi ptr addrspace(1) [ %x, %left ], [ %y, %right ]
  store ptr addrspace(1) %r, ptr addrspace(1) %a
  ret ptr addrspace(1) %r
pad:
  %p = phi ptr addrspace(1) [ %a, %left ], [ %b, %right ]
  %token = landingpad token cleanup
  ret ptr addrspace(1) %p
}
