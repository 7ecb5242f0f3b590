package frame_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

func TestALinkedFrameHoldsArgumentsUnlessTheCalleeDoes(t *testing.T) {
	const managed, returns = ` gc "statepoint-example" `, "{ ret void }"
	for callee, wantsSlot := range map[string]bool{
		"define void @g(PTR %p)" + managed + returns:                                                                       false,
		"define linkonce_odr void @g(PTR %p)" + managed + returns:                                                          false,
		"declare void @g(PTR)" + managed:                                                                                   true,
		"define void @g(PTR %p) " + returns:                                                                                true,
		`define void @g(PTR %p) gc "shadow-stack" ` + returns:                                                              true,
		"define weak void @g(PTR %p)" + managed + returns:                                                                  true,
		"define available_externally void @g(PTR %p)" + managed + returns:                                                  true,
		"define void @g(...)" + managed + returns:                                                                          true,
		"define tailcc void @g(PTR %p)" + managed + returns:                                                                true,
		"define void @g(PTR %p)" + managed + "{ musttail call void @native(PTR %p)\nret void }\ndeclare void @native(PTR)": true,
	} {
		f := irtest.Parse(t, "define void @f(PTR %a)"+managed+"{ call void @g(PTR %a)\nret void }\n"+callee)
		_, operands := frame.Crossing(f.Func, f.Found.Sites, nil)
		request := frame.Request{Sites: f.Found.Sites, Bases: bases.NewFinder(f.Func, f.Found).FindOf(operands), HoldsArguments: true, IsLinked: true}
		lowered, err := frame.Lower(f.Func, request)
		if err != nil || (lowered.Words() > 0) != wantsSlot {
			t.Errorf("%s: want a slot: %v; the error is %v", callee, wantsSlot, err)
		}
	}
}
