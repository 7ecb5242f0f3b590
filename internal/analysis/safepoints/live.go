package safepoints

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A holder is the working memory of Live.
type holder struct {
	held liveness.Sets
	pool dense.Arena[ir.Value]
}

// Live finds the GC pointers that are live across each site. Deopt operands count as used after the call.
func Live(f *gc.Func, sites []ir.Value) liveness.Sets { return LiveWithBases(f, sites, nil, nil) }

// LiveWithBases is Live, where the bases of the pointers in earlier sets count as used after the call too.
func LiveWithBases(f *gc.Func, sites []ir.Value, earlier liveness.Sets, baseOf func(ir.Value) ir.Value) liveness.Sets {
	h := ir.Scratch[holder](f.Func)
	h.pool.Reset()
	h.held = dense.Zeroed(h.held, len(sites))
	for i, site := range sites {
		deopt, _ := f.Bundle(site, "deopt")
		if earlier == nil {
			h.held[i] = deopt
			continue
		}
		h.held[i] = h.pool.Make(len(deopt) + len(earlier[i]))
		copy(h.held[i], deopt)
		for j, v := range earlier[i] {
			h.held[i][len(deopt)+j] = baseOf(v)
		}
	}
	return liveness.Of(f.Func).At(f.Func, liveness.Query{Sites: sites, Tracks: f.IsGCPointer, Held: h.held})
}

// A Crossing is a value that is still needed after a call.
type Crossing struct{ Value, Call ir.Value }

// Crossings returns each tracked value that is needed after one of a query's sites, with the first such site.
func Crossings(f *ir.Func, query liveness.Query) (crossings []Crossing) {
	if len(query.Sites) == 0 {
		return nil
	}
	query.AfterOnly = true
	var found dense.Set[ir.Value]
	found.Reset(f.NumValues())
	for i, set := range liveness.Of(f).At(f, query) {
		for _, v := range set {
			if found.Add(v) {
				crossings = append(crossings, Crossing{v, query.Sites[i]})
			}
		}
	}
	return crossings
}

// CrossingValues returns the tracked values that are needed after some site.
func CrossingValues(f *ir.Func, sites []ir.Value, tracks func(ir.Value) bool) (values []ir.Value) {
	for _, crossing := range Crossings(f, liveness.Query{Sites: sites, Tracks: tracks}) {
		values = append(values, crossing.Value)
	}
	return values
}

// TraceBack visits once each pointer whose base will be asked for, given those that
// cross a safepoint, and then whatever the visits return.
func (s *Survey) TraceBack(f *ir.Func, crossing []ir.Value, visit func(ir.Value) []ir.Value) {
	stack := slices.Clone(crossing)
	for _, call := range slices.Concat(s.Sites, s.BaseQueries) {
		stack = append(stack, f.Args(call)...)
	}
	for _, b := range f.Blocks() { // a comparison may yet sink below a safepoint
		if branch := f.Last(b); f.Op(branch) == ir.OpBr && len(f.Args(branch)) > 0 {
			if condition := f.Arg(branch, 0); f.Op(condition) == ir.OpICmp && f.Next(condition) != branch {
				stack = append(stack, f.Args(condition)...)
			}
		}
	}
	var seen dense.Set[ir.Value]
	seen.Reset(f.NumValues())
	for len(stack) > 0 {
		v := dense.Pop(&stack)
		if len(f.Type(v).PointerSpaces()) > 0 && seen.Add(v) {
			stack = append(stack, visit(v)...)
		}
	}
}
