; Counts keys in a chained hash table. It is written as a simple front end would
; write it, with every variable in a stack slot; rs4gc promotes those that hold
; GC pointers. Looking up a missing key throws.

%Entry = type { ptr addrspace(1), i64, i64 } ; next, key, count

@format = private constant [40 x i8] c"%lld keys missing, weighted count %lld\0A\00"

declare ptr addrspace(1) @gc_alloc(i64, i64)
declare i64 @gc_size_argument(i32, ptr) "gc-leaf-function"
declare i32 @printf(ptr, ...) "gc-leaf-function"
declare void @gc_throw() noreturn
declare i32 @__gcc_personality_v0(...)

; Returns the entry of a key. If there is none it adds one, or else throws.
define ptr addrspace(1) @find(ptr addrspace(1) %table, i64 %buckets, i64 %key, i1 %may.add) gc "statepoint-example" {
entry:
  %link.slot = alloca ptr addrspace(1) ; a bucket, or the next field of an entry
  %entry.slot = alloca ptr addrspace(1)
  %index = urem i64 %key, %buckets
  %bucket = getelementptr ptr addrspace(1), ptr addrspace(1) %table, i64 %index
  store ptr addrspace(1) %bucket, ptr %link.slot
  br label %follow

follow:
  %link = load ptr addrspace(1), ptr %link.slot
  %candidate = load ptr addrspace(1), ptr addrspace(1) %link
  store ptr addrspace(1) %candidate, ptr %entry.slot
  %at.end = icmp eq ptr addrspace(1) %candidate, null
  br i1 %at.end, label %missing, label %compare

compare:
  %current = load ptr addrspace(1), ptr %entry.slot
  store ptr addrspace(1) %current, ptr %link.slot
  %key.field = getelementptr %Entry, ptr addrspace(1) %current, i64 0, i32 1
  %its.key = load i64, ptr addrspace(1) %key.field
  %same = icmp eq i64 %its.key, %key
  br i1 %same, label %done, label %follow

missing:
  br i1 %may.add, label %add, label %throw

throw:
  call void @gc_throw()
  unreachable

add:
  %new = call ptr addrspace(1) @gc_alloc(i64 1, i64 16)
  store ptr addrspace(1) %new, ptr %entry.slot
  %new.key = getelementptr %Entry, ptr addrspace(1) %new, i64 0, i32 1
  store i64 %key, ptr addrspace(1) %new.key
  %last.link = load ptr addrspace(1), ptr %link.slot
  store ptr addrspace(1) %new, ptr addrspace(1) %last.link
  br label %done

done:
  %result = load ptr addrspace(1), ptr %entry.slot
  ret ptr addrspace(1) %result
}

define i32 @main(i32 %argc, ptr %argv) gc "statepoint-example" personality ptr @__gcc_personality_v0 {
entry:
  %table.slot = alloca ptr addrspace(1)
  %i.slot = alloca i64
  %missing.slot = alloca i64
  %sum.slot = alloca i64
  %size = call i64 @gc_size_argument(i32 %argc, ptr %argv)
  %buckets = mul i64 %size, 31
  %modulus = mul i64 %size, 401
  %squares = mul i64 %size, 1000
  %new = call ptr addrspace(1) @gc_alloc(i64 %buckets, i64 0)
  store ptr addrspace(1) %new, ptr %table.slot
  store i64 0, ptr %i.slot
  store i64 0, ptr %missing.slot
  store i64 0, ptr %sum.slot
  br label %insert

insert: ; counts the residues of the first squares
  %i = load i64, ptr %i.slot
  %square = mul i64 %i, %i
  %residue = urem i64 %square, %modulus
  %table = load ptr addrspace(1), ptr %table.slot
  %added = call ptr addrspace(1) @find(ptr addrspace(1) %table, i64 %buckets, i64 %residue, i1 true)
  %added.field = getelementptr %Entry, ptr addrspace(1) %added, i64 0, i32 2
  %before = load i64, ptr addrspace(1) %added.field
  %after = add i64 %before, 1
  store i64 %after, ptr addrspace(1) %added.field
  %i.next = add i64 %i, 1
  store i64 %i.next, ptr %i.slot
  %more = icmp ult i64 %i.next, %squares
  br i1 %more, label %insert, label %restart

restart:
  store i64 0, ptr %i.slot
  br label %lookup

lookup:
  %key = load i64, ptr %i.slot
  %filled = load ptr addrspace(1), ptr %table.slot
  %found = invoke ptr addrspace(1) @find(ptr addrspace(1) %filled, i64 %buckets, i64 %key, i1 false)
          to label %present unwind label %absent

present:
  %found.field = getelementptr %Entry, ptr addrspace(1) %found, i64 0, i32 2
  %count = load i64, ptr addrspace(1) %found.field
  %weighted = mul i64 %count, %key
  %sum = load i64, ptr %sum.slot
  %sum.next = add i64 %sum, %weighted
  store i64 %sum.next, ptr %sum.slot
  br label %advance

absent:
  %exception = landingpad token cleanup
  %missing = load i64, ptr %missing.slot
  %missing.next = add i64 %missing, 1
  store i64 %missing.next, ptr %missing.slot
  br label %advance

advance:
  %key.next = add i64 %key, 1
  store i64 %key.next, ptr %i.slot
  %more.keys = icmp ult i64 %key.next, 401
  br i1 %more.keys, label %lookup, label %done

done:
  %all.missing = load i64, ptr %missing.slot
  %total = load i64, ptr %sum.slot
  call i32 (ptr, ...) @printf(ptr @format, i64 %all.missing, i64 %total)
  ret i32 0
}
