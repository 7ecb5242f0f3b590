; A cycle with two entries gets a poll, and so does each edge of a switch that goes back.
; RUN: opt -S -passes=place-safepoints -spp-no-entry -spp-split-backedge %s | %llvm-opt -S -passes=verify | FileCheck %s

; CHECK-LABEL: define void @two_entries(
; CHECK:      right.split:
; CHECK-NEXT:   call void @stop()
; CHECK-NEXT:   br label %left
define void @two_entries(i1 %c) gc "statepoint-example" {
entry:
  call void @stop()
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br label %left
}

; CHECK-LABEL: define void @two_cases(
; CHECK:        phi i32 [ 0, %entry ], [ 1, %loop.loop_crit_edge ]{{$}}
; CHECK:        i32 1, label %loop.loop_crit_edge
; CHECK-NEXT:   i32 2, label %loop.loop_crit_edge
; CHECK:      loop.loop_crit_edge:
; CHECK-NEXT:   call void @stop()
define void @two_cases(i32 %x) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %p = phi i32 [ 0, %entry ], [ 1, %loop ], [ 1, %loop ]
  switch i32 %x, label %exit [ i32 1, label %loop
                               i32 2, label %loop ]
exit:
  ret void
}

define void @gc.safepoint_poll() {
  call void @stop()
  ret void
}

declare void @stop()
