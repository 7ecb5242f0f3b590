package handle

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// LiveSets answers for any instruction. It keeps the sets of only some, and walks back from the next of those.
type LiveSets struct {
	fn       *Func
	tracked  []bool
	kept     map[ir.Value][]ir.Value
	analysis liveness.Analysis
}

// longestWalk is the most instructions between two whose sets are kept.
const longestWalk = 32

// NewLiveSets finds where the tracked values are live. Those that held gives for a call count as used after it.
func NewLiveSets(fn *Func, tracks func(ir.Value) bool, held map[ir.Value][]ir.Value) *LiveSets {
	f := fn.graph
	s := &LiveSets{fn: fn, tracked: make([]bool, f.NumValues()), kept: map[ir.Value][]ir.Value{}}
	for _, param := range f.Params {
		s.tracked[param] = tracks(param)
	}
	query := liveness.Query{Tracks: func(v ir.Value) bool { return s.tracked[v] }}
	walked := 0
	for v := range f.AllInstrs() {
		s.tracked[v] = f.Type(v) != ir.Void && tracks(v)
		walked++
		_, isHolder := held[v]
		if isHolder || f.Next(v) == 0 || walked >= longestWalk && f.Op(v) != ir.OpPhi {
			query.Sites, query.Held, walked = append(query.Sites, v), append(query.Held, held[v]), 0
		}
	}
	for i, set := range s.analysis.At(f, query) {
		s.kept[query.Sites[i]] = set
	}
	return s
}

// At returns the values that are live just before an instruction, or below all phis if it is one.
func (s *LiveSets) At(instr Value) []Value {
	f, at := s.fn.graph, s.fn.placeOf(instr)
	if !f.IsReachable(f.BlockOf(at)) {
		return nil
	}
	for f.Op(at) == ir.OpPhi {
		at = f.Next(at)
	}
	end := at
	for !s.isKept(end) {
		end = f.Next(end)
	}
	live := slices.Clone(s.kept[end])
	for v := at; v != end; v = f.Next(v) {
		for _, arg := range f.Args(v) {
			if s.tracked[arg] && f.Op(v) != ir.OpDebugRecord {
				live = append(live, arg)
			}
		}
	}
	for v := at; v != end; v = f.Next(v) {
		live = slices.DeleteFunc(live, func(other ir.Value) bool { return other == v })
	}
	return s.inSourceOrder(live)
}

func (s *LiveSets) isKept(v ir.Value) bool {
	_, isKept := s.kept[v]
	return isKept
}

// LiveIn returns the values that are live at the top of b, not counting its phis.
func (s *LiveSets) LiveIn(b Block) []Value {
	if b.fn != cmp.Or(s.fn.origin, s.fn) || !s.fn.graph.IsReachable(b.id) {
		return nil
	}
	return s.inSourceOrder(slices.Clone(s.analysis.LiveIn(b.id)))
}

func (s *LiveSets) inSourceOrder(set []ir.Value) (values []Value) {
	f := s.fn.graph
	slices.SortFunc(set, func(a, b ir.Value) int { return cmp.Or(cmp.Compare(f.Pos(a), f.Pos(b)), cmp.Compare(a, b)) })
	for _, v := range slices.Compact(set) {
		values = append(values, s.fn.Value(v))
	}
	return values
}
