package pipeline

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A schedule is the order in which the indices below its length are started.
type schedule []int

func inTurn(n int) schedule {
	s := make(schedule, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// timely keeps tasks in turn, since a result that is early must wait in memory. But it starts a large one soon
// enough that the other workers are not left idle at the end. And each worker begins with one of the
// very largest, so that its working memory need not grow again.
func timely(sizes []int, jobs int) schedule {
	const margin = 2 // for how roughly size tells cost
	total := 0
	for _, size := range sizes {
		total += size
	}
	starts, done := make([]int, len(sizes)), 0
	for i, size := range sizes {
		starts[i] = min(done, total-margin*jobs*size)
		done += size
	}
	s := inTurn(len(sizes))
	slices.SortFunc(s, func(a, b int) int { return cmp.Compare(sizes[b], sizes[a]) })
	slices.SortFunc(s[min(jobs, len(s)):], func(a, b int) int { return cmp.Or(cmp.Compare(starts[a], starts[b]), cmp.Compare(a, b)) })
	return s
}

func bodySize(g *ir.Global) int { return int(g.BodyEnd - g.Body) }

// mayReorder reports whether functions may start out of turn, and that can pay. Unique ids are given in turn.
func (r *run) mayReorder() bool { return r.ids == nil && len(r.workers) > 1 }

// scheduleOf returns the order in which to start the given functions.
func (r *run) scheduleOf(functions []int) schedule {
	if !r.mayReorder() {
		return inTurn(len(functions))
	}
	sizes := make([]int, len(functions))
	for i, function := range functions {
		sizes[i] = bodySize(r.functions[function])
	}
	return timely(sizes, len(r.workers))
}
