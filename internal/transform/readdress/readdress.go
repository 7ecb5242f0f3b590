// Package readdress repairs stale addresses by rematerialization. Just before each use that
// relies on one, it computes the address again from the GC pointer that it was taken from.
// That pointer is then live up to there, so the later phases relocate it like any other.
//
// Nothing else changes: a hash or a difference of the old address keeps its value.
// A phi cannot be computed again, so merges.go first gives each a formula. Nor can a load, so variables.go first puts variables in SSA form.
package readdress

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
)

// A Repair is a stale use that now has a fresh operand.
type Repair struct {
	addresses.StaleUse
	// Stale is the operand that it had.
	Stale ir.Value
}

type repairer struct {
	f    *gc.Func
	flow *addresses.Flow
	// needed has the addresses from which the stale operands are computed, in reverse postorder.
	needed []ir.Value
	// isLost has those that are no pure function of GC pointers and of values that do not move.
	isLost   dense.Set[ir.Value]
	formulas map[ir.Value]formula
	trails   dense.Table[ir.Value, trail]
	pointer  *ir.Type // of the objects of all formulas

	// fresh has the copies that are good in the stretch at hand.
	fresh   map[ir.Value]ir.Value
	stretch stretch
	// budget is the number of copies that may still be made, as many uses may share a long computation.
	budget int
}

// A stretch is a part of a block that holds no collection.
type stretch struct {
	block ir.Block
	epoch safepoints.Epoch
}

// Uses repairs as many of the stale uses as it can, and returns those. It leaves the flow out of date.
func Uses(f *gc.Func, flow *addresses.Flow, stale []addresses.StaleUse) (repairs []Repair) {
	const leastBudget, budgetPerValue = 1 << 16, 16
	r := &repairer{f: f, flow: flow, formulas: map[ir.Value]formula{}, fresh: map[ir.Value]ir.Value{}, budget: leastBudget + budgetPerValue*f.NumValues()}
	firstAdded := ir.Value(f.NumValues())
	byUser := map[ir.Value][]addresses.StaleUse{}
	for _, use := range stale {
		if use.Index != addresses.FromSlot && use.Remedy != addresses.Impossible && f.CanPrecede(use.User) {
			byUser[use.User] = append(byUser[use.User], use)
		}
	}
	if len(byUser) == 0 {
		return nil
	}
	if variables := flow.Variables(); len(variables) > 0 {
		forwardVariables(f, variables)
		flow.Retrace()
	}
	var operands []ir.Value
	for _, use := range stale {
		if len(byUser[use.User]) > 0 && use.Index != addresses.FromSlot && flow.Moves(f.Arg(use.User, int(use.Index))) {
			operands = append(operands, f.Arg(use.User, int(use.Index)))
		}
	}
	r.findNeeded(operands)
	r.findFormulas()
	r.findLost()
	r.layTrails()
	for user := range f.AllInstrs() {
		uses := byUser[user]
		// Half a repair would set a fresh address against a stale one.
		isHalfLost := slices.ContainsFunc(uses, func(use addresses.StaleUse) bool {
			return use.Reliance == addresses.Compared && r.isLost.Has(f.Arg(user, int(use.Index)))
		})
		for _, use := range uses {
			if old := f.Arg(user, int(use.Index)); !r.isLost.Has(old) && !isHalfLost && r.budget > 0 {
				if flow.Moves(old) { // a variable may have held an address only at other times
					f.SetArg(user, int(use.Index), r.recompute(old, use.Use))
				}
				repairs = append(repairs, Repair{use, old})
			}
		}
	}
	r.removeUnused(firstAdded)
	return repairs
}

// movingOperands returns the operands from which v inherits an address.
func (r *repairer) movingOperands(v ir.Value) (operands []ir.Value) {
	first, end := r.flow.Carriers(v)
	for _, operand := range r.f.Args(v)[first:end] {
		if r.flow.Moves(operand) {
			operands = append(operands, operand)
		}
	}
	return operands
}

