@checksum = internal global i64 0
@random = internal global i64 0
@fuel = internal global i64 0
@line = private constant [14 x i8] c"%llu %016llx\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare void @gc_poll()
declare void @gc_throw() noreturn
declare i32 @__gcc_personality_v0(...)
declare i32 @printf(ptr, ...)
declare i32 @fflush(ptr)

; Adds a word to the checksum.
define void @mix(i64 %word) noinline "gc-leaf-function" {
  %old = load i64, ptr @checksum
  %joined = xor i64 %old, %word
  %spread = mul i64 %joined, 6364136223846793005
  %high = lshr i64 %spread, 29
  %new = xor i64 %spread, %high
  store i64 %new, ptr @checksum
  ret void
}

; Returns 32 random bits.
define i64 @draw() noinline "gc-leaf-function" {
  %old = load i64, ptr @random
  %scaled = mul i64 %old, 6364136223846793005
  %new = add i64 %scaled, 1442695040888963407
  store i64 %new, ptr @random
  %bits = lshr i64 %new, 32
  ret i64 %bits
}

; Burns fuel, and returns a random number below %n, or 0 once the fuel is gone.
define i64 @choose(i64 %n) noinline "gc-leaf-function" {
  %fuel = load i64, ptr @fuel
  %less = sub i64 %fuel, 1
  store i64 %less, ptr @fuel
  %bits = call i64 @draw()
  %choice = urem i64 %bits, %n
  %running = icmp sgt i64 %fuel, 0
  %result = select i1 %running, i64 %choice, i64 0
  ret i64 %result
}

define void @maybe_throw() {
  %choice = call i64 @choose(i64 2)
  %throws = trunc i64 %choice to i1
  br i1 %throws, label %throw, label %return
throw:
  call void @gc_throw()
  unreachable
return:
  call void @gc_poll()
  ret void
}

; Runs a program several times, so that it takes different paths, and prints its checksum.
define void @run(i64 %seed, ptr %start) noinline {
entry:
  store i64 %seed, ptr @random
  store i64 1, ptr @checksum
  br label %round
round:
  %done = phi i64 [ 0, %entry ], [ %next, %round ]
  store i64 40, ptr @fuel
  call void %start()
  %next = add i64 %done, 1
  %again = icmp ult i64 %next, 5
  br i1 %again, label %round, label %print
print:
  %checksum = load i64, ptr @checksum
  call i32 (ptr, ...) @printf(ptr @line, i64 %seed, i64 %checksum)
  call i32 @fflush(ptr null)
  ret void
}
