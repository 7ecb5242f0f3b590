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

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Verifier checks functions, one at a time. The zero Verifier is ready for use.
type Verifier struct {
	f *ir.Func
	moduleFacts

	// seen has the instructions that the sweep has passed, and the compound constants that it has checked.
	seen      dense.Set[ir.Value]
	blocks    []blockFacts
	block     ir.Block
	reachable bool
	// exception is the type that the function's landing pads and resumes share.
	exception *ir.Type
	cases     []switchCase
	relocates relocateFacts
}

// moduleFacts remembers answers that hold for all functions of a module.
type moduleFacts struct {
	module     *ir.Module
	sized      map[*ir.Type]bool
	lastSized  *ir.Type
	intrinsics map[intrinsicUse]*intrinsicFacts
	last       *intrinsicFacts
	attrs      [128]attrFacts
}

func (m *moduleFacts) use(module *ir.Module) {
	if m.module != module {
		*m = moduleFacts{module: module, sized: map[*ir.Type]bool{}, intrinsics: map[intrinsicUse]*intrinsicFacts{}}
	}
}

// Function returns the first rule that f breaks, as a *diag.Diagnostic.
func (v *Verifier) Function(f *ir.Func) error {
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

func (v *Verifier) instruction(x ir.Value) error {
	op, args := v.f.Op(x), v.f.Args(x)
	if !op.IsInstruction() || !hasArity(op, len(args)) {
		return v.fail(x, "is not an instruction with the right number of operands")
	}
	switch op {
	case ir.OpPhi:
		return v.phi(x, args)
	case ir.OpDebugRecord:
		return v.exist(x, args)
	}
	if err := v.operands(x, op, args); err != nil {
		return err
	}
	switch {
	case op == ir.OpCall:
		return v.call(x, args)
	case op.IsTerminator():
		return v.terminator(x, op, args)
	case op.IsPad():
		return v.pad(x, op, args)
	case op >= ir.OpAlloca && op <= ir.OpAtomicRMW:
		return v.memory(x, op, args)
	}
	return v.computation(x, op, args)
}

func hasArity(op ir.Op, n int) bool {
	switch op {
	case ir.OpPhi, ir.OpLandingPad, ir.OpDebugRecord:
		return true
	case ir.OpFence, ir.OpUnreachable:
		return n == 0
	case ir.OpRet, ir.OpBr, ir.OpAlloca:
		return n <= 1
	case ir.OpCall, ir.OpInvoke, ir.OpCallBr, ir.OpSwitch, ir.OpGEP, ir.OpCatchPad, ir.OpCleanupPad:
		return n >= 1
	case ir.OpStore, ir.OpAtomicRMW, ir.OpICmp, ir.OpFCmp, ir.OpExtractElement:
		return n == 2
	case ir.OpExtractValue:
		return n >= 2
	case ir.OpCmpXchg, ir.OpSelect, ir.OpInsertElement, ir.OpShuffleVector:
		return n == 3
	case ir.OpInsertValue:
		return n >= 3
	}
	if op.IsBinary() {
		return n == 2
	}
	return n == 1
}

// fail returns an error whose sentence has x for its subject. Values and blocks among args are named.
func (v *Verifier) fail(x ir.Value, format string, args ...any) error {
	f := v.f
	subject := "this " + f.Op(x).String()
	if name := v.describe(x); f.Op(x).IsConstant() {
		subject = "the constant " + name
	} else if strings.HasPrefix(name, "%") && f.Type(x) != ir.Void {
		subject = f.Op(x).String() + " " + name
	}
	return v.failAt(f.Pos(x), "%s "+format, append([]any{subject}, args...)...)
}

func (v *Verifier) failAt(pos diag.Pos, format string, args ...any) error {
	for i, arg := range args {
		switch arg := arg.(type) {
		case ir.Value:
			args[i] = v.describe(arg)
		case ir.Block:
			args[i] = v.f.DescribeBlock(arg)
		}
	}
	return diag.Errorf(pos, "in function %s: %s", v.f.Global.Ref, diag.Printable(fmt.Sprintf(format, args...)))
}

// describe cuts short the spelling of a large constant.
func (v *Verifier) describe(x ir.Value) string {
	const longest = 100
	text := v.f.Describe(x)
	if len(text) > longest && !v.f.Op(x).IsLocal() {
		return text[:longest] + "..."
	}
	return text
}

// needs reports that an operand of x has the wrong kind of type.
func (v *Verifier) needs(x ir.Value, what string, operand ir.Value) error {
	return v.fail(x, "needs %s, but %v has type '%s'", what, operand, v.f.Type(operand))
}

// hasType checks an operand that must be of one type.
func (v *Verifier) hasType(x, operand ir.Value, want *ir.Type) error {
	if v.f.Type(operand) != want {
		return v.needs(x, "'"+want.String()+"'", operand)
	}
	return nil
}

// gives checks the type of x itself.
func (v *Verifier) gives(x ir.Value, want *ir.Type) error {
	if typ := v.f.Type(x); typ != want {
		return v.fail(x, "has type '%s', but its operands give '%s'", typ, want)
	}
	return nil
}
