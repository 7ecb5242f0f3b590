package ir

// Op says what a value is. The comments give the operands in Args order, and
// after a semicolon the blocks in Targets order.
type Op uint8

// The operations.
const (
	OpInvalid Op = iota // removed, or used and not yet defined
	OpParam

	// Constants. Their spelling is their Literal.
	OpGlobal
	OpInt
	OpFloat
	OpNull
	OpZero
	OpUndef
	OpPoison
	OpNone
	OpString
	OpAggregate    // the members of a struct, array or vector
	OpSplat        // the lane
	OpConstExpr    // the operands of the instruction that ExprOp names
	OpOtherConst   // blockaddress, dso_local_equivalent, no_cfi, ptrauth, and retired expressions
	OpAsm          // inline assembly, as a callee
	OpMetadataText // the locals in a metadata argument; see Template

	// Terminators.
	OpRet         // value, if any
	OpBr          // condition, if any; destinations
	OpSwitch      // value, cases; default, destinations
	OpIndirectBr  // address; destinations
	OpInvoke      // as a call; normal, unwind
	OpCallBr      // as a call; fallthrough, indirect destinations
	OpResume      // exception
	OpCatchSwitch // parent pad; handlers, then the unwind destination if flagged HasUnwind
	OpCatchRet    // pad; destination
	OpCleanupRet  // pad; unwind destination, if any
	OpUnreachable

	OpFNeg

	OpAdd
	OpSub
	OpMul
	OpUDiv
	OpSDiv
	OpURem
	OpSRem
	OpShl
	OpLShr
	OpAShr
	OpAnd
	OpOr
	OpXor
	OpFAdd
	OpFSub
	OpFMul
	OpFDiv
	OpFRem

	OpTrunc
	OpZExt
	OpSExt
	OpFPTrunc
	OpFPExt
	OpFPToUI
	OpFPToSI
	OpUIToFP
	OpSIToFP
	OpPtrToInt
	OpPtrToAddr
	OpIntToPtr
	OpBitCast
	OpAddrSpaceCast

	OpAlloca    // count, if given
	OpLoad      // address
	OpStore     // value, address
	OpFence     //
	OpCmpXchg   // address, expected, new
	OpAtomicRMW // address, value
	OpGEP       // pointer, indices

	OpICmp
	OpFCmp
	OpPhi // incoming values; their blocks
	OpSelect
	OpFreeze
	OpCall // arguments, bundle operands, callee
	OpVAArg
	OpExtractElement // vector, index
	OpInsertElement  // vector, lane, index
	OpShuffleVector  // first, second, mask
	OpExtractValue   // aggregate, indices as i32 constants
	OpInsertValue    // aggregate, member, indices as i32 constants
	OpLandingPad     // clauses; one of array type is a filter
	OpCatchPad       // catchswitch, arguments
	OpCleanupPad     // parent pad, arguments
	OpDebugRecord    // the locals that it names, which are not uses; see Template

	NumOps
)

var opNames = [NumOps]string{
	OpInvalid: "invalid", OpParam: "parameter", OpGlobal: "global", OpInt: "integer", OpFloat: "float", OpNull: "null",
	OpZero: "zeroinitializer", OpUndef: "undef", OpPoison: "poison", OpNone: "none", OpString: "string",
	OpAggregate: "aggregate", OpSplat: "splat", OpConstExpr: "expression", OpOtherConst: "constant", OpAsm: "asm",
	OpMetadataText: "metadata",

	OpRet: "ret", OpBr: "br", OpSwitch: "switch", OpIndirectBr: "indirectbr", OpInvoke: "invoke", OpCallBr: "callbr",
	OpResume: "resume", OpCatchSwitch: "catchswitch", OpCatchRet: "catchret", OpCleanupRet: "cleanupret",
	OpUnreachable: "unreachable", OpFNeg: "fneg", OpAdd: "add", OpSub: "sub", OpMul: "mul", OpUDiv: "udiv",
	OpSDiv: "sdiv", OpURem: "urem", OpSRem: "srem", OpShl: "shl", OpLShr: "lshr", OpAShr: "ashr", OpAnd: "and",
	OpOr: "or", OpXor: "xor", OpFAdd: "fadd", OpFSub: "fsub", OpFMul: "fmul", OpFDiv: "fdiv", OpFRem: "frem",
	OpTrunc: "trunc", OpZExt: "zext", OpSExt: "sext", OpFPTrunc: "fptrunc", OpFPExt: "fpext", OpFPToUI: "fptoui",
	OpFPToSI: "fptosi", OpUIToFP: "uitofp", OpSIToFP: "sitofp", OpPtrToInt: "ptrtoint", OpPtrToAddr: "ptrtoaddr",
	OpIntToPtr: "inttoptr", OpBitCast: "bitcast", OpAddrSpaceCast: "addrspacecast", OpAlloca: "alloca",
	OpLoad: "load", OpStore: "store", OpFence: "fence", OpCmpXchg: "cmpxchg", OpAtomicRMW: "atomicrmw",
	OpGEP: "getelementptr", OpICmp: "icmp", OpFCmp: "fcmp", OpPhi: "phi", OpSelect: "select", OpFreeze: "freeze",
	OpCall: "call", OpVAArg: "va_arg", OpExtractElement: "extractelement", OpInsertElement: "insertelement",
	OpShuffleVector: "shufflevector", OpExtractValue: "extractvalue", OpInsertValue: "insertvalue",
	OpLandingPad: "landingpad", OpCatchPad: "catchpad", OpCleanupPad: "cleanuppad", OpDebugRecord: "#dbg",
}

