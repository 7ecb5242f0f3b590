; flags: --roots=frame
; llc misplaces a byval parameter in the stack map of a call whose arguments it pushes.
declare void @seven(i64, i64, i64, i64, i64, i64, i64)
declare void @borrow(ptr)

define void @pushes(ptr byval({ i64, ptr addrspace(1) }) align 16 %pair) gc "statepoint-example" {
  call void @seven(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7)
  call void @borrow(ptr %pair)
  ret void
}
