package statepoint_test

import (
	"testing"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// sameRoots lists one pointer at each site, and may give each a region.
type sameRoots struct {
	pointer ir.Value
	region  []ir.Value
}

func (r sameRoots) Listed(int) []ir.Value           { return []ir.Value{r.pointer} }
func (sameRoots) BaseOf(_ int, v ir.Value) ir.Value { return v }
func (sameRoots) Version() gc.RecordVersion         { return gc.PlainRegions }
func (r sameRoots) AppendRegions(record []ir.Value, _ int) ([]ir.Value, int) {
	return append(record, r.region...), min(len(r.region), 1)
}

func insert(t *testing.T, hasRegion bool) *irtest.Func {
	f := irtest.Parse(t, `define PTR @f(PTR %a) gc "statepoint-example" {
  %s = alloca PTR
  %r = call PTR @make() "statepoint-id"="7" [ "deopt"(i32 5) ]
  ret PTR %r
}`)
	roots := sameRoots{pointer: f.Value("a")}
	if hasRegion {
		roots.region = []ir.Value{f.Value("s"), f.Index(1<<8 | 8), f.Int(ir.I64, 1)}
	}
	if _, err := statepoint.Insert(f.Func, f.Found.Sites, roots, nil); err != nil {
		t.Fatal(err)
	}
	return f
}

func TestACallGetsAResultAndRelocates(t *testing.T) {
	insert(t, false).Expect("statepoint.p0(i64 7,", `[ "deopt"(i32 5), "gc-live"(PTR %a) ]`, "%r1 = call", "%a.relocated =", "ret PTR %r1")
}

func TestAFrameRecordKeepsTheCallsOwnIDAndState(t *testing.T) {
	insert(t, true).Expect("statepoint.p0(i64 8246992961297317889,", `"deopt"(i64 7, i32 1, ptr %s, i32 264, i64 1, i32 5)`)
}
