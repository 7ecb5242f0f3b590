// Package deadcode removes what cannot run, and what nothing needs.
//
// Dead code must go before the rewrite: dominance means nothing in it, and a
// call left there would not be a statepoint. One walk from the entry cuts each
// block short where it cannot go on and folds its branch; the blocks that the
// walk does not reach are then deleted.
package deadcode

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type remover struct {
	f       *ir.Func
	changed bool
	reached dense.Set[ir.Block]
	stack   []ir.Block
	// orphans have lost a use, and go if it was their last.
	orphans []ir.Value
	// unlike has, for a phi, the index of an input that differed from its first.
	unlike dense.Table[ir.Value, int32]
	// stockAttrs has the attributes that intrinsics have whatever their declarations say.
	stockAttrs map[*ir.Global]*ir.Attrs
	// isAsynchronous is known for module.
	module         *ir.Module
	isAsynchronous bool
}

// RemoveAll repeats Remove until a second run would find nothing to fold.
func RemoveAll(f *ir.Func) {
	const mostSweeps = 32 // each is linear, and a long chain of conditions could need one for each link
	for range mostSweeps {
		changed := Remove(f)
		if !changed {
			return
		}
	}
}

// Remove reports whether it changed anything.
func Remove(f *ir.Func) bool {
	r := ir.Scratch[remover](f)
	r.f = f
	r.changed, r.orphans, r.stack = false, r.orphans[:0], append(r.stack[:0], f.Entry())
	r.reached.Reset(2 * f.NumBlocks()) // an invoke may get a new successor
	r.reached.Add(f.Entry())
	r.unlike.Reset(0)
	for len(r.stack) > 0 {
		b := dense.Pop(&r.stack)
		r.cutAtDeadEnd(b)
		r.foldTerminator(b)
		for _, succ := range f.Succs(b) {
			if r.reached.Add(succ) {
				r.stack = append(r.stack, succ)
			}
		}
	}
	r.removeUnreached()
	f.ApplyReplacements()
	r.removeOrphans()
	return r.changed
}

func (r *remover) cutAtDeadEnd(b ir.Block) {
	f := r.f
	for v := f.First(b); v != 0; v = f.Next(v) {
		switch op := f.Op(v); {
		case op == ir.OpStore && f.Flags(v)&ir.Volatile == 0 && r.isNoAddress(f.Arg(v, 1)),
			(op == ir.OpCall || op == ir.OpInvoke) && r.isNoAddress(f.Callee(v)),
			op == ir.OpCall && f.Intrinsic(v) == ir.Assume && (r.isFalse(f.Arg(v, 0)) || f.Op(f.Resolve(f.Arg(v, 0))).IsUndefined()):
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
		case op == ir.OpCall && gc.PromisesJump(f, v):
			r.returnAfterTailCall(v)
		case op == ir.OpInvoke:
			r.simplifyInvoke(v)
			return
		}
	}
}

func (r *remover) isFalse(v ir.Value) bool { return r.f.IsZero(r.f.Resolve(v)) }

// isNoAddress reports whether calling or storing through v is undefined.
func (r *remover) isNoAddress(v ir.Value) bool {
	f := r.f
	v = f.Resolve(v)
	if f.Op(v) == ir.OpNull || f.Op(v) == ir.OpZero {
		return f.Type(v).Space == 0 && !allowsNull(f.Global.FnAttrs)
	}
	return f.Op(v).IsUndefined()
}

func allowsNull(function *ir.Attrs) bool {
	return slices.ContainsFunc(function.List(), func(attr ir.Attr) bool {
		return attr.Has(ir.NullPointerIsValid) && (attr == "null_pointer_is_valid" || attr.Value() == "true")
	})
}

func (r *remover) neverReturns(call ir.Value) bool {
	if r.f.Intrinsic(call) == ir.Guard {
		return r.isFalse(r.f.Arg(call, 0))
	}
	return r.callHas(call, ir.NoReturn) && r.f.Flags(call)&ir.MustTail == 0
}

// callHas is Func.CallHas with the stock attributes of intrinsics added.
func (r *remover) callHas(call ir.Value, traits ir.Traits) bool {
	if r.f.CallHas(call, traits) {
		return true
	}
	callee := r.f.CalledFunction(call)
	if callee == nil || callee.Intrinsic != ir.OtherIntrinsic {
		return false
	}
	attrs, known := r.stockAttrs[callee]
	if !known {
		if r.stockAttrs == nil {
			r.stockAttrs = map[*ir.Global]*ir.Attrs{}
		}
		stock, _ := facts.LookupIntrinsic(callee.Name)
		attrs = r.f.Module.Attrs.Of(ir.SplitAttrs(stock.FnAttrs)...)
		r.stockAttrs[callee] = attrs
	}
	return attrs.Has(traits)
}

