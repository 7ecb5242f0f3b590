package liveness_test

import (
	"fmt"
	"log"

	"github.com/rs4gc/rs4gc/liveness"
	"github.com/rs4gc/rs4gc/ssa"
)

// This finds the floating-point values that each block needs.
func ExampleOf() {
	m, err := ssa.Parse("in.ll", `
define double @scale(double %x, double %by, i1 %wanted) {
entry:
  br i1 %wanted, label %multiply, label %keep
multiply:
  %product = fmul double %x, %by
  ret double %product
keep:
  ret double %x
}`)
	if err != nil {
		log.Fatal(err)
	}
	for fn := range m.Funcs() {
		live := liveness.Of(fn, func(v ssa.Value) bool { return v.Type() == "double" })
		for block := range fn.Blocks() {
			for _, v := range live.LiveIn(block) {
				fmt.Println(block.Name(), v.Name())
			}
		}
	}
	// Output:
	// entry x
	// entry by
	// multiply x
	// multiply by
	// keep x
}
