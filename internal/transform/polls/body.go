package polls

// The poll function is checked and simplified once, so that each poll is a plain copy.

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// FunctionName is the name of the function whose body is a poll.
const FunctionName = "gc.safepoint_poll"

// Find returns the poll function of m. The error for a missing one points at user, which needs it.
func Find(m *ir.Module, user *ir.Global) (*ir.Global, error) {
	const ref, example = "@" + FunctionName, "define void @" + FunctionName + "() { ... }"
	switch g := m.Global(ref); {
	case g == nil:
		return nil, diag.Errorf(user.Pos, "in function %s: place-safepoints has no %s to inline; add '%s' to the module", user.Ref, ref, example)
	case g.Kind != ir.Function:
		return nil, diag.Errorf(g.Pos, "%s must be a function; write '%s'", ref, example)
	case g.ValueType != m.Types.Function(ir.Void, false):
		return nil, diag.Errorf(g.Pos, "%s has type '%s', but must take and return nothing; write '%s'", ref, g.ValueType, example)
	case !g.IsDefinedFunction():
		return nil, diag.Errorf(g.Pos, "%s is only declared, but place-safepoints inlines its body; write '%s'", ref, example)
	default:
		return g, nil
	}
}

// A Body is the poll function, ready for inlining.
type Body struct {
	f *ir.Func
	// order has the blocks as LLVM copies them, which shows in the numbers that make names unique.
	order   []ir.Block
	returns []ir.Block
	// slots are the allocas of fixed size, taken out of the entry block.
	slots      []ir.Value
	growsStack bool
	hasPads    bool
	// needsLocation says that copies must have a debug location in a function that has debug information.
	needsLocation bool
	// The names of copies, by id.
	valueNames, blockNames []string
}

// NewBody takes over the body of the poll function, which must be valid.
func NewBody(f *ir.Func) (*Body, error) {
	body := &Body{
		f: f, needsLocation: subprogram(f.Global) != "",
		valueNames: make([]string, f.NumValues()), blockNames: make([]string, f.NumBlocks()),
	}
	removeUnreachable(f)
	joinBlocks(f)
	var seen dense.Set[ir.Block]
	seen.Reset(f.NumBlocks())
	for stack := []ir.Block{f.Entry()}; len(stack) > 0; {
		b := dense.Pop(&stack)
		if seen.Add(b) {
			if err := body.addBlock(b); err != nil {
				return nil, err
			}
			stack = append(stack, f.Succs(b)...)
		}
	}
	if len(body.returns) == 0 {
		return nil, diag.Errorf(f.Global.Pos, "%s never returns, so no code after a poll could run; end it with 'ret void'", f.Global.Ref)
	}
	return body, nil
}

func (body *Body) addBlock(b ir.Block) error {
	f := body.f
	body.order, body.blockNames[b] = append(body.order, b), copyName(f.BlockName(b))
	for v := range f.Instrs(b) {
		if obstacle := obstacleToInlining(f, v); obstacle != "" {
			return diag.Errorf(f.Pos(v), "%s cannot be inlined, because it uses %s; move that into a function that it calls", f.Global.Ref, obstacle)
		}
		body.valueNames[v] = copyName(f.Name(v))
		f.SetAttachments(v, slices.DeleteFunc(slices.Clone(f.Attachments(v)), belongsToOneCopy)...)
		switch op, intrinsic := f.Op(v), f.Intrinsic(v); {
		case op == ir.OpDebugRecord || intrinsic == ir.DebugDeclare || intrinsic == ir.DebugValue:
			f.Remove(v)
		case op == ir.OpRet:
			body.returns = append(body.returns, b)
		case op == ir.OpLandingPad || op == ir.OpResume:
			body.hasPads = true
		case b == f.Entry() && isFixedAlloca(f, v):
			f.Unlink(v)
			body.slots = append(body.slots, v)
		case op == ir.OpAlloca:
			body.growsStack = true
		case op.IsCall():
			f.SetFlags(v, f.Flags(v)&^(ir.Tail|ir.MustTail))
			// LLVM's verifier wants a location on a call that could be inlined with debug information.
			if callee := f.CalledFunction(v); callee != nil && subprogram(callee) != "" {
				body.needsLocation = true
			}
		}
	}
	return nil
}

