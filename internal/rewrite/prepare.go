package rewrite

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// prepare returns the safepoints of the function, having put it in the form
// that the later steps need: every GC pointer that crosses a safepoint is a
// value of its own, and every invoke has successors of its own.
func (r *Rewriter) prepare() ([]ir.Value, error) {
	found := &r.found
	r.replace.Reset()
	r.provenance.forget()
	r.finder.reset(r)
	r.invokes.knowsJoins = false
	r.statepoints.intrinsics.startFunction()
	r.survey()
	// What has been rewritten before must stay exactly as it is.
	if isDone := len(found.statepoints) > 0 && len(found.sites)+len(found.baseQueries) == 0; !isDone && r.removeDeadCode() {
		r.result.Changed = true
		if r.survey(); len(found.sites)+len(found.statepoints) == 0 {
			r.finishDeadCode()
			r.survey()
		}
	}
	if len(found.sites)+len(found.baseQueries) == 0 {
		r.warnOfUnpromotedSlots()
		return nil, r.checkHazards()
	}
	r.result.Changed = true
	if err := r.checkCalls(found.sites); err != nil {
		return nil, err
	}
	r.foldSingleEntryPhis()
	r.promoteSlots()
	if err := r.splitAggregates(); err != nil {
		return nil, err
	}
	if err := r.checkHazards(); err != nil {
		return nil, err
	}
	r.sinkBranchConditions()
	r.splatGEPPointers()
	if err := r.lowerBaseQueries(); err != nil {
		return nil, err
	}
	if len(found.sites)+len(found.statepoints) == 0 {
		r.finishDeadCode()
	}
	r.isolateInvokes(found.sites)
	return found.sites, nil
}

// finishDeadCode leaves nothing for a second run to fold. That run would know a
// function with statepoints to be done, but not one without.
func (r *Rewriter) finishDeadCode() {
	const mostSweeps = 32 // each is linear, and a long chain of conditions could need one for each link
	for sweep := 0; sweep < mostSweeps && r.removeDeadCode(); sweep++ {
	}
}

// foldSingleEntryPhis spares the live sets a second name for one pointer.
func (r *Rewriter) foldSingleEntryPhis() {
	f := r.f
	for _, b := range f.Blocks() {
		if f.Op(f.First(b)) == ir.OpPhi && f.UniquePred(b) != 0 {
			r.foldPhis(b)
		}
	}
	r.replace.Apply(f)
}

// foldPhis replaces the phis of a block that has one predecessor.
func (r *Rewriter) foldPhis(b ir.Block) {
	for phi := range r.f.Phis(b) {
		r.replaceAndRemove(phi, r.f.Arg(phi, 0))
	}
}

// replaceAndRemove deletes v. Its uses go to replacement at the next r.replace.Apply.
func (r *Rewriter) replaceAndRemove(v, replacement ir.Value) {
	if replacement = r.replace.Resolve(replacement); replacement == v {
		replacement = r.f.Poison(r.f.Type(v))
	}
	r.replace.Add(v, replacement)
	r.f.Remove(v)
}

// discard deletes v. Any uses that remain, such as by debug records, become poison.
func (r *Rewriter) discard(v ir.Value) {
	switch typ := r.f.Type(v); typ {
	case ir.Void:
		r.f.Remove(v)
	case ir.Token:
		r.replaceAndRemove(v, r.f.Zero(typ))
	default:
		r.replaceAndRemove(v, r.f.Poison(typ))
	}
}

func (r *Rewriter) countUses() []int32 {
	f := r.f
	r.useCounts = dense.Zeroed(r.useCounts, f.NumValues())
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpDebugRecord {
			for _, arg := range f.Args(v) {
				r.useCounts[arg]++
			}
		}
	}
	return r.useCounts
}

// sinkBranchConditions moves a comparison down to its branch, below any
// safepoint, so that old and new copies of a pointer are not both kept in registers.
func (r *Rewriter) sinkBranchConditions() {
	f := r.f
	var useCounts []int32
	for _, b := range f.Blocks() {
		branch := f.Last(b)
		if f.Op(branch) != ir.OpBr || len(f.Args(branch)) == 0 {
			continue
		}
		condition := f.Arg(branch, 0)
		if f.Op(condition) != ir.OpICmp || f.Next(condition) == branch {
			continue
		}
		// On the way there may be a call or an edge that does not relocate the operands.
		if found := &r.found; r.isGCPointer(f.Arg(condition, 0)) &&
			(len(found.statepoints)+len(found.patchpoints) > 0 || found.hasPlainPads && f.BlockOf(condition) != b) {
			continue
		}
		if useCounts == nil {
			useCounts = r.countUses()
		}
		if useCounts[condition] == 1 {
			f.Unlink(condition)
			f.InsertBefore(condition, branch)
		}
	}
}

// splatGEPPointers gives each vector getelementptr a vector to start from, so that its base has its shape.
func (r *Rewriter) splatGEPPointers() {
	f := r.f
	for _, gep := range r.found.vectorGEPs {
		if f.Op(gep) == ir.OpGEP {
			f.SetArg(gep, 0, r.splat(f.Arg(gep, 0), f.Type(gep), gep))
		}
	}
}

func (r *Rewriter) splat(lane ir.Value, typ *ir.Type, before ir.Value) ir.Value {
	const longestLiteral = 1024
	f := r.f
	switch op := f.Op(lane); {
	case op == ir.OpNull:
		return f.Zero(typ)
	case op.IsUndefined():
		return f.Const(op, typ, f.Literal(lane))
	case op.IsConstant() && !typ.Scalable && typ.Len <= longestLiteral:
		spelled := typ.Elem.String() + " " + f.Literal(lane)
		return f.Const(ir.OpOtherConst, typ, "<"+strings.Repeat(spelled+", ", int(typ.Len)-1)+spelled+">")
	}
	first := f.Emit(before, ir.OpInsertElement, typ, f.Poison(typ), lane, f.Int(ir.I64, 0))
	f.SetName(first, ".splatinsert")
	all := f.Emit(before, ir.OpShuffleVector, typ, first, f.Poison(typ), f.Zero(f.Module.Types.ShapedLike(typ, ir.I32)))
	f.SetName(all, ".splat")
	r.provenance.forget()
	return all
}
