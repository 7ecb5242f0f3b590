; expect: stale-slot
define ptr addrspace(1) @paths(ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
entry:
  %s = alloca ptr addrspace(1)
  br i1 %c, label %null, label %late
null:
  store ptr addrspace(1) null, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  br label %join
late:
  store ptr addrspace(1) %a, ptr %s
  br label %join
join:
  %fresh = load ptr addrspace(1), ptr %s
  store i8 0, ptr addrspace(1) %fresh
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %old = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %old
}

; expect: stale-slot
define ptr addrspace(1) @indexed(ptr addrspace(1) %a, i64 %i, i64 %n) gc "statepoint-example" {
  %s = alloca ptr addrspace(1), i64 %n
  %at = getelementptr ptr addrspace(1), ptr %s, i64 %i
  store ptr addrspace(1) %a, ptr %at
  store ptr addrspace(1) null, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %at
  ret ptr addrspace(1) %p
}

; expect: stale-slot
define ptr addrspace(1) @chosen(ptr addrspace(1) %a, i1 %c) gc "statepoint-example" {
  %left = alloca ptr addrspace(1)
  %right = alloca ptr addrspace(1)
  %either = select i1 %c, ptr %left, ptr %right
  store ptr addrspace(1) %a, ptr %left
  store ptr addrspace(1) null, ptr %either
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %left
  ret ptr addrspace(1) %p
}

; expect: clean
define ptr addrspace(1) @by_way_of_a_variable(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %address = alloca ptr
  store ptr %s, ptr %address
  %at = load ptr, ptr %address
  store ptr addrspace(1) %a, ptr %at
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store ptr addrspace(1) null, ptr %at
  %p = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; expect: stale-slot
define void @copied(ptr addrspace(1) %a, ptr %heap) gc "statepoint-example" {
  %typed = alloca [2 x ptr addrspace(1)]
  %bytes = alloca [16 x i8]
  %data = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %typed, ptr %heap, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %bytes, ptr %typed, i64 16, i1 false)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %heap, i64 16, i1 false)
  store ptr addrspace(1) null, ptr %bytes
  call void @llvm.memcpy.p0.p0.i64(ptr %heap, ptr %bytes, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %heap, ptr %bytes, i64 16, i1 false)
  ret void
}

; expect: stale-slot
define void @copied_as_integer(ptr %heap) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %in = load i64, ptr %heap
  store i64 %in, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %out = load i64, ptr %s
  store i64 %out, ptr %heap
  ret void
}

; expect: stale-slot
define void @escaped(ptr addrspace(1) %a, ptr %global) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %data = alloca [16 x i8]
  store ptr %data, ptr %global
  %before = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store ptr %s, ptr %global
  %listed = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %s) ]
  %missed = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; expect: clean
define void @escaped_briefly(ptr addrspace(1) %a, ptr %global) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  store ptr %s, ptr %global
  store ptr addrspace(1) %a, ptr %s
  call void @llvm.lifetime.end.p0(ptr %s)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; expect: stale-slot
define ptr addrspace(1) @only_in_deopt(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "deopt"(ptr %s) ]
  %p = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; expect: stale-slot
define ptr addrspace(1) @argument(ptr byval({ i64, ptr addrspace(1) }) %s) gc "statepoint-example" {
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %at = getelementptr i8, ptr %s, i64 8
  %p = load ptr addrspace(1), ptr %at
  ret ptr addrspace(1) %p
}

; expect: stale-slot
define void @result(ptr sret(ptr addrspace(1)) %s, ptr addrspace(1) %a) gc "statepoint-example" {
  store ptr addrspace(1) %a, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; expect: stale-slot
define ptr addrspace(1) @lent_to_strangers(ptr addrspace(1) %a) gc "statepoint-example" {
  %out = alloca ptr addrspace(1)
  %in = alloca ptr addrspace(1)
  %result = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %in
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @stranger, i32 2, i32 0, ptr readonly captures(none) %in, ptr addrspace(1) null, i32 0, i32 0)
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @stranger, i32 2, i32 0, ptr writeonly captures(none) %out, ptr addrspace(1) null, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %out
  store i8 0, ptr addrspace(1) %p
  %v = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void (ptr, ptr addrspace(1))) @gives, i32 2, i32 0, ptr %result, ptr addrspace(1) null, i32 0, i32 0)
  %q = load ptr addrspace(1), ptr %result
  ret ptr addrspace(1) %q
}

