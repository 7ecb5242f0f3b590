; A poll takes the location of its site, or line 0, and leaves its own variables behind.
; RUN: opt -S -passes=place-safepoints %s | %llvm-opt -S -passes=verify 2>&1 | FileCheck %s --implicit-check-not=invalid

; CHECK-LABEL: define void @described(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @stop(), !dbg ![[NOWHERE:[0-9]+]]
; CHECK:      loop:
; CHECK-NEXT:   call void @stop(), !dbg ![[SITE:[0-9]+]]
; CHECK-NEXT:   br label %loop, !dbg ![[SITE]]
define void @described() gc "statepoint-example" !dbg !4 {
entry:
  br label %loop
loop:
  br label %loop, !dbg !DILocation(line: 2, scope: !4)
}

; CHECK-LABEL: define void @undescribed(
; CHECK-NEXT:   call void @stop(){{$}}
define void @undescribed() gc "statepoint-example" {
  ret void
}

define void @gc.safepoint_poll() !dbg !5 {
    #dbg_value(i32 0, !6, !DIExpression(), !7)
  call void @stop(), !dbg !7
  ret void, !dbg !7
}

declare void @stop()

; CHECK: ![[NOWHERE]] = !DILocation(line: 0,
; CHECK: ![[SITE]] = !DILocation(line: 2,
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "described", file: !1, line: 1, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!5 = distinct !DISubprogram(name: "poll", file: !1, line: 10, type: !3, unit: !0, spFlags: DISPFlagDefinition)
!6 = !DILocalVariable(name: "n", scope: !5, type: !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed))
!7 = !DILocation(line: 11, scope: !5)
