declare void @collect()
declare ptr addrspace(1) @allocate()
declare { ptr addrspace(1), i64 } @slice()
declare void @consume(ptr addrspace(1))
declare void @stop() noreturn
declare i64 @strlen(ptr)
declare void @llvm.donothing()
declare <2 x ptr addrspace(1)> @llvm.masked.load.v2p1.p0(ptr, <2 x i1>, <2 x ptr addrspace(1)>)

; The rewrite renumbers these. One number is left unsaid, and one skips ahead.
define i8 @numbered(ptr addrspace(1), i1 %1) gc "statepoint-example" {
  call void @collect()
  call ptr addrspace(1) @allocate()
  %7 = getelementptr i8, ptr addrspace(1) %3, i64 8
  br i1 %1, label %8, label %9
8:
  br label %9
9:
  %10 = phi ptr addrspace(1) [ %0, %2 ], [ %7, %8 ]
  call void @collect()
  %11 = load i8, ptr addrspace(1) %10
  ret i8 %11
}

define i8 @slot(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c) gc "statepoint-example" {
entry:
  %local = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %local
  br i1 %c, label %other, label %join
other:
  store ptr addrspace(1) %b, ptr %local
  br label %join
join:
  call void @collect()
  %loaded = load ptr addrspace(1), ptr %local
  %x = load i8, ptr addrspace(1) %loaded
  ret i8 %x
}

define i8 @fields(i1 %c, { ptr addrspace(1), i64 } %given) gc "statepoint-example" {
  %1 = call { ptr addrspace(1), i64 } @slice()
  call void @collect()
  %either = select i1 %c, { ptr addrspace(1), i64 } %1, { ptr addrspace(1), i64 } %given
  call void @collect()
  %data = extractvalue { ptr addrspace(1), i64 } %either, 0
  %x = load i8, ptr addrspace(1) %data
  ret i8 %x
}

define i1 @operands(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) gc "statepoint-example" {
  %state = getelementptr i8, ptr addrspace(1) %b, i64 8
  %fixed = getelementptr i8, ptr addrspace(1) null, i64 8
  %empty = icmp eq ptr addrspace(1) %c, null
  call void @consume(ptr addrspace(1) %a) "statepoint-id"="2" [ "deopt"(ptr addrspace(1) %state) ]
  store i8 0, ptr addrspace(1) %fixed
  br i1 %empty, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

define <2 x ptr addrspace(1)> @lanes(ptr addrspace(1) %a, ptr %from, <2 x i1> %mask) gc "statepoint-example" {
  %pair = getelementptr i8, ptr addrspace(1) %a, <2 x i64> <i64 0, i64 8>
  %mixed = call <2 x ptr addrspace(1)> @llvm.masked.load.v2p1.p0(ptr %from, <2 x i1> %mask, <2 x ptr addrspace(1)> %pair)
  call void @collect()
  ret <2 x ptr addrspace(1)> %mixed
}

define void @leaves(ptr %text) gc "statepoint-example" !dbg !3 {
  %n = call i64 @strlen(ptr %text), !dbg !6
  call void @llvm.donothing()
  call void asm sideeffect "nop", ""()
  call void @collect() "gc-leaf-function", !dbg !6
  call void @stop(), !dbg !7
  call void @collect(), !dbg !6
  ret void
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "main, line: 1.c", directory: "/src")
!3 = distinct !DISubprogram(name: "leaves", file: !2, line: 1, unit: !1, spFlags: DISPFlagDefinition)
!4 = !DIFile(filename: "inline.h", directory: "/src")
!5 = distinct !DISubprogram(name: "fail", file: !4, line: 8, unit: !1, spFlags: DISPFlagDefinition)
!6 = !DILocation(line: 2, column: 5, scope: !3)
!7 = !DILocation(line: 9, column: 3, scope: !8, inlinedAt: !6)
!8 = distinct !DILexicalBlock(scope: !5)
