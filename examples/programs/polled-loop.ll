; Follows the Collatz sequence from 837799, and counts its values by their last
; two bits. The loop has no call and no known bound, so only a poll can stop it.
; Rewrite it with -passes=place-safepoints,rewrite-statepoints-for-gc.

@format = private constant [39 x i8] c"%lld steps, %lld from a multiple of 4\0A\00"
@gc_requested = external global i32

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare void @gc_poll()

; place-safepoints inlines this body at each poll.
define void @gc.safepoint_poll() {
entry:
  %flag = load volatile i32, ptr @gc_requested
  %requested = icmp ne i32 %flag, 0
  br i1 %requested, label %stop, label %done

stop:
  call void @gc_poll()
  br label %done

done:
  ret void
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" {
entry:
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  %counts = call ptr addrspace(1) @gc_alloc(i64 0, i64 32)
  %steps = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  %first = getelementptr i64, ptr addrspace(1) %counts, i64 3
  %hundreds = mul i64 %size, 100
  %all.rounds = sub i64 %hundreds, 99 ; a round is short, but size 1 has just one
  br label %rounds

rounds:
  %round = phi i64 [ 0, %entry ], [ %round.next, %round.done ]
  br label %loop

loop:
  %n = phi i64 [ 837799, %rounds ], [ %n.next, %loop ]
  %counter = phi ptr addrspace(1) [ %first, %rounds ], [ %counter.next, %loop ]
  %count = load i64, ptr addrspace(1) %counter
  %count.next = add i64 %count, 1
  store i64 %count.next, ptr addrspace(1) %counter
  %step = load i64, ptr addrspace(1) %steps
  %step.next = add i64 %step, 1
  store i64 %step.next, ptr addrspace(1) %steps

  %odd = trunc i64 %n to i1
  %half = lshr i64 %n, 1
  %triple = mul i64 %n, 3
  %up = add i64 %triple, 1
  %n.next = select i1 %odd, i64 %up, i64 %half
  %bits = and i64 %n.next, 3
  %counter.next = getelementptr i64, ptr addrspace(1) %counts, i64 %bits
  %finished = icmp eq i64 %n.next, 1
  br i1 %finished, label %round.done, label %loop

round.done:
  %round.next = add i64 %round, 1
  %again = icmp ult i64 %round.next, %all.rounds
  br i1 %again, label %rounds, label %done

done:
  %total = load i64, ptr addrspace(1) %steps
  %multiples = load i64, ptr addrspace(1) %counts
  call i32 (ptr, ...) @printf(ptr @format, i64 %total, i64 %multiples)
  ret i32 0
}
