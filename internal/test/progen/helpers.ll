
@stash = global ptr null
@getter = global ptr @get_after_poll
@hash = global i64 0
@cards = global [65536 x i8] zeroinitializer

declare i32 @_setjmp(ptr) returns_twice "gc-leaf-function"
declare void @_longjmp(ptr, i32) noreturn "gc-leaf-function"
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memcpy.p0.p1.i64(ptr, ptr addrspace(1), i64, i1)
declare void @llvm.memcpy.p1.p0.i64(ptr addrspace(1), ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define ptr @same(ptr returned %cell) "gc-leaf-function" {
  ret ptr %cell
}

define ptr addrspace(1) @get(ptr nocapture readonly %cell) "gc-leaf-function" {
  %object = load ptr addrspace(1), ptr %cell
  ret ptr addrspace(1) %object
}

define void @set(ptr nocapture writeonly %cell, ptr addrspace(1) %object) "gc-leaf-function" {
  store ptr addrspace(1) %object, ptr %cell
  ret void
}

define void @set_word(ptr nocapture writeonly %at, i64 %word) "gc-leaf-function" {
  store i64 %word, ptr %at
  ret void
}

define ptr addrspace(1) @get_after_poll(ptr nocapture readonly %cell) gc "statepoint-example" {
  call void @gc_poll()
  %object = load ptr addrspace(1), ptr %cell
  ret ptr addrspace(1) %object
}

define ptr addrspace(1) @get_stashed() gc "statepoint-example" {
  call void @gc_poll()
  %cell = load ptr, ptr @stash
  %object = load ptr addrspace(1), ptr %cell
  ret ptr addrspace(1) %object
}

define void @set_before_poll(ptr nocapture writeonly %cell, ptr addrspace(1) %object) gc "statepoint-example" {
  store ptr addrspace(1) %object, ptr %cell
  call void @gc_poll()
  ret void
}

define void @set_after_poll(ptr nocapture writeonly %cell, ptr addrspace(1) %object) gc "statepoint-example" {
  call void @gc_poll()
  store ptr addrspace(1) %object, ptr %cell
  ret void
}

define void @mix_after_poll(ptr nocapture readonly %at) gc "statepoint-example" {
  call void @gc_poll()
  %word = load i64, ptr %at
  call void @mix(i64 %word)
  ret void
}

define void @mix_at(i64 %address) noinline "gc-leaf-function" {
  %at = inttoptr i64 %address to ptr
  %word = load i64, ptr %at
  call void @mix(i64 %word)
  ret void
}

; Adds the mark of an object's card to the checksum, and clears it.
define void @scan_card(ptr addrspace(1) %object) noinline "gc-leaf-function" {
  %address = ptrtoint ptr addrspace(1) %object to i64
  %number = lshr i64 %address, 4
  %index = and i64 %number, 65535
  %card = getelementptr i8, ptr @cards, i64 %index
  %mark = load i8, ptr %card
  store i8 0, ptr %card
  %word = zext i8 %mark to i64
  call void @mix(i64 %word)
  ret void
}

define void @maybe_jump(ptr %buffer, i1 %jumps) noinline {
  call void @gc_poll()
  br i1 %jumps, label %jump, label %return
jump:
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
return:
  ret void
}
