; A shuffle leaves poison in the lanes that nothing reads, as instcombine does. The collector must not be shown them.
; expect: rewrite
; forbid: i32 poison
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_poll()
declare void @rt_mix(i64) "gc-leaf-function"
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define void @dirty() noinline "gc-leaf-function" {
  %junk = alloca [32 x i64]
  call void @llvm.memset.p0.i64(ptr %junk, i8 2, i64 256, i1 true)
  ret void
}

define void @wide(<2 x ptr addrspace(1)> %v) noinline gc "statepoint-example" {
  %s = shufflevector <2 x ptr addrspace(1)> %v, <2 x ptr addrspace(1)> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
  call void @rt_poll()
  %e = extractelement <4 x ptr addrspace(1)> %s, i64 1
  %e.at = getelementptr i64, ptr addrspace(1) %e, i64 4
  %e.word = load i64, ptr addrspace(1) %e.at
  call void @rt_mix(i64 %e.word)
  ret void
}

define void @program() gc "statepoint-example" {
  %p = call ptr addrspace(1) @rt_alloc()
  %q = call ptr addrspace(1) @rt_alloc()
  store ptr addrspace(1) %q, ptr addrspace(1) %p
  %p1 = getelementptr ptr addrspace(1), ptr addrspace(1) %p, i64 1
  store ptr addrspace(1) %q, ptr addrspace(1) %p1
  %v = load <2 x ptr addrspace(1)>, ptr addrspace(1) %p, align 8
  call void @dirty()
  call void @wide(<2 x ptr addrspace(1)> %v)
  ret void
}
