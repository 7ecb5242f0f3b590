package liveness_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/liveness"
	"github.com/rs4gc/rs4gc/ssa"
)

func names(set []ssa.Value) string {
	var list []string
	for _, v := range set {
		list = append(list, v.Name())
	}
	return strings.Join(list, " ")
}

// The loop is long enough that some sets are kept and others are walked to.
func TestEveryInstruction(t *testing.T) {
	const length = 100
	source := "define i32 @f(i32 %start, i32 %step, i1 %again) {\nentry:\n br label %loop\nloop:\n"
	source += fmt.Sprintf(" %%v0 = phi i32 [ %%start, %%entry ], [ %%v%d, %%loop ], [ 0, %%dead ]\n", length)
	want := []string{"start step again", "step again v0"}
	for i := range length {
		source += fmt.Sprintf(" %%v%d = add i32 %%v%d, %%step\n", i+1, i)
		want = append(want, fmt.Sprintf("step again v%d", i))
	}
	source += " br i1 %again, label %loop, label %done\ndone:\n ret i32 %step\ndead:\n br label %loop\n}"
	want = append(want, fmt.Sprintf("step again v%d", length), "step", "")

	var fns [2]*ssa.Func
	for i := range fns {
		m, err := ssa.Parse("in.ll", source)
		if err != nil {
			t.Fatal(err)
		}
		fns[i] = slices.Collect(m.Funcs())[0]
	}
	live, ofOther := liveness.Of(fns[0], nil), liveness.Of(fns[1], nil)
	var got, liveIns []string
	for block := range fns[0].Blocks() {
		liveIns = append(liveIns, names(live.LiveIn(block)))
		for instr := range block.Instrs() {
			got = append(got, names(live.At(instr)))
			if len(ofOther.At(instr))+len(ofOther.LiveIn(block)) > 0 {
				t.Fatal("the sets of another function answer for this one")
			}
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if want := []string{"start step again", "step again", "step", ""}; !slices.Equal(liveIns, want) {
		t.Errorf("the live-ins are %q, want %q", liveIns, want)
	}
	if len(live.At(ssa.Value{}))+len(live.LiveIn(ssa.Block{})) > 0 {
		t.Error("a zero handle has a set")
	}
}
