; Only the nobuiltin call is a safepoint.
target triple = "x86_64-unknown-linux-gnu"
declare void @collect()
declare void @leaf() "gc-leaf-function"
declare ptr @malloc(i64)

define ptr addrspace(1) @f(ptr addrspace(1) %a) gc "statepoint-example" {
  call void @leaf()
  call void @collect() "gc-leaf-function"
  call void asm sideeffect "nop", ""()
  call void @llvm.donothing()
  %m = call ptr @malloc(i64 8)
  %n = call ptr @malloc(i64 8) nobuiltin
  %r = musttail call ptr addrspace(1) @f(ptr addrspace(1) %a)
  ret ptr addrspace(1) %r
}
