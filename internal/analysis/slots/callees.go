package slots

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// Callees looks into the functions that a slot is lent to. It serves one goroutine.
// The zero Callees looks into none.
type Callees struct {
	Policy safepoints.Policy
	// ReadBody reads a verified body into f. It reports false if some other body may run in its place.
	ReadBody func(g *ir.Global, f *ir.Func) bool
	// InPlace says that slots can be reported to the collector, so that callees rely on that.
	InPlace bool

	depth     int
	deeper    *Callees
	body      ir.Func
	summaries map[summaryKey][]*summary // by parameter
}

// mostDepth bounds how far a slot is followed from callee to callee, and so ends any recursion.
const mostDepth = 8

type summaryKey struct {
	callee   *ir.Global
	strategy *gc.Strategy
}

func (c *Callees) reason(f *gc.Func, call ir.Value) gc.LeafReason {
	if c.Policy.Leaves == nil {
		return gc.NotLeaf
	}
	return c.Policy.Reason(f.Func, f.Strategy, call)
}

// summaryOf returns nil if it cannot see what the callee does.
func (c *Callees) summaryOf(callee *ir.Global, param int, strategy *gc.Strategy) *summary {
	if c.ReadBody == nil || c.depth == mostDepth || !callee.IsDefinedFunction() {
		return nil
	}
	if c.deeper == nil {
		c.deeper = &Callees{Policy: c.Policy, ReadBody: c.ReadBody, InPlace: c.InPlace, depth: c.depth + 1}
		c.summaries = map[summaryKey][]*summary{}
	}
	key := summaryKey{callee, strategy}
	all, known := c.summaries[key]
	if !known {
		all = c.summarize(callee, strategy)
		c.summaries[key] = all
	}
	if param >= len(all) {
		return nil
	}
	return all[param]
}

func (c *Callees) summarize(callee *ir.Global, strategy *gc.Strategy) []*summary {
	if isKnown := c.ReadBody(callee, &c.body); !isKnown {
		return nil
	}
	f := gc.Manage(&c.body, strategy)
	found := c.Policy.Survey(f)
	m := c.deeper.trace(f, found, lentSlots(f))
	// Its own slots matter only if pointers can pass between them and its callers'.
	if len(found.Allocas) > 0 && slices.ContainsFunc(m.Slots, m.exchanges) {
		m = c.deeper.trace(f, found, append(lentSlots(f), allocas(f, found)...))
		m.findCells()
	}
	return m.summarize()
}

func lentSlots(f *gc.Func) (params []*Slot) {
	for _, param := range f.Params {
		if f.Type(param).Kind == ir.PointerKind && !f.IsGCPointer(param) {
			params = append(params, &Slot{Memory: param, Passing: lent, size: farOffset})
		}
	}
	return params
}

func (m *Memory) exchanges(s *Slot) bool {
	return len(s.handed) > 0 || slices.ContainsFunc(s.Accesses, func(a Access) bool {
		return a.Kind == CopiesIn || a.Kind == CopiesOut || a.value != 0 && m.f.HoldsGCPointer(a.value)
	})
}