func (op Op) String() string { return opNames[op] }

// IsConstant reports whether op is a constant or a global's address.
func (op Op) IsConstant() bool { return op >= OpGlobal && op <= OpOtherConst }

// IsInstruction reports whether a value of this op belongs in a block.
func (op Op) IsInstruction() bool { return op >= OpRet }

// IsLocal reports whether op is a parameter or an instruction.
func (op Op) IsLocal() bool { return op == OpParam || op >= OpRet }

// IsUndefined reports whether op is undef or poison.
func (op Op) IsUndefined() bool { return op == OpUndef || op == OpPoison }

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool { return op >= OpRet && op <= OpUnreachable }

// IsBinary reports whether op is arithmetic or logic on two operands of its own type.
func (op Op) IsBinary() bool { return op >= OpAdd && op <= OpFRem }

// IsCast reports whether op is a conversion.
func (op Op) IsCast() bool { return op >= OpTrunc && op <= OpAddrSpaceCast }

// IsCall reports whether op is call, invoke or callbr.
func (op Op) IsCall() bool { return op == OpCall || op == OpInvoke || op == OpCallBr }

// IsPad reports whether op begins a block that unwinding enters.
func (op Op) IsPad() bool { return op == OpCatchSwitch || op >= OpLandingPad && op <= OpCleanupPad }

// Flags are the keywords that modify an instruction, in printing order.
type Flags uint32

// The flags.
const (
	Tail Flags = 1 << iota
	MustTail
	NoTail
	Atomic
	Weak
	Volatile
	InAlloca
	SwiftErrorSlot
	InBounds
	NUSW
	NUW
	NSW
	Exact
	Disjoint
	NNeg
	SameSign
	Fast
	Reassoc
	NNaN
	NInf
	NSZ
	ARcp
	Contract
	AFn
	Cleanup
	HasUnwind // has no keyword

	TailKinds = Tail | MustTail | NoTail
	FastMath  = Fast | Reassoc | NNaN | NInf | NSZ | ARcp | Contract | AFn
)

// FlagNames has the keyword of each flag, by bit number.
var FlagNames = [...]string{
	"tail", "musttail", "notail", "atomic", "weak", "volatile", "inalloca", "swifterror", "inbounds", "nusw", "nuw",
	"nsw", "exact", "disjoint", "nneg", "samesign", "fast", "reassoc", "nnan", "ninf", "nsz", "arcp", "contract",
	"afn", "cleanup",
}

// A Predicate is the keyword that picks the operation of icmp, fcmp or atomicrmw.
type Predicate uint8

// The predicates of icmp, and the first of the others.
const (
	NoPredicate Predicate = iota
	EQ
	NE
	SGT
	SGE
	SLT
	SLE
	UGT // fcmp shares the spellings from here on
	UGE
	ULT
	ULE
	Xchg Predicate = 23
)

var predicateNames = [...]string{
	"", "eq", "ne", "sgt", "sge", "slt", "sle", "ugt", "uge", "ult", "ule",
	"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "une", "uno", "true",
	"xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
	"fmaximum", "fminimum", "fmaximumnum", "fminimumnum", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat",
}

func (p Predicate) String() string { return predicateNames[p] }

// ParsePredicate returns the predicate of op that is spelled word, or NoPredicate.
func ParsePredicate(op Op, word string) Predicate {
	first, end := Xchg, Predicate(len(predicateNames))
	switch op {
	case OpICmp:
		first, end = EQ, ULE+1
	case OpFCmp:
		first, end = UGT, Xchg
	}
	for p := first; p < end; p++ {
		if predicateNames[p] == word {
			return p
		}
	}
	return NoPredicate
}
