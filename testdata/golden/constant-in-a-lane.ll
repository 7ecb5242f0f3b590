; llc would fold the lane to a constant and lose its relocate in the pad, so it gets none.
declare void @collect()
declare i32 @personality(...)

define void @f(ptr %out) gc "statepoint-example" personality ptr @personality {
  %v = insertelement <2 x ptr addrspace(1)> zeroinitializer, ptr addrspace(1) inttoptr (i64 4661 to ptr addrspace(1)), i32 1
  %x = extractelement <2 x ptr addrspace(1)> %v, i32 1
  invoke void @collect() to label %fine unwind label %caught
fine:
  ret void
caught:
  %pad = landingpad token cleanup
  store ptr addrspace(1) %x, ptr %out
  ret void
}
