; Results, attributes, conventions, directives and bundles.
declare void @collect()
declare fastcc nonnull ptr addrspace(1) @make(i8 signext, ptr addrspace(1))

define ptr addrspace(1) @result(ptr addrspace(1) %a) gc "statepoint-example" {
  %r = tail call fastcc nonnull ptr addrspace(1) @make(i8 signext 1, ptr addrspace(1) noundef %a) cold nofree
  store ptr addrspace(1) %r, ptr addrspace(1) %a
  ret ptr addrspace(1) %r
}

define void @directives(ptr addrspace(1) %a, ptr %target) gc "statepoint-example" {
  call void %target() "statepoint-id"="7" "statepoint-num-patch-bytes"="16"
  call void @collect() "deopt-lowering"="live-in" [ "deopt"(i32 1, ptr addrspace(1) %a) ]
  call void @collect() [ "gc-transition"(i32 2) ]
  ret void
}

define ptr addrspace(1) @unnamed(ptr addrspace(1) %0) gc "coreclr" {
  call void @collect()
  ret ptr addrspace(1) %0
}

define ptr addrspace(1) @other_strategy(ptr addrspace(1) %a) gc "shadow-stack" {
  call void @collect()
  ret ptr addrspace(1) %a
}
