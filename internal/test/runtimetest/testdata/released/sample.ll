; The source of the objects beside it, which the first release made, for x86_64 and aarch64:
;
;   rs4gc opt --global-roots --remat=none --roots=ROOTS --mtriple=TARGET-linux-gnu sample.ll |
;     llc-22 -function-sections -relocation-model=pic -o llvm.s
;   rs4gc stackmap --to=packed llvm.s -o packed.s
;   clang-22 --target=TARGET-linux-gnu -c FORMAT.s -o TARGET-ROOTS-FORMAT.o
$shared = comdat any
@pairs = weak global [2 x { i64, ptr addrspace(1) }] zeroinitializer
declare void @collect()

define linkonce_odr hidden ptr addrspace(1) @shared(ptr addrspace(1) %p) comdat gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %p, i64 24
  call void @collect()
  %start = getelementptr i8, ptr addrspace(1) %field, i64 -24
  ret ptr addrspace(1) %start
}

; Returns the sum of three copies of the pointer.
define i64 @sample(ptr addrspace(1) %p) gc "statepoint-example" {
  %last = getelementptr i8, ptr @pairs, i64 24
  store ptr addrspace(1) %p, ptr %last
  %q = call ptr addrspace(1) @shared(ptr addrspace(1) %p)
  %a = ptrtoint ptr addrspace(1) %p to i64
  %b = ptrtoint ptr addrspace(1) %q to i64
  %c = load i64, ptr %last
  %ab = add i64 %a, %b
  %sum = add i64 %ab, %c
  ret i64 %sum
}
