package safepoints_test

import (
	"slices"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

const pollInLoop = `define void @f(PTR %a, PTR %b, i1 %c) gc "statepoint-example" {
entry:
  %early = getelementptr i8, PTR %a, i64 8
  call void @use(PTR %early)
  br label %loop
loop:
  %again = getelementptr i8, PTR %a, i64 16
  br i1 %c, label %poll, label %exit
poll:
  %new = call PTR @make() [ "deopt"(PTR %b) ]
  call void @use(PTR %new)
  br label %loop
exit:
  call void @use(PTR %again)
  ret void
}`

func TestSurveyLeavesOutLeaves(t *testing.T) {
	f := irtest.Parse(t, pollInLoop)
	if got := f.Names(f.Found.Sites); got != "new" {
		t.Errorf("the sites are %q", got)
	}
}

func TestDeoptOperandsAreLive(t *testing.T) {
	f := irtest.Parse(t, pollInLoop)
	live := slices.Sorted(slices.Values(safepoints.Live(f.Func, f.Found.Sites)[0]))
	if got := f.Names(live); got != "a b" {
		t.Errorf("the live set is %q", got)
	}
}

func TestErasTellWhichUsesFollowACollection(t *testing.T) {
	f := irtest.Parse(t, pollInLoop)
	epochs := safepoints.NewEpochs(f.Func.Func, f.Found.Sites)
	var crossing []ir.Value
	for user := range f.AllInstrs() {
		for i, v := range f.Args(user) {
			if f.IsGCPointer(v) && epochs.Crossed(ir.Use{User: user, Index: int32(i)}) != 0 {
				crossing = append(crossing, user)
			}
		}
	}
	if got := f.Names(crossing); got != "again new" {
		t.Errorf("the users after a collection are %q", got)
	}
}

func TestTimelineSeesCollectionsAroundALoop(t *testing.T) {
	f := irtest.Parse(t, pollInLoop)
	timeline := safepoints.NewTimeline(f.Func.Func, f.Found)
	_, exit := f.Lookup("exit")
	if !timeline.CollectionFollows(f.Value("new")) || timeline.CollectionFollows(f.First(exit)) {
		t.Error("a collection follows the poll, and none the exit")
	}
}
