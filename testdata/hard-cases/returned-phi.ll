; A loop phi and an exit phi merge two parameters and the result of a call whose parameter is `returned`.
; The exit phi gets a base phi, as in LLVM 22.
; expect: same
; require: %result\.base = phi
target triple = "x86_64-unknown-linux-gnu"

declare void @may_collect()
declare ptr addrspace(1) @touch(ptr addrspace(1) returned)
declare i1 @more()

define ptr addrspace(1) @f(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %skip) gc "statepoint-example" {
entry:
  br i1 %skip, label %exit, label %loop
loop:
  %cursor = phi ptr addrspace(1) [ %a, %entry ], [ %touched, %loop ]
  %touched = call ptr addrspace(1) @touch(ptr addrspace(1) %cursor)
  %again = call i1 @more()
  br i1 %again, label %loop, label %exit
exit:
  %result = phi ptr addrspace(1) [ %b, %entry ], [ %touched, %loop ]
  call void @may_collect()
  ret ptr addrspace(1) %result
}
