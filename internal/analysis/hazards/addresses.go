package hazards

import (
	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// OfStaleAddresses warns once for each conversion whose result is relied on after a safepoint.
func OfStaleAddresses(f *gc.Func, stale []addresses.StaleUse) []*diag.Diagnostic {
	r, reported := &inspector{f: f}, map[ir.Value]bool{}
	for _, use := range stale {
		if reported[use.Conversion] {
			continue
		}
		reported[use.Conversion] = true
		r.warnAt(diag.StaleAddress, use.Safepoint, "%s holds an object's address, %s, and %s may move the object before that is %s; keep the GC pointer across the call and convert it afterwards",
			f.Describe(use.Conversion), route(f, use.Conversion), f.DescribeCall(use.Safepoint), use.Reliance)
		r.noteAt(f.Pos(use.Conversion), "the address is taken here")
		r.noteAt(f.Pos(use.User), "the stale address is %s here", use.Reliance)
	}
	return r.messages
}

// OfLostBases warns of those of the interior pointers that a safepoint takes for bases.
func OfLostBases(f *gc.Func, found *safepoints.Survey, interiors []addresses.LostBase) []*diag.Diagnostic {
	r := &inspector{f: f}
	for _, lost := range addresses.LostBases(f, found.Sites, interiors) {
		r.warnAt(diag.InteriorFromInteger, lost.Pointer, "%s may point into an object by way of an address %s, so %s takes it for the start of an object; derive it from the GC pointer with getelementptr",
			f.Describe(lost.Pointer), route(f, lost.Conversion), f.DescribeCall(lost.Safepoint))
		r.noteAt(f.Pos(lost.Conversion), "the address is taken here")
		r.noteAt(f.Pos(lost.Safepoint), "the collector is shown the pointer here")
	}
	return r.messages
}

func route(f *gc.Func, conversion ir.Value) string {
	if f.Op(conversion) == ir.OpLoad {
		return "loaded from where a GC pointer was stored"
	}
	return "from " + f.Op(conversion).String()
}
