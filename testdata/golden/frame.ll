; flags: --roots=frame
declare void @collect()
declare void @lend(ptr)
declare void @use(ptr addrspace(1)) "gc-leaf-function"
declare ptr addrspace(1) @make()
declare i32 @setjmp(ptr) returns_twice
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define ptr addrspace(1) @derived(ptr addrspace(1) %a, i64 %i) gc "statepoint-example" {
  %d = getelementptr i64, ptr addrspace(1) %a, i64 %i
  tail call void @collect()
  ret ptr addrspace(1) %d
}

define <2 x ptr addrspace(1)> @vector_and_deopt(<2 x ptr addrspace(1)> %v, ptr addrspace(1) %state) gc "statepoint-example" {
  call void @collect()
  call void @collect() "statepoint-id"="7" [ "deopt"(i32 1, ptr addrspace(1) %state) ]
  ret <2 x ptr addrspace(1)> %v
}

define void @cleanup(ptr addrspace(1) %a) gc "statepoint-example" personality ptr @__gxx_personality_v0 {
entry:
  %b = invoke ptr addrspace(1) @make() to label %next unwind label %pad
next:
  invoke void @collect() to label %done unwind label %pad
done:
  ret void
pad:
  %newest = phi ptr addrspace(1) [ %a, %entry ], [ %b, %next ]
  %e = landingpad { ptr, i32 } cleanup
  call void @use(ptr addrspace(1) %newest)
  resume { ptr, i32 } %e
}

define ptr addrspace(1) @funclet(ptr addrspace(1) %a) gc "statepoint-example" personality ptr @__CxxFrameHandler3 {
entry:
  %b = invoke ptr addrspace(1) @make() to label %next unwind label %dispatch
next:
  %inside = getelementptr i8, ptr addrspace(1) %b, i64 8
  invoke void @collect() to label %done unwind label %dispatch
done:
  ret ptr addrspace(1) %a
dispatch:
  %newest = phi ptr addrspace(1) [ %a, %entry ], [ %inside, %next ]
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %catch = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %catch to label %caught
caught:
  ret ptr addrspace(1) %newest
}

define void @objects(ptr byval({ i64, ptr addrspace(1) }) %passed, ptr addrspace(1) %a) gc "statepoint-example" {
  %pair = alloca { ptr addrspace(1), i64 }
  %array = alloca [70 x ptr addrspace(1)]
  call void @llvm.lifetime.start.p0(ptr %pair)
  store ptr addrspace(1) %a, ptr %pair
  call void @lend(ptr %pair)
  call void @llvm.lifetime.end.p0(ptr %pair)
  call void @lend(ptr %array)
  call void @lend(ptr %passed)
  ret void
}

define ptr addrspace(1) @twice(ptr addrspace(1) %a, ptr %buffer) gc "statepoint-example" {
  %again = call i32 @setjmp(ptr %buffer)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %body, label %caught
body:
  call void @collect()
  ret ptr addrspace(1) null
caught:
  ret ptr addrspace(1) %a
}
