; The source of the samples of version 1, which are kept for good and never made again:
;   rs4gc opt -passes=verify --global-roots sample.ll | llc -relocation-model=pic -o frame-v1.s
;   rs4gc stackmap --to=packed frame-v1.s -o packed-v1.s && cc -c packed-v1.s
; The .bin files are their sections, once linked.
target triple = "x86_64-unknown-linux-gnu"

$inner = comdat any
@root = global ptr addrspace(1) null

declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token, i32, i32)
declare void @llvm.experimental.stackmap(i64, i32, ...)

; A frame record with two regions, its own id and deopt values, and a derived pointer.
define ptr addrspace(1) @sample(ptr addrspace(1) %p) gc "statepoint-example" {
  %wide = alloca [70 x ptr addrspace(1)]
  %narrow = alloca [2 x i32]
  %word.65 = getelementptr ptr addrspace(1), ptr %wide, i64 65
  %half.1 = getelementptr i32, ptr %narrow, i64 1
  store volatile ptr addrspace(1) %p, ptr @root
  store volatile ptr addrspace(1) %p, ptr %wide
  store volatile ptr addrspace(1) %p, ptr %word.65
  store volatile i32 4096, ptr %half.1
  %field = getelementptr i8, ptr addrspace(1) %p, i64 24
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 8246992961297317889, i32 0, ptr elementtype(void (ptr addrspace(1))) @inner, i32 1, i32 0, ptr addrspace(1) %p, i32 0, i32 0)
      [ "deopt"(i64 77, i32 2, ptr %wide, i32 17928, i64 1, i64 2, ptr %narrow, i32 516, i64 2, i32 -5, i64 1099511627776), "gc-live"(ptr addrspace(1) %p, ptr addrspace(1) %field) ]
  %moved = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %token, i32 0, i32 1)
  ret ptr addrspace(1) %moved
}

; An ordinary record with a vector, and a record that is not a statepoint's.
define linkonce_odr void @inner(ptr addrspace(1) %p) comdat gc "statepoint-example" {
  %one = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %p, i32 0
  %both = insertelement <2 x ptr addrspace(1)> %one, ptr addrspace(1) %p, i32 1
  %token = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 2882400000, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
      [ "gc-live"(<2 x ptr addrspace(1)> %both) ]
  %moved = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %token, i32 0, i32 0)
  %last = extractelement <2 x ptr addrspace(1)> %moved, i32 1
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 9, i32 0, ptr addrspace(1) %last)
  ret void
}
