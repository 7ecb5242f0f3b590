; What goes before the rewrite, and the comparison that sinks to its branch.
declare void @collect()
declare void @fail() noreturn
declare void @calm() nounwind
declare i32 @personality(...)

define ptr addrspace(1) @f(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" personality ptr @personality {
entry:
  br i1 true, label %live, label %dead
dead:
  call void @collect()
  br label %live
live:
  %p = phi ptr addrspace(1) [ %a, %entry ], [ %b, %dead ]
  invoke void @calm() to label %next unwind label %pad
next:
  %same = icmp eq ptr addrspace(1) %p, %b
  call void @collect()
  br i1 %same, label %stop, label %exit
stop:
  call void @fail()
  br label %exit
exit:
  ret ptr addrspace(1) %p
pad:
  %token = landingpad token cleanup
  ret ptr addrspace(1) null
}
