package readdress

import (
	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// forwardVariables gives the users of each variable that holds addresses the value that was stored, and reports whether there is one.
// The loads and stores stay, so that a debugger and the other phases still find them.
func forwardVariables(f *gc.Func, flow *addresses.Flow) bool {
	var repair *ssarepair.Repair
	variables, loaded := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	var accesses []ir.Value
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpLoad || f.Op(v) == ir.OpStore {
			accesses = append(accesses, v)
		}
		if f.Op(v).IsCall() && f.CallHas(v, ir.ReturnsTwice) { // no edge shows which store a second return sees
			return false
		}
	}
	for _, load := range accesses {
		slot := f.Arg(load, 0)
		if f.Op(load) != ir.OpLoad || !flow.Moves(load) || f.HoldsGCPointer(load) || !flow.Traits().IsVariable(slot) {
			continue
		}
		if repair == nil {
			repair = ssarepair.Start(f.Func)
		}
		if variables[slot] == 0 {
			variables[slot] = repair.CopyOf(f.Zero(f.Type(load)), slot)
			repair.Declare(variables[slot])
		}
	}
	if repair == nil {
		return false
	}
	for _, v := range accesses {
		switch variable := variables[f.Arg(v, len(f.Args(v))-1)]; {
		case variable == 0:
		case f.Op(v) == ir.OpLoad:
			loaded[v] = repair.CopyOf(variable, v)
		default:
			repair.Redefine(variable, repair.CopyOf(f.Arg(v, 0), v))
		}
	}
	for user := range f.AllInstrs() {
		for i, operand := range f.Args(user) {
			if loaded[operand] != 0 {
				f.SetArg(user, i, loaded[operand])
			}
		}
	}
	repair.Run()
	return true
}
