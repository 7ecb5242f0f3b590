; An old table is given young cells, again and again. Only the write barrier tells a minor collection of them.
; The optimizer runs before the rewrite, and inlines the barrier.
; collector: generational.c
; optimize: -O2

%Cell = type { ptr addrspace(1), i64 } ; next, value

@format = private constant [22 x i8] c"%lld cells, sum %lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare void @gc_remember(ptr addrspace(1)) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"

; The age is a byte in the header. The optimizer will not move that load across a call that may collect,
; as it might a comparison of the object's address with the bounds of the nursery.
define internal void @write(ptr addrspace(1) %object, i64 %index, ptr addrspace(1) %value) gc "statepoint-example" {
entry:
  %field = getelementptr ptr addrspace(1), ptr addrspace(1) %object, i64 %index
  store ptr addrspace(1) %value, ptr addrspace(1) %field
  %flag = getelementptr i8, ptr addrspace(1) %object, i64 -1
  %watched = load i8, ptr addrspace(1) %flag
  %is.watched = icmp ne i8 %watched, 0
  br i1 %is.watched, label %remember, label %done

remember:
  call void @gc_remember(ptr addrspace(1) %object)
  br label %done

done:
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %table = call ptr addrspace(1) @gc_alloc(i64 64, i64 0)
  br label %insert

insert:
  %i = phi i64 [ 1, %entry ], [ %i.next, %insert ]
  %index = and i64 %i, 63
  %cell = call ptr addrspace(1) @gc_alloc(i64 1, i64 8)
  %value = getelementptr %Cell, ptr addrspace(1) %cell, i64 0, i32 1
  store i64 %i, ptr addrspace(1) %value
  %bucket = getelementptr ptr addrspace(1), ptr addrspace(1) %table, i64 %index
  %rest = load ptr addrspace(1), ptr addrspace(1) %bucket
  store ptr addrspace(1) %rest, ptr addrspace(1) %cell ; the newest object is young, and needs no barrier
  call void @write(ptr addrspace(1) %table, i64 %index, ptr addrspace(1) %cell)
  %i.next = add i64 %i, 1
  %more = icmp ule i64 %i.next, 20000
  br i1 %more, label %insert, label %buckets

buckets:
  %b = phi i64 [ 0, %insert ], [ %b.next, %next.bucket ]
  %count.before = phi i64 [ 0, %insert ], [ %count.next, %next.bucket ]
  %sum.before = phi i64 [ 0, %insert ], [ %sum.next, %next.bucket ]
  %head = getelementptr ptr addrspace(1), ptr addrspace(1) %table, i64 %b
  %first = load ptr addrspace(1), ptr addrspace(1) %head
  br label %cells

cells:
  %at = phi ptr addrspace(1) [ %first, %buckets ], [ %next, %cells ]
  %count = phi i64 [ %count.before, %buckets ], [ %count.next, %cells ]
  %sum = phi i64 [ %sum.before, %buckets ], [ %sum.next, %cells ]
  %here = load %Cell, ptr addrspace(1) %at
  %next = extractvalue %Cell %here, 0
  %term = extractvalue %Cell %here, 1
  %count.next = add i64 %count, 1
  %sum.next = add i64 %sum, %term
  %at.end = icmp eq ptr addrspace(1) %next, null
  br i1 %at.end, label %next.bucket, label %cells

next.bucket:
  %b.next = add i64 %b, 1
  %more.buckets = icmp ult i64 %b.next, 64
  br i1 %more.buckets, label %buckets, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %count.next, i64 %sum.next)
  ret i32 0
}
