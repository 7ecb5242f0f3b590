; A poll with allocas, constant expressions, an invoke and several returns.
; RUN: opt -S -passes=place-safepoints %s | %llvm-opt -S -passes=verify | FileCheck %s

; What belongs in the entry block stays there.
; CHECK-LABEL: define void @late_alloca(
; CHECK-NEXT:   %slot.i = alloca i32
; CHECK-NEXT:   %late = alloca i64
; CHECK-NEXT:   @llvm.localescape(ptr %late)
; CHECK-NEXT:   %savedstack = call ptr @llvm.stacksave.p0()
; CHECK-NEXT:   %size.i = load atomic i32, ptr getelementptr (i32, ptr @state, i64 1) acquire, align 4
; CHECK-NEXT:   %buffer.i = alloca i8, i32 %size.i
; CHECK-NEXT:   invoke void @stop(ptr %slot.i, ptr %buffer.i) [ "deopt"(i32 7) ]
; CHECK:      done.i:
; CHECK-NEXT:   @llvm.stackrestore.p0(ptr %savedstack)
; CHECK-NEXT:   br label %gc.safepoint_poll.exit
; CHECK:      caught.i:
; CHECK:        @llvm.stackrestore.p0(ptr %savedstack)
; CHECK-NEXT:   br label %gc.safepoint_poll.exit
; CHECK:      gc.safepoint_poll.exit:
; CHECK-NEXT:   call void @work()
define void @late_alloca() gc "statepoint-example" personality ptr @personality {
  call void @work()
  %late = alloca i64
  call void (...) @llvm.localescape(ptr %late)
  ret void
}

; Nothing may come between a deoptimization and its return.
; CHECK-LABEL: define void @deoptimizes(
; CHECK:      gc.safepoint_poll.exit:
; CHECK-NEXT:   @llvm.experimental.deoptimize
; CHECK-NEXT:   ret void
define void @deoptimizes() gc "statepoint-example" personality ptr @personality {
  call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]
  ret void
}

define void @gc.safepoint_poll() personality ptr @personality {
  %slot = alloca i32
  %size = load atomic i32, ptr getelementptr (i32, ptr @state, i64 1) acquire, align 4
  %buffer = alloca i8, i32 %size
  invoke void @stop(ptr %slot, ptr %buffer) [ "deopt"(i32 7) ] to label %done unwind label %caught
done:
  ret void
caught:
  %exception = landingpad token cleanup
  ret void
}

@state = global [2 x i32] zeroinitializer
declare void @stop(ptr, ptr)
declare void @work()
declare i32 @personality(...)
declare void @llvm.localescape(...)
declare void @llvm.experimental.deoptimize.isVoid(...)
