; A constant made by inttoptr is stored in a handler. It is no object, and llc loses a constant that is relocated in a pad.
; expect: rewrite
; forbid: gc-live
target triple = "x86_64-unknown-linux-gnu"

declare void @rt_maybe_throw(i64)
declare void @rt_mix(i64) "gc-leaf-function"
declare i32 @__gcc_personality_v0(...)
@result = global ptr addrspace(1) null

define void @program() gc "statepoint-example" personality ptr @__gcc_personality_v0 {
entry:
  %nil = inttoptr i64 4661 to ptr addrspace(1)
  invoke void @rt_maybe_throw(i64 1) to label %fine unwind label %caught
fine:
  ret void
caught:
  %pad = landingpad token cleanup
  store volatile ptr addrspace(1) %nil, ptr @result
  %bits = load volatile i64, ptr @result
  call void @rt_mix(i64 %bits)
  ret void
}
