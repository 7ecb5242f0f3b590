package normalize_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/normalize"
)

func TestConditionSinksToItsBranch(t *testing.T) {
	f := irtest.Parse(t, `
define i1 @f(PTR %p, PTR %q) gc "statepoint-example" {
entry:
  %once = icmp eq PTR %p, %q
  %twice = icmp eq PTR %p, null
  call void @collect()
  br i1 %once, label %next, label %exit
next:
  %same = phi i1 [ %twice, %entry ]
  br i1 %same, label %exit, label %next2
next2:
  br label %exit
exit:
  ret i1 %twice
}`)
	normalize.FoldSingleEntryPhis(f.Func.Func)
	normalize.SinkBranchConditions(f.Func, f.Found)
	f.Expect("%twice = icmp", "@collect", "%once = icmp", "next:\nbr i1 %twice")
}

func TestEachInvokeGetsAPadOfItsOwn(t *testing.T) {
	f := irtest.Parse(t, `
define i64 @f() gc "statepoint-example" personality ptr @personality {
entry:
  invoke void @collect() to label %second unwind label %pad
second:
  invoke void @collect() to label %done unwind label %pad
pad:
  %which = phi i64 [ 1, %entry ], [ 2, %second ]
  landingpad token cleanup
  ret i64 %which
done:
  ret i64 0
}`)
	normalize.IsolateInvokes(f.Func.Func, f.Found.Sites)
	f.ExpectCount("landingpad", 2)
	for _, site := range f.Found.Sites {
		if preds := f.Preds(f.Targets(site)[1]); len(preds) != 1 {
			t.Errorf("a pad has %d predecessors in:\n%s", len(preds), f.Text())
		}
	}
}
