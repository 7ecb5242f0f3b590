; Only the aggregates that cross a safepoint are split.
declare void @collect()
declare void @use({ ptr addrspace(1), i64 })

define void @crosses(i1 %c, { ptr addrspace(1), i64 } %a, ptr %from) gc "statepoint-example" {
  %b = load { ptr addrspace(1), i64 }, ptr %from
  %s = select i1 %c, { ptr addrspace(1), i64 } %a, { ptr addrspace(1), i64 } %b
  call void @collect()
  call void @use({ ptr addrspace(1), i64 } %s)
  ret void
}

define void @stays({ ptr addrspace(1), i64 } %a) gc "statepoint-example" {
  call void @use({ ptr addrspace(1), i64 } %a)
  ret void
}
