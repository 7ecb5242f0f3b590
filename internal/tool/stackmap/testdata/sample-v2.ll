; The source of the samples of version 2, which are kept for good and never made again:
;   rs4gc opt --roots=frame sample-v2.ll | llc -relocation-model=pic -o frame-v2.s
;   rs4gc stackmap --to=packed frame-v2.s -o packed-v2.s
target triple = "x86_64-unknown-linux-gnu"

declare void @lend(ptr)

define ptr addrspace(1) @large(ptr addrspace(1) %p) gc "statepoint-example" {
  %object = alloca { ptr addrspace(1), [9000 x i8], [1000 x { ptr addrspace(1), i64, ptr addrspace(1) }] }
  call void @lend(ptr %object)
  ret ptr addrspace(1) %p
}
