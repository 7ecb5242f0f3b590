declare ptr addrspace(1) @new(ptr addrspace(1))
declare i32 @p(...)
define ptr addrspace(1) @f(ptr addrspace(1) noalias %a) gc "statepoint-example" personality ptr @p {
e:
  %b = invoke nonnull ptr addrspace(1) @new(ptr addrspace(1) %a) #0 to label %n unwind label %u
n:
  %c = invoke ptr addrspace(1) @new(ptr addrspace(1) %b) [ "gc-transition"(i32 1) ] to label %x unwind label %u
u:
  %k = phi ptr addrspace(1) [ %a, %e ], [ %b, %n ]
  %l = landingpad token cleanup
  br label %x
x:
  %r = phi ptr addrspace(1) [ %c, %n ], [ %k, %u ]
  ret ptr addrspace(1) %r
}
attributes #0 = { "statepoint-id"="7" "statepoint-num-patch-bytes"="4" }
