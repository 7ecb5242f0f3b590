package reader

import "github.com/rs4gc/rs4gc/internal/ir"

// These are switches, not maps, so that they cost nothing at start-up and no hashing in use.

func opNamed(word string) ir.Op {
	switch word {
	case "ret":
		return ir.OpRet
	case "br":
		return ir.OpBr
	case "switch":
		return ir.OpSwitch
	case "indirectbr":
		return ir.OpIndirectBr
	case "invoke":
		return ir.OpInvoke
	case "callbr":
		return ir.OpCallBr
	case "resume":
		return ir.OpResume
	case "catchswitch":
		return ir.OpCatchSwitch
	case "catchret":
		return ir.OpCatchRet
	case "cleanupret":
		return ir.OpCleanupRet
	case "unreachable":
		return ir.OpUnreachable
	case "fneg":
		return ir.OpFNeg
	case "add":
		return ir.OpAdd
	case "sub":
		return ir.OpSub
	case "mul":
		return ir.OpMul
	case "udiv":
		return ir.OpUDiv
	case "sdiv":
		return ir.OpSDiv
	case "urem":
		return ir.OpURem
	case "srem":
		return ir.OpSRem
	case "shl":
		return ir.OpShl
	case "lshr":
		return ir.OpLShr
	case "ashr":
		return ir.OpAShr
	case "and":
		return ir.OpAnd
	case "or":
		return ir.OpOr
	case "xor":
		return ir.OpXor
	case "fadd":
		return ir.OpFAdd
	case "fsub":
		return ir.OpFSub
	case "fmul":
		return ir.OpFMul
	case "fdiv":
		return ir.OpFDiv
	case "frem":
		return ir.OpFRem
	case "trunc":
		return ir.OpTrunc
	case "zext":
		return ir.OpZExt
	case "sext":
		return ir.OpSExt
	case "fptrunc":
		return ir.OpFPTrunc
	case "fpext":
		return ir.OpFPExt
	case "fptoui":
		return ir.OpFPToUI
	case "fptosi":
		return ir.OpFPToSI
	case "uitofp":
		return ir.OpUIToFP
	case "sitofp":
		return ir.OpSIToFP
	case "ptrtoint":
		return ir.OpPtrToInt
	case "ptrtoaddr":
		return ir.OpPtrToAddr
	case "inttoptr":
		return ir.OpIntToPtr
	case "bitcast":
		return ir.OpBitCast
	case "addrspacecast":
		return ir.OpAddrSpaceCast
	case "alloca":
		return ir.OpAlloca
	case "load":
		return ir.OpLoad
	case "store":
		return ir.OpStore
	case "fence":
		return ir.OpFence
	case "cmpxchg":
		return ir.OpCmpXchg
	case "atomicrmw":
		return ir.OpAtomicRMW
	case "getelementptr":
		return ir.OpGEP
	case "icmp":
		return ir.OpICmp
	case "fcmp":
		return ir.OpFCmp
	case "phi":
		return ir.OpPhi
	case "select":
		return ir.OpSelect
	case "freeze":
		return ir.OpFreeze
	case "call":
		return ir.OpCall
	case "va_arg":
		return ir.OpVAArg
	case "extractelement":
		return ir.OpExtractElement
	case "insertelement":
		return ir.OpInsertElement
	case "shufflevector":
		return ir.OpShuffleVector
	case "extractvalue":
		return ir.OpExtractValue
	case "insertvalue":
		return ir.OpInsertValue
	case "landingpad":
		return ir.OpLandingPad
	case "catchpad":
		return ir.OpCatchPad
	case "cleanuppad":
		return ir.OpCleanupPad
	}
	return ir.OpInvalid
}

func flagNamed(word string) ir.Flags {
	switch word {
	case "tail":
		return ir.Tail
	case "musttail":
		return ir.MustTail
	case "notail":
		return ir.NoTail
	case "atomic":
		return ir.Atomic
	case "weak":
		return ir.Weak
	case "volatile":
		return ir.Volatile
	case "inalloca":
		return ir.InAlloca
	case "swifterror":
		return ir.SwiftErrorSlot
	case "inbounds":
		return ir.InBounds
	case "nusw":
		return ir.NUSW
	case "nuw":
		return ir.NUW
	case "nsw":
		return ir.NSW
	case "exact":
		return ir.Exact
	case "disjoint":
		return ir.Disjoint
	case "nneg":
		return ir.NNeg
	case "samesign":
		return ir.SameSign
	case "fast":
		return ir.Fast
	case "reassoc":
		return ir.Reassoc
	case "nnan":
		return ir.NNaN
	case "ninf":
		return ir.NInf
	case "nsz":
		return ir.NSZ
	case "arcp":
		return ir.ARcp
	case "contract":
		return ir.Contract
	case "afn":
		return ir.AFn
	}
	return 0
}

// allowedFlags returns the keywords that may follow an opcode.
func allowedFlags(op ir.Op) ir.Flags {
	switch op {
	case ir.OpAdd, ir.OpSub, ir.OpMul, ir.OpShl, ir.OpTrunc:
		return ir.NUW | ir.NSW
	case ir.OpUDiv, ir.OpSDiv, ir.OpLShr, ir.OpAShr:
		return ir.Exact
	case ir.OpOr:
		return ir.Disjoint
	case ir.OpZExt, ir.OpUIToFP:
		return ir.NNeg
	case ir.OpICmp:
		return ir.SameSign
	case ir.OpGEP:
		return ir.InBounds | ir.NUSW | ir.NUW
	case ir.OpFNeg, ir.OpFAdd, ir.OpFSub, ir.OpFMul, ir.OpFDiv, ir.OpFRem, ir.OpFCmp, ir.OpFPTrunc, ir.OpFPExt,
		ir.OpPhi, ir.OpSelect, ir.OpCall:
		return ir.FastMath
	case ir.OpLoad, ir.OpStore:
		return ir.Atomic | ir.Volatile
	case ir.OpCmpXchg:
		return ir.Weak | ir.Volatile
	case ir.OpAtomicRMW:
		return ir.Volatile
	case ir.OpAlloca:
		return ir.InAlloca | ir.SwiftErrorSlot
	}
	return 0
}
