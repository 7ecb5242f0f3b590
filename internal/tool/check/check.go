// Package check finds faults in IR that has been rewritten for a moving
// collector, by whatever means: addresses that a safepoint has made stale, in
// values or on the stack, and roots that name the wrong object.
//
// It is the rewrite's witness, so it shares nothing with it but the graph and
// the list of leaf calls. It computes neither live sets nor bases.
package check

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Checker checks functions of one module in turn, reusing its memory.
type Checker struct {
	Module *Module

	f       *ir.Func
	result  *Result
	counts  [diag.NumNames]int // of findings, by severity
	words   words
	wording Wording
	marked  dense.Set[cellID]
	// doubtedBases says that some base has been found to be no object. Its relocates would only repeat that.
	doubtedBases bool
	// staleSlots are those that have a finding already.
	staleSlots dense.Set[slotID]

	shapes    shapes
	calls     calls
	timeline  timeline
	slots     slots
	records   frameRecords
	accesses  accesses
	graph     graph
	origins   origins
	distances distances
	contents  contents
	staleness staleness
	pairs     pairWalk
}

// Function checks a valid function. One that is not managed is held to the pointers of the
// module's strategy, since it may be called with them. The result is final once it has been linked.
func (c *Checker) Function(f *ir.Func, strategy *gc.Strategy, isManaged bool) *Result {
	c.f, c.counts = f, [diag.NumNames]int{}
	c.result = &Result{function: f.Global, summary: summary{isManaged: isManaged}}
	c.shapes.use(strategy, f.Module.Layout)
	c.analyze()
	switch {
	case c.Module.handed != nil:
		c.checkHanded()
	case !isManaged:
		c.checkUses()
	default:
		c.checkUses()
		c.checkStatepoints()
		c.checkWords()
		c.checkBases()
	}
	c.sumUp()
	slices.SortStableFunc(c.result.Findings, inSourceOrder)
	return c.result
}

func (c *Checker) analyze() {
	own := &c.result.summary
	c.calls.find(c.f, c.Module, own)
	c.timeline.compute(c.f, c.calls.spoils)

	c.slots.find(&c.timeline, &c.shapes, own.isManaged && !c.Module.hasFrames)
	c.records.find(&c.timeline, &c.slots)
	c.accesses.find(&c.timeline, &c.slots, &c.shapes, c.Module, own)
	c.accesses.openResumed(&c.calls.resumed)
	c.words.isHandedAddresses, c.graph.handed = c.Module.handed != nil, c.Module.handed
	c.words.find(&c.accesses, &c.records)

	c.graph.build(&c.timeline, &c.words)
	c.origins.compute(&c.graph)
	c.distances.compute(&c.graph, &c.origins)
	c.contents.compute(&c.calls, &c.words, &c.records, &c.distances)
	c.staleness.compute(&c.graph, &c.origins, &c.calls, c.contents.staleReads)
	own.hasFrames = len(c.records.showings) > 0
}

func (c *Checker) isFull(kind findingKind) bool { return c.counts[kind.name] >= c.Module.Limit }

// report takes a function for the message, since one that is past the limit must cost nothing.
func (c *Checker) report(kind findingKind, at ir.Value, message func() string) {
	if !c.isFull(kind) {
		c.counts[kind.name]++
		c.result.Findings = append(c.result.Findings, kind.at(c.f.Global, c.f.Pos(at), message()))
	}
}

func inSourceOrder(x, y *diag.Diagnostic) int { return int(x.Pos - y.Pos) }
