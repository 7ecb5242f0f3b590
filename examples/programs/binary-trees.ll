; Builds and counts short-lived trees while one long-lived tree stays on the stack.
; Recursion gives the collector many frames, each with a half-built node.

%Node = type { ptr addrspace(1), ptr addrspace(1) } ; left, right

@round = private constant [38 x i8] c"%lld trees of depth %lld: %lld nodes\0A\00"
@last = private constant [29 x i8] c"long-lived tree: %lld nodes\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare i64 @llvm.ctlz.i64(i64, i1)

define ptr addrspace(1) @build(i64 %depth) gc "statepoint-example" {
entry:
  %node = call ptr addrspace(1) @gc_alloc(i64 2, i64 0)
  %is.leaf = icmp eq i64 %depth, 0
  br i1 %is.leaf, label %done, label %children

children:
  %below = sub i64 %depth, 1
  ; This interior pointer is live across both calls.
  %right.field = getelementptr %Node, ptr addrspace(1) %node, i64 0, i32 1
  %left = call ptr addrspace(1) @build(i64 %below)
  store ptr addrspace(1) %left, ptr addrspace(1) %node
  %right = call ptr addrspace(1) @build(i64 %below)
  store ptr addrspace(1) %right, ptr addrspace(1) %right.field
  br label %done

done:
  ret ptr addrspace(1) %node
}

define i64 @count(ptr addrspace(1) %node) gc "statepoint-example" {
entry:
  %left = load ptr addrspace(1), ptr addrspace(1) %node
  %is.leaf = icmp eq ptr addrspace(1) %left, null
  br i1 %is.leaf, label %leaf, label %children

leaf:
  ret i64 1

children:
  %in.left = call i64 @count(ptr addrspace(1) %left)
  %right.field = getelementptr %Node, ptr addrspace(1) %node, i64 0, i32 1
  %right = load ptr addrspace(1), ptr addrspace(1) %right.field
  %in.right = call i64 @count(ptr addrspace(1) %right)
  %in.both = add i64 %in.left, %in.right
  %total = add i64 %in.both, 1
  ret i64 %total
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" {
entry:
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  %zeros = call i64 @llvm.ctlz.i64(i64 %size, i1 true)
  %long.depth = sub i64 69, %zeros ; 6 + log2(size)
  %long.lived = call ptr addrspace(1) @build(i64 %long.depth)
  %leaves = mul i64 %size, 256
  br label %depths

depths:
  %depth = phi i64 [ 2, %entry ], [ %depth.next, %report ]
  %trees = lshr i64 %leaves, %depth
  br label %repeat

repeat:
  %i = phi i64 [ 0, %depths ], [ %i.next, %repeat ]
  %sum = phi i64 [ 0, %depths ], [ %sum.next, %repeat ]
  %tree = call ptr addrspace(1) @build(i64 %depth)
  %nodes = call i64 @count(ptr addrspace(1) %tree)
  %sum.next = add i64 %sum, %nodes
  %i.next = add i64 %i, 1
  %more = icmp ult i64 %i.next, %trees
  br i1 %more, label %repeat, label %report

report:
  call i32 (ptr, ...) @printf(ptr @round, i64 %trees, i64 %depth, i64 %sum.next)
  %depth.next = add i64 %depth, 2
  %deeper = icmp ule i64 %depth.next, 6
  br i1 %deeper, label %depths, label %done

done:
  %kept = call i64 @count(ptr addrspace(1) %long.lived)
  call i32 (ptr, ...) @printf(ptr @last, i64 %kept)
  ret i32 0
}
