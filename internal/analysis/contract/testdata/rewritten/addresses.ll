; expect: stale-address
define double @handed_on(ptr addrspace(1) %a, ptr %to, i1 %c) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %tagged = or i64 %i, -1125899906842624
  %boxed = bitcast i64 %tagged to double
  %either = select i1 %c, double %boxed, double 1.0
  %shifted = shl i64 %i, 1
  %pair = insertvalue { i64, i64 } zeroinitializer, i64 %i, 0
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  call void @take(double %boxed)
  store i64 %shifted, ptr %to
  %other = extractvalue { i64, i64 } %pair, 1
  store i64 %other, ptr %to
  ret double %either
}

; expect: stale-address
define void @dereferenced(ptr addrspace(1) %a) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %number = lshr i64 %i, 9
  %index = and i64 %number, 1023
  %card = getelementptr i8, ptr @cards, i64 %index
  %packed = trunc i64 %i to i32
  %hidden = xor i64 %i, -1
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store i8 1, ptr %card
  %wide = zext i32 %packed to i64
  %raw = inttoptr i64 %wide to ptr
  store i8 1, ptr %raw
  %shown = xor i64 %hidden, -1
  %p = inttoptr i64 %shown to ptr addrspace(1)
  store i8 1, ptr addrspace(1) %p
  %from.null = getelementptr i8, ptr addrspace(1) null, i64 %i
  store i8 1, ptr addrspace(1) %from.null
  ret void
}

; expect: clean
define void @harmless(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr %to, i64 %n) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %j = ptrtoint ptr addrspace(1) %b to i64
  %hash = mul i64 %i, -7046029254386353131
  %shifted = lshr i64 %i, 4
  %folded = xor i64 %i, %shifted
  %difference = sub i64 %j, %i
  %negated = sub i64 %n, %i
  %reordered = add i64 %negated, %j
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %tag = lshr i64 %i, 48
  %misalignment = and i64 %i, 7
  %late = sub i64 %i, %j
  %below = icmp ult i64 %i, %n
  store i64 %hash, ptr %to
  store i64 %shifted, ptr %to
  store i64 %folded, ptr %to
  store i64 %difference, ptr %to
  store i64 %reordered, ptr %to
  store i64 %tag, ptr %to
  store i64 %misalignment, ptr %to
  store i64 %late, ptr %to
  %bucket = getelementptr i8, ptr @cards, i64 %hash
  store i8 0, ptr %bucket
  ret void
}

; expect: stale-address
define i64 @address_plus_difference(ptr addrspace(1) %a, ptr addrspace(1) %b) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %j = ptrtoint ptr addrspace(1) %b to i64
  %difference = sub i64 %j, %i
  %before = add i64 %i, %difference
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  ret i64 %before
}

; expect: stale-address
define i64 @different_ages(ptr addrspace(1) %a) gc "statepoint-example" {
  %old = ptrtoint ptr addrspace(1) %a to i64
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0) [ "gc-live"(ptr addrspace(1) %a) ]
  %r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %t, i32 0, i32 0)
  %new = ptrtoint ptr addrspace(1) %r to i64
  %moved = sub i64 %new, %old
  ret i64 %moved
}

; expect: stale-address
define void @round_a_loop(ptr addrspace(1) %a, ptr %to) gc "statepoint-example" {
entry:
  %i = ptrtoint ptr addrspace(1) %a to i64
  br label %loop
loop:
  %cursor = phi i64 [ %i, %entry ], [ %next, %loop ]
  %step = phi i64 [ 8, %entry ], [ %longer, %loop ]
  store i64 %cursor, ptr %to
  %longer = add i64 %step, 8
  store i64 %longer, ptr %to
  %next = add i64 %cursor, %step
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  br label %loop
}

; expect: stale-address
define void @in_slots(ptr addrspace(1) %a) gc "statepoint-example" {
  %s = alloca ptr
  %copy = alloca ptr
  %raw = addrspacecast ptr addrspace(1) %a to ptr
  store ptr %raw, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %copy, ptr %s, i64 8, i1 false)
  store ptr @cards, ptr %s
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  %fine = load ptr, ptr %s
  store i8 0, ptr %fine
  %view = load ptr, ptr %copy
  store i8 0, ptr %view
  ret void
}

; expect: clean
define void @no_objects() gc "statepoint-example" {
  %s = alloca i64
  %i = ptrtoint ptr %s to i64
  %j = add i64 %i, 8
  %p = inttoptr i64 %j to ptr addrspace(1)
  %n = or i64 4096, 1
  %q = inttoptr i64 %n to ptr addrspace(1)
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store ptr addrspace(1) %q, ptr addrspace(1) %p
  ret void
}

; expect: stale-address
define i64 @less_a_number(ptr addrspace(1) %a, i64 %start, i1 %c, ptr %to) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %offset = select i1 %c, i64 0, i64 64
  %lower = sub i64 %i, %offset
  %length = sub i64 %i, %start
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store i64 %length, ptr %to
  ret i64 %lower
}

; expect: stale-address
define void @hashes_and_regions(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr %to) gc "statepoint-example" {
  %i = ptrtoint ptr addrspace(1) %a to i64
  %rotated = call i64 @llvm.fshl.i64(i64 %i, i64 %i, i64 60)
  %product = mul i64 %i, 31
  %combined = add i64 %product, %i
  %region = lshr i64 %i, 20
  %high = shl i64 %i, 29
  %narrow = ashr i64 %high, 32
  %t = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 0, i32 0, ptr elementtype(void ()) @collect, i32 0, i32 0, i32 0, i32 0)
  store i64 %rotated, ptr %to
  store i64 %combined, ptr %to
  store i64 %narrow, ptr %to
  %new = load ptr addrspace(1), ptr %to
  %j = ptrtoint ptr addrspace(1) %new to i64
  %other = lshr i64 %j, 20
  %same = icmp eq i64 %region, %other
  %differing = xor i64 %i, %j
  ret void
}

@cards = global [1024 x i8] zeroinitializer
declare void @take(double) "gc-leaf-function"
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i64 @llvm.fshl.i64(i64, i64, i64)
declare void @collect()
declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
