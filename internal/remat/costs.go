package remat

import (
	"fmt"
	"slices"

	"github.com/rs4gc/rs4gc/internal/facts"
	"github.com/rs4gc/rs4gc/internal/ssa"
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
func (c Costs) Of(f *ssa.Func, v ssa.Value) int {
	switch op := f.Op(v); {
	case op == ssa.OpGEP && hasVariableIndex(f, v):
		return c.VariableGEP
	case op == ssa.OpGEP || op == ssa.OpSelect || op.IsBinary():
		return c.ConstantGEP
	}
	return 0
}

func hasVariableIndex(f *ssa.Func, step ssa.Value) bool {
	return slices.ContainsFunc(f.Args(step)[1:], func(index ssa.Value) bool { return f.Op(index) != ssa.OpInt })
}

// llvmCost is LLVM's price for one step of a chain. Except on AArch64, a constant offset folds into its user.
func llvmCost(f *ssa.Func, step ssa.Value, arch facts.Arch) (cost int) {
	if arch == facts.AArch64 && f.ExprOp(step) == ssa.OpGEP {
		cost++
	}
	if hasVariableIndex(f, step) {
		cost += 2
	}
	return cost
}
