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
const mostDepth = 3

type summaryKey struct {
	callee   *ir.Global
	strategy *gc.Strategy
}

// A summary is what a function does with the memory that one parameter points to.
type summary struct {
	accesses       []Access
	keeps, isMixed bool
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
	var params []*Slot
	for _, param := range f.Params {
		if f.Type(param).Kind == ir.PointerKind && !f.IsGCPointer(param) {
			params = append(params, &Slot{Memory: param, Passing: lent, size: farOffset})
		}
	}
	m := c.deeper.trace(f, c.Policy.Survey(f), params)
	summaries := make([]*summary, len(f.Params))
	for _, s := range params {
		summaries[slices.Index(f.Params, s.Memory)] = m.summarize(s)
	}
	return summaries
}

// summarize returns nil where the list of accesses would be long.
func (m *Memory) summarize(s *Slot) *summary {
	const mostAccesses = 256
	f, result := m.f, &summary{keeps: len(s.keepers) > 0, isMixed: s.isMixed}
	anyWrite := func(a Access) bool { return a.Kind >= Stores && a.Kind != Clears }
	readsLate := m.walkBack(everywhere, s.Accesses, anyWrite, Reads, true)
	var returns []ir.Block
	for _, b := range f.ReversePostorder() {
		if f.Op(f.Last(b)) == ir.OpRet {
			returns = append(returns, b)
		}
	}
	seen := map[Access]bool{}
	for _, a := range s.Accesses {
		copied := Access{Kind: Reads, Offset: a.Offset, End: a.End, at: a.at, typ: a.typ, IsLate: readsLate}
		if a.Kind >= Stores {
			copied.Kind, copied.IsLate = writes, !m.collectionFollows(a)
			copied.isInterior = m.writesInterior(a)
			copied.mayBeArgument = a.mayBeArgument || a.value != 0 && f.HoldsGCPointer(a.value)
			copied.IsExact = a.IsExact && m.timeline.Spend(len(returns)) &&
				!slices.ContainsFunc(returns, func(b ir.Block) bool { return !f.Dominators().Dominates(f.BlockOf(a.Instr), b) })
		}
		if a.Kind >= Stores && (a.Kind == Clears || a.value != 0 && f.IsZero(a.value)) {
			copied.Kind, copied.typ = Clears, nil
		}
		if !seen[copied] {
			seen[copied], result.accesses = true, append(result.accesses, copied)
		}
	}
	if len(result.accesses) > mostAccesses {
		return nil
	}
	return result
}

// applyTo adds to a slot what a call does when it is given an address within it.
func (sum *summary) applyTo(s *Slot, call ir.Value, at address) {
	s.IsPinned, s.isMixed = true, s.isMixed || sum.isMixed
	if sum.keeps {
		s.keepers = append(s.keepers, call)
	}
	for _, a := range sum.accesses {
		a.Instr, a.at = call, at.plus(a.at)
		a.IsExact = a.IsExact && at.isSure && at.stride == 0
		if at.stride != 0 || a.Offset == -farOffset {
			a.Offset, a.End = -farOffset, farOffset
		} else {
			a.Offset, a.End = a.Offset+at.offset, a.End+at.offset
		}
		s.Accesses = append(s.Accesses, a)
		if a.Kind == Reads && a.IsLate { // a late read may be early too, and so before the callee's own writes
			a.IsLate = false
			s.Accesses = append(s.Accesses, a)
		}
	}
}
