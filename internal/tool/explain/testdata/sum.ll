declare void @collect()
declare void @log(i64) "gc-leaf-function"

define i64 @sum(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %c, i64 %n) gc "statepoint-example" {
entry:
  %a.data = getelementptr i8, ptr addrspace(1) %a, i64 16
  %b.data = getelementptr i8, ptr addrspace(1) %b, i64 16
  %data = select i1 %c, ptr addrspace(1) %a.data, ptr addrspace(1) %b.data
  %length = getelementptr i8, ptr addrspace(1) %a, i64 8
  br label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %slot = getelementptr i64, ptr addrspace(1) %data, i64 %i
  call void @collect()
  %x = load i64, ptr addrspace(1) %slot
  call void @log(i64 %x)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done

done:
  %result = load i64, ptr addrspace(1) %length
  call void @collect()
  ret i64 %result
}
