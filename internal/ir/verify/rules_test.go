package verify_test

var typeRules = []rule{
	{"valid computations", function("%a = fneg float %x; %b = icmp ult <2 x i32> %v, zeroinitializer; " +
		"%s = select <2 x i1> %b, <2 x i32> %v, <2 x i32> poison; %t = bitcast <2 x i32> %v to double; " +
		"%u = bitcast ptr %m to <1 x ptr>; %w = shufflevector <2 x i32> %v, <2 x i32> %v, <3 x i32> <i32 3, i32 poison, i32 0>; " +
		"%y = getelementptr { i8, [2 x i8] }, ptr %m, <2 x i32> %v, <2 x i32> splat (i32 1), i32 %i"), ""},
	{"add of floats", function("»%a = add float %x, %x"), "in function @f: add %a needs integer operands, but %x has type 'float'"},
	{"fadd of integers", function("»%a = fadd i32 %i, 1"), "needs floating-point operands"},
	{"icmp of floats", function("»%a = icmp eq float %x, %x"), "needs integers or pointers"},
	{"fcmp of pointers", function("»%a = fcmp oeq ptr %m, null"), "needs floating-point operands"},
	{"select condition", function("»%a = select i32 %i, i32 1, i32 2"), "needs a condition"},
	{"select arms", function("»%a = select i1 %c, ptr %m, ptr addrspace(1) %p"), "needs 'ptr', but %p has type 'ptr addrspace(1)'"},
	{"select of tokens", function("»%a = select i1 %c, token none, token none"), "cannot have type 'token'"},
	{"widening trunc", function("»%a = trunc i32 %i to i64"), "cannot convert %i from 'i32' to 'i64'; zext can"},
	{"bitcast across spaces", function("»%a = bitcast ptr addrspace(1) %p to ptr"), "; addrspacecast can"},
	{"bitcast of sizes", function("»%a = bitcast <2 x i32> %v to float"), "cannot convert"},
	{"addrspacecast within a space", function("»%a = addrspacecast ptr %m to ptr"), "cannot convert"},
	{"cast of lanes", function("»%a = zext <2 x i32> %v to i128"), "cannot convert"},
	{"constant cast", function("»store [1 x ptr] [ptr bitcast (ptr addrspace(1) null to ptr)], ptr %m"), "the constant bitcast ("},
	{"gep index", function("»%a = getelementptr i8, ptr %m, float %x"), "needs integer indices"},
	{"gep too deep", function("»%a = getelementptr i8, ptr %m, i32 0, i32 0"), "too many indices"},
	{"gep variable field", function("»%a = getelementptr { i8 }, ptr %m, i32 0, i32 %i"), "by a constant i32"},
	{"gep wide field", function("»%a = getelementptr { i8 }, ptr %m, i32 0, i64 0"), "by a constant i32"},
	{"gep mixed fields", function("»%a = getelementptr { i8, i8 }, ptr %m, i32 0, <2 x i32> <i32 0, i32 1>"), "by a constant i32"},
	{"gep missing field", function("»%a = getelementptr { i8 }, ptr %m, i32 0, i32 1"), "picks field 1"},
	{"gep lanes", function("»%a = getelementptr i8, <4 x ptr> poison, <2 x i32> %v"), "vectors of one length"},
	{"gep unsized", function("»%a = getelementptr [2 x { %opaque }], ptr %m, i32 1"), "needs a type with a size"},
	{"lane index", function("»%a = extractelement <2 x i32> %v, float %x"), "needs an integer index"},
	{"lane type", function("»%a = insertelement <2 x i32> %v, float %x, i32 0"), "needs 'i32'"},
	{"shuffle operands", function("»%a = shufflevector <2 x i32> %v, <3 x i32> poison, <2 x i32> poison"), "needs '<2 x i32>'"},
	{"shuffle variable mask", function("»%a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> %v"), "not a constant"},
	{"shuffle mask type", function("»%a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i8> poison"), "vector of i32"},
	{"shuffle mask range", function("»%a = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 4>"), "picks lane 4"},
	{"member type", function("»%a = insertvalue { i8, { ptr } } poison, ptr addrspace(1) %p, 1, 0"), "needs 'ptr'"},
}

