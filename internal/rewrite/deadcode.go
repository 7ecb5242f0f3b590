package rewrite

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// Dead code must go before the rewrite: dominance means nothing in it, and a
// call left there would not be a statepoint. One walk from the entry cuts each
// block short where it cannot go on and folds its branch; the blocks that the
// walk does not reach are then deleted.

type deadCode struct {
	changed bool
	reached dense.Set[ir.Block]
	stack   []ir.Block
	// orphans have lost a use, and go if it was their last.
	orphans []ir.Value
	// unlike has, for a phi, the index of an input that differed from its first.
	unlike dense.Table[ir.Value, int32]
	// stockAttrs has the attributes that intrinsics have whatever their declarations say.
	stockAttrs map[*ir.Global]*ir.Attrs
}

// RemoveDeadCode is the first step of Rewrite alone, for a pass that must see
// the control flow that the rewrite will. It reports whether f changed.
func (r *Rewriter) RemoveDeadCode(f *ir.Func) bool {
	r.f = f
	r.replace.Reset()
	return r.removeDeadCode()
}

// removeDeadCode reports whether it changed anything.
func (r *Rewriter) removeDeadCode() bool {
	f, d := r.f, &r.dead
	d.changed, d.orphans, d.stack = false, d.orphans[:0], append(d.stack[:0], f.Entry())
	d.reached.Reset(2 * f.NumBlocks()) // an invoke may get a new successor
	d.reached.Add(f.Entry())
	d.unlike.Reset(0)
	for len(d.stack) > 0 {
		b := dense.Pop(&d.stack)
		r.cutAtDeadEnd(b)
		r.foldTerminator(b)
		for _, succ := range f.Succs(b) {
			if d.reached.Add(succ) {
				d.stack = append(d.stack, succ)
			}
		}
	}
	r.removeUnreached()
	r.replace.Apply(f)
	r.removeOrphans()
	return d.changed
}

func (r *Rewriter) cutAtDeadEnd(b ir.Block) {
	f := r.f
	for v := f.First(b); v != 0; v = f.Next(v) {
		switch op := f.Op(v); {
		case op == ir.OpStore && f.Flags(v)&ir.Volatile == 0 && r.isNoAddress(f.Arg(v, 1)),
			(op == ir.OpCall || op == ir.OpInvoke) && r.isNoAddress(f.Callee(v)),
			op == ir.OpCall && f.Intrinsic(v) == ir.Assume && (r.isFalse(f.Arg(v, 0)) || f.Op(r.replace.Resolve(f.Arg(v, 0))).IsUndefined()):
			r.makeUnreachable(v)
			return
		case op == ir.OpCall && r.neverReturns(v):
			next := f.Next(v)
			for f.Op(next) == ir.OpDebugRecord {
				next = f.Next(next)
			}
			if f.Op(next) != ir.OpUnreachable {
				r.makeUnreachable(next)
			}
			return
		case op == ir.OpInvoke:
			r.simplifyInvoke(v)
			return
		}
	}
}

func (r *Rewriter) isFalse(v ir.Value) bool { return r.f.IsZero(r.replace.Resolve(v)) }

// isNoAddress reports whether calling or storing through v is undefined.
func (r *Rewriter) isNoAddress(v ir.Value) bool {
	f := r.f
	if v = r.replace.Resolve(v); f.Op(v) == ir.OpNull || f.Op(v) == ir.OpZero {
		return f.Type(v).Space == 0 && !f.Global.FnAttrs.Has(ir.NullPointerIsValid)
	}
	return f.Op(v).IsUndefined()
}

func (r *Rewriter) neverReturns(call ir.Value) bool {
	if r.f.Intrinsic(call) == ir.Guard {
		return r.isFalse(r.f.Arg(call, 0))
	}
	return r.callHas(call, ir.NoReturn) && r.f.Flags(call)&ir.MustTail == 0
}

// callHas is Func.CallHas with the stock attributes of intrinsics added.
func (r *Rewriter) callHas(call ir.Value, traits ir.Traits) bool {
	if r.f.CallHas(call, traits) {
		return true
	}
	callee := r.f.CalledFunction(call)
	if callee == nil || callee.Intrinsic != ir.OtherIntrinsic {
		return false
	}
	attrs, known := r.dead.stockAttrs[callee]
	if !known {
		if r.dead.stockAttrs == nil {
			r.dead.stockAttrs = map[*ir.Global]*ir.Attrs{}
		}
		stock, _ := facts.LookupIntrinsic(callee.Name)
		attrs = r.f.Module.Attrs.Of(ir.SplitAttrs(stock.FnAttrs)...)
		r.dead.stockAttrs[callee] = attrs
	}
	return attrs.Has(traits)
}

// makeUnreachable replaces first and all that follows it in its block.
func (r *Rewriter) makeUnreachable(first ir.Value) {
	f, b := r.f, r.f.BlockOf(first)
	end := f.NewValue(ir.OpUnreachable, ir.Void)
	f.CopyLocation(end, first)
	r.removeEdgesFrom(b)
	for v, next := first, ir.Value(0); v != 0; v = next {
		next = f.Next(v)
		r.discard(v)
	}
	f.Append(end, b)
	r.dead.changed = true
}

func (r *Rewriter) removeEdgesFrom(b ir.Block) {
	for _, succ := range r.f.Succs(b) {
		r.removeIncoming(succ, b)
	}
}

