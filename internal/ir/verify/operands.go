package verify

// An operand must exist and be defined on every path to its use. Within a block
// that means that the sweep has passed it; across blocks the dominator tree
// says. As in LLVM, a use that is never reached is exempt.

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// operands checks the operands of any instruction but a phi or a debug record.
func (v *Verifier) operands(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	if op.IsCall() {
		// Only a callee may be an intrinsic or assembly.
		if callee := f.Op(args[len(args)-1]); callee == ir.OpGlobal || callee == ir.OpAsm {
			args = args[:len(args)-1]
		}
	}
	for i, arg := range args {
		argOp := f.Op(arg)
		if !argOp.IsInstruction() {
			if isPlain(argOp) {
				continue
			}
			if err := v.nonInstruction(x, arg); err != nil {
				return err
			}
			continue
		}
		switch definition := f.BlockOf(arg); {
		case definition == 0:
			return v.missing(x)
		case !v.reachable:
		case definition != v.block:
			if !v.availableIn(arg, v.block) {
				return v.fail(x, "uses %v, which does not dominate it: some path reaches %v without defining it", arg, v.block)
			}
		case arg == x:
			return v.fail(x, "uses itself, which only a phi may do")
		case !v.seen.Has(arg):
			return v.fail(x, "uses %v, which does not dominate it: it is defined further down the block", arg)
		}
		if f.Type(arg) == ir.Token && (i != 0 || !readsStatepoint(f, x)) && f.Intrinsic(arg) == ir.GCStatepoint {
			return v.fail(x, "uses the statepoint token %v, which may only be the first argument of gc.result or gc.relocate", arg)
		}
	}
	return nil
}

// isPlain reports whether an operand of this kind is valid anywhere.
func isPlain(op ir.Op) bool {
	return op >= ir.OpInt && op <= ir.OpString || op == ir.OpParam || op == ir.OpOtherConst
}

func readsStatepoint(f *ir.Func, x ir.Value) bool {
	id := f.Intrinsic(x)
	return id == ir.GCRelocate || id == ir.GCResult
}

// availableIn reports whether the instruction def has given its result by the end of the reachable block b.
func (v *Verifier) availableIn(def ir.Value, b ir.Block) bool {
	f := v.f
	definition := f.BlockOf(def)
	if f.Op(def) == ir.OpInvoke {
		normal := f.Targets(def)[0]
		return v.soleEntrance(normal) == definition && f.Dominators().Dominates(normal, b)
	}
	// Since LLVM 16 the result of a callbr is available along all its edges.
	return definition == b || definition == f.Entry() || f.Dominators().Dominates(definition, b)
}

// soleEntrance returns the source of the only edge by which b can first be entered, or a negative number.
func (v *Verifier) soleEntrance(b ir.Block) ir.Block {
	const none = -1
	facts := &v.blocks[b]
	if facts.entrance == 0 {
		entrances := 0
		for _, pred := range v.f.Preds(b) {
			if v.f.IsReachable(pred) && !v.f.Dominators().Dominates(b, pred) {
				facts.entrance = pred
				entrances++
			}
		}
		if entrances != 1 {
			facts.entrance = none
		}
	}
	return facts.entrance
}

// nonInstruction checks an operand of x that is neither an instruction nor plain.
// The reader bounds the nesting of constants, and with it this recursion.
func (v *Verifier) nonInstruction(x, arg ir.Value) error {
	f := v.f
	switch f.Op(arg) {
	case ir.OpInvalid:
		return v.missing(x)
	case ir.OpAsm:
		return v.fail(x, "uses inline assembly as a value; it can only be called")
	case ir.OpMetadataText:
		return v.exist(x, f.Args(arg))
	case ir.OpGlobal:
		if f.GlobalOf(arg).Intrinsic != ir.NotIntrinsic && !v.isAttachedCall(x, arg) {
			return v.fail(x, "takes the address of the intrinsic %v; it can only be called", arg)
		}
		return nil
	}
	if !v.seen.Add(arg) {
		return nil
	}
	for _, member := range f.Args(arg) {
		if !isPlain(f.Op(member)) {
			if err := v.nonInstruction(x, member); err != nil {
				return err
			}
		}
	}
	if op := f.ExprOp(arg); op.IsCast() || op == ir.OpGEP {
		if err := v.computation(arg, op, f.Args(arg)); err != nil {
			return locate(err, f.Pos(x)) // a constant has no position of its own
		}
	}
	return nil
}

func locate(err error, pos diag.Pos) error {
	if located, ok := errors.AsType[*diag.Diagnostic](err); ok {
		located.Pos = pos
	}
	return err
}

// isAttachedCall reports whether arg is the runtime function that Objective-C attaches to the call x.
func (v *Verifier) isAttachedCall(x, arg ir.Value) bool {
	if !v.f.Op(x).IsCall() {
		return false
	}
	attached, _ := v.f.Bundle(x, "clang.arc.attachedcall")
	return len(attached) == 1 && attached[0] == arg
}

// exist checks the locals that metadata names. They need not dominate x.
func (v *Verifier) exist(x ir.Value, locals []ir.Value) error {
	for _, local := range locals {
		if op := v.f.Op(local); op == ir.OpInvalid || op.IsInstruction() && v.f.BlockOf(local) == 0 {
			return v.missing(x)
		}
	}
	return nil
}

func (v *Verifier) missing(x ir.Value) error {
	return v.fail(x, "uses a value that was removed or is in no block")
}