var memoryRules = []rule{
	{"valid atomics", function("%a = load atomic ptr addrspace(1), ptr %m unordered, align 8; store atomic float %x, ptr %m release, align 4; " +
		`fence syncscope("x") acquire; %b = cmpxchg ptr %m, ptr %m, ptr null release acquire; ` +
		"%d = atomicrmw xchg ptr %m, ptr addrspace(1) %p monotonic; %e = atomicrmw fadd ptr %m, float %x seq_cst"), ""},
	{"load address", function("»%a = load i8, i32 %i"), "needs a pointer, but %i has type 'i32'"},
	{"store address", function("»store i8 0, <2 x ptr> poison"), "this store needs a pointer"},
	{"load unsized", function("»%a = load %opaque, ptr %m"), "needs a type with a size, which '%opaque' lacks"},
	{"alloca unsized", function("»%a = alloca token"), "needs a type with a size"},
	{"alloca count", function("»%a = alloca i8, float %x"), "needs an integer count"},
	{"atomic alignment", function("»%a = load atomic i8, ptr %m acquire"), "must state its alignment"},
	{"releasing load", function("»%a = load atomic i8, ptr %m release, align 1"), "ordering 'release'"},
	{"acquiring store", function("»store atomic i8 0, ptr %m acq_rel, align 1"), "ordering 'acq_rel'"},
	{"atomic struct", function("»%a = load atomic { i32 }, ptr %m acquire, align 4"), "cannot be atomic"},
	{"atomic odd size", function("»%a = load atomic i24, ptr %m acquire, align 4"), "not a power of two"},
	{"weak fence", function("»fence monotonic"), "ordering 'monotonic'"},
	{"cmpxchg values", function("»%a = cmpxchg ptr %m, i32 0, i64 0 monotonic monotonic"), "needs 'i32'"},
	{"cmpxchg float", function("»%a = cmpxchg ptr %m, float %x, float %x monotonic monotonic"), "an integer or a pointer"},
	{"cmpxchg success", function("»%a = cmpxchg ptr %m, i32 0, i32 0 unordered monotonic"), "ordering 'unordered'"},
	{"cmpxchg failure", function("»%a = cmpxchg ptr %m, i32 0, i32 0 seq_cst release"), "ordering 'release'"},
	{"atomicrmw add", function("»%a = atomicrmw add ptr %m, ptr %m monotonic"), "needs an integer"},
	{"atomicrmw fadd", function("»%a = atomicrmw fadd ptr %m, i32 %i monotonic"), "needs a floating-point operand"},
}

const (
	diamond    = "br i1 %c, label %left, label %right; left:; %l = add i32 %i, 1; br label %join; right:; br label %join; join:; "
	twoEdges   = "br i1 %c, label %join, label %join; join:; "
	invokeH    = "%r = invoke i32 @h(i32 0) to label %normal unwind label %pad; "
	cleanupPad = "pad:; %e = landingpad token cleanup; "
)