// makeUnreachable replaces first and all that follows it in its block.
func (r *remover) makeUnreachable(first ir.Value) {
	f, b := r.f, r.f.BlockOf(first)
	end := f.NewValue(ir.OpUnreachable, ir.Void)
	f.CopyLocation(end, first)
	r.removeEdgesFrom(b)
	for v, next := first, ir.Value(0); v != 0; v = next {
		next = f.Next(v)
		f.Discard(v)
	}
	f.Append(end, b)
	r.changed = true
}

func (r *remover) removeEdgesFrom(b ir.Block) {
	for _, succ := range r.f.Succs(b) {
		r.removeIncoming(succ, b)
	}
}

// removeIncoming takes one edge out of the phis of b, and folds those that are left with one value.
func (r *remover) removeIncoming(b, pred ir.Block) {
	f := r.f
	for phi := range f.Phis(b) {
		last := len(f.Args(phi)) - 1
		f.SwapIncoming(phi, slices.Index(f.Targets(phi), pred), last)
		f.TruncateEntries(phi, last)
		if !r.stillDiffers(phi) {
			f.FoldIfTrivial(phi)
		}
	}
}

// stillDiffers looks for an input unlike the first, from where it last found one,
// so that a wide phi is not searched from its start for each edge that it loses.
func (r *remover) stillDiffers(phi ir.Value) bool {
	f, inputs := r.f, r.f.Args(phi)
	for i := min(int(r.unlike.Get(phi)), len(inputs)-1); i >= 0 && i < len(inputs); i++ {
		if first, input := f.Resolve(inputs[0]), f.Resolve(inputs[i]); first != phi && input != phi && !f.Same(first, input) {
			r.unlike.Set(phi, int32(i))
			return true
		}
	}
	r.unlike.Set(phi, 0)
	return false
}

func (r *remover) simplifyInvoke(invoke ir.Value) {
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
		r.changed = true
	}
	if !r.callHas(invoke, ir.NoUnwind) || catchesHardwareFaults(f.Global.Personality) || r.unwindsAnywhere() {
		return
	}
	normal, unwind := f.Targets(invoke)[0], f.Targets(invoke)[1]
	r.removeIncoming(unwind, b)
	f.Define(invoke, ir.OpCall, f.Type(invoke), f.Args(invoke)...)
	if weights := f.BranchWeights(invoke); len(weights) > 1 {
		f.SetBranchWeights(invoke, weights[0]+weights[1])
	}
	f.AppendJump(b, normal)
	r.changed, r.orphans = true, append(r.orphans, invoke)
}

// catchesHardwareFaults reports the personalities under which even a nounwind callee may unwind.
func catchesHardwareFaults(personality string) bool {
	return personality == "@__C_specific_handler" || strings.HasPrefix(personality, "@_except_handler")
}

// unwindsAnywhere reports whether the module has the flag "eh-asynch", under which any instruction may.
func (r *remover) unwindsAnywhere() bool {
	if m := r.f.Module; m != r.module {
		asynchronousFlag := regexp.MustCompile(`!"eh-asynch"\s*,\s*i\d+\s+(?:-?0*[1-9]|true)`)
		r.module, r.isAsynchronous = m, slices.ContainsFunc(m.Trailer, asynchronousFlag.MatchString)
	}
	return r.isAsynchronous
}

func (r *remover) removeUnreached() {
	f := r.f
	for b, next := f.Entry(), ir.Block(0); b != 0; b = next {
		next = f.NextBlock(b)
		if r.reached.Has(b) || f.IsAddressed(b) && f.Op(f.First(b)) == ir.OpUnreachable {
			continue
		}
		r.removeEdgesFrom(b)
		for v := range f.Instrs(b) {
			f.Discard(v)
		}
		if f.IsAddressed(b) { // some other function or variable may name it
			f.Append(f.NewValue(ir.OpUnreachable, ir.Void), b)
		} else {
			f.RemoveBlock(b)
		}
		r.changed = true
	}
}

// removeOrphans deletes the unused orphans that have no effect, and in turn their operands.
func (r *remover) removeOrphans() {
	f := r.f
	if len(r.orphans) == 0 {
		return
	}
	useCounts := f.UseCounts()
	for len(r.orphans) > 0 {
		v := dense.Pop(&r.orphans)
		if !f.Op(v).IsInstruction() || useCounts[v] > 0 || hasEffect(f, v) {
			continue
		}
		for _, arg := range f.Args(v) {
			useCounts[arg]--
			r.orphans = append(r.orphans, arg)
		}
		f.Discard(v)
	}
	f.ApplyReplacements()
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
