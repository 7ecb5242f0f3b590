package ssa_test

import (
	"fmt"
	"log"
	"slices"

	"gonum.org/v1/gonum/graph/flow"

	"github.com/rs4gc/rs4gc/ssa"
)

const absolute = `
define i32 @abs(i32 %n) {
entry:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %negate, label %done
negate:
  %0 = sub i32 0, %n
  br label %done
done:
  %result = phi i32 [ %n, %entry ], [ %0, %negate ]
  ret i32 %result
}`

func Example() {
	m, err := ssa.Parse("abs.ll", absolute)
	if err != nil {
		log.Fatal(err)
	}
	for fn := range m.Funcs() {
		for block := range fn.Blocks() {
			for instr := range block.Instrs() {
				if instr.Type() != "void" {
					fmt.Println(fn.Name(), block.Name(), instr.Name(), instr.Type())
				}
			}
		}
	}
	// Output:
	// abs entry negative i1
	// abs negate 0 i32
	// abs done result i32
}

func ExampleFunc_CFG() {
	m, err := ssa.Parse("abs.ll", absolute)
	if err != nil {
		log.Fatal(err)
	}
	fn, err := m.Func("abs")
	if err != nil {
		log.Fatal(err)
	}
	blocks := slices.Collect(fn.Blocks())
	tree := flow.Dominators(blocks[0], fn.CFG())
	for _, block := range blocks[1:] {
		fmt.Println(tree.DominatorOf(block.ID()).(ssa.Block).Name(), "dominates", block.Name())
	}
	// Output:
	// entry dominates negate
	// entry dominates done
}
