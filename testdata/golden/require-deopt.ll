; flags: -rs4gc-allow-statepoint-with-no-deopt-info=0
declare void @collect()

define ptr addrspace(1) @f(ptr addrspace(1) %a) gc "statepoint-example" {
  call void @collect()
  call void @collect() [ "deopt"() ]
  ret ptr addrspace(1) %a
}
