package rewrite_test

import (
	"slices"
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

func TestPhasesRunInOrderAndRecordWhatTheyMake(t *testing.T) {
	for _, roots := range []rewrite.Roots{rewrite.RelocateRoots, rewrite.FrameRoots} {
		f := irtest.Parse(t, `define PTR @f(PTR %a) gc "statepoint-example" {
  %d = getelementptr i8, PTR %a, i64 8
  call void @collect()
  ret PTR %d
}`)
		derived := f.Value("d")
		var phases []string
		options := rewrite.DefaultOptions()
		options.Roots, options.CheckPhases = roots, true
		options.Trace = func(point rewrite.TracePoint, a *rewrite.Analysis) {
			phases = append(phases, rewrite.PhaseNames[point])
			if returned := f.Arg(f.Last(f.Entry()), 0); point == rewrite.Finished && a.Decisions().Originals[returned] != derived {
				t.Errorf("with %s, %s does not stand for %%d", roots, f.Describe(returned))
			}
		}
		if _, err := rewrite.NewRewriter(f.Contract(), options).Rewrite(f.Func.Func, gc.Default); err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(phases, rewrite.PhaseNames[:]) {
			t.Errorf("with %s, the phases are %v", roots, phases)
		}
	}
}