// removeIncoming takes one edge out of the phis of b, and folds those that are left with one value.
func (r *Rewriter) removeIncoming(b, pred ir.Block) {
	f := r.f
	for phi := range f.Phis(b) {
		last := len(f.Args(phi)) - 1
		f.SwapIncoming(phi, slices.Index(f.Targets(phi), pred), last)
		f.TruncateEntries(phi, last)
		if r.stillDiffers(phi) {
			continue
		}
		if only, isTrivial := r.onlyInput(phi); isTrivial {
			r.replaceAndRemove(phi, only)
		}
	}
}

// stillDiffers looks for an input unlike the first, from where it last found one,
// so that a wide phi is not searched from its start for each edge that it loses.
func (r *Rewriter) stillDiffers(phi ir.Value) bool {
	f, inputs := r.f, r.f.Args(phi)
	for i := min(int(r.dead.unlike.Get(phi)), len(inputs)-1); i >= 0 && i < len(inputs); i++ {
		if first, input := r.replace.Resolve(inputs[0]), r.replace.Resolve(inputs[i]); first != phi && input != phi && !f.Same(first, input) {
			r.dead.unlike.Set(phi, int32(i))
			return true
		}
	}
	r.dead.unlike.Set(phi, 0)
	return false
}

// onlyInput returns the one value other than itself that phi takes, or phi if there is none.
func (r *Rewriter) onlyInput(phi ir.Value) (only ir.Value, isTrivial bool) {
	only = phi
	for _, input := range r.f.Args(phi) {
		if input = r.replace.Resolve(input); only == phi {
			only = input
		} else if input != phi && !r.f.Same(input, only) {
			return 0, false
		}
	}
	return only, true
}

func (r *Rewriter) simplifyInvoke(invoke ir.Value) {
	f, b := r.f, r.f.BlockOf(invoke)
	if f.Intrinsic(invoke) == ir.GCStatepoint { // relocates hang on both its edges
		return
	}
	if normal := f.Targets(invoke)[0]; r.callHas(invoke, ir.NoReturn) && f.Op(f.First(normal)) != ir.OpUnreachable {
		r.removeIncoming(normal, b)
		deadEnd := f.NewBlock()
		f.NameBlockAfter(deadEnd, normal, ".unreachable")
		f.PlaceBlock(deadEnd, normal, f.Pos(invoke))
		f.Append(f.NewValue(ir.OpUnreachable, ir.Void), deadEnd)
		f.SetTarget(invoke, 0, deadEnd)
		r.dead.changed = true
	}
	if !r.callHas(invoke, ir.NoUnwind) || catchesHardwareFaults(f.Global.Personality) {
		return
	}
	normal, unwind := f.Targets(invoke)[0], f.Targets(invoke)[1]
	r.removeIncoming(unwind, b)
	f.Define(invoke, ir.OpCall, f.Type(invoke), f.Args(invoke)...)
	if weights := f.BranchWeights(invoke); len(weights) > 1 {
		f.SetBranchWeights(invoke, weights[0]+weights[1])
	}
	f.AppendJump(b, normal)
	r.dead.changed, r.dead.orphans = true, append(r.dead.orphans, invoke)
}

// catchesHardwareFaults reports the personalities under which even a nounwind callee may unwind.
func catchesHardwareFaults(personality string) bool {
	return personality == "@__C_specific_handler" || strings.HasPrefix(personality, "@_except_handler")
}

func (r *Rewriter) removeUnreached() {
	f := r.f
	for b, next := f.Entry(), ir.Block(0); b != 0; b = next {
		if next = f.NextBlock(b); r.dead.reached.Has(b) || f.IsAddressed(b) && f.Op(f.First(b)) == ir.OpUnreachable {
			continue
		}
		r.removeEdgesFrom(b)
		for v := range f.Instrs(b) {
			r.discard(v)
		}
		if f.IsAddressed(b) { // some other function or variable may name it
			f.Append(f.NewValue(ir.OpUnreachable, ir.Void), b)
		} else {
			f.RemoveBlock(b)
		}
		r.dead.changed = true
	}
}

// removeOrphans deletes the unused orphans that have no effect, and in turn their operands.
func (r *Rewriter) removeOrphans() {
	f, d := r.f, &r.dead
	if len(d.orphans) == 0 {
		return
	}
	useCounts := r.countUses()
	for len(d.orphans) > 0 {
		v := dense.Pop(&d.orphans)
		if !f.Op(v).IsInstruction() || useCounts[v] > 0 || hasEffect(f, v) {
			continue
		}
		for _, arg := range f.Args(v) {
			useCounts[arg]--
			d.orphans = append(d.orphans, arg)
		}
		r.discard(v)
	}
	r.replace.Apply(f)
}

func hasEffect(f *ir.Func, v ir.Value) bool {
	switch op := f.Op(v); op {
	case ir.OpLoad:
		return f.Flags(v)&ir.Volatile != 0 || f.Flags(v)&ir.Atomic != 0 && !strings.HasSuffix(f.Ordering(v), "unordered")
	case ir.OpCall:
		callee := f.CalledFunction(v)
		onlyReads := writesNothing(f.Call(v).FnAttrs) || callee != nil && writesNothing(callee.FnAttrs)
		return !onlyReads || !f.CallHas(v, ir.NoUnwind) || !f.CallHas(v, ir.WillReturn) || len(f.Call(v).Bundles) > 0
	case ir.OpStore, ir.OpFence, ir.OpCmpXchg, ir.OpAtomicRMW, ir.OpVAArg:
		return true
	default:
		return op.IsTerminator() || op.IsPad()
	}
}

func writesNothing(attrs *ir.Attrs) bool {
	return slices.ContainsFunc(attrs.List(), func(attr ir.Attr) bool {
		return attr == "readnone" || attr == "readonly" || attr.Key() == "memory" && !strings.Contains(attr.Value(), "write")
	})
}
