; Functions in each kind of section and with each kind of symbol. The tests name the target.
; sections.o is what llc -relocation-model=pic -addrsig -filetype=obj made of it for x86-64, after rs4gc opt --roots=frame.
$shared = comdat any
$partner = comdat any

@root = global ptr addrspace(1) null
@taken = global [2 x ptr] [ptr @local, ptr @exported]

declare ptr addrspace(1) @collect()

define ptr addrspace(1) @exported(ptr addrspace(1) %p) gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect()
  %r = call ptr addrspace(1) @local(ptr addrspace(1) %q)
  store ptr addrspace(1) %q, ptr addrspace(1) %r
  ret ptr addrspace(1) %p
}

define internal ptr addrspace(1) @local(ptr addrspace(1) %p) gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect() [ "deopt"(i64 1099511627776) ]
  ret ptr addrspace(1) %p
}

define void @unmanaged() {
  ret void
}

define weak ptr addrspace(1) @replaceable(ptr addrspace(1) %p) gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect()
  ret ptr addrspace(1) %p
}

define linkonce_odr ptr addrspace(1) @shared(ptr addrspace(1) %p) comdat gc "statepoint-example" {
  %q = call ptr addrspace(1) @follower(ptr addrspace(1) %p)
  ret ptr addrspace(1) %p
}

define internal ptr addrspace(1) @follower(ptr addrspace(1) %p) comdat($shared) gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect()
  ret ptr addrspace(1) %p
}

; Its section has no relocations of its own.
define linkonce_odr ptr addrspace(1) @partner(ptr addrspace(1) %p, ptr %callee) comdat gc "statepoint-example" {
  call void %callee()
  ret ptr addrspace(1) %p
}

define ptr addrspace(1) @placed(ptr addrspace(1) %p) section "elsewhere" gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect()
  ret ptr addrspace(1) %p
}

define ptr addrspace(1) @last(ptr addrspace(1) %p) gc "statepoint-example" {
  %q = call ptr addrspace(1) @collect()
  ret ptr addrspace(1) %p
}
