package check

// This file finds the uses of stale pointers.
//
// A node is as old as the oldest parameter, load, call, relocate or phi that it is computed from,
// and is stale wherever that lies below the cutoff (see safepointir.Timeline). An instruction that only passes a
// pointer on is no use of it, since an optimizer may move such an instruction past a safepoint:
//
//	%t = statepoint [ "gc-live"(%q) ]                        %p and %s are not relocated
//	%d = getelementptr i8, ptr addrspace(1) %p, i64 8        fine, but %d is as old as %p
//	%n = extractvalue { ptr addrspace(1), i64 } %s, 1        fine: that lane cannot move
//	%z = icmp eq ptr addrspace(1) %d, null                   fine: moving does not change it
//	store i64 %n, ptr addrspace(1) %d                        the use of a stale pointer
//
// Three things are stale from their definition on, and taint what is computed from them: a phi
// with a stale input, a load from a stale word of the frame, and a stale pointer's conversion to
// an integer or a native pointer. An address that was converted in time and goes stale later is
// not the rewrite's fault, but a breach of the contract, and is not reported here.

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/verify/safepointir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	never  safepointir.Position = math.MaxInt32 // the age of what cannot move
	anyAge safepointir.Position = -1            // below every cutoff
)

type age struct {
	// since is where the oldest GC pointer behind this node is defined. That pointer is eldest, and cutoff was the cutoff there.
	since, cutoff safepointir.Position
	eldest        nodeID
	// bitsSince is like since, but also looks through integers and native pointers that became GC pointers again.
	bitsSince safepointir.Position
	// taint is set if it is stale from its definition on.
	taint blame
}

// A blame says why a node is stale. The zero blame says that it is not.
type blame struct {
	// Either the source was live across a safepoint, or it is a load of a word that was stale or unset.
	source    nodeID
	safepoint ir.Value
	load      *frameFault
	// wasConverted says that it has been something other than a GC pointer since.
	wasConverted bool
}

func (b blame) isStale() bool { return b.source != noNode }

type staleness struct {
	g       *graph
	origins *origins
	ages    []age // by node
	stack   []nodeID
	loops   ir.Loops
}

func (s *staleness) compute(g *graph, origins *origins, badLoads []frameFault) {
	s.g, s.origins, s.ages = g, origins, dense.Zeroed(s.ages, len(g.nodes))
	s.loops.Compute(g.f)
	for id := range nodeID(len(g.nodes)) {
		s.ages[id] = s.ageOf(id)
	}
	for i, load := range badLoads {
		s.taint(load.node, blame{source: load.node, load: &badLoads[i]})
	}
	for id := firstOwnNode; int(id) < len(g.nodes); id++ {
		n := &g.nodes[id]
		for i, input := range g.inputsOf(id) {
			switch {
			case n.kind == phi:
				s.taint(id, s.blame(input, g.timeline.Exit(g.f.Preds(n.selector.block)[i])))
			case n.kind == derived && !n.isGC:
				s.taint(id, s.blame(input, n.cutoff))
			}
		}
	}
	// Whether two addresses cancel must not hang on which the taint reaches first, so ages are settled before it spreads.
	tainted := slices.Clone(s.stack)
	dense.Flood(&tainted, &g.users, func(from, to nodeID) bool {
		if s.ages[to].bitsSince == anyAge || !g.sharesBits(from, to) {
			return false
		}
		s.ages[to].bitsSince = anyAge
		return true
	})
	for len(s.stack) > 0 {
		from := dense.Pop(&s.stack)
		for _, to := range g.users.Of(from) {
			if s.passesTaint(from, to) {
				s.taint(to, s.ages[from].taint)
			}
		}
	}
}

func (s *staleness) ageOf(id nodeID) age {
	g, n := s.g, &s.g.nodes[id]
	own := age{since: n.born, bitsSince: n.born, cutoff: min(n.cutoff.Before, n.born), eldest: id}
	switch {
	case !s.origins.mayMove(id):
		return age{since: never, bitsSince: never}
	case n.kind == phi && !n.isGC: // no relocate keeps its inputs young, so it may have any age
		own.bitsSince = anyAge
	case n.kind != phi && n.kind != relocated:
		for _, input := range g.inputsOf(id) {
			older := &s.ages[input]
			if older.since < own.since && g.nodes[input].isGC {
				own.since, own.cutoff, own.eldest = older.since, older.cutoff, older.eldest
			}
			if g.sharesBits(input, id) {
				own.bitsSince = min(own.bitsSince, older.bitsSince)
			}
		}
	}
	return own
}

// sharesBits reports whether a node is as old an address as its input. An index does not age a pointer.
func (g *graph) sharesBits(input, id nodeID) bool {
	kind := g.nodes[id].kind
	return kind != relocated && (kind != derived || input == g.inputsOf(id)[0])
}

func (s *staleness) taint(id nodeID, by blame) {
	if by.isStale() && !s.ages[id].taint.isStale() {
		by.wasConverted = by.wasConverted || !s.g.nodes[id].isGC
		s.ages[id].taint, s.ages[id].bitsSince = by, anyAge
		s.stack = append(s.stack, id)
	}
}

func (s *staleness) passesTaint(from, to nodeID) bool {
	switch n, inputs := &s.g.nodes[to], s.g.inputsOf(to); n.kind {
	case relocated, opaque: // the statepoint is a use; a hash or a tag may be taken late
		return false
	case combined: // two old addresses cancel, as in an offset that is computed late
		return !s.isOld(inputs[0]+inputs[1]-from, n.cutoff)
	}
	return true
}

