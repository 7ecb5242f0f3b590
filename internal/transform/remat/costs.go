package remat

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// Costs price one execution of each thing that the rewrite adds.
type Costs struct {
	// Relocate stands for a spill, a reload and the collector's visit to the slot.
	Relocate int
	// ConstantGEP stands for an addition, and VariableGEP for a multiplication and an addition.
	ConstantGEP, VariableGEP int
}

// MaxCost bounds each cost.
const MaxCost = 1000

// DefaultCosts prices a relocate at LLVM's threshold.
func DefaultCosts() Costs { return Costs{Relocate: DefaultThreshold, ConstantGEP: 1, VariableGEP: 2} }

// Validate says whether each cost is in range.
func (c Costs) Validate() error {
	if min(c.Relocate, c.ConstantGEP, c.VariableGEP) < 0 || max(c.Relocate, c.ConstantGEP, c.VariableGEP) > MaxCost {
		return fmt.Errorf("a cost must be between 0 and %d", MaxCost)
	}
	return nil
}

// Of prices an instruction that recomputes a pointer or its offset. Casts and phis are free.
func (c Costs) Of(f *ir.Func, v ir.Value) int {
	switch op := f.Op(v); {
	case op == ir.OpGEP && hasVariableIndex(f, v):
		return c.VariableGEP
	case op == ir.OpGEP || op == ir.OpSelect || op.IsBinary():
		return c.ConstantGEP
	}
	return 0
}

func hasVariableIndex(f *ir.Func, step ir.Value) bool {
	return slices.ContainsFunc(f.Args(step)[1:], func(index ir.Value) bool { return f.Op(index) != ir.OpInt })
}

// llvmCost is LLVM's price for one step of a chain. Except on AArch64, a constant offset folds into its user.
func llvmCost(f *ir.Func, step ir.Value, arch facts.Arch) (cost int) {
	if arch == facts.AArch64 && f.ExprOp(step) == ir.OpGEP {
		cost++
	}
	if hasVariableIndex(f, step) {
		cost += 2
	}
	return cost
}
