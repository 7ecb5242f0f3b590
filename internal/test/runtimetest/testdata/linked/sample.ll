; The source of the objects beside it, which hold linked frames of version 1:
;
;   rs4gc build --roots=linked --mtriple=TARGET-linux-gnu sample.ll -o TARGET.o
@kept = global ptr addrspace(1) null
@format = private constant [6 x i8] c"%lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare void @gc_poll()
declare i32 @printf(ptr, ...) "gc-leaf-function"

; Its frame has a mask.
define ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  call void @gc_poll()
  ret ptr addrspace(1) %box
}

define void @fill(ptr %cell, i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @box(i64 %value)
  store ptr addrspace(1) %box, ptr %cell
  ret void
}

; Its descriptor has more slots than a mask holds, and a stack object that repeats.
define i32 @main() gc "statepoint-example" {
  %array = alloca [1000 x { i64, ptr addrspace(1) }]
  %cell = getelementptr [1000 x { i64, ptr addrspace(1) }], ptr %array, i32 0, i32 999, i32 1
  call void @fill(ptr @kept, i64 1)
  call void @fill(ptr %cell, i64 20)
  %box = call ptr addrspace(1) @box(i64 300)
  %lanes = insertelement <70 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) %box, i32 69
  call void @gc_poll()
  %a = load ptr addrspace(1), ptr @kept
  %b = load ptr addrspace(1), ptr %cell
  %c = extractelement <70 x ptr addrspace(1)> %lanes, i32 69
  %x = load i64, ptr addrspace(1) %a
  %y = load i64, ptr addrspace(1) %b
  %z = load i64, ptr addrspace(1) %c
  %xy = add i64 %x, %y
  %sum = add i64 %xy, %z
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  ret i32 0
}
