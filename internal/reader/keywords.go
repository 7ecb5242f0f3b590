package reader

import "github.com/rs4gc/rs4gc/internal/ssa"

// These are switches, not maps, so that they cost nothing at start-up and no hashing in use.

func opNamed(word string) ssa.Op {
	switch word {
	case "ret":
		return ssa.OpRet
	case "br":
		return ssa.OpBr
	case "switch":
		return ssa.OpSwitch
	case "indirectbr":
		return ssa.OpIndirectBr
	case "invoke":
		return ssa.OpInvoke
	case "callbr":
		return ssa.OpCallBr
	case "resume":
		return ssa.OpResume
	case "catchswitch":
		return ssa.OpCatchSwitch
	case "catchret":
		return ssa.OpCatchRet
	case "cleanupret":
		return ssa.OpCleanupRet
	case "unreachable":
		return ssa.OpUnreachable
	case "fneg":
		return ssa.OpFNeg
	case "add":
		return ssa.OpAdd
	case "sub":
		return ssa.OpSub
	case "mul":
		return ssa.OpMul
	case "udiv":
		return ssa.OpUDiv
	case "sdiv":
		return ssa.OpSDiv
	case "urem":
		return ssa.OpURem
	case "srem":
		return ssa.OpSRem
	case "shl":
		return ssa.OpShl
	case "lshr":
		return ssa.OpLShr
	case "ashr":
		return ssa.OpAShr
	case "and":
		return ssa.OpAnd
	case "or":
		return ssa.OpOr
	case "xor":
		return ssa.OpXor
	case "fadd":
		return ssa.OpFAdd
	case "fsub":
		return ssa.OpFSub
	case "fmul":
		return ssa.OpFMul
	case "fdiv":
		return ssa.OpFDiv
	case "frem":
		return ssa.OpFRem
	case "trunc":
		return ssa.OpTrunc
	case "zext":
		return ssa.OpZExt
	case "sext":
		return ssa.OpSExt
	case "fptrunc":
		return ssa.OpFPTrunc
	case "fpext":
		return ssa.OpFPExt
	case "fptoui":
		return ssa.OpFPToUI
	case "fptosi":
		return ssa.OpFPToSI
	case "uitofp":
		return ssa.OpUIToFP
	case "sitofp":
		return ssa.OpSIToFP
	case "ptrtoint":
		return ssa.OpPtrToInt
	case "ptrtoaddr":
		return ssa.OpPtrToAddr
	case "inttoptr":
		return ssa.OpIntToPtr
	case "bitcast":
		return ssa.OpBitCast
	case "addrspacecast":
		return ssa.OpAddrSpaceCast
	case "alloca":
		return ssa.OpAlloca
	case "load":
		return ssa.OpLoad
	case "store":
		return ssa.OpStore
	case "fence":
		return ssa.OpFence
	case "cmpxchg":
		return ssa.OpCmpXchg
	case "atomicrmw":
		return ssa.OpAtomicRMW
	case "getelementptr":
		return ssa.OpGEP
	case "icmp":
		return ssa.OpICmp
	case "fcmp":
		return ssa.OpFCmp
	case "phi":
		return ssa.OpPhi
	case "select":
		return ssa.OpSelect
	case "freeze":
		return ssa.OpFreeze
	case "call":
		return ssa.OpCall
	case "va_arg":
		return ssa.OpVAArg
	case "extractelement":
		return ssa.OpExtractElement
	case "insertelement":
		return ssa.OpInsertElement
	case "shufflevector":
		return ssa.OpShuffleVector
	case "extractvalue":
		return ssa.OpExtractValue
	case "insertvalue":
		return ssa.OpInsertValue
	case "landingpad":
		return ssa.OpLandingPad
	case "catchpad":
		return ssa.OpCatchPad
	case "cleanuppad":
		return ssa.OpCleanupPad
	}
	return ssa.OpInvalid
}

func flagNamed(word string) ssa.Flags {
	switch word {
	case "tail":
		return ssa.Tail
	case "musttail":
		return ssa.MustTail
	case "notail":
		return ssa.NoTail
	case "atomic":
		return ssa.Atomic
	case "weak":
		return ssa.Weak
	case "volatile":
		return ssa.Volatile
	case "inalloca":
		return ssa.InAlloca
	case "swifterror":
		return ssa.SwiftErrorSlot
	case "inbounds":
		return ssa.InBounds
	case "nusw":
		return ssa.NUSW
	case "nuw":
		return ssa.NUW
	case "nsw":
		return ssa.NSW
	case "exact":
		return ssa.Exact
	case "disjoint":
		return ssa.Disjoint
	case "nneg":
		return ssa.NNeg
	case "samesign":
		return ssa.SameSign
	case "fast":
		return ssa.Fast
	case "reassoc":
		return ssa.Reassoc
	case "nnan":
		return ssa.NNaN
	case "ninf":
		return ssa.NInf
	case "nsz":
		return ssa.NSZ
	case "arcp":
		return ssa.ARcp
	case "contract":
		return ssa.Contract
	case "afn":
		return ssa.AFn
	}
	return 0
}

// allowedFlags returns the keywords that may follow an opcode.
func allowedFlags(op ssa.Op) ssa.Flags {
	switch op {
	case ssa.OpAdd, ssa.OpSub, ssa.OpMul, ssa.OpShl, ssa.OpTrunc:
		return ssa.NUW | ssa.NSW
	case ssa.OpUDiv, ssa.OpSDiv, ssa.OpLShr, ssa.OpAShr:
		return ssa.Exact
	case ssa.OpOr:
		return ssa.Disjoint
	case ssa.OpZExt, ssa.OpUIToFP:
		return ssa.NNeg
	case ssa.OpICmp:
		return ssa.SameSign
	case ssa.OpGEP:
		return ssa.InBounds | ssa.NUSW | ssa.NUW
	case ssa.OpFNeg, ssa.OpFAdd, ssa.OpFSub, ssa.OpFMul, ssa.OpFDiv, ssa.OpFRem, ssa.OpFCmp, ssa.OpFPTrunc, ssa.OpFPExt,
		ssa.OpPhi, ssa.OpSelect, ssa.OpCall:
		return ssa.FastMath
	case ssa.OpLoad, ssa.OpStore:
		return ssa.Atomic | ssa.Volatile
	case ssa.OpCmpXchg:
		return ssa.Weak | ssa.Volatile
	case ssa.OpAtomicRMW:
		return ssa.Volatile
	case ssa.OpAlloca:
		return ssa.InAlloca | ssa.SwiftErrorSlot
	}
	return 0
}