var flowRules = []rule{
	{"valid phis", function(diamond + "%a = phi i32 [ 0, %right ], [ %l, %left ], [ %d, %dead ], [ %b, %join ]; %b = add i32 %a, 1; " +
		"br i1 %c, label %join, label %exit; dead:; %d = add i32 %d, %later; br label %join; exit:; %later = add i32 %b, 1"), ""},
	{"one constant in two spellings", function(twoEdges + "%a = phi float [ 1.0, %entry ], [ 0x3FF0000000000000, %entry ]; " +
		"%b = phi i8 [ 255, %entry ], [ -1, %entry ]"), ""},
	{"debug record before its value", function("#dbg_value(i32 %a, !{}, !DIExpression(), !{}); %a = add i32 %i, 1"), ""},
	{"invoke into a loop", function(invokeH + cleanupPad + "ret void; normal:; %a = add i32 %r, 1; br i1 %c, label %normal, label %exit; exit:"), ""},
	{"invoke into a phi", function(invokeH + cleanupPad + "br label %normal; normal:; %a = phi i32 [ %r, %entry ], [ 0, %pad ]"), ""},
	{"callbr along an indirect edge", function(`%r = callbr i32 asm "", "=r,!i"() to label %a [label %b]; a:; ret void; b:; %s = add i32 %r, 1`), ""},
	{"use before definition", function("»%a = add i32 %b, 1; %b = add i32 %i, 1"), "add %a uses %b, which does not dominate it"},
	{"use of itself", function("»%a = add i32 %a, 1"), "uses itself"},
	{"use beside definition", function(diamond + "»%a = add i32 %l, 1"), "uses %l, which does not dominate it: some path reaches %join"},
	{"use of dead code", function("br label %next; dead:; %d = add i32 %i, 1; br label %next; next:; »%a = add i32 %d, 1"), "does not dominate"},
	{"bundle operand", function(diamond + `»call void @g() [ "deopt"(i32 %l) ]`), "does not dominate"},
	{"callee", function("»call void %later(); %later = load ptr, ptr %m"), "does not dominate"},
	{"invoke result when unwinding", function(invokeH + cleanupPad + "»%a = add i32 %r, 1; ret void; normal:"), "does not dominate"},
	{"invoke result at a join", function(invokeH + cleanupPad + "br label %normal; normal:; »%a = add i32 %r, 1"), "does not dominate"},
	{"invoke result in the pad's phi", function(invokeH + "pad:; »%a = phi i32 [ %r, %entry ]; %e = landingpad token cleanup; ret void; normal:"), "does not dominate that edge"},
	{"phi value", function(diamond + "»%a = phi i32 [ %l, %left ], [ %l, %right ]"), "takes %l from %right"},
	{"phi lacks an edge", function(diamond + "»%a = phi i32 [ 0, %left ]"), "needs an entry for each edge from %right"},
	{"phi lacks a repeated edge", function(twoEdges + "»%a = phi i32 [ 0, %entry ]"), "needs an entry for each edge from %entry"},
	{"phi names a stranger", function(diamond + "»%a = phi i32 [ 0, %left ], [ 0, %entry ]"), "%entry, which is not a predecessor of %join"},
	{"phi repeats an edge", function(diamond + "»%a = phi i32 [ 0, %left ], [ 0, %left ]"), "more entries for %left"},
	{"phi contradicts itself", function(twoEdges + "»%a = phi i32 [ 0, %entry ], [ 1, %entry ]"), "takes both 0 and 1 from %entry"},
	{"phi not first", function("br label %next; next:; call void @g(); »%a = phi i32 [ 0, %entry ]"), "grouped at the top of %next"},
	{"phi of tokens", function("br label %next; next:; »%a = phi token [ none, %entry ]"), "cannot have type 'token'"},
	{"edge to the entry", function("»br label %entry; next:"), "leads to the entry block"},
	{"branch condition", function("»br i32 %i, label %next, label %next; next:"), "needs 'i1'"},
	{"returned type", function("»ret i32 0; next:"), "returns 'i32', but the function returns 'void'"},
	{"switch value", function("»switch ptr %m, label %next []; next:"), "needs an integer"},
	{"switch case type", function("»switch i32 %i, label %next [ i8 0, label %next ]; next:"), "needs 'i32'"},
	{"switch case undef", function("»switch i32 %i, label %next [ i32 undef, label %next ]; next:"), "not a constant integer"},
	{"switch case twice", function("»switch i8 0, label %next [ i8 -1, label %next i8 3, label %next i8 255, label %next ]; next:"), " twice"},
	{"indirectbr address", function("»indirectbr i32 %i, [label %next]; next:"), "needs a pointer"},
}

const (
	invokeG  = "invoke void @g() to label %normal unwind label %pad; "
	dispatch = invokeG + "pad:; %s = catchswitch within none [label %handler] unwind to caller; "
)

