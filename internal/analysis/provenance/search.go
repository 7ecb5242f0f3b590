package provenance

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A Search is a worklist that takes each value once, and only so many, which keeps a search from each of many values linear.
type Search struct {
	seen        [32]ir.Value
	count, next int
	// IsCut says that some value did not fit.
	IsCut bool
}

// Add queues the values that are new.
func (s *Search) Add(values ...ir.Value) {
	s.IsCut = s.IsCut || len(values) > len(s.seen)
	for _, v := range values[:min(len(values), len(s.seen))] {
		switch {
		case slices.Contains(s.seen[:s.count], v):
		case s.count == len(s.seen):
			s.IsCut = true
			return
		default:
			s.seen[s.count] = v
			s.count++
		}
	}
}

// Start queues a value, and returns the next.
func (s *Search) Start(v ir.Value) ir.Value {
	s.Add(v)
	return s.Next()
}

// Next returns 0 at the end.
func (s *Search) Next() ir.Value {
	if s.next == s.count {
		return 0
	}
	s.next++
	return s.seen[s.next-1]
}