func copyName(name string) string {
	if name == "" {
		return ""
	}
	return name + ".i"
}

func obstacleToInlining(f *ir.Func, v ir.Value) string {
	switch op, intrinsic := f.Op(v), f.Intrinsic(v); {
	case op == ir.OpIndirectBr || op.IsPad() && op != ir.OpLandingPad:
		return op.String()
	case intrinsic == ir.LocalEscape || intrinsic == ir.Deoptimize || intrinsic == ir.GCRoot:
		return f.CalledFunction(v).Ref
	}
	return ""
}

// belongsToOneCopy reports whether metadata names a scope or an identity that copies cannot share.
func belongsToOneCopy(attachment ir.Attachment) bool {
	switch attachment.Kind {
	case "dbg", "DIAssignID", "llvm.loop", "llvm.access.group", "alias.scope", "noalias":
		return true
	}
	return false
}

func isFixedAlloca(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.OpAlloca && f.Flags(v)&ir.InAlloca == 0 && (len(f.Args(v)) == 0 || f.Op(f.Arg(v, 0)) == ir.OpInt)
}

// subprogram returns the node with a function's debug information, such as "!5", or "".
func subprogram(g *ir.Global) string {
	for _, text := range [...]string{g.Suffix, g.Linkage} { // a declaration has it in front
		if at := strings.LastIndex(text, "!dbg"); at >= 0 && !strings.Contains(text[at:], `"`) {
			node, _, _ := strings.Cut(strings.TrimSpace(text[at+len("!dbg"):]), " ")
			return node
		}
	}
	return ""
}

func removeUnreachable(f *ir.Func) {
	for _, b := range f.Postorder() {
		for phi := range f.Phis(b) {
			f.FilterIncoming(phi, func(i int) bool { return f.IsReachable(f.Targets(phi)[i]) })
		}
	}
	for _, b := range slices.DeleteFunc(slices.Clone(f.Blocks()), f.IsReachable) {
		f.RemoveBlock(b)
	}
}

// joinBlocks merges each block into its predecessor, if a plain jump from there is its only way in.
func joinBlocks(f *ir.Func) {
	joined := slices.DeleteFunc(slices.Clone(f.ReversePostorder()), func(b ir.Block) bool {
		preds := f.Preds(b)
		return len(preds) != 1 || f.Op(f.Last(preds[0])) != ir.OpBr || len(f.Succs(preds[0])) != 1
	})
	var into dense.Table[ir.Block, ir.Block]
	for _, b := range joined {
		pred := f.Preds(b)[0]
		if first := into.Get(pred); first != 0 {
			pred = first
		}
		into.Set(b, pred)
	}
	for _, b := range joined {
		for phi := range f.Phis(b) {
			f.Replace(phi, f.Arg(phi, 0))
		}
		f.Remove(f.Last(into.Get(b)))
		moveTail(f, f.First(b), into.Get(b))
		f.RemoveBlock(b)
	}
	f.ApplyReplacements()
	renameIncoming(f, &into)
}

// moveTail moves v, and all that follows it in its block, to the end of another block.
func moveTail(f *ir.Func, v ir.Value, to ir.Block) {
	for v != 0 {
		next := f.Next(v)
		f.Unlink(v)
		f.Append(v, to)
		v = next
	}
}

// renameIncoming tells the phis of f which block now holds the terminator of each block in moved.
func renameIncoming(f *ir.Func, moved *dense.Table[ir.Block, ir.Block]) {
	for _, b := range f.Blocks() {
		for phi := range f.Phis(b) {
			for i, from := range f.Targets(phi) {
				if to := moved.Get(from); to != 0 {
					f.SetTarget(phi, i, to)
				}
			}
		}
	}
}
