; Every instruction that llir knows, in spellings that it would not print itself.
source_filename = "instructions"
target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

%pair = type { i32, [4 x <2 x float>] }
%word = type i64
@table = global [2 x i8*] [i8* blockaddress(@jumps, %one), i8* blockaddress(@jumps, %1)]
@0 = constant [3 x i8] c"a\5C\00"
@"two words" = addrspace(3) global %pair zeroinitializer

declare i32 @printf(i8*, ...)
declare i32 @personality(...)
declare void @plain()
declare cc 8 signext i8 @small(i8 zeroext, %pair* byval(%pair))
declare void @llvm.dbg.value(metadata, metadata, metadata)

define %word @integers(i64, i64 %"a b") {
  %2 = add nsw nuw i64 %0, 65536
  %3 = sub nuw i64 %2, u0x10
  %4 = mul i64 %3, 007
  %5 = shl nsw i64 %4, 1
  %6 = udiv exact i64 %5, %"a b"
  %7 = sdiv i64 %6, -3
  %8 = lshr exact i64 %7, 1
  %9 = ashr i64 %8, 1
  %10 = urem i64 %9, 5
  %11 = srem i64 %10, 5
  %12 = and i64 %11, 4294967295
  %13 = or i64 %12, ptrtoint ([3 x i8]* @0 to i64)
  %14 = xor i64 %13, add (i64 ptrtoint ([3 x i8]* @0 to i64), i64 4096)
  %less = icmp slt i64 %14, 0
  %either = xor i1 %less, 1
  %chosen = select i1 %either, i64 %14, i64 undef
  %frozen = freeze i64 %chosen
  ret %word %frozen
}

define double @floats(double %x, half %h, x86_fp80 %long) {
  %a = fadd fast double %x, 1.000000e+00
  %b = fsub nnan ninf double %a, 0x4000000000000000
  %c = fmul double %b, 0.1
  %d = fdiv arcp double %c, 0x7FF8000000000000
  %e = frem double %d, -0.0
  %f = fneg nsz double %e
  %g = fcmp nnan ult double %f, 0x7FF0000000000000
  %i = fadd half %h, 0xH3C00
  %j = fadd x86_fp80 %long, 0xK3FFF8000000000000000
  %narrow = fptrunc double %f to float
  %wide = fpext float %narrow to double
  %u = fptoui double %wide to i32
  %s = fptosi double %wide to i32
  %t = trunc i32 %u to i8
  %z = zext i8 %t to i32
  %y = sext i8 %t to i32
  %uf = uitofp i32 %z to double
  %sf = sitofp i32 %y to double
  %r = select nnan i1 %g, double %uf, double %sf
  ret double %r
}

define void @memory(i32* %p, i8* %list, <2 x i32*> %ps) {
  %slot = alloca %pair, i32 2, align 16
  %far = alloca i32, addrspace(5)
  %near = getelementptr i32, i32 addrspace(5)* %far, <2 x i64> <i64 0,i64 1>
  %field = getelementptr inbounds %pair, %pair* %slot, i64 0, i32 1, i64 2
  %lanes = getelementptr i32, <2 x i32*> %ps, i64 1
  %a = load volatile i32, i32* %p, align 4, !range !1
  %b = load atomic i32, i32* %p syncscope("agent") acquire, align 4
  store atomic i32 %a, i32* %p release, align 4
  store volatile i32 %b, i32 addrspace(3)* getelementptr (%pair, %pair addrspace(3)* @"two words", i64 0, i32 0)
  fence seq_cst
  %c = cmpxchg weak volatile i32* %p, i32 0, i32 1 acq_rel monotonic
  %ok = extractvalue { i32, i1 } %c, 1
  %d = insertvalue { i32, i1 } { i32 0,   i1 false }, i1 %ok, 1
  %e = atomicrmw volatile umax i32* %p, i32 1 monotonic
  %f = va_arg i8* %list, i32
  %n = ptrtoint i32* %p to i64
  %q = inttoptr i64 %n to i8*
  %r = bitcast i8* %q to i16*
  %s = addrspacecast i16* %r to i16 addrspace(2)*
  %one = extractelement <2 x i32*> %lanes, i32 0
  %two = insertelement <2 x i32*> poison, i32* %one, i32 1
  %four = shufflevector <2 x i32*> %two, <2 x i32*> zeroinitializer, <4 x i32> <i32 0, i32 1, i32 undef, i32 3>
  ret void
}

define void @calls(void ()* %target, %pair* %p, i32 %n) {
  %a = tail call i32 (i8*, ...) @printf(i8* nonnull getelementptr ([3 x i8], [3 x i8]* @0, i64 0, i64 0), i32 %n) #0
  %b = notail call cc 8 signext i8 @small(i8 zeroext 1, %pair* byval(%pair) align 8 %p) nounwind "key"="a\41"
  call void %target() [ "deopt"(i32 %a, i8 %b), "other"() ]
  call cc42 void bitcast (i32 (...)* @personality to void ()*)()
  %c = call i32 asm sideeffect "mov $1, $0\0A", "=r,r"(i32 %n)
  call void @llvm.dbg.value(metadata %pair* %p, metadata !0, metadata !DIExpression(DW_OP_plus_uconst, 8))
  call void @llvm.dbg.value(metadata !DIArgList(i32 %n, i8* null, i32 %c), metadata !0, metadata !DIExpression())
  call void @llvm.dbg.value(metadata i32 65536, metadata !0, metadata !DIExpression()), !note !{i8* null, !"text"}
  musttail call void @calls(void ()* %target, %pair* %p, i32 %n)
  ret void
}

define i32 @jumps(i8* %to, i32 %n) {
  br label %defines
uses:
  %seen = select i1 true, i32 addrspace(5)* %later, i32 addrspace(5)* null
  %old = extractvalue { i32, i1 } %swap, 0
  switch i32 %n, label %one [ i32 65536, label %1
                              i32 2, label %one ]
defines:
  %later = alloca i32, addrspace(5)
  %swap = cmpxchg i32 addrspace(5)* %later, i32 0, i32 1 monotonic monotonic
  br i1 undef, label %uses, label %indirect
indirect:
  indirectbr i8* %to, [label %one, label %1]
one:
  %merged = phi i32 [ %old, %uses ], [ %old, %uses ], [ 0, %indirect ]
  ret i32 %merged
1:
  callbr void asm "", "X"(i8* blockaddress(@jumps, %stop)) to label %end [label %stop]
stop:
  unreachable
end:
  ret i32 %n
  uselistorder i32 %n, { 1, 0 }
}

define void @landing() personality i32 (...)* @personality {
  invoke void @plain() to label %done unwind label %pad
pad:
  %caught = landingpad { i8*, i32 } cleanup catch i8* null filter [1 x i8*] [i8* null]
  resume { i8*, i32 } %caught
done:
  ret void
}

define void @funclets() personality i32 (...)* @personality {
  invoke void @plain() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %clean
handler:
  %catch = catchpad within %switch [i8* null, i32 64, i8* null]
  catchret from %catch to label %done
clean:
  %cleanup = cleanuppad within none []
  call void @plain() [ "funclet"(token %cleanup) ]
  cleanupret from %cleanup unwind to caller
done:
  ret void
}

attributes #0 = { nounwind readonly "a"="b" }
!0 = !{}
!1 = !{i32 0, i32 10}
