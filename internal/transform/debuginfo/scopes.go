package debuginfo

import (
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A position numbers the instructions in reverse postorder. A record has that of the next true instruction.
type position int32

// An extent is a range of positions, both ends included.
type extent struct{ first, last position }

// A nodeID stands for a reference to a node. Zero is none.
type nodeID int32

// An instance is one copy of a scope or of a variable. Inlining makes several.
type instance struct{ node, inlinedAt nodeID }

// scopes finds the extent of each scope: a range that covers the instructions in it, and in the scopes within it.
// Optimized code may have thousands of inlined variables for one pointer. Their extents keep them from being followed to the function's end.
type scopes struct {
	m *ir.Module
	// list has each scope after its parent. The first stands for whatever is outside all.
	list    []scope
	numbers map[instance]int32
	missing []instance
	// spelled has the nodes that have no number. Their ids are negative.
	spelled    []string
	spelledIDs map[string]nodeID
	// recent is the location that was last noted, since neighbours often share one.
	recent       string
	recentScope  instance
	recentNumber int32
}

type scope struct {
	extent
	parent int32
}

func (s *scopes) reset(m *ir.Module) {
	*s = scopes{m: m, list: append(s.list[:0], scope{}), numbers: emptied(s.numbers), missing: s.missing, spelledIDs: emptied(s.spelledIDs)}
	s.numbers[instance{}] = 0
}

// emptied keeps a map's memory unless there is much, which each small function would pay to clear.
func emptied[K comparable, V any](m map[K]V) map[K]V {
	if m == nil || len(m) > 1<<10 {
		return map[K]V{}
	}
	clear(m)
	return m
}

func (s *scopes) idOf(ref string) nodeID {
	if ref == "" {
		return 0
	}
	if number, isNumbered := numberOf(ref); isNumbered && number < math.MaxInt32 {
		return nodeID(number + 1)
	}
	if s.spelledIDs[ref] == 0 {
		s.spelled = append(s.spelled, ref)
		s.spelledIDs[ref] = nodeID(-len(s.spelled))
	}
	return s.spelledIDs[ref]
}

func (s *scopes) nodeOf(id nodeID) node {
	switch {
	case id < 0:
		return nodeOf(s.m, s.spelled[-id-1])
	case id > 0:
		return parseNode(s.m.Nodes.Text(uint32(id - 1)))
	}
	return node{}
}

func (s *scopes) scopeAt(location node) instance {
	return instance{s.idOf(location.field("scope:")), s.idOf(location.field("inlinedAt:"))}
}

// note takes the locations in the order of their positions, and returns the scope of each.
func (s *scopes) note(location string, at position) instance {
	if location != s.recent {
		s.recent = location
		if scope := s.scopeAt(nodeOf(s.m, location)); scope != s.recentScope {
			s.recentScope, s.recentNumber = scope, s.add(scope, at)
		}
	}
	s.list[s.recentNumber].last = at
	return s.recentScope
}

func (s *scopes) add(key instance, at position) int32 {
	s.missing = s.missing[:0]
	number, isKnown := s.numbers[key]
	for !isKnown && len(s.missing) < deepest {
		s.missing = append(s.missing, key)
		if n := s.nodeOf(key.node); n.kind == "DILexicalBlock" || n.kind == "DILexicalBlockFile" {
			key.node = s.idOf(n.field("scope:"))
		} else {
			key = s.scopeAt(s.nodeOf(key.inlinedAt))
		}
		number, isKnown = s.numbers[key]
	}
	for _, key := range slices.Backward(s.missing) {
		s.list = append(s.list, scope{extent{at, at}, number})
		number = int32(len(s.list) - 1)
		s.numbers[key] = number
	}
	return number
}

// finish lets each scope cover those within it, and the function's own cover all.
func (s *scopes) finish(all extent) {
	for i := len(s.list) - 1; i >= 0; i-- {
		if child := &s.list[i]; child.parent == 0 {
			child.extent = all
		} else {
			s.list[child.parent].last = max(s.list[child.parent].last, child.last)
		}
	}
}

func (s *scopes) extentOf(variable instance) extent {
	return s.list[s.numbers[instance{s.idOf(s.nodeOf(variable.node).field("scope:")), variable.inlinedAt}]].extent
}
