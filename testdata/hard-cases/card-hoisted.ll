; A write barrier's card address is hoisted above a loop that moves the object, as LICM leaves it.
; The checksum reads the card of the object's present address, which must have been marked.
; expect: unsafe dereferenced
target triple = "x86_64-unknown-linux-gnu"

declare ptr addrspace(1) @rt_alloc()
declare void @rt_mix(i64) "gc-leaf-function"
@cards = global [65536 x i8] zeroinitializer

define void @scan(ptr addrspace(1) %obj) noinline "gc-leaf-function" {
  %address = ptrtoint ptr addrspace(1) %obj to i64
  %number = lshr i64 %address, 9
  %index = and i64 %number, 65535
  %card = getelementptr i8, ptr @cards, i64 %index
  %mark = load i8, ptr %card
  store i8 0, ptr %card
  %wide = zext i8 %mark to i64
  call void @rt_mix(i64 %wide)
  ret void
}

define void @program() gc "statepoint-example" {
entry:
  %holder = call ptr addrspace(1) @rt_alloc()
  %address = ptrtoint ptr addrspace(1) %holder to i64
  %number = lshr i64 %address, 9
  %index = and i64 %number, 65535
  %card = getelementptr i8, ptr @cards, i64 %index
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %young = call ptr addrspace(1) @rt_alloc()
  store ptr addrspace(1) %young, ptr addrspace(1) %holder
  store i8 1, ptr %card
  call void @scan(ptr addrspace(1) %holder)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret void
}
