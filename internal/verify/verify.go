// Package verify checks the rules of LLVM IR that the passes rely on: types,
// dominance, control flow, exception handling and the statepoint intrinsics.
//
// It accepts whatever any LLVM from 15 to 22 accepts, so a rule that only some
// of them have is left out, as are the rules of debug information and of targets.
//
// A function is checked in one sweep over its instructions, after a look at
// each block's ends has shown that its edges can be followed. The sweep takes
// time linear in the function's size, but for sorting a switch's cases, and
// allocates nothing once the Verifier has seen a function as large.
package verify

import (
	"fmt"
	"strings"

	"github.com/rs4gc/rs4gc/internal/dense"
	"github.com/rs4gc/rs4gc/internal/diag"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A Verifier checks functions, one at a time. The zero Verifier is ready for use.
type Verifier struct {
	f *ssa.Func
	moduleFacts

	// seen has the instructions that the sweep has passed, and the compound constants that it has checked.
	seen      dense.Set[ssa.Value]
	blocks    []blockFacts
	block     ssa.Block
	reachable bool
	// exception is the type that the function's landing pads and resumes share.
	exception *ssa.Type
	cases     []switchCase
	relocates relocateFacts
}

// moduleFacts remembers answers that hold for all functions of a module.
type moduleFacts struct {
	module     *ssa.Module
	sized      map[*ssa.Type]bool
	lastSized  *ssa.Type
	intrinsics map[intrinsicUse]*intrinsicFacts
	last       *intrinsicFacts
	attrs      [128]attrFacts
}

func (m *moduleFacts) use(module *ssa.Module) {
	if m.module != module {
		*m = moduleFacts{module: module, sized: map[*ssa.Type]bool{}, intrinsics: map[intrinsicUse]*intrinsicFacts{}}
	}
}

// Function returns the first rule that f breaks, as a *diag.Diagnostic.
func (v *Verifier) Function(f *ssa.Func) error {
	v.use(f.Module)
	v.f, v.exception = f, nil
	v.seen.Reset(f.NumValues())
	v.relocates.reset()
	if err := v.layout(); err != nil {
		return err
	}
	for b := f.Entry(); b != 0; b = f.NextBlock(b) {
		v.block, v.reachable = b, b == f.Entry() || f.IsReachable(b)
		for x := f.First(b); x != 0; x = f.Next(x) {
			if err := v.instruction(x); err != nil {
				return err
			}
			v.seen.Add(x)
		}
	}
	return nil
}

func (v *Verifier) instruction(x ssa.Value) error {
	op, args := v.f.Op(x), v.f.Args(x)
	if !op.IsInstruction() || !hasArity(op, len(args)) {
		return v.fail(x, "is not an instruction with the right number of operands")
	}
	switch op {
	case ssa.OpPhi:
		return v.phi(x, args)
	case ssa.OpDebugRecord:
		return v.exist(x, args)
	}
	if err := v.operands(x, op, args); err != nil {
		return err
	}
	switch {
	case op == ssa.OpCall:
		return v.call(x, args)
	case op.IsTerminator():
		return v.terminator(x, op, args)
	case op.IsPad():
		return v.pad(x, op, args)
	case op >= ssa.OpAlloca && op <= ssa.OpAtomicRMW:
		return v.memory(x, op, args)
	}
	return v.computation(x, op, args)
}

func hasArity(op ssa.Op, n int) bool {
	switch op {
	case ssa.OpPhi, ssa.OpLandingPad, ssa.OpDebugRecord:
		return true
	case ssa.OpFence, ssa.OpUnreachable:
		return n == 0
	case ssa.OpRet, ssa.OpBr, ssa.OpAlloca:
		return n <= 1
	case ssa.OpCall, ssa.OpInvoke, ssa.OpCallBr, ssa.OpSwitch, ssa.OpGEP, ssa.OpCatchPad, ssa.OpCleanupPad:
		return n >= 1
	case ssa.OpStore, ssa.OpAtomicRMW, ssa.OpICmp, ssa.OpFCmp, ssa.OpExtractElement:
		return n == 2
	case ssa.OpExtractValue:
		return n >= 2
	case ssa.OpCmpXchg, ssa.OpSelect, ssa.OpInsertElement, ssa.OpShuffleVector:
		return n == 3
	case ssa.OpInsertValue:
		return n >= 3
	}
	if op.IsBinary() {
		return n == 2
	}
	return n == 1
}

// fail returns an error whose sentence has x for its subject. Values and blocks among args are named.
func (v *Verifier) fail(x ssa.Value, format string, args ...any) error {
	f := v.f
	subject := "this " + f.Op(x).String()
	if name := v.describe(x); f.Op(x).IsConstant() {
		subject = "the constant " + name
	} else if strings.HasPrefix(name, "%") && f.Type(x) != ssa.Void {
		subject = f.Op(x).String() + " " + name
	}
	return v.failAt(f.Pos(x), "%s "+format, append([]any{subject}, args...)...)
}

func (v *Verifier) failAt(pos diag.Pos, format string, args ...any) error {
	for i, arg := range args {
		switch arg := arg.(type) {
		case ssa.Value:
			args[i] = v.describe(arg)
		case ssa.Block:
			args[i] = v.f.DescribeBlock(arg)
		}
	}
	return diag.Errorf(pos, "in function %s: %s", v.f.Global.Ref, diag.Printable(fmt.Sprintf(format, args...)))
}

// describe cuts short the spelling of a large constant.
func (v *Verifier) describe(x ssa.Value) string {
	const longest = 100
	text := v.f.Describe(x)
	if len(text) > longest && !v.f.Op(x).IsLocal() {
		return text[:longest] + "..."
	}
	return text
}

// needs reports that an operand of x has the wrong kind of type.
func (v *Verifier) needs(x ssa.Value, what string, operand ssa.Value) error {
	return v.fail(x, "needs %s, but %v has type '%s'", what, operand, v.f.Type(operand))
}

// hasType checks an operand that must be of one type.
func (v *Verifier) hasType(x, operand ssa.Value, want *ssa.Type) error {
	if v.f.Type(operand) != want {
		return v.needs(x, "'"+want.String()+"'", operand)
	}
	return nil
}

// gives checks the type of x itself.
func (v *Verifier) gives(x ssa.Value, want *ssa.Type) error {
	if typ := v.f.Type(x); typ != want {
		return v.fail(x, "has type '%s', but its operands give '%s'", typ, want)
	}
	return nil
}
