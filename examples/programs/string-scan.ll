; Splits a string into words and copies each into an object of its own.
; Only interior pointers keep the string alive, and one of them is past its end.

%String = type { i64, [0 x i8] } ; length, bytes

@text = private constant [64 x i8] c"a moving collector must find the base of every interior pointer "
@format = private constant [42 x i8] c"%lld words, the longest has %lld letters\0A\00"
@quoted = private constant [8 x i8] c"\22%.*s\22\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)
declare void @llvm.memcpy.p1.p1.i64(ptr addrspace(1), ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)

define ptr addrspace(1) @new_string(i64 %length) gc "statepoint-example" {
  %size = add i64 %length, 8
  %string = call ptr addrspace(1) @gc_alloc(i64 0, i64 %size)
  store i64 %length, ptr addrspace(1) %string
  ret ptr addrspace(1) %string
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" {
entry:
  %buffer = alloca [64 x i8]
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  %empty = call ptr addrspace(1) @new_string(i64 0)
  %string.length = mul i64 %size, 4096
  %string = call ptr addrspace(1) @new_string(i64 %string.length)
  %begin = getelementptr %String, ptr addrspace(1) %string, i64 0, i32 1
  %end = getelementptr i8, ptr addrspace(1) %begin, i64 %string.length
  br label %fill

fill:
  %to = phi ptr addrspace(1) [ %begin, %entry ], [ %to.next, %fill ]
  call void @llvm.memcpy.p1.p0.i64(ptr addrspace(1) %to, ptr @text, i64 64, i1 false)
  %to.next = getelementptr i8, ptr addrspace(1) %to, i64 64
  %full = icmp eq ptr addrspace(1) %to.next, %end
  br i1 %full, label %words, label %fill

words:
  %first = phi ptr addrspace(1) [ %begin, %fill ], [ %after, %copy ]
  %count = phi i64 [ 0, %fill ], [ %count.next, %copy ]
  %best = phi ptr addrspace(1) [ %empty, %fill ], [ %best.next, %copy ]
  br label %letters

letters:
  %cursor = phi ptr addrspace(1) [ %first, %words ], [ %after, %letters ]
  %length = phi i64 [ 0, %words ], [ %length.next, %letters ]
  %letter = load i8, ptr addrspace(1) %cursor
  %after = getelementptr i8, ptr addrspace(1) %cursor, i64 1
  %length.next = add i64 %length, 1
  %is.space = icmp eq i8 %letter, 32
  br i1 %is.space, label %copy, label %letters

copy:
  %word = call ptr addrspace(1) @new_string(i64 %length)
  %word.bytes = getelementptr %String, ptr addrspace(1) %word, i64 0, i32 1
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %word.bytes, ptr addrspace(1) %first, i64 %length, i1 false)
  %best.length = load i64, ptr addrspace(1) %best
  %longer = icmp ugt i64 %length, %best.length
  %best.next = select i1 %longer, ptr addrspace(1) %word, ptr addrspace(1) %best
  %count.next = add i64 %count, 1
  %at.end = icmp eq ptr addrspace(1) %after, %end
  br i1 %at.end, label %done, label %words

done:
  %longest = load i64, ptr addrspace(1) %best.next
  %bytes = getelementptr %String, ptr addrspace(1) %best.next, i64 0, i32 1
  call void @llvm.memcpy.p0.p1.i64(ptr %buffer, ptr addrspace(1) %bytes, i64 %longest, i1 false)
  call i32 (ptr, ...) @printf(ptr @format, i64 %count.next, i64 %longest)
  %precision = trunc i64 %longest to i32
  call i32 (ptr, ...) @printf(ptr @quoted, i32 %precision, ptr %buffer)
  ret i32 0
}
