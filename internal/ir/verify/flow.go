package verify

// The rules of blocks, terminators and phis.

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type blockFacts struct {
	// leader is the first instruction that is neither a phi nor a debug record.
	leader ir.Value
	// entrance caches soleEntrance.
	entrance ir.Block
	// While a phi is checked: the edges from this block that it has yet to name, and the value it gave for them.
	unmatched int32
	incoming  ir.Value
}

// layout checks what must hold before predecessors and dominators can be found.
func (v *Verifier) layout() error {
	f := v.f
	if f.Entry() == 0 {
		return v.failAt(f.Global.Pos, "the body has no blocks")
	}
	v.blocks = dense.Zeroed(v.blocks, f.NumBlocks())
	for b := f.Entry(); b != 0; b = f.NextBlock(b) {
		last := f.Last(b)
		if !f.Op(last).IsTerminator() {
			return v.failAt(f.BlockPos(b), "%v does not end in a terminator; add ret, br or unreachable", b)
		}
		if !hasTargets(f, last) {
			return v.fail(last, "has the wrong number of destinations")
		}
		for _, target := range f.Targets(last) {
			if !f.IsPlaced(target) {
				return v.fail(last, "leads to a block that is not in the function")
			}
			if target == f.Entry() {
				return v.fail(last, "leads to the entry block, which must have no predecessors; put a new block before it")
			}
		}
		v.blocks[b].leader = f.FirstNonPhi(b)
	}
	return nil
}

func hasTargets(f *ir.Func, terminator ir.Value) bool {
	n, args := len(f.Targets(terminator)), len(f.Args(terminator))
	unwinds := 0
	if f.Flags(terminator)&ir.HasUnwind != 0 {
		unwinds = 1
	}
	switch f.Op(terminator) {
	case ir.OpBr:
		return n == args+1
	case ir.OpSwitch:
		return n == args
	case ir.OpIndirectBr:
		return true
	case ir.OpInvoke:
		return n == 2
	case ir.OpCallBr:
		return n >= 1
	case ir.OpCatchSwitch:
		return n > unwinds
	case ir.OpCatchRet:
		return n == 1
	case ir.OpCleanupRet:
		return n <= 1
	}
	return n == 0
}

func (v *Verifier) terminator(x ir.Value, op ir.Op, args []ir.Value) error {
	f := v.f
	if f.Next(x) != 0 {
		return v.fail(x, "is a terminator in the middle of %v", v.block)
	}
	if err := v.edges(x, op); err != nil {
		return err
	}
	switch op {
	case ir.OpRet:
		returned, want := ir.Void, f.Global.ValueType.Result
		if len(args) == 1 {
			returned = f.Type(args[0])
		}
		if returned != want {
			return v.fail(x, "returns '%s', but the function returns '%s'", returned, want)
		}
	case ir.OpBr:
		if len(args) == 1 {
			return v.hasType(x, args[0], ir.I1)
		}
	case ir.OpSwitch:
		return v.switchCases(x, args)
	case ir.OpIndirectBr:
		return v.isAddress(x, args[0])
	case ir.OpInvoke, ir.OpCallBr:
		return v.call(x, args)
	case ir.OpCatchSwitch:
		return v.pad(x, op, args)
	case ir.OpResume:
		return v.handles(x, f.Type(args[0]))
	case ir.OpCatchRet:
		return v.isPad(x, args[0], ir.OpCatchPad)
	case ir.OpCleanupRet:
		return v.isPad(x, args[0], ir.OpCleanupPad)
	}
	return nil
}

type switchCase struct {
	number int64
	value  ir.Value
}

