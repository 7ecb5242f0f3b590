package passes_test

import (
	"fmt"
	"log"

	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/constant"
	"github.com/llir/llvm/ir/types"

	"github.com/rs4gc/rs4gc/passes"
	"github.com/rs4gc/rs4gc/ssa"
)

const source = `
declare void @poll()

define i64 @walk(ptr addrspace(1) %node) gc "statepoint-example" {
  %field = getelementptr i8, ptr addrspace(1) %node, i64 8
  call void @poll()
  %value = load i64, ptr addrspace(1) %field
  ret i64 %value
}`

func ExampleAnalyze() {
	m, err := ssa.Parse("in.ll", source)
	if err != nil {
		log.Fatal(err)
	}
	fn, err := m.Func("walk")
	if err != nil {
		log.Fatal(err)
	}
	a, err := passes.Analyze(fn, passes.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, site := range a.Safepoints() {
		for _, v := range a.Live().At(site) {
			base, ok := a.PointerToBase().Of(v)
			fmt.Println(v.Name(), base.Name(), ok)
		}
	}
	// Output:
	// node node true
	// field node true
}

// A compiler that builds its module with llir gets its own values back.
func ExampleAnalyze_llir() {
	module := ir.NewModule()
	poll := module.NewFunc("poll", types.Void)
	object := ir.NewParam("", &types.PointerType{ElemType: types.I64, AddrSpace: 1})
	read := module.NewFunc("read", types.I64, object)
	read.GC = "statepoint-example"
	entry := read.NewBlock("")
	field := entry.NewGetElementPtr(types.I64, object, constant.NewInt(types.I64, 1))
	call := entry.NewCall(poll)
	entry.NewRet(entry.NewLoad(types.I64, field))

	m, err := ssa.FromLLIR(module)
	if err != nil {
		log.Fatal(err)
	}
	for fn := range m.Funcs() {
		a, err := passes.Analyze(fn, passes.Options{})
		if err != nil {
			log.Fatal(err)
		}
		site := a.Safepoints()[0]
		derived := a.Live().At(site)[1]
		base, _ := a.PointerToBase().Of(derived)
		fmt.Println(site.LLIR() == call, derived.LLIR() == field, base.LLIR() == object)
	}
	// Output: true true true
}
