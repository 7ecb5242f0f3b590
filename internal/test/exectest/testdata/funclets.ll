; Collects in a cleanup funclet, in a catch funclet and after it, with roots from before the throw.
; The test fills in the words in capitals for each kind of exception.

@format = private constant [6 x i8] c"%lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare void @gc_poll()
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare i32 PERSONALITY(...)

define ptr addrspace(1) @box(i64 %value) gc "statepoint-example" {
  %box = call ptr addrspace(1) @gc_alloc(i64 0, i64 8)
  store i64 %value, ptr addrspace(1) %box
  ret ptr addrspace(1) %box
}

define void @show(ptr addrspace(1) %box) gc "statepoint-example" {
  call void @gc_poll()
  %value = load i64, ptr addrspace(1) %box
  call i32 (ptr, ...) @printf(ptr @format, i64 %value)
  ret void
}

; Its frame is on the chain when the exception passes, and it has no handler.
define void @passed(ptr addrspace(1) %box) gc "statepoint-example" {
  call void @throw()
  call void @show(ptr addrspace(1) %box)
  ret void
}

define void @cleans(ptr addrspace(1) %box) gc "statepoint-example" personality ptr PERSONALITY {
  invoke void @passed(ptr addrspace(1) %box) to label %done unwind label %cleanup
cleanup:
  %pad = cleanuppad within none []
  call void @gc_poll() [ "funclet"(token %pad) ]
  call void @show(ptr addrspace(1) %box) [ "funclet"(token %pad) ]
  cleanupret from %pad unwind to caller
done:
  ret void
}

; It has no collector, and still must take @passed off the chain.
define void @swallows() personality ptr PERSONALITY {
  invoke void @passed(ptr addrspace(1) null) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch CATCH_ALL
  catchret from %pad to label %done
done:
  ret void
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" personality ptr PERSONALITY {
entry:
  %one = call ptr addrspace(1) @box(i64 1)
  %two = call ptr addrspace(1) @box(i64 2)
  invoke void @gc_poll() to label %second unwind label %dispatch
second:
  invoke void @cleans(ptr addrspace(1) %one) to label %done unwind label %dispatch
dispatch:
  %last = phi ptr addrspace(1) [ %one, %entry ], [ %two, %second ]
  %switch = catchswitch within none [label %catch] unwind to caller
catch:
  %pad = catchpad within %switch CATCH_ALL
  %three = call ptr addrspace(1) @box(i64 3) [ "funclet"(token %pad) ]
  call void @show(ptr addrspace(1) %last) [ "funclet"(token %pad) ]
  catchret from %pad to label %caught
caught:
  call void @swallows()
  call void @show(ptr addrspace(1) %three)
  call void @show(ptr addrspace(1) %one)
  br label %done
done:
  ret i32 0
}