// isOld reports whether a node may be an address from before the last safepoint, whoever is to blame for that.
func (s *staleness) isOld(id nodeID, now safepointir.Cutoff) bool {
	return s.ages[id].bitsSince < now.Before
}

func (s *staleness) blame(id nodeID, now safepointir.Cutoff) blame {
	own := &s.ages[id]
	if !own.taint.isStale() && own.since < now.Before && s.g.nodes[id].isGC {
		return blame{source: own.eldest, safepoint: now.Safepoint}
	}
	return own.taint
}

// mayCompare allows a stale node to be compared with what cannot move, or with one that may have gone stale with it.
func (s *staleness) mayCompare(stale, other nodeID, now safepointir.Cutoff) bool {
	own, others := &s.ages[stale], &s.ages[other]
	return !s.origins.mayMove(other) || others.taint.isStale() || s.isOld(other, now) && (own.taint.isStale() || own.since >= others.cutoff)
}

// A staleOperand is a lane of an operand that is stale where an instruction depends on it.
type staleOperand struct {
	user, operand ir.Value
	node          nodeID
	blame
}

// uses yields the stale lanes of the operands that are used.
func (s *staleness) uses(yield func(staleOperand) bool) {
	g, f := s.g, s.g.f
	for v, now := range g.timeline.Instrs() {
		if g.forwards[v] || f.Op(v) == ir.OpDebugRecord || f.Intrinsic(v) == ir.Assume {
			continue
		}
		for index, operand := range f.Args(v) {
			for i, id := range g.of(operand) {
				blame := s.blame(id, now)
				if !blame.isStale() || s.isHarmless(ir.Use{User: v, Index: int32(index)}, i, now) {
					continue
				}
				if !yield(staleOperand{v, operand, id, blame}) {
					return
				}
				break // one lane will do for each operand
			}
		}
	}
}

// isHarmless reports whether an instruction may be given lane i of an operand, stale though it is.
func (s *staleness) isHarmless(use ir.Use, i int, now safepointir.Cutoff) bool {
	g, op, args := s.g, s.g.f.Op(use.User), s.g.f.Args(use.User)
	id := g.lane(args[use.Index], i)
	blame := s.blame(id, now)
	isStored := op == ir.OpStore && use.Index == 0
	isDereferenced := op == ir.OpStore && !isStored || (op == ir.OpLoad || op == ir.OpAtomicRMW || op == ir.OpCmpXchg) && use.Index == 0
	switch {
	case op == ir.OpICmp:
		return s.mayCompare(id, g.lane(args[1-use.Index], i), now)
	case blame.wasConverted && g.strategy.Tag.IsSet():
		return !isDereferenced // or else it may be a small integer
	}
	// LICM sinks a store to a local out of its loop, and so past a safepoint, even if the store is dead.
	loop := s.loops.Innermost(g.f.BlockOf(blame.safepoint))
	return isStored && loop != 0 && !s.loops.Contains(loop, g.f.BlockOf(use.User)) && g.addresses.isPlainLocal(g.f, args[1])
}

// checkUses reports each stale pointer once. All that is wrong with calls that
// were never rewritten makes one finding, since it has one remedy.
func (c *Checker) checkUses() {
	f, isReported := c.f, map[nodeID]bool{}
	var acrossPlainCall staleOperand
	for use := range c.staleness.uses {
		source := c.graph.nodes[use.source].value
		switch {
		case use.load == nil && !c.frame.isDescribed(use.safepoint):
			acrossPlainCall = cmp.Or(acrossPlainCall, use)
		case !isReported[use.node]:
			isReported[use.node] = true
			c.report(diag.NoName, use.user, func() string {
				if use.load != nil {
					return fmt.Sprintf("use of the stale pointer %s: %s", safepointir.DescribeCopy(f, use.operand, source), c.describeRead(*use.load))
				}
				return c.wording.StaleUseText(f, safepointir.StaleUse{User: use.user, Value: use.operand, Safepoint: use.safepoint}, source)
			})
		}
	}
	c.checkPlainCalls(acrossPlainCall)
}

// checkPlainCalls reports the calls that may collect and are no statepoints, and a use that one of them spoils.
func (c *Checker) checkPlainCalls(use staleOperand) {
	f := c.f
	plain := slices.DeleteFunc(slices.Clone(c.timeline.Safepoints), c.frame.isDescribed)
	remedy := `rewrite the module with rs4gc opt, or mark the call "gc-leaf-function" if it cannot collect`
	if len(plain) > 1 {
		remedy = fmt.Sprintf("the function has %d more like it; %s", len(plain)-1, remedy)
	}
	switch {
	case use.user != 0:
		c.report(diag.NoName, use.safepoint, func() string {
			return fmt.Sprintf("the call to %s was never rewritten into a statepoint, so %s is stale at line %d; %s",
				safepointir.DescribeCallee(f, use.safepoint), f.Describe(use.operand), c.wording.Line(f, use.user), remedy)
		})
	case len(plain) > 0:
		c.report(diag.NeverRewritten, plain[0], func() string {
			return fmt.Sprintf("the call to %s was never rewritten into a statepoint, so it has no stack map record; %s", safepointir.DescribeCallee(f, plain[0]), remedy)
		})
	}
}
