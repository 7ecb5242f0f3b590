package llirconv

import (
	"fmt"
	"slices"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/enum"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// Each family of instructions has a method, which returns 0 for any other.
// Operands are converted in the order of the text.

func (c *converter) operation(inst instruction) ir.Value {
	for _, family := range [...]func(*converter, instruction) ir.Value{
		(*converter).memory, (*converter).call, (*converter).branch, (*converter).arithmetic,
		(*converter).cast, (*converter).choice, (*converter).member, (*converter).exception,
	} {
		if v := family(c, inst); v != 0 {
			return v
		}
	}
	panic(fmt.Sprintf("an instruction has the Go type %T, which is none of llir's own", inst))
}

func flagIf(set bool, flag ir.Flags) ir.Flags {
	if set {
		return flag
	}
	return 0
}

func flagsNamed[Keyword fmt.Stringer](keywords ...Keyword) (flags ir.Flags) {
	for _, keyword := range keywords {
		if bit := slices.Index(ir.FlagNames[:], keyword.String()); bit >= 0 {
			flags |= 1 << bit
		}
	}
	return flags
}

func (c *converter) flagged(v ir.Value, flags ir.Flags) ir.Value {
	c.f.SetFlags(v, flags)
	return v
}

// likeFirst defines an instruction that has the type of its first operand.
func (c *converter) likeFirst(op ir.Op, flags ir.Flags, operands ...value.Value) ir.Value {
	args := c.operands(operands...)
	return c.flagged(c.define(op, c.f.Type(args[0]), args...), flags)
}

func (c *converter) arithmetic(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.InstAdd:
		return c.likeFirst(ir.OpAdd, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *llir.InstSub:
		return c.likeFirst(ir.OpSub, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *llir.InstMul:
		return c.likeFirst(ir.OpMul, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *llir.InstShl:
		return c.likeFirst(ir.OpShl, flagsNamed(inst.OverflowFlags...), inst.X, inst.Y)
	case *llir.InstUDiv:
		return c.likeFirst(ir.OpUDiv, flagIf(inst.Exact, ir.Exact), inst.X, inst.Y)
	case *llir.InstSDiv:
		return c.likeFirst(ir.OpSDiv, flagIf(inst.Exact, ir.Exact), inst.X, inst.Y)
	case *llir.InstLShr:
		return c.likeFirst(ir.OpLShr, flagIf(inst.Exact, ir.Exact), inst.X, inst.Y)
	case *llir.InstAShr:
		return c.likeFirst(ir.OpAShr, flagIf(inst.Exact, ir.Exact), inst.X, inst.Y)
	case *llir.InstURem:
		return c.likeFirst(ir.OpURem, 0, inst.X, inst.Y)
	case *llir.InstSRem:
		return c.likeFirst(ir.OpSRem, 0, inst.X, inst.Y)
	case *llir.InstAnd:
		return c.likeFirst(ir.OpAnd, 0, inst.X, inst.Y)
	case *llir.InstOr:
		return c.likeFirst(ir.OpOr, 0, inst.X, inst.Y)
	case *llir.InstXor:
		return c.likeFirst(ir.OpXor, 0, inst.X, inst.Y)
	case *llir.InstFAdd:
		return c.likeFirst(ir.OpFAdd, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *llir.InstFSub:
		return c.likeFirst(ir.OpFSub, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *llir.InstFMul:
		return c.likeFirst(ir.OpFMul, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *llir.InstFDiv:
		return c.likeFirst(ir.OpFDiv, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *llir.InstFRem:
		return c.likeFirst(ir.OpFRem, flagsNamed(inst.FastMathFlags...), inst.X, inst.Y)
	case *llir.InstFNeg:
		return c.likeFirst(ir.OpFNeg, flagsNamed(inst.FastMathFlags...), inst.X)
	case *llir.InstFreeze:
		return c.likeFirst(ir.OpFreeze, 0, inst.X)
	}
	return 0
}

func (c *converter) cast(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.InstTrunc:
		return c.define(ir.OpTrunc, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstZExt:
		return c.define(ir.OpZExt, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstSExt:
		return c.define(ir.OpSExt, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstFPTrunc:
		return c.define(ir.OpFPTrunc, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstFPExt:
		return c.define(ir.OpFPExt, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstFPToUI:
		return c.define(ir.OpFPToUI, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstFPToSI:
		return c.define(ir.OpFPToSI, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstUIToFP:
		return c.define(ir.OpUIToFP, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstSIToFP:
		return c.define(ir.OpSIToFP, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstPtrToInt:
		return c.define(ir.OpPtrToInt, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstIntToPtr:
		return c.define(ir.OpIntToPtr, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstBitCast:
		return c.define(ir.OpBitCast, c.typ(inst.To), c.operand(inst.From))
	case *llir.InstAddrSpaceCast:
		return c.define(ir.OpAddrSpaceCast, c.typ(inst.To), c.operand(inst.From))
	}
	return 0
}

func (c *converter) choice(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.InstICmp:
		return c.compare(ir.OpICmp, inst.Pred.String(), inst.X, inst.Y)
	case *llir.InstFCmp:
		return c.flagged(c.compare(ir.OpFCmp, inst.Pred.String(), inst.X, inst.Y), flagsNamed(inst.FastMathFlags...))
	case *llir.InstSelect:
		args := c.operands(inst.Cond, inst.ValueTrue, inst.ValueFalse)
		return c.flagged(c.define(ir.OpSelect, c.f.Type(args[1]), args...), flagsNamed(inst.FastMathFlags...))
	case *llir.InstPhi:
		var args []ir.Value
		typ := c.typ(inst.Type())
		for _, incoming := range inst.Incs {
			args = append(args, c.operandOfType(typ, incoming.X))
			c.addTargets(incoming.Pred)
		}
		return c.flagged(c.define(ir.OpPhi, typ, args...), flagsNamed(inst.FastMathFlags...))
	}
	return 0
}

func (c *converter) compare(op ir.Op, predicate string, x, y value.Value) ir.Value {
	first := c.operand(x)
	typ := c.f.Type(first)
	v := c.define(op, c.m.Types.ShapedLike(typ, ir.I1), first, c.operandOfType(typ, y))
	c.f.SetPredicate(v, ir.ParsePredicate(op, predicate))
	return v
}

func (c *converter) memory(inst instruction) (v ir.Value) {
	f := c.f
	switch inst := inst.(type) {
	case *llir.InstAlloca:
		v = c.define(ir.OpAlloca, c.m.Types.Pointer(uint32(inst.AddrSpace)), c.optional(inst.NElems)...)
		f.SetFlags(v, flagIf(inst.InAlloca, ir.InAlloca)|flagIf(inst.SwiftError, ir.SwiftErrorSlot))
		f.SetElemType(v, c.typ(inst.ElemType))
		f.SetAlign(v, uint64(inst.Align))
	case *llir.InstLoad:
		v = c.define(ir.OpLoad, c.typ(inst.ElemType), c.operand(inst.Src))
		f.SetFlags(v, flagIf(inst.Atomic, ir.Atomic)|flagIf(inst.Volatile, ir.Volatile))
		f.SetAlign(v, uint64(inst.Align))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *llir.InstStore:
		v = c.define(ir.OpStore, ir.Void, c.operands(inst.Src, inst.Dst)...)
		f.SetFlags(v, flagIf(inst.Atomic, ir.Atomic)|flagIf(inst.Volatile, ir.Volatile))
		f.SetAlign(v, uint64(inst.Align))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *llir.InstFence:
		v = c.define(ir.OpFence, ir.Void)
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *llir.InstCmpXchg:
		args := c.operands(inst.Ptr, inst.Cmp, inst.New)
		v = c.define(ir.OpCmpXchg, c.m.Types.Struct(false, f.Type(args[1]), ir.I1), args...)
		f.SetFlags(v, flagIf(inst.Weak, ir.Weak)|flagIf(inst.Volatile, ir.Volatile))
		c.setOrdering(v, inst.SyncScope, inst.SuccessOrdering, inst.FailureOrdering)
	case *llir.InstAtomicRMW:
		args := c.operands(inst.Dst, inst.X)
		v = c.define(ir.OpAtomicRMW, f.Type(args[1]), args...)
		f.SetFlags(v, flagIf(inst.Volatile, ir.Volatile))
		f.SetPredicate(v, ir.ParsePredicate(ir.OpAtomicRMW, inst.Op.String()))
		c.setOrdering(v, inst.SyncScope, inst.Ordering)
	case *llir.InstGetElementPtr:
		args := append(c.operands(inst.Src), c.operands(inst.Indices...)...)
		typ := f.Type(args[0])
		for _, index := range args[1:] {
			if !typ.IsVector() {
				typ = c.m.Types.ShapedLike(f.Type(index), typ)
			}
		}
		v = c.flagged(c.define(ir.OpGEP, typ, args...), flagIf(inst.InBounds, ir.InBounds))
		f.SetElemType(v, c.typ(inst.ElemType))
	case *llir.InstVAArg:
		v = c.define(ir.OpVAArg, c.typ(inst.ArgType), c.operand(inst.ArgList))
	}
	return v
}

func (c *converter) optional(operand value.Value) []ir.Value {
	if operand == nil {
		return nil
	}
	return c.operands(operand)
}

func (c *converter) setOrdering(v ir.Value, scope string, orderings ...enum.AtomicOrdering) {
	if orderings[0] == enum.AtomicOrderingNone {
		return
	}
	text := ""
	if scope != "" {
		text = " syncscope(" + ir.QuoteString(scope) + ")"
	}
	for _, ordering := range orderings {
		text += " " + ordering.String()
	}
	c.f.SetOrdering(v, text[1:])
}

func (c *converter) member(inst instruction) ir.Value {
	f := c.f
	switch inst := inst.(type) {
	case *llir.InstExtractElement:
		args := c.operands(inst.X, inst.Index)
		return c.define(ir.OpExtractElement, f.Type(args[0]).Elem, args...)
	case *llir.InstInsertElement:
		return c.likeFirst(ir.OpInsertElement, 0, inst.X, inst.Elem, inst.Index)
	case *llir.InstShuffleVector:
		args := c.operands(inst.X, inst.Y, inst.Mask)
		return c.define(ir.OpShuffleVector, c.m.Types.ShapedLike(f.Type(args[2]), f.Type(args[0]).Elem), args...)
	case *llir.InstExtractValue:
		args := c.withIndices(inst.Indices, inst.X)
		typ := f.Type(args[0])
		for _, index := range inst.Indices {
			typ = typ.Member(index)
		}
		return c.define(ir.OpExtractValue, typ, args...)
	case *llir.InstInsertValue:
		args := c.withIndices(inst.Indices, inst.X, inst.Elem)
		return c.define(ir.OpInsertValue, f.Type(args[0]), args...)
	}
	return 0
}

func (c *converter) withIndices(indices []uint64, operands ...value.Value) []ir.Value {
	args := c.operands(operands...)
	for _, index := range indices {
		args = append(args, c.f.Index(int(index)))
	}
	return args
}

func (c *converter) branch(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.TermRet:
		return c.define(ir.OpRet, ir.Void, c.optional(inst.X)...)
	case *llir.TermBr:
		c.addTargets(inst.Target)
		return c.define(ir.OpBr, ir.Void)
	case *llir.TermCondBr:
		c.addTargets(inst.TargetTrue, inst.TargetFalse)
		return c.define(ir.OpBr, ir.Void, c.operand(inst.Cond))
	case *llir.TermSwitch:
		args := c.operands(inst.X)
		c.addTargets(inst.TargetDefault)
		for _, arm := range inst.Cases {
			args = append(args, c.operand(arm.X))
			c.addTargets(arm.Target)
		}
		return c.define(ir.OpSwitch, ir.Void, args...)
	case *llir.TermIndirectBr:
		c.addTargets(inst.ValidTargets...)
		return c.define(ir.OpIndirectBr, ir.Void, c.operand(inst.Addr))
	case *llir.TermUnreachable:
		return c.define(ir.OpUnreachable, ir.Void)
	}
	return 0
}

func (c *converter) exception(inst instruction) ir.Value {
	switch inst := inst.(type) {
	case *llir.InstLandingPad:
		var clauses []ir.Value
		for _, clause := range inst.Clauses {
			clauses = append(clauses, c.operand(clause.X))
		}
		return c.flagged(c.define(ir.OpLandingPad, c.typ(inst.ResultType), clauses...), flagIf(inst.Cleanup, ir.Cleanup))
	case *llir.TermResume:
		return c.define(ir.OpResume, ir.Void, c.operand(inst.X))
	case *llir.InstCatchPad:
		return c.define(ir.OpCatchPad, ir.Token, append(c.operands(inst.CatchSwitch), c.operands(inst.Args...)...)...)
	case *llir.InstCleanupPad:
		return c.define(ir.OpCleanupPad, ir.Token, append(c.operands(inst.ParentPad), c.operands(inst.Args...)...)...)
	case *llir.TermCatchSwitch:
		c.addTargets(inst.Handlers...)
		return c.unwinding(c.define(ir.OpCatchSwitch, ir.Token, c.operand(inst.ParentPad)), inst.DefaultUnwindTarget)
	case *llir.TermCatchRet:
		c.addTargets(inst.Target)
		return c.define(ir.OpCatchRet, ir.Void, c.operand(inst.CatchPad))
	case *llir.TermCleanupRet:
		return c.unwinding(c.define(ir.OpCleanupRet, ir.Void, c.operand(inst.CleanupPad)), inst.UnwindTarget)
	}
	return 0
}

// unwinding gives v its unwind destination, which is nil for the caller.
func (c *converter) unwinding(v ir.Value, destination value.Value) ir.Value {
	if destination != nil {
		c.addTargets(destination)
		c.f.SetFlags(v, ir.HasUnwind)
	}
	return v
}
