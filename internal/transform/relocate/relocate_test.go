package relocate_test

import (
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/relocate"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

func liveBases(f *irtest.Func) relocate.Roots {
	sites := f.Found.Sites
	live := safepoints.Live(f.Func, sites)
	pointerToBase := bases.NewFinder(f.Func, f.Found).Find(sites, live)
	return relocate.Roots{Live: pointerToBase.KeepLive(sites, live), Bases: pointerToBase}
}

func TestUsesSeeRelocatesAndPruningDropsTheRest(t *testing.T) {
	f := irtest.Parse(t, `declare void @take(PTR)
define PTR @f(PTR %a, PTR %argument) gc "statepoint-example" {
  call void @take(PTR %argument)
  ret PTR %a
}`)
	firstAdded := ir.Value(f.NumValues())
	inserted, err := statepoint.Insert(f.Func, f.Found.Sites, liveBases(f), nil)
	if err != nil {
		t.Fatal(err)
	}
	relocate.Repair(f.Func.Func, inserted, &recompute.Clones{}, false)
	f.Expect("%argument.relocated =", "ret PTR %a.relocated")
	relocate.Prune(f.Func.Func, inserted, nil, firstAdded)
	f.Expect(`"gc-live"(PTR %a)`)
	if inserted.Total != 1 {
		t.Errorf("%d relocates are counted", inserted.Total)
	}
}

func TestAUsedLandingPadIsRefused(t *testing.T) {
	f := irtest.Parse(t, `define void @f(PTR %a) gc "statepoint-example" personality ptr @personality {
  invoke void @collect() to label %done unwind label %pad
done:
  ret void
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @use(PTR %a)
  resume { ptr, i32 } %e
}`)
	roots := liveBases(f)
	if err := relocate.Check(f.Func.Func, f.Found.Sites, roots.Live, roots.Bases); err == nil || !strings.Contains(err.Error(), "--roots=frame") {
		t.Errorf("got %v", err)
	}
}
