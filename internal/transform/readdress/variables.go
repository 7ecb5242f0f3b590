package readdress

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// forwardVariables gives the users of each variable's loads the value that was stored.
// The loads and stores stay, so that a debugger and the other phases still find them.
func forwardVariables(f *gc.Func, slots []ir.Value) {
	repair := ssarepair.Start(f.Func)
	variables, loaded := map[ir.Value]ir.Value{}, map[ir.Value]ir.Value{}
	for _, slot := range slots {
		variables[slot] = repair.CopyOf(f.Zero(f.ElemType(slot)), slot)
		repair.Declare(variables[slot])
	}
	for _, v := range slices.Collect(f.AllInstrs()) {
		switch op := f.Op(v); {
		case op == ir.OpLoad && variables[f.Arg(v, 0)] != 0:
			loaded[v] = repair.CopyOf(variables[f.Arg(v, 0)], v)
		case op == ir.OpStore && variables[f.Arg(v, 1)] != 0:
			repair.Redefine(variables[f.Arg(v, 1)], repair.CopyOf(f.Arg(v, 0), v))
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
}
