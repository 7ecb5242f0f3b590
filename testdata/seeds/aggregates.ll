%t = type { ptr addrspace(1), i64 }
@r = addrspace(1) global %t zeroinitializer
declare %t @g(ptr addrspace(1))
define %t @f(ptr addrspace(1) %a, i64 %n) gc "statepoint-example" {
  %1 = call %t @g(ptr addrspace(1) @r)
  %2 = extractvalue %t %1, 0
  %3 = inttoptr i64 %n to ptr addrspace(1)
  %4 = atomicrmw xchg ptr addrspace(1) %2, ptr addrspace(1) %3 seq_cst
  %5 = tail call %t @g(ptr addrspace(1) %a)
  %6 = insertvalue %t %5, ptr addrspace(1) %4, 0
  ret %t %6
}