func (v *Verifier) switchCases(x ir.Value, args []ir.Value) error {
	f := v.f
	typ := f.Type(args[0])
	if typ.Kind != ir.IntKind {
		return v.needs(x, "an integer", args[0])
	}
	v.cases = dense.Reserve(v.cases[:0], len(args))
	for _, value := range args[1:] {
		if err := v.hasType(x, value, typ); err != nil {
			return err
		}
		if number, ok := f.IntValue(value); ok {
			v.cases = append(v.cases, switchCase{number, value})
		} else if !isInteger(f.Op(value)) {
			return v.fail(x, "has the case %v, which is not a constant integer", value)
		}
	}
	slices.SortFunc(v.cases, func(a, b switchCase) int { return cmp.Compare(a.number, b.number) })
	for i := 1; i < len(v.cases); i++ {
		if v.cases[i-1].number == v.cases[i].number {
			return v.fail(x, "has the case %v twice", v.cases[i].value)
		}
	}
	return nil
}

// isInteger reports whether a constant of integer type may be a number. LLVM folds expressions as it reads them.
func isInteger(op ir.Op) bool { return op == ir.OpInt || op == ir.OpZero || op == ir.OpConstExpr }

func (v *Verifier) phi(x ir.Value, args []ir.Value) error {
	f := v.f
	typ, from := f.Type(x), f.Targets(x)
	switch prev := f.Prev(x); {
	case prev != 0 && f.Op(prev) != ir.OpPhi:
		return v.fail(x, "follows an instruction that is not a phi; phis must be grouped at the top of %v", v.block)
	case typ == ir.Token || typ == ir.Void || typ == ir.Metadata:
		return v.fail(x, "cannot have type '%s'", typ)
	case len(from) != len(args):
		return v.fail(x, "has unequal numbers of values and blocks")
	}
	if err := v.phiEdges(x, args, from); err != nil {
		return err
	}
	for i, arg := range args {
		op := f.Op(arg)
		switch {
		case isPlain(op):
		case !op.IsInstruction():
			if err := v.nonInstruction(x, arg); err != nil {
				return err
			}
		case f.BlockOf(arg) == 0:
			return v.missing(x)
		case op == ir.OpInvoke && f.BlockOf(arg) == from[i] && f.Targets(arg)[0] == v.block:
		case !v.availableIn(arg, from[i]) && f.IsReachable(from[i]):
			return v.fail(x, "takes %v from %v, but it does not dominate that edge", arg, from[i])
		}
		if f.Type(arg) != typ {
			return v.hasType(x, arg, typ)
		}
	}
	return nil
}

// phiEdges checks that a phi has one entry for each edge into its block.
func (v *Verifier) phiEdges(x ir.Value, args []ir.Value, from []ir.Block) error {
	f := v.f
	preds := f.Preds(v.block)
	for _, pred := range preds {
		v.blocks[pred].unmatched++
		v.blocks[pred].incoming = 0
	}
	for i, b := range from {
		facts := &v.blocks[b]
		switch {
		case facts.unmatched == 0 && slices.Contains(preds, b):
			return v.fail(x, "has more entries for %v than there are edges from it", b)
		case facts.unmatched == 0:
			return v.fail(x, "has an entry for %v, which is not a predecessor of %v", b, v.block)
		case facts.incoming != 0 && differ(f, facts.incoming, args[i]):
			return v.fail(x, "takes both %v and %v from %v", facts.incoming, args[i], b)
		}
		facts.unmatched--
		facts.incoming = args[i]
	}
	if len(from) < len(preds) {
		i := slices.IndexFunc(preds, func(pred ir.Block) bool { return v.blocks[pred].unmatched > 0 })
		return v.fail(x, "needs an entry for each edge from %v", preds[i])
	}
	return nil
}

// differ reports whether two values surely differ. Most constants have several spellings.
func differ(f *ir.Func, a, b ir.Value) bool {
	if a == b || !f.Op(a).IsConstant() || !f.Op(b).IsConstant() {
		return a != b
	}
	isExact := func(x ir.Value) bool {
		_, isNumber := f.IntValue(x)
		return isNumber || f.Op(x) == ir.OpGlobal || f.Op(x) == ir.OpNull
	}
	return isExact(a) && isExact(b) && !f.Same(a, b)
}
