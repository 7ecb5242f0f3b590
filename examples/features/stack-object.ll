; Keeps a pair of pointers on the stack, and passes it by reference to a function that allocates.
; The collector updates the pair in place, which only frame roots can describe.
; flags: --roots=frame

%Pair = type { ptr addrspace(1), ptr addrspace(1) } ; two boxed Fibonacci numbers

@format = private constant [18 x i8] c"fib(%lld) = %lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i32 @printf(ptr, ...) "gc-leaf-function"

; Turns (a, b) into (b, a + b).
define void @advance(ptr %pair) gc "statepoint-example" {
  %sum.box = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  %second = getelementptr %Pair, ptr %pair, i64 0, i32 1
  %a.box = load ptr addrspace(1), ptr %pair
  %b.box = load ptr addrspace(1), ptr %second
  %a = load i64, ptr addrspace(1) %a.box
  %b = load i64, ptr addrspace(1) %b.box
  %sum = add i64 %a, %b
  store i64 %sum, ptr addrspace(1) %sum.box
  store ptr addrspace(1) %b.box, ptr %pair
  store ptr addrspace(1) %sum.box, ptr %second
  ret void
}

define i32 @main() gc "statepoint-example" {
entry:
  %pair = alloca %Pair
  %zero = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  store ptr addrspace(1) %zero, ptr %pair
  %one = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  store i64 1, ptr addrspace(1) %one
  %second = getelementptr %Pair, ptr %pair, i64 0, i32 1
  store ptr addrspace(1) %one, ptr %second
  br label %loop

loop:
  %n = phi i64 [ 0, %entry ], [ %n.next, %loop ]
  call void @advance(ptr %pair)
  %n.next = add i64 %n, 1
  %more = icmp ult i64 %n.next, 50
  br i1 %more, label %loop, label %done

done:
  %box = load ptr addrspace(1), ptr %pair
  %value = load i64, ptr addrspace(1) %box
  call i32 (ptr, ...) @printf(ptr @format, i64 %n.next, i64 %value)
  ret i32 0
}
