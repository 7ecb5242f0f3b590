package verify

// An operand must exist and be defined on every path to its use. Within a block
// that means that the sweep has passed it; across blocks the dominator tree
// says. As in LLVM, a use that is never reached is exempt.

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/diag"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// operands checks the operands of any instruction but a phi or a debug record.
func (v *Verifier) operands(x ssa.Value, op ssa.Op, args []ssa.Value) error {
	f := v.f
	if op.IsCall() {
		// Only a callee may be an intrinsic or assembly.
		if callee := f.Op(args[len(args)-1]); callee == ssa.OpGlobal || callee == ssa.OpAsm {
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
		switch home := f.BlockOf(arg); {
		case home == 0:
			return v.missing(x)
		case !v.reachable:
		case home != v.block:
			if !v.availableIn(arg, v.block) {
				return v.fail(x, "uses %v, which does not dominate it: some path reaches %v without defining it", arg, v.block)
			}
		case arg == x:
			return v.fail(x, "uses itself, which only a phi may do")
		case !v.seen.Has(arg):
			return v.fail(x, "uses %v, which does not dominate it: it is defined further down the block", arg)
		}
		if f.Type(arg) == ssa.Token && (i != 0 || !readsStatepoint(f, x)) && f.Intrinsic(arg) == ssa.GCStatepoint {
			return v.fail(x, "uses the statepoint token %v, which may only be the first argument of gc.result or gc.relocate", arg)
		}
	}
	return nil
}

// isPlain reports whether an operand of this kind is valid anywhere.
func isPlain(op ssa.Op) bool {
	return op >= ssa.OpInt && op <= ssa.OpString || op == ssa.OpParam || op == ssa.OpOtherConst
}

func readsStatepoint(f *ssa.Func, x ssa.Value) bool {
	id := f.Intrinsic(x)
	return id == ssa.GCRelocate || id == ssa.GCResult
}

// availableIn reports whether the instruction def has given its result by the end of the reachable block b.
func (v *Verifier) availableIn(def ssa.Value, b ssa.Block) bool {
	f := v.f
	home := f.BlockOf(def)
	if f.Op(def) == ssa.OpInvoke {
		normal := f.Targets(def)[0]
		return v.soleEntrance(normal) == home && f.Dominators().Dominates(normal, b)
	}
	// Since LLVM 16 the result of a callbr is available along all its edges.
	return home == b || home == f.Entry() || f.Dominators().Dominates(home, b)
}

// soleEntrance returns the source of the only edge by which b can first be entered, or a negative number.
func (v *Verifier) soleEntrance(b ssa.Block) ssa.Block {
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
func (v *Verifier) nonInstruction(x, arg ssa.Value) error {
	f := v.f
	switch f.Op(arg) {
	case ssa.OpInvalid:
		return v.missing(x)
	case ssa.OpAsm:
		return v.fail(x, "uses inline assembly as a value; it can only be called")
	case ssa.OpMetadataText:
		return v.exist(x, f.Args(arg))
	case ssa.OpGlobal:
		if f.GlobalOf(arg).Intrinsic != ssa.NotIntrinsic && !v.isAttachedCall(x, arg) {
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
	if op := f.ExprOp(arg); op.IsCast() || op == ssa.OpGEP {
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
func (v *Verifier) isAttachedCall(x, arg ssa.Value) bool {
	if !v.f.Op(x).IsCall() {
		return false
	}
	attached, _ := v.f.Bundle(x, "clang.arc.attachedcall")
	return len(attached) == 1 && attached[0] == arg
}

// exist checks the locals that metadata names. They need not dominate x.
func (v *Verifier) exist(x ssa.Value, locals []ssa.Value) error {
	for _, local := range locals {
		if op := v.f.Op(local); op == ssa.OpInvalid || op.IsInstruction() && v.f.BlockOf(local) == 0 {
			return v.missing(x)
		}
	}
	return nil
}

func (v *Verifier) missing(x ssa.Value) error {
	return v.fail(x, "uses a value that was removed or is in no block")
}