; expect: stale-slot
define ptr addrspace(1) @huge(ptr addrspace(1) %a, i64 %i) gc "statepoint-example" {
  %s = alloca [1000000000 x ptr addrspace(1)]
  %at = getelementptr ptr addrspace(1), ptr %s, i64 %i
  store ptr addrspace(1) %a, ptr %at
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %p = load ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %p
}

; expect: stale-slot
define void @kept_from_an_earlier_lifetime(ptr addrspace(1) %a, ptr %global) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  call void @llvm.lifetime.start.p0(ptr %s)
  store ptr %s, ptr %global
  call void @llvm.lifetime.end.p0(ptr %s)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  call void @llvm.lifetime.start.p0(ptr %s)
  store ptr addrspace(1) null, ptr %s
  %u = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; expect: stale-slot
define ptr addrspace(1) @written_between_returns(ptr %from) gc "statepoint-example" {
  %s = alloca ptr addrspace(1)
  %n = call i32 @save()
  %first = icmp eq i32 %n, 0
  br i1 %first, label %body, label %caught
body:
  %p = load ptr addrspace(1), ptr %from
  store volatile ptr addrspace(1) %p, ptr %s
  call void @jump()
  unreachable
caught:
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %q = load volatile ptr addrspace(1), ptr %s
  ret ptr addrspace(1) %q
}

; expect: stale-slot
define void @copied_text(ptr %out, ptr addrspace(1) %a, i64 %n) gc "statepoint-example" {
  %s = alloca { [8 x i8], ptr addrspace(1) }
  %field = getelementptr i8, ptr %s, i64 8
  store ptr addrspace(1) %a, ptr %field
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %s, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %field, i64 %n, i1 false)
  ret void
}

; expect: stale-slot
define void @behind_an_integer(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca [16 x i8]
  %n = ptrtoint ptr %s to i64
  %at = inttoptr i64 %n to ptr
  store ptr addrspace(1) %a, ptr %at
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret void
}

; expect: clean
define i64 @guess_beside_declared_data(ptr addrspace(1) %a, ptr %lent, i64 %i) gc "statepoint-example" {
  %s = alloca { ptr addrspace(1), i64 }
  %few = and i64 %i, 1
  %near = getelementptr ptr addrspace(1), ptr %lent, i64 %few
  store ptr addrspace(1) %a, ptr %near
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %lent, i64 16, i1 false)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %data = getelementptr i8, ptr %s, i64 8
  %n = load i64, ptr %data
  ret i64 %n
}

; expect: stale-address
define void @disguises(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c, ptr %native) gc "statepoint-example" {
  %raw = addrspacecast ptr addrspace(1) %a to ptr
  %bits = ptrtoint ptr addrspace(1) %b to i64
  %tagged = or i64 %bits, 1
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %c, ptr %slot
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %adopted = addrspacecast ptr %native to ptr addrspace(1)
  store i8 0, ptr addrspace(1) %adopted
  store i8 0, ptr %raw
  %back = inttoptr i64 %tagged to ptr addrspace(1)
  store i8 0, ptr addrspace(1) %back
  %again = load ptr addrspace(1), ptr %slot
  store i8 0, ptr addrspace(1) %again
  ret void
}

; expect: clean
define ptr addrspace(1) @listed_slot(ptr addrspace(1) %a) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %a, ptr %slot
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr %slot) ]
  %again = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %again
}

; expect: interior-handover
define void @through_slots(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %plain = alloca ptr addrspace(1)
  %atomic = alloca ptr addrspace(1)
  %in = getelementptr i8, ptr addrspace(1) %a, i64 8
  store ptr addrspace(1) %in, ptr %plain
  %p = load ptr addrspace(1), ptr %plain
  %other = getelementptr i8, ptr addrspace(1) %b, i64 8
  %old = atomicrmw xchg ptr %atomic, ptr addrspace(1) %other seq_cst
  %q = load ptr addrspace(1), ptr %atomic
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %a, ptr addrspace(1) %p, ptr addrspace(1) %q) ]
  %r0 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 1)
  %r1 = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 2, i32 2)
  ret void
}

declare void @stranger(ptr, ptr addrspace(1))
declare void @gives(ptr sret(ptr addrspace(1)), ptr addrspace(1))
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.end.p0(ptr)
declare i32 @save() returns_twice "gc-leaf-function"
declare void @jump() noreturn "gc-leaf-function"
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