var exceptionRules = []rule{
	{"valid funclets", function(dispatch + "handler:; %k = catchpad within %s []; " +
		`invoke void @g() [ "funclet"(token %k) ] to label %done unwind label %inner; inner:; %u = cleanuppad within %k []; ` +
		"cleanupret from %u unwind to caller; done:; catchret from %k to label %normal; normal:"), ""},
	{"unwinding to a plain block", function("»" + invokeG + "pad:; ret void; normal:"), "unwinds to %pad, which must begin with"},
	{"branch to a pad", function("»br label %pad; " + cleanupPad + "ret void; normal:"), "can only be reached by unwinding"},
	{"returning to a pad", function("»invoke void @g() to label %pad unwind label %pad; " + cleanupPad + "ret void; normal:"), "can only be reached by unwinding"},
	{"pad not first", function("ret void; pad:; call void @g(); »%e = landingpad token cleanup"), "must be the first instruction of %pad"},
	{"pad in the entry", function("»%u = cleanuppad within none []"), "entry block"},
	{"pad without clauses", function(invokeG + "pad:; »%e = landingpad token; ret void; normal:"), "needs 'cleanup' or a clause"},
	{"catch clause", function(invokeG + "pad:; »%e = landingpad token catch i32 1; ret void; normal:"), "needs a pointer to catch"},
	{"exception types", function(invokeG + cleanupPad + "»resume i32 0; normal:"), "must agree"},
	{"no personality", "define void @f() {\n»resume i32 0\n}", "needs a function with a personality"},
	{"handler", function(invokeG + "pad:; »%s = catchswitch within none [label %normal] unwind to caller; normal:"), "must begin with a catchpad"},
	{"cleanupret to a landingpad", function("ret void; a:; %u = cleanuppad within none []; »cleanupret from %u unwind label %pad; " + cleanupPad + "ret void; b:"), "cannot unwind to the landingpad"},
	{"catchret from a cleanup", function(invokeG + "pad:; %u = cleanuppad within none []; »catchret from %u to label %normal; normal:"), "must be a catchpad"},
	{"parent pad", function(dispatch + "handler:; %k = catchpad within %s []; ret void; inner:; »%u = cleanuppad within %s []; ret void; normal:"), "is within %s"},
}

const atomicCopy = "call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32"

var callRules = []rule{
	{"valid calls", function(`call void @g() [ "x"(), "x"(i32 0), "deopt"() ]; `+atomicCopy+"(ptr align 4 %m, ptr align 8 %m, i32 %i, i32 4); "+
		"call void @llvm.lifetime.start.p0(i64 1, ptr poison); %a = call ptr @g(ptr returned nonnull %m, i8 zeroext 0); "+
		"%b = call <2 x ptr> @llvm.masked.load.v2p0.p0(ptr %m, i32 8, <2 x i1> poison, <2 x ptr> poison); "+
		`call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]`,
		"declare void @llvm.lifetime.start.p0(i64, ptr)", "declare <2 x ptr> @llvm.masked.load.v2p0.p0(ptr, i32, <2 x i1>, <2 x ptr>)"), ""},
	{"valid musttail", "define i32 @f() {\n%a = musttail call i32 @f()\nret i32 %a\n}", ""},
	{"musttail not last", "define void @f() {\n»musttail call void @f()\nunreachable\n}", "a ret must follow it"},
	{"musttail result", "define i32 @f() {\n»%a = musttail call i32 @f()\nret i32 0\n}", "must return its result"},
	{"musttail type", "define void @f(...) {\n»%a = musttail call i32 @f(...)\nret void\n}", "does not suit the function's"},
	{"two deopt bundles", function(`»call void @g() [ "deopt"(), "x"(), "deopt"(i32 1) ]`), `more than one "deopt" bundle`},
	{"two gc-live bundles", function(`»call void @g() [ "gc-live"(), "gc-live"() ]`), `more than one "gc-live" bundle`},
	{"funclet bundle", function(`»call void @g() [ "funclet"(i32 0) ]`), `"funclet" bundle`},
	{"token to a function", function("»call void %m(token none)"), "only a call of an intrinsic may"},
	{"attribute on an argument", function("»call i32 @h(i32 nonnull %i)"), "an argument, %i, with the attribute 'nonnull', which does not apply to 'i32'"},
	{"attribute on a result", function("»call zeroext ptr @g()"), "a result with the attribute 'zeroext'"},
	{"returned argument", function("»call void @g(ptr returned %m)"), "'returned'"},
	{"inalloca not last", function("»call void @g(ptr inalloca(i8) %m, i32 0)"), "only the last argument"},
	{"variadic sret", function("»call void (...) @g(ptr sret(i8) %m)"), "a variadic argument cannot be"},
	{"allocation size", function("call ptr @g(i32 1, i64 2) allocsize(0, 1); »call ptr @g(i32 1, ptr %m) allocsize(0, 1)"), "must name integer parameters"},
	{"speculatable call", function("»call void @g() speculatable"), "its target is not"},
	{"address of an intrinsic", function("»store ptr @llvm.experimental.gc.result.i32, ptr %m"), "takes the address of the intrinsic"},
	{"address inside a constant", function("»store i64 ptrtoint (ptr @llvm.experimental.gc.result.i32 to i64), ptr %m"), "takes the address"},
	{"intrinsic at another type", function("»call void @llvm.assume()", "declare void @llvm.assume(i1)"), "but it is declared as 'void (i1)'"},
	{"intrinsic's form", function("»call void @llvm.assume(i32 0)"), "must have the form void (i1)"},
	{"vector intrinsic's form", function("»%a = call <2 x ptr> @llvm.vector.reverse.v2p0(<2 x i32> %v)"), "each T is the same type"},
	{"invoked intrinsic", function("»invoke void @llvm.assume(i1 %c) to label %normal unwind label %pad; " + cleanupPad + "ret void; normal:"), "use a call"},
	{"variable element size", function("»" + atomicCopy + "(ptr align 4 %m, ptr align 4 %m, i32 4, i32 %i)"), "constant integer as argument 4"},
	{"odd element size", function("»" + atomicCopy + "(ptr align 4 %m, ptr align 4 %m, i32 3, i32 3)"), "not a power of two"},
	{"element alignment", function("»" + atomicCopy + "(ptr align 4 %m, ptr align 2 null, i32 4, i32 4)"), "needs 'align 4' or more on null"},
	{"deoptimize without state", function("»call void (...) @llvm.experimental.deoptimize.isVoid()"), `needs a "deopt" bundle`},
	{"deoptimize type", function(`»call i32 (...) @llvm.experimental.deoptimize.i32() [ "deopt"() ]`), "the function's own type"},
	{"deoptimize not last", function(`»call void (...) @llvm.experimental.deoptimize.isVoid() [ "deopt"() ]; call void @g()`), "must follow it"},
	{"guard without state", function("»call void (i1, ...) @llvm.experimental.guard(i1 %c)"), `needs a "deopt" bundle`},
}

