package rs4gc_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc"
)

// compile translates a function of x in a tiny postfix language of lists.
// Cells live in address space 1, and @cons may collect.
func compile(program string) *ir.Module {
	module := ir.NewModule()
	cell := &types.StructType{}
	list := &types.PointerType{ElemType: module.NewTypeDef("cell", cell), AddrSpace: 1}
	cell.Fields = []types.Type{list, list}
	cons := module.NewFunc("cons", list, ir.NewParam("", list), ir.NewParam("", list))

	x := ir.NewParam("x", list)
	function := module.NewFunc("program", list, x)
	function.GC = "tiny-lisp"
	block := function.NewBlock("")

	var stack []value.Value
	for word := range strings.FieldsSeq(program) {
		switch top := len(stack) - 1; word {
		case "x":
			stack = append(stack, x)
		case "nil":
			stack = append(stack, constant.NewNull(list))
		case "cons":
			stack = append(stack[:top-1], block.NewCall(cons, stack[top-1], stack[top]))
		case "rest":
			field := block.NewGetElementPtr(cell, stack[top], constant.NewInt(types.I32, 0), constant.NewInt(types.I32, 1))
			stack[top] = block.NewLoad(list, field)
		}
	}
	block.NewRet(stack[0])
	return module
}

// A tiny compiler builds a managed function with llir. The first cons may move x,
// which the second still needs, so x is relocated.
func ExampleRewriteModule() {
	module := compile("x x rest nil cons cons")
	options := rs4gc.Options{Collectors: map[string][]uint32{"tiny-lisp": {1}}}
	result, err := rs4gc.RewriteModule(context.Background(), module, options)
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(string(result.Text)) {
		if _, live, found := strings.Cut(line, `"gc-live"`); found {
			fmt.Print("statepoint keeps ", strings.Replace(live, " ]", "", 1))
		}
	}
	// Output:
	// statepoint keeps (ptr addrspace(1) %x, ptr addrspace(1) %2)
	// statepoint keeps (ptr addrspace(1) %x.relocated, ptr addrspace(1) %3)
}
