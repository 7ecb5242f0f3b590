; The passes compose, with or without wrappers, and under the name opt.
; RUN: opt -S -passes='place-safepoints,rewrite-statepoints-for-gc,verify<safepoint-ir>' %s -o %t.plain
; RUN: FileCheck %s --check-prefixes=CHECK,MOVED < %t.plain
; RUN: opt -S -passes='module(function(place-safepoints),rewrite-statepoints-for-gc)' %s | diff %t.plain -
; RUN: rm -rf %t.bin && mkdir %t.bin && cp %rs4gc %t.bin/opt
; RUN: %t.bin/opt --upgrade -S -passes=place-safepoints,rewrite-statepoints-for-gc %s | diff %t.plain -
; RUN: opt -S -passes=strip-gc-relocates %t.plain | FileCheck %s --check-prefixes=CHECK,STRIPPED

; General passes go to LLVM's opt, wherever they stand.
; RUN: opt -S -passes='function(instsimplify,place-safepoints),rewrite-statepoints-for-gc,function(dce)' %s -o %t.mixed
; RUN: FileCheck %s --check-prefixes=CHECK,MOVED --implicit-check-not=%%same --implicit-check-not=__tmp_use < %t.mixed

; CHECK-LABEL: define void @spin(
; CHECK:       loop:
; MOVED:         load volatile i1, ptr addrspace(1) %.0
; CHECK:         gc.statepoint{{.*}}@stop{{.*}}"gc-live"(ptr addrspace(1) %
; MOVED-NEXT:    gc.relocate
; STRIPPED-NOT:  gc.relocate
; CHECK:         br i1 %{{.*}}, label %loop, label %exit
define void @spin(ptr addrspace(1) %object) gc "statepoint-example" {
entry:
  br label %loop
loop:
  %busy = load volatile i1, ptr addrspace(1) %object
  %same = and i1 %busy, true
  br i1 %same, label %loop, label %exit
exit:
  ret void
}

define void @gc.safepoint_poll() {
  call void @stop()
  ret void
}

declare void @stop()
