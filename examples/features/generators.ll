; Two generators run on stacks of their own. One walks a tree and yields its nodes, from deep in its recursion.
; The other takes those and yields new boxes. Whichever stack allocates, the other two are suspended with roots.

%Node = type { ptr addrspace(1), ptr addrspace(1), i64 } ; left, right, value

@format = private constant [22 x i8] c"sum of squares: %lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare ptr @gc_new_generator(ptr, i64)
declare ptr addrspace(1) @gc_next(ptr)
declare void @gc_yield(ptr addrspace(1))
declare i32 @printf(ptr, ...) "gc-leaf-function"

; Returns a search tree of the numbers from %low up to, but without, %high.
define ptr addrspace(1) @build(i64 %low, i64 %high) gc "statepoint-example" {
entry:
  %is.empty = icmp eq i64 %low, %high
  br i1 %is.empty, label %empty, label %split

empty:
  ret ptr addrspace(1) null

split:
  %both = add i64 %low, %high
  %middle = lshr i64 %both, 1
  %above = add i64 %middle, 1
  %left = call ptr addrspace(1) @build(i64 %low, i64 %middle)
  %right = call ptr addrspace(1) @build(i64 %above, i64 %high)
  %node = call ptr addrspace(1) @gc_alloc(i64 2, i64 8)
  %with.left = insertvalue %Node poison, ptr addrspace(1) %left, 0
  %with.right = insertvalue %Node %with.left, ptr addrspace(1) %right, 1
  %filled = insertvalue %Node %with.right, i64 %middle, 2
  store %Node %filled, ptr addrspace(1) %node
  ret ptr addrspace(1) %node
}

define void @visit(ptr addrspace(1) %node) gc "statepoint-example" {
entry:
  %is.empty = icmp eq ptr addrspace(1) %node, null
  br i1 %is.empty, label %done, label %children

children:
  %left = load ptr addrspace(1), ptr addrspace(1) %node
  call void @visit(ptr addrspace(1) %left)
  call void @gc_yield(ptr addrspace(1) %node)
  %right.field = getelementptr %Node, ptr addrspace(1) %node, i64 0, i32 1
  %right = load ptr addrspace(1), ptr addrspace(1) %right.field
  call void @visit(ptr addrspace(1) %right)
  br label %done

done:
  ret void
}

define void @nodes(i64 %count) gc "statepoint-example" {
  %tree = call ptr addrspace(1) @build(i64 0, i64 %count)
  call void @visit(ptr addrspace(1) %tree)
  ret void
}

define void @squares(i64 %count) gc "statepoint-example" {
entry:
  %nodes = call ptr @gc_new_generator(ptr @nodes, i64 %count)
  br label %take

take:
  %node = call ptr addrspace(1) @gc_next(ptr %nodes)
  %is.over = icmp eq ptr addrspace(1) %node, null
  br i1 %is.over, label %done, label %give

give:
  %box = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  %value.field = getelementptr %Node, ptr addrspace(1) %node, i64 0, i32 2
  %value = load i64, ptr addrspace(1) %value.field
  %square = mul i64 %value, %value
  store i64 %square, ptr addrspace(1) %box
  call void @gc_yield(ptr addrspace(1) %box)
  br label %take

done:
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %total = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  %squares = call ptr @gc_new_generator(ptr @squares, i64 101)
  br label %take

take:
  %box = call ptr addrspace(1) @gc_next(ptr %squares)
  %sum = load i64, ptr addrspace(1) %total
  %is.over = icmp eq ptr addrspace(1) %box, null
  br i1 %is.over, label %done, label %add

add:
  %term = load i64, ptr addrspace(1) %box
  %sum.next = add i64 %sum, %term
  store i64 %sum.next, ptr addrspace(1) %total
  br label %take

done:
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  ret i32 0
}
