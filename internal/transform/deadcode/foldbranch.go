package deadcode

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// foldTerminator simplifies a branch or switch whose outcome is known, or that has needless cases.
func (r *remover) foldTerminator(b ir.Block) {
	f := r.f
	terminator := f.Last(b)
	switch targets := f.Targets(terminator); f.Op(terminator) {
	case ir.OpBr:
		if len(targets) == 1 {
			return
		}
		if targets[0] == targets[1] {
			r.jumpInstead(terminator, targets[0])
		} else if n, isKnown := f.IntValue(f.Resolve(f.Arg(terminator, 0))); isKnown {
			r.jumpInstead(terminator, targets[1+n]) // true is -1
		}
	case ir.OpSwitch:
		r.foldSwitch(terminator)
	case ir.OpIndirectBr:
		r.foldIndirectBranch(terminator)
	}
}

func (r *remover) foldIndirectBranch(branch ir.Value) {
	f := r.f
	address := f.Resolve(f.Arg(branch, 0))
	if f.Op(address) != ir.OpOtherConst {
		return
	}
	label, isOurs := strings.CutPrefix(f.Literal(address), "blockaddress("+f.Global.Ref+", %")
	if !isOurs {
		return
	}
	if _, destination := f.Lookup(ir.Unquote(strings.TrimSuffix(label, ")"))); slices.Contains(f.Targets(branch), destination) {
		r.jumpInstead(branch, destination)
	}
}

// jumpInstead replaces a terminator with a jump to one of its destinations.
func (r *remover) jumpInstead(terminator ir.Value, destination ir.Block) {
	f, b := r.f, r.f.BlockOf(terminator)
	keptOne := false
	for _, succ := range f.Targets(terminator) {
		if succ == destination && !keptOne {
			keptOne = true
		} else {
			r.removeIncoming(succ, b)
		}
	}
	r.changed, r.orphans = true, append(r.orphans, f.Resolve(f.Arg(terminator, 0)))
	f.KeepAttachments(terminator, func(kind string) bool {
		return kind == "dbg" || f.Op(terminator) == ir.OpBr && (kind == "llvm.loop" || kind == "annotation")
	})
	f.Define(terminator, ir.OpBr, ir.Void)
	f.SetTargets(terminator, destination)
}

func (r *remover) foldSwitch(sw ir.Value) {
	f := r.f
	value := f.Resolve(f.Arg(sw, 0))
	if _, isKnown := f.IntValue(value); isKnown {
		taken := 1 + slices.IndexFunc(f.Args(sw)[1:], func(c ir.Value) bool { return f.Same(c, value) })
		r.jumpInstead(sw, f.Targets(sw)[taken])
		return
	}
	r.dropDefaultCases(sw)
	targets := f.Targets(sw)
	switch otherwise, cases := targets[0], targets[1:]; {
	case len(cases) == 0:
		r.jumpInstead(sw, otherwise)
	case f.Op(f.FirstNonPhi(otherwise)) == ir.OpUnreachable && !slices.ContainsFunc(cases, func(b ir.Block) bool { return b != cases[0] }):
		r.jumpInstead(sw, cases[0])
	case len(cases) == 1:
		condition := f.Emit(sw, ir.OpICmp, ir.I1, f.Args(sw)...)
		f.SetPredicate(condition, ir.EQ)
		f.SetName(condition, "cond")
		weights := f.BranchWeights(sw)
		f.KeepAttachments(sw, func(kind string) bool { return kind == "dbg" || kind == "make.implicit" })
		f.Define(sw, ir.OpBr, ir.Void, condition)
		f.SetTargets(sw, cases[0], otherwise)
		if len(weights) == 2 {
			f.SetBranchWeights(sw, weights[1], weights[0])
		}
		r.changed = true
	}
}

// dropDefaultCases removes the cases that go where the default goes. The last case takes the place of each.
func (r *remover) dropDefaultCases(sw ir.Value) {
	f := r.f
	otherwise := f.Targets(sw)[0]
	if !slices.Contains(f.Targets(sw)[1:], otherwise) {
		return
	}
	args, targets, weights := slices.Clone(f.Args(sw)), slices.Clone(f.Targets(sw)), f.BranchWeights(sw)
	hasWeights := len(weights) == len(targets)
	var moved []int
	end := len(targets)
	for i := 1; i < end; {
		if targets[i] != otherwise {
			i++
			continue
		}
		r.removeIncoming(otherwise, f.BlockOf(sw))
		end--
		args[i], targets[i], moved = args[end], targets[end], append(moved, i)
		if hasWeights {
			weights[0], weights[i] = weights[0]+weights[i], weights[end]
		}
	}
	for _, i := range moved {
		f.SetArg(sw, i, args[i])
		f.SetTarget(sw, i, targets[i])
	}
	f.TruncateEntries(sw, end)
	if hasWeights {
		f.SetBranchWeights(sw, weights[:end]...)
	}
	r.changed = true
}
