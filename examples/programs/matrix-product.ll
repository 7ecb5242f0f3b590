; Squares a 12 by 12 matrix of boxed integers, so the inner loop allocates.
; Its two cursors are kept in one vector of interior pointers, and the one that
; walks down a column ends up beyond the matrix.

@format = private constant [19 x i8] c"weighted sum %lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"

define ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define ptr addrspace(1) @multiply(ptr addrspace(1) %a, ptr addrspace(1) %b, i64 %n) gc "statepoint-example" {
entry:
  %cells = mul i64 %n, %n
  %c = call ptr addrspace(1) @gc_alloc(i64 %cells, i64 0)
  %strides = insertelement <2 x i64> <i64 1, i64 0>, i64 %n, i32 1
  br label %rows

rows:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.done ]
  %row.start = mul i64 %i, %n
  %a.row = getelementptr ptr addrspace(1), ptr addrspace(1) %a, i64 %row.start
  %c.row = getelementptr ptr addrspace(1), ptr addrspace(1) %c, i64 %row.start
  br label %columns

columns:
  %j = phi i64 [ 0, %rows ], [ %j.next, %cell.done ]
  %b.column = getelementptr ptr addrspace(1), ptr addrspace(1) %b, i64 %j
  %c.cell = getelementptr ptr addrspace(1), ptr addrspace(1) %c.row, i64 %j
  %zero = call ptr addrspace(1) @box(i64 0)
  %half = insertelement <2 x ptr addrspace(1)> poison, ptr addrspace(1) %a.row, i32 0
  %starts = insertelement <2 x ptr addrspace(1)> %half, ptr addrspace(1) %b.column, i32 1
  br label %terms

terms:
  %k = phi i64 [ 0, %columns ], [ %k.next, %terms ]
  %cursors = phi <2 x ptr addrspace(1)> [ %starts, %columns ], [ %cursors.next, %terms ]
  %sum = phi ptr addrspace(1) [ %zero, %columns ], [ %sum.next, %terms ]
  %a.cell = extractelement <2 x ptr addrspace(1)> %cursors, i32 0
  %b.cell = extractelement <2 x ptr addrspace(1)> %cursors, i32 1
  %cursors.next = getelementptr ptr addrspace(1), <2 x ptr addrspace(1)> %cursors, <2 x i64> %strides
  %x.box = load ptr addrspace(1), ptr addrspace(1) %a.cell
  %y.box = load ptr addrspace(1), ptr addrspace(1) %b.cell
  %x = load i64, ptr addrspace(1) %x.box
  %y = load i64, ptr addrspace(1) %y.box
  %so.far = load i64, ptr addrspace(1) %sum
  %term = mul i64 %x, %y
  %total = add i64 %so.far, %term
  %sum.next = call ptr addrspace(1) @box(i64 %total)
  %k.next = add i64 %k, 1
  %more.terms = icmp ult i64 %k.next, %n
  br i1 %more.terms, label %terms, label %cell.done

cell.done:
  store ptr addrspace(1) %sum.next, ptr addrspace(1) %c.cell
  %j.next = add i64 %j, 1
  %more.columns = icmp ult i64 %j.next, %n
  br i1 %more.columns, label %columns, label %row.done

row.done:
  %i.next = add i64 %i, 1
  %more.rows = icmp ult i64 %i.next, %n
  br i1 %more.rows, label %rows, label %done

done:
  ret ptr addrspace(1) %c
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" {
entry:
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  %a = call ptr addrspace(1) @gc_alloc(i64 144, i64 0)
  br label %fill

fill: ; cell i holds i mod 17
  %i = phi i64 [ 0, %entry ], [ %i.next, %fill ]
  %cell = getelementptr ptr addrspace(1), ptr addrspace(1) %a, i64 %i
  %value = urem i64 %i, 17
  %box = call ptr addrspace(1) @box(i64 %value)
  store ptr addrspace(1) %box, ptr addrspace(1) %cell
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, 144
  br i1 %more, label %fill, label %square

square:
  %round = phi i64 [ 0, %fill ], [ %round.next, %round.done ]
  %total = phi i64 [ 0, %fill ], [ %sum.next, %round.done ]
  %c = call ptr addrspace(1) @multiply(ptr addrspace(1) %a, ptr addrspace(1) %a, i64 12)
  br label %add

add: ; weighs each cell by its index
  %j = phi i64 [ 0, %square ], [ %j.next, %add ]
  %sum = phi i64 [ %total, %square ], [ %sum.next, %add ]
  %c.cell = getelementptr ptr addrspace(1), ptr addrspace(1) %c, i64 %j
  %c.box = load ptr addrspace(1), ptr addrspace(1) %c.cell
  %c.value = load i64, ptr addrspace(1) %c.box
  %weighted = mul i64 %c.value, %j
  %sum.next = add i64 %sum, %weighted
  %j.next = add i64 %j, 1
  %more.cells = icmp ult i64 %j.next, 144
  br i1 %more.cells, label %add, label %round.done

round.done:
  %round.next = add i64 %round, 1
  %again = icmp ult i64 %round.next, %size
  br i1 %again, label %square, label %done

done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum.next)
  ret i32 0
}