const (
	relocate = "%r = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1"
	gcResult = "%n = call i32 @llvm.experimental.gc.result.i32"
	liveP    = ` [ "gc-live"(ptr addrspace(1) %p, ptr %m) ]`
)

var (
	voidStatepoint = "%t = call " + statepoint(voidCall) + liveP + "; "
	invokeWrappedH = "%t = invoke " + statepoint("i64 0, i32 0, ptr elementtype(i32 (i32)) @h, i32 1, i32 3, i32 %i, i32 0, i32 0") +
		liveP + " to label %normal unwind label %pad; "
)

func badStatepoint(args string) string { return function("»%t = call " + statepoint(args)) }

var statepointRules = []rule{
	{"valid statepoint", function(invokeWrappedH + cleanupPad + relocate + "(token %e, i32 0, i32 0); ret void; normal:; " + gcResult + "(token %t)"), ""},
	{"dead statepoint", function(relocate + "(token poison, i32 7, i32 7); " + gcResult + "(token undef)"), ""},
	{"no collector", "define void @f() {\n»call " + statepoint(voidCall) + "\nret void\n}" + declarations, "needs a collector"},
	{"statepoint's form", function("»call token @llvm.experimental.gc.statepoint.p1(i64 0)"), "must have the form token ("},
	{"variable id", badStatepoint("i64 0, i32 %i, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0"), "constant integer as argument 2"},
	{"patch bytes", badStatepoint("i64 0, i32 -1, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 0"), "negative number of patch bytes"},
	{"flags", badStatepoint("i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 4, i32 0, i32 0"), "the flags 4"},
	{"no elementtype", badStatepoint("i64 0, i32 0, ptr @g, i32 0, i32 0, i32 0, i32 0"), "needs elementtype"},
	{"elementtype of data", badStatepoint("i64 0, i32 0, ptr elementtype({ i8 }) @g, i32 0, i32 0, i32 0, i32 0"), "needs elementtype"},
	{"variadic result", badStatepoint("i64 0, i32 0, ptr elementtype(i32 (...)) @g, i32 0, i32 0, i32 0, i32 0"), "cannot wrap a variadic"},
	{"argument count", badStatepoint("i64 0, i32 0, ptr elementtype(void ()) @g, i32 1, i32 0, i32 0, i32 0, i32 0"), "counts 1 call arguments"},
	{"argument type", badStatepoint("i64 0, i32 0, ptr elementtype(i32 (i32)) @h, i32 1, i32 0, ptr %m, i32 0, i32 0"), "needs 'i32', but %m"},
	{"inline deopt state", badStatepoint("i64 0, i32 0, ptr elementtype(void ()) @g, i32 0, i32 0, i32 0, i32 1, i32 9"), "'i32 0, i32 0'"},
	{"inline live values", badStatepoint(voidCall + ", ptr addrspace(1) %p"), "'i32 0, i32 0'"},
	{"statepoint that only reads", function("»call " + statepoint(voidCall) + " memory(read)"), "read and write all memory"},
	{"token elsewhere", function(voidStatepoint + `»call void @g() [ "deopt"(token %t) ]`), "uses the statepoint token %t"},
	{"result type", function(voidStatepoint + "»" + gcResult + "(token %t)"), "the statepoint's target returns 'void'"},
	{"result of a pad", function(invokeWrappedH + cleanupPad + "»" + gcResult + "(token %e); ret void; normal:"), "not a statepoint"},
	{"relocate of none", function("»" + relocate + "(token none, i32 0, i32 0)"), "not a statepoint"},
	{"relocate after a plain invoke", function(invokeG + cleanupPad + "»" + relocate + "(token %e, i32 0, i32 0); ret void; normal:"), "only predecessor"},
	{"relocate in a shared pad", function(invokeWrappedH + cleanupPad + "»" + relocate + "(token %e, i32 0, i32 0); ret void; normal:; " +
		"invoke void @g() to label %exit unwind label %pad; exit:"), "only predecessor"},
	{"variable index", function(voidStatepoint + "»" + relocate + "(token %t, i32 0, i32 %i)"), "constant integer as argument 3"},
	{"base index", function(voidStatepoint + "»" + relocate + "(token %t, i32 2, i32 0)"), "entry 2"},
	{"negative index", function(voidStatepoint + "»" + relocate + "(token %t, i32 0, i32 -1)"), "entry -1"},
	{"relocate across spaces", function(voidStatepoint + "»" + relocate + "(token %t, i32 0, i32 1)"), "but %m has type 'ptr'"},
	{"relocate to a vector", function(voidStatepoint + "»%r = call <2 x ptr addrspace(1)> @llvm.experimental.gc.relocate.v2p1(token %t, i32 0, i32 0)"), "but %p has type"},
	{"base in another space", function("»%b = call ptr @llvm.experimental.gc.get.pointer.base.p0.p1(ptr addrspace(1) %p)"), "must have the form"},
	{"offset of an integer", function("»%b = call i64 @llvm.experimental.gc.get.pointer.offset.i32(i32 %i)"), "must have the form i64 (ptr)"},
}

