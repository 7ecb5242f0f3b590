; Merge sort of an immutable list: every step allocates new cells.
; The two halves of a list travel in a struct, which is live across calls.

%Cell = type { ptr addrspace(1), i64 } ; next, value
%Halves = type { ptr addrspace(1), ptr addrspace(1) }

@format = private constant [43 x i8] c"%lld values, the last %lld, checksum %llu\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"

define ptr addrspace(1) @cons(i64 %value, ptr addrspace(1) %next) gc "statepoint-example" {
  %cell = call ptr addrspace(1) @gc_alloc(i64 1, i64 8)
  store ptr addrspace(1) %next, ptr addrspace(1) %cell
  %field = getelementptr %Cell, ptr addrspace(1) %cell, i64 0, i32 1
  store i64 %value, ptr addrspace(1) %field
  ret ptr addrspace(1) %cell
}

; Deals the values of a list into two new lists in turn.
define %Halves @split(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %empty = icmp eq ptr addrspace(1) %list, null
  br i1 %empty, label %none, label %some

none:
  ret %Halves zeroinitializer

some:
  %cell = load %Cell, ptr addrspace(1) %list
  %rest = extractvalue %Cell %cell, 0
  %halves = call %Halves @split(ptr addrspace(1) %rest)
  %value = extractvalue %Cell %cell, 1
  %shorter = extractvalue %Halves %halves, 1
  %grown = call ptr addrspace(1) @cons(i64 %value, ptr addrspace(1) %shorter)
  %other = extractvalue %Halves %halves, 0
  %first = insertvalue %Halves poison, ptr addrspace(1) %grown, 0
  %both = insertvalue %Halves %first, ptr addrspace(1) %other, 1
  ret %Halves %both
}

define ptr addrspace(1) @merge(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
entry:
  %a.empty = icmp eq ptr addrspace(1) %a, null
  %b.empty = icmp eq ptr addrspace(1) %b, null
  %either = or i1 %a.empty, %b.empty
  br i1 %either, label %remainder, label %compare

remainder:
  %left.over = select i1 %a.empty, ptr addrspace(1) %b, ptr addrspace(1) %a
  ret ptr addrspace(1) %left.over

compare:
  %a.field = getelementptr %Cell, ptr addrspace(1) %a, i64 0, i32 1
  %b.field = getelementptr %Cell, ptr addrspace(1) %b, i64 0, i32 1
  %a.value = load i64, ptr addrspace(1) %a.field
  %b.value = load i64, ptr addrspace(1) %b.field
  %a.first = icmp sle i64 %a.value, %b.value
  %low = select i1 %a.first, ptr addrspace(1) %a, ptr addrspace(1) %b
  %high = select i1 %a.first, ptr addrspace(1) %b, ptr addrspace(1) %a
  ; Which object this points into is known only at run time.
  %low.field = select i1 %a.first, ptr addrspace(1) %a.field, ptr addrspace(1) %b.field
  %low.rest = load ptr addrspace(1), ptr addrspace(1) %low
  %rest = call ptr addrspace(1) @merge(ptr addrspace(1) %low.rest, ptr addrspace(1) %high)
  %value = load i64, ptr addrspace(1) %low.field
  %merged = call ptr addrspace(1) @cons(i64 %value, ptr addrspace(1) %rest)
  ret ptr addrspace(1) %merged
}

; The list is not empty.
define ptr addrspace(1) @sort(ptr addrspace(1) %list) gc "statepoint-example" {
entry:
  %rest = load ptr addrspace(1), ptr addrspace(1) %list
  %single = icmp eq ptr addrspace(1) %rest, null
  br i1 %single, label %sorted, label %divide

sorted:
  ret ptr addrspace(1) %list

divide:
  %halves = call %Halves @split(ptr addrspace(1) %list)
  %a = extractvalue %Halves %halves, 0
  %a.sorted = call ptr addrspace(1) @sort(ptr addrspace(1) %a)
  %b = extractvalue %Halves %halves, 1
  %b.sorted = call ptr addrspace(1) @sort(ptr addrspace(1) %b)
  %merged = call ptr addrspace(1) @merge(ptr addrspace(1) %a.sorted, ptr addrspace(1) %b.sorted)
  ret ptr addrspace(1) %merged
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" {
entry:
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  br label %rounds

rounds:
  %round = phi i64 [ 0, %entry ], [ %round.next, %round.done ]
  %total = phi i64 [ 0, %entry ], [ %sum.next, %round.done ]
  %factor = add i64 %round, 7919
  br label %fill

fill: ; the values are i * factor mod 1009
  %i = phi i64 [ 0, %rounds ], [ %i.next, %fill ]
  %list = phi ptr addrspace(1) [ null, %rounds ], [ %longer, %fill ]
  %product = mul i64 %i, %factor
  %value = urem i64 %product, 1009
  %longer = call ptr addrspace(1) @cons(i64 %value, ptr addrspace(1) %list)
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 100
  br i1 %more, label %fill, label %order

order:
  %sorted = call ptr addrspace(1) @sort(ptr addrspace(1) %longer)
  br label %walk

walk: ; the checksum weighs each value by its place
  %cell = phi ptr addrspace(1) [ %sorted, %order ], [ %next, %walk ]
  %place = phi i64 [ 1, %order ], [ %place.next, %walk ]
  %sum = phi i64 [ %total, %order ], [ %sum.next, %walk ]
  %field = getelementptr %Cell, ptr addrspace(1) %cell, i64 0, i32 1
  %here = load i64, ptr addrspace(1) %field
  %weighed = mul i64 %here, %place
  %sum.next = add i64 %sum, %weighed
  %place.next = add i64 %place, 1
  %next = load ptr addrspace(1), ptr addrspace(1) %cell
  %at.end = icmp eq ptr addrspace(1) %next, null
  br i1 %at.end, label %round.done, label %walk

round.done:
  %round.next = add i64 %round, 1
  %again = icmp ult i64 %round.next, %size
  br i1 %again, label %rounds, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %place, i64 %here, i64 %sum.next)
  ret i32 0
}
