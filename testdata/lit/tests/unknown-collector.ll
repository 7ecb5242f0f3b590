; An unknown collector is an error, not a crash.
; RUN: not opt -disable-output -passes=rewrite-statepoints-for-gc %s 2>&1 | FileCheck %s

; CHECK: unknown-collector.ll:[[@LINE+1]]:{{[0-9]+}}: error: in function @f: unsupported GC: mystery
define void @f() gc "mystery" {
  call void @f()
  ret void
}