var moduleRules = []rule{
	{"valid aliases", "@a = alias i8, ptr @b\n@b = alias i8, ptr @c\n@c = global i8 0\n@d = alias i8, ptr @a", ""},
	{"alias of itself", "»@a = alias i8, ptr @a", "cycle"},
	{"alias cycle", "»@a = alias i8, ptr @b\n@b = alias i8, ptr @c\n@c = alias i8, ptr @b", "cycle"},
	{"alias of a declaration", "»@a = alias i8, ptr @b\n@b = external global i8", "@b is only declared"},
	{"token variable", "»@a = external global token", "cannot have type 'token'"},
	{"defined intrinsic", "define void »@llvm.donothing() {\nret void\n}", "kept for intrinsics"},
	{"internal declaration", "declare internal void »@f()", "needs a body"},
	{"declared personality", "declare void »@f() personality ptr @f", "personality but no body"},
	{"token parameter", "declare void »@f(token)", "only an intrinsic may"},
	{"parameter attribute", "declare void »@f(ptr, i32 dereferenceable(4))", "a parameter, number 2, with the attribute 'dereferenceable'"},
	{"result attribute", "declare noundef void »@f()", "does not apply to 'void'"},
	{"clashing attributes", "declare void »@f(ptr byval(i8) sret(i8))", "exclude each other"},
	{"allocation size of a function", "declare ptr »@f(i32) allocsize(1)", "must name integer parameters"},
	{"unsized byval", "%o = type opaque\ndeclare void »@f(ptr byval(%o))", "whose type has no size"},
}