func (r *repairer) findNeeded(stack []ir.Value) {
	f := r.f
	var isNeeded dense.Set[ir.Value]
	isNeeded.Reset(f.NumValues())
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		if isNeeded.Add(v) {
			stack = append(stack, r.movingOperands(v)...)
		}
	}
	r.needed = slices.DeleteFunc(slices.Clone(f.Params), func(param ir.Value) bool { return !isNeeded.Has(param) })
	for _, b := range f.ReversePostorder() {
		for v := range f.Instrs(b) {
			if isNeeded.Has(v) {
				r.needed = append(r.needed, v)
			}
		}
	}
}

// findLost needs one pass, since a phi has a formula only if all that feeds it has.
func (r *repairer) findLost() {
	f := r.f
	r.isLost.Reset(f.NumValues())
	for _, v := range r.needed {
		var isLost bool
		switch op := f.Op(v); {
		case op == ir.OpPhi:
			isLost = r.formulas[v].fit == none
		case op == ir.OpParam || op == ir.OpLoad || op == ir.OpAtomicRMW || op == ir.OpCmpXchg || f.HoldsGCPointer(v) || op.IsCall() && !addresses.IsPure(f.Func, v) && !r.repeats(v):
			isLost = true
		default:
			isLost = slices.ContainsFunc(r.movingOperands(v), r.isLost.Has) || slices.ContainsFunc(f.Args(v), f.IsGCAggregate)
		}
		if isLost {
			r.isLost.Add(v)
		}
	}
}

// repeats reports whether v is a call that returns its one address unchanged.
func (r *repairer) repeats(v ir.Value) bool {
	kind, _ := provenance.FlowOf(r.f.Func, v)
	return kind == provenance.Repeats && len(r.movingOperands(v)) == 1
}

// recompute returns the value that an address would have if it were computed just before a use.
func (r *repairer) recompute(address ir.Value, use ir.Use) ir.Value {
	if here := (stretch{r.f.BlockOf(use.User), r.flow.Epochs().At(use)}); here != r.stretch {
		r.stretch, r.fresh = here, map[ir.Value]ir.Value{}
	}
	for stack := []ir.Value{address}; len(stack) > 0; {
		v := stack[len(stack)-1]
		var waiting []ir.Value
		if r.f.Op(v) != ir.OpPhi {
			waiting = slices.DeleteFunc(r.movingOperands(v), func(operand ir.Value) bool { return r.fresh[operand] != 0 })
		}
		if len(waiting) > 0 {
			stack = append(stack, waiting...)
			continue
		}
		dense.Pop(&stack)
		if r.fresh[v] == 0 {
			r.fresh[v] = r.copyOf(v, use.User)
		}
	}
	return r.fresh[address]
}

// copyOf computes v before an instruction, from fresh operands.
func (r *repairer) copyOf(v, before ir.Value) ir.Value {
	f := r.f
	r.budget--
	if r.repeats(v) {
		return r.fresh[r.movingOperands(v)[0]]
	}
	var copied ir.Value
	if f.Op(v) == ir.OpPhi {
		copied = r.rebuild(v, before)
	} else {
		copied = f.Clone(v)
		for i, end := r.flow.Carriers(v); i < end; i++ {
			if operand := f.Arg(v, i); r.flow.Moves(operand) {
				f.SetArg(copied, i, r.fresh[operand])
			}
		}
		f.CopyLocation(copied, before)
		f.SetPos(copied, f.Pos(v))
		f.InsertBefore(copied, before)
	}
	f.NameAfter(copied, v, ".repaired", "")
	return copied
}

// removeUnused takes away the parts of trails that no formula needs, and the computations that only stale uses did.
func (r *repairer) removeUnused(firstAdded ir.Value) {
	f, sweep := r.f, deadcode.NewSweep(r.f.Func)
	for _, v := range r.needed {
		if !r.isLost.Has(v) && !f.Op(v).IsCall() && !r.flow.IsConversion(v) { // messages name the conversions
			sweep.Optional.Add(v)
		}
	}
	for v := firstAdded; int(v) < f.NumValues(); v++ {
		if f.Op(v).IsInstruction() {
			sweep.Optional.Add(v)
		}
	}
	sweep.Mark(f.Args)
	sweep.Finish()
}
