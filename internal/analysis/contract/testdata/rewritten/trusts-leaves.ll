; expect: false-leaf

define ptr addrspace(1) @trusts_leaves(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  call void @honest()
  store i8 0, ptr addrspace(1) %a
  call void @liar()
  ret ptr addrspace(1) %b
}

define void @honest() "gc-leaf-function" {
  call void @recursive()
  ret void
}

define void @liar() "gc-leaf-function" {
  call void @accomplice()
  ret void
}

define void @recursive() {
  call void @recursive()
  ret void
}

define void @accomplice() {
  call void @collect()
  ret void
}

declare void @collect()
