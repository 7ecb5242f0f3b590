package llirconv

import (
	"fmt"
	"slices"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// Each family of instructions has a method, which returns 0 for any other.
// Operands are converted in the order of the text.

func (c *converter) operation(inst instruction) ssa.Value {
	for _, family := range [...]func(*converter, instruction) ssa.Value{
		(*converter).memory, (*converter).call, (*converter).branch, (*converter).arithmetic,
		(*converter).cast, (*converter).choice, (*converter).member, (*converter).exception,
	} {
		if v := family(c, inst); v != 0 {
			return v
		}
	}
	panic(fmt.Sprintf("an instruction has the Go type %T, which is none of llir's own", inst))
}

func flagIf(set bool, flag ssa.Flags) ssa.Flags {
	if set {
		return flag
	}
	return 0
}

func flagsNamed[Keyword fmt.Stringer](keywords ...Keyword) (flags ssa.Flags) {
	for _, keyword := range keywords {
		if bit := slices.Index(ssa.FlagNames[:], keyword.String()); bit >= 0 {
			flags |= 1 << bit
		}
	}
	return flags
}

func (c *converter) flagged(v ssa.Value, flags ssa.Flags) ssa.Value {
	c.f.SetFlags(v, flags)
	return v
}

// likeFirst defines an instruction that has the type of its first operand.
func (c *converter) likeFirst(op ssa.Op, flags ssa.Flags, operands ...value.Value) ssa.Value {
	args := c.operands(operands...)
	return c.flagged(c.define(op, c.f.Type(args[0]), args...), flags)
}

func (c *converter) arithmetic(inst instruction) ssa.Value {
	switch inst := inst.(type) {
	case *ir.InstAdd:
		return c.likeFirst(ssa.OpAdd, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *ir.InstSub:
		return c.likeFirst(ssa.OpSub, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *ir.InstMul:
		return c.likeFirst(ssa.OpMul, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *ir.InstShl:
		return c.likeFirst(ssa.OpShl, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *ir.InstUDiv:
		return c.likeFirst(ssa.OpUDiv, flagIf(inst.Exact, ssa.Exact), inst.X, inst.Y)
	case *ir.InstSDiv:
		return c.likeFirst(ssa.OpSDiv, flagIf(inst.Exact, ssa.Exact), inst.X, inst.Y)
	case *ir.InstLShr:
		return c.likeFirst(ssa.OpLShr, flagIf(inst.Exact, ssa.Exact), inst.X, inst.Y)
	case *ir.InstAShr:
		return c.likeFirst(ssa.OpAShr, flagIf(inst.Exact, ssa.Exact), inst.X, inst.Y)
	case *ir.InstURem:
		return c.likeFirst(ssa.OpURem, 0, inst.X, inst.Y)
	case *ir.InstSRem:
		return c.likeFirst(ssa.OpSRem, 0, inst.X, inst.Y)
	case *ir.InstAnd:
		return c.likeFirst(ssa.OpAnd, 0, inst.X, inst.Y)
	case *ir.InstOr:
		return c.likeFirst(ssa.OpOr, 0, inst.X, inst.Y)
	case *ir.InstXor:
		return c.likeFirst(ssa.OpXor, 0, inst.X, inst.Y)
	case *ir.InstFAdd:
		return c.likeFirst(ssa.OpFAdd, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *ir.InstFSub:
		return c.likeFirst(ssa.OpFSub, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *ir.InstFMul:
		return c.likeFirst(ssa.OpFMul, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *ir.InstFDiv:
		return c.likeFirst(ssa.OpFDiv, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *ir.InstFRem:
		return c.likeFirst(ssa.OpFRem, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *ir.InstFNeg:
		return c.likeFirst(ssa.OpFNeg, flagsNamed(inst.FastMathFlags...), inst.X)
	case *ir.InstFreeze:
		return c.likeFirst(ssa.OpFreeze, 0, inst.X)
	}
	return 0
}

func (c *converter) cast(inst instruction) ssa.Value {
	switch inst := inst.(type) {
	case *ir.InstTrunc:
		return c.define(ssa.OpTrunc, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstZExt:
		return c.define(ssa.OpZExt, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstSExt:
		return c.define(ssa.OpSExt, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstFPTrunc:
		return c.define(ssa.OpFPTrunc, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstFPExt:
		return c.define(ssa.OpFPExt, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstFPToUI:
		return c.define(ssa.OpFPToUI, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstFPToSI:
		return c.define(ssa.OpFPToSI, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstUIToFP:
		return c.define(ssa.OpUIToFP, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstSIToFP:
		return c.define(ssa.OpSIToFP, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstPtrToInt:
		return c.define(ssa.OpPtrToInt, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstIntToPtr:
		return c.define(ssa.OpIntToPtr, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstBitCast:
		return c.define(ssa.OpBitCast, c.typ(inst.To), c.operand(inst.From))
	case *ir.InstAddrSpaceCast:
		return c.define(ssa.OpAddrSpaceCast, c.typ(inst.To), c.operand(inst.From))
	}
	return 0
}

func (c *converter) choice(inst instruction) ssa.Value {
	switch inst := inst.(type) {
	case *ir.InstICmp:
		return c.compare(ssa.OpICmp, inst.Pred.String(), inst.X, inst.Y)
	case *ir.InstFCmp:
		return c.flagged(c.compare(ssa.OpFCmp, inst.Pred.String(), inst.X, inst.Y), flagsNamed(inst.FastMathFlags...))
	case *ir.InstSelect:
		args := c.operands(inst.Cond, inst.ValueTrue, inst.ValueFalse)
		return c.flagged(c.define(ssa.OpSelect, c.f.Type(args[1]), args...), flagsNamed(inst.FastMathFlags...))
	case *ir.InstPhi:
		var args []ssa.Value
		typ := c.typ(inst.Type())
		for _, incoming := range inst.Incs {
			args = append(args, c.operandOfType(typ, incoming.X))
			c.addTargets(incoming.Pred)
		}
		return c.flagged(c.define(ssa.OpPhi, typ, args...), flagsNamed(inst.FastMathFlags...))
	}
	return 0
}

func (c *converter) compare(op ssa.Op, predicate string, x, y value.Value) ssa.Value {
	first := c.operand(x)
	typ := c.f.Type(first)
	v := c.define(op, c.m.Types.ShapedLike(typ, ssa.I1), first, c.operandOfType(typ, y))
	c.f.SetPredicate(v, ssa.ParsePredicate(op, predicate))
	return v
}

func (c *converter) memory(inst instruction) (v ssa.Value) {
	f := c.f
	switch inst := inst.(type) {
	case *ir.InstAlloca:
		v = c.define(ssa.OpAlloca, c.m.Types.Pointer(uint32(inst.AddrSpace)), c.optional(inst.NElems)...)
		f.SetFlags(v, flagIf(inst.InAlloca, ssa.InAlloca)|flagIf(inst.SwiftError, ssa.SwiftErrorSlot))
		f.SetElemType(v, c.typ(inst.ElemType))
		f.SetAlign(v, uint64(inst.Align))
	case *ir.InstLoad:
		v = c.define(ssa.OpLoad, c.typ(inst.ElemType), c.operand(inst.Src))
		f.SetFlags(v, flagIf(inst.Atomic, ssa.Atomic)|flagIf(inst.Volatile, ssa.Volatile))
		f.SetAlign(v, uint64(inst.Align))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *ir.InstStore:
		v = c.define(ssa.OpStore, ssa.Void, c.operands(inst.Src, inst.Dst)...)
		f.SetFlags(v, flagIf(inst.Atomic, ssa.Atomic)|flagIf(inst.Volatile, ssa.Volatile))
		f.SetAlign(v, uint64(inst.Align))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *ir.InstFence:
		v = c.define(ssa.OpFence, ssa.Void)
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *ir.InstCmpXchg:
		args := c.operands(inst.Ptr, inst.Cmp, inst.New)
		v = c.define(ssa.OpCmpXchg, c.m.Types.Struct(false, f.Type(args[1]), ssa.I1), args...)
		f.SetFlags(v, flagIf(inst.Weak, ssa.Weak)|flagIf(inst.Volatile, ssa.Volatile))
		c.setOrdering(v, inst.SyncScope, inst.SuccessOrdering, inst.FailureOrdering)
	case *ir.InstAtomicRMW:
		args := c.operands(inst.Dst, inst.X)
		v = c.define(ssa.OpAtomicRMW, f.Type(args[1]), args...)
		f.SetFlags(v, flagIf(inst.Volatile, ssa.Volatile))
		f.SetPredicate(v, ssa.ParsePredicate(ssa.OpAtomicRMW, inst.Op.String()))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *ir.InstGetElementPtr:
		args := append(c.operands(inst.Src), c.operands(inst.Indices...)...)
		typ := f.Type(args[0])
		for _, index := range args[1:] {
			if !typ.IsVector() {
				typ = c.m.Types.ShapedLike(f.Type(index), typ)
			}
		}
		v = c.flagged(c.define(ssa.OpGEP, typ, args...), flagIf(inst.InBounds, ssa.InBounds))
		f.SetElemType(v, c.typ(inst.ElemType))
	case *ir.InstVAArg:
		v = c.define(ssa.OpVAArg, c.typ(inst.ArgType), c.operand(inst.ArgList))
	}
	return v
}

func (c *converter) optional(operand value.Value) []ssa.Value {
	if operand == nil {
		return nil
	}
	return c.operands(operand)
}

func (c *converter) setOrdering(v ssa.Value, scope string, orderings ...enum.AtomicOrdering) {
	if orderings[0] == enum.AtomicOrderingNone {
		return
	}
	text := ""
	if scope != "" {
		text = " syncscope(" + ssa.QuoteString(scope) + ")"
	}
	for _, ordering := range orderings {
		text += " " + ordering.String()
	}
	c.f.SetOrdering(v, text[1:])
}

func (c *converter) member(inst instruction) ssa.Value {
	f := c.f
	switch inst := inst.(type) {
	case *ir.InstExtractElement:
		args := c.operands(inst.X, inst.Index)
		return c.define(ssa.OpExtractElement, f.Type(args[0]).Elem, args...)
	case *ir.InstInsertElement:
		return c.likeFirst(ssa.OpInsertElement, 0, inst.X, inst.Elem, inst.Index)
	case *ir.InstShuffleVector:
		args := c.operands(inst.X, inst.Y, inst.Mask)
		return c.define(ssa.OpShuffleVector, c.m.Types.ShapedLike(f.Type(args[2]), f.Type(args[0]).Elem), args...)
	case *ir.InstExtractValue:
		args := c.withIndices(inst.Indices, inst.X)
		typ := f.Type(args[0])
		for _, index := range inst.Indices {
			typ = typ.Member(index)
		}
		return c.define(ssa.OpExtractValue, typ, args...)
	case *ir.InstInsertValue:
		args := c.withIndices(inst.Indices, inst.X, inst.Elem)
		return c.define(ssa.OpInsertValue, f.Type(args[0]), args...)
	}
	return 0
}

func (c *converter) withIndices(indices []uint64, operands ...value.Value) []ssa.Value {
	args := c.operands(operands...)
	for _, index := range indices {
		args = append(args, c.f.Index(int(index)))
	}
	return args
}

func (c *converter) branch(inst instruction) ssa.Value {
	switch inst := inst.(type) {
	case *ir.TermRet:
		return c.define(ssa.OpRet, ssa.Void, c.optional(inst.X)...)
	case *ir.TermBr:
		c.addTargets(inst.Target)
		return c.define(ssa.OpBr, ssa.Void)
	case *ir.TermCondBr:
		c.addTargets(inst.TargetTrue, inst.TargetFalse)
		return c.define(ssa.OpBr, ssa.Void, c.operand(inst.Cond))
	case *ir.TermSwitch:
		args := c.operands(inst.X)
		c.addTargets(inst.TargetDefault)
		for _, arm := range inst.Cases {
			args = append(args, c.operand(arm.X))
			c.addTargets(arm.Target)
		}
		return c.define(ssa.OpSwitch, ssa.Void, args...)
	case *ir.TermIndirectBr:
		c.addTargets(inst.ValidTargets...)
		return c.define(ssa.OpIndirectBr, ssa.Void, c.operand(inst.Addr))
	case *ir.TermUnreachable:
		return c.define(ssa.OpUnreachable, ssa.Void)
	}
	return 0
}

func (c *converter) exception(inst instruction) ssa.Value {
	switch inst := inst.(type) {
	case *ir.InstLandingPad:
		var clauses []ssa.Value
		for _, clause := range inst.Clauses {
			clauses = append(clauses, c.operand(clause.X))
		}
		return c.flagged(c.define(ssa.OpLandingPad, c.typ(inst.ResultType), clauses...), flagIf(inst.Cleanup, ssa.Cleanup))
	case *ir.TermResume:
		return c.define(ssa.OpResume, ssa.Void, c.operand(inst.X))
	case *ir.InstCatchPad:
		return c.define(ssa.OpCatchPad, ssa.Token, append(c.operands(inst.CatchSwitch), c.operands(inst.Args...)...)...)
	case *ir.InstCleanupPad:
		return c.define(ssa.OpCleanupPad, ssa.Token, append(c.operands(inst.ParentPad), c.operands(inst.Args...)...)...)
	case *ir.TermCatchSwitch:
		c.addTargets(inst.Handlers...)
		return c.unwinding(c.define(ssa.OpCatchSwitch, ssa.Token, c.operand(inst.ParentPad)), inst.DefaultUnwindTarget)
	case *ir.TermCatchRet:
		c.addTargets(inst.Target)
		return c.define(ssa.OpCatchRet, ssa.Void, c.operand(inst.CatchPad))
	case *ir.TermCleanupRet:
		return c.unwinding(c.define(ssa.OpCleanupRet, ssa.Void, c.operand(inst.CleanupPad)), inst.UnwindTarget)
	}
	return 0
}

// unwinding gives v its unwind destination, which is nil for the caller.
func (c *converter) unwinding(v ssa.Value, destination value.Value) ssa.Value {
	if destination != nil {
		c.addTargets(destination)
		c.f.SetFlags(v, ssa.HasUnwind)
	}
	return v
}
