package irdiff

// Checking goes through both functions and reports whatever the matching does not
// explain. It trusts nothing but the pairs, and leaves a finding out only when
// another one in the same function already accounts for it.

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A liveValue is a member of one side's live set at a statepoint.
type liveValue struct {
	side              int
	statepoint, value ir.Value
}

func (c *comparison) check() {
	c.reported = map[liveValue]bool{}
	for v := range c.a.f.AllInstrs() {
		if partner := c.a.partner(v); partner != 0 {
			c.checkPair(v, partner)
		}
	}
	for _, s := range [...]*side{c.a, c.b} {
		other := c.other(s)
		for _, b := range s.order {
			partner := s.blockPartners[b]
			if partner == 0 {
				c.report(ControlFlow, s, s.f.Pos(s.f.First(b)), other.f.Global.Pos, "block %s is only in %s", s.f.DescribeBlock(b), s.name)
				continue
			}
			near := other.f.Pos(other.f.First(partner))
			for v := range s.f.Instrs(b) {
				if s.partner(v) == 0 {
					c.reportUnpaired(s, v, near)
				} else if s.values[v].role == anchor {
					near = other.f.Pos(s.partner(v))
				}
			}
		}
	}
}

// subject names an instruction in a message.
func (s *side) subject(v ir.Value) string {
	f := &s.f
	switch {
	case s.values[v].role == relocation:
		return "the relocation of " + s.pointer(s.operands(v)[relocatedDerived])
	case s.values[v].role == reload:
		return "the reload of " + s.pointer(v)
	case s.values[v].role == debugRecord:
		return "a debug record"
	case s.isStatepoint(v) && len(f.CallArgs(v)) > ir.StatepointTarget:
		return "the statepoint for " + f.Describe(f.Arg(v, ir.StatepointTarget))
	case f.Op(v).IsCall():
		return "the " + f.Op(v).String() + " of " + f.Describe(f.Callee(v))
	case f.Type(v) == ir.Void:
		return "the " + f.Op(v).String()
	}
	return "the " + f.Op(v).String() + " " + f.Describe(v)
}

// pointer names the value of the original program that v stands for.
func (s *side) pointer(v ir.Value) string { return s.f.Describe(s.origin(v)) }

func (s *side) isStatepoint(v ir.Value) bool { return s.f.Intrinsic(v) == ir.GCStatepoint }

func (s *side) kindOf(v ir.Value) Kind {
	switch role := s.values[v].role; {
	case role == debugRecord:
		return DebugInfo
	case role == callResult || role == relocation || s.isStatepoint(v):
		return Statepoint
	case role == reload:
		return LiveSet
	case role == derivation && s.origin(v) != v:
		return Clone
	case s.f.Attachment(v, "is_base_value") != "":
		return Base
	}
	return Code
}

func (c *comparison) reportUnpaired(s *side, v ir.Value, near diag.Pos) {
	f := &s.f
	switch role := s.values[v].role; {
	case role == relocation:
		statepoint, derived := f.StatepointOf(f.Arg(v, 0)), s.operands(v)[relocatedDerived]
		if !c.reported[liveValue{s.index, statepoint, derived}] && s.partner(statepoint) != 0 {
			c.report(LiveSet, s, f.Pos(v), near, "%s is relocated after %s only in %s", s.pointer(derived), s.subject(statepoint), s.name)
		}
	case s.kindOf(v) == Clone:
		c.report(Clone, s, f.Pos(v), near, "%s is recomputed as %s only in %s", s.pointer(v), f.Describe(v), s.name)
	case role == merge && s.origin(v) != v:
		c.report(Code, s, f.Pos(v), near, "%s, which merges copies of %s, is only in %s", s.subject(v), s.pointer(v), s.name)
	default:
		c.report(s.kindOf(v), s, f.Pos(v), near, "%s is only in %s", s.subject(v), s.name)
	}
}

func (c *comparison) checkPair(x, y ir.Value) {
	a, b := c.a, c.b
	differ := func(kind Kind, format string, args ...any) {
		c.report(kind, a, a.f.Pos(x), b.f.Pos(y), format, args...)
	}
	if a.isStatepoint(x) != b.isStatepoint(y) {
		differ(Statepoint, "%s in %s is %s in %s", a.subject(x), a.name, b.subject(y), b.name)
		return
	}
	if first, second := a.values[x].label, b.values[y].label; first != second {
		kind, labelA, labelB := a.kindOf(x), c.symbols.labels[first], c.symbols.labels[second]
		contrast := c.contrast(labelA.aspects(), labelB.aspects())
		if labelA.withoutDebug() == labelB.withoutDebug() {
			kind = DebugInfo
		}
		differ(kind, "%s differs in %s", a.subject(x), contrast)
	}
	if !c.sameAlignment(x, y) {
		differ(Code, "%s differs in alignment", a.subject(x))
	}
	if !slices.Equal(a.targetIDs(x), b.targetIDs(y)) {
		differ(ControlFlow, "%s names different blocks", a.subject(x))
	} else if xs, ys := a.operands(x), b.operands(y); len(xs) != len(ys) {
		differ(a.kindOf(x), "%s has %d operands in %s and %d in %s", a.subject(x), len(xs), a.name, len(ys), b.name)
	} else {
		for i := range xs {
			if !c.same(xs[i], ys[i]) {
				c.reportOperand(x, y, i)
			}
		}
	}
	c.checkLiveSets(x, y)
	c.checkRecords(x, y)
}

func (s *side) targetIDs(v ir.Value) []int32 {
	var ids []int32
	for _, target := range s.f.Targets(v) {
		ids = append(ids, s.blockID(target))
	}
	if s.values[v].role == merge {
		slices.Sort(ids)
	}
	return ids
}

// sameAlignment lets an alignment that is not stated equal the default, which LLVM fills in.
func (c *comparison) sameAlignment(x, y ir.Value) bool {
	first, second := c.a.f.Align(x), c.b.f.Align(y)
	switch first {
	case second:
		return true
	case 0:
		return second == c.b.f.DefaultAlign(y)
	}
	return second == 0 && first == c.a.f.DefaultAlign(x)
}

func (c *comparison) reportOperand(user, otherUser ir.Value, i int) {
	a, b := c.a, c.b
	x, y := a.operands(user)[i], b.operands(otherUser)[i]
	kind, note := a.kindOf(user), ""
	switch isRelocation := a.values[user].role == relocation; {
	case c.same(a.origin(x), b.origin(y)):
		if a.id(x) == 0 && b.id(y) == 0 || isRelocation && c.reported[liveValue{0, a.f.StatepointOf(a.f.Arg(user, 0)), x}] {
			return
		}
		if kind != DebugInfo {
			kind, note = c.contrastCopies(x, y)
		}
	case isRelocation && i == relocatedBase:
		c.report(Base, a, a.f.Pos(user), b.f.Pos(otherUser), "the base of %s is %s in %s and %s in %s",
			a.pointer(user), a.pointer(x), a.name, b.pointer(y), b.name)
		return
	}
	c.report(kind, a, a.f.Pos(user), b.f.Pos(otherUser), "%s of %s is %s in %s and %s in %s%s",
		a.operandName(user, i), a.subject(user), a.f.Describe(x), a.name, b.f.Describe(y), b.name, note)
}

// contrastCopies tells apart two copies of one pointer, of which an instruction uses one on each side.
func (c *comparison) contrastCopies(x, y ir.Value) (kind Kind, note string) {
	a, b := c.a, c.b
	if a.kindOf(x) == Clone && a.id(x) == 0 || b.kindOf(y) == Clone && b.id(y) == 0 {
		return Clone, ""
	}
	if !a.f.Type(x).HasPointerLanes() {
		return Code, ""
	}
	return StaleUse, "; these are copies of " + a.pointer(x) + " from different points"
}

func (c *comparison) checkLiveSets(x, y ir.Value) {
	a, b := c.a, c.b
	onlyA, onlyB := a.without(a.liveSet(x), b, b.liveSet(y)), b.without(b.liveSet(y), a, a.liveSet(x))
	if len(onlyA)+len(onlyB) == 0 {
		return
	}
	byOrigin := map[int32]ir.Value{}
	for _, live := range onlyB {
		c.reported[liveValue{1, y, live}] = true
		byOrigin[b.id(b.origin(live))] = live
	}
	delete(byOrigin, 0)
	explained := map[ir.Value]bool{}
	for _, live := range onlyA {
		c.reported[liveValue{0, x, live}] = true
		origin := a.id(a.origin(live))
		other, isCopy := byOrigin[origin]
		delete(byOrigin, origin)
		if !isCopy {
			c.report(LiveSet, a, a.f.Pos(x), b.f.Pos(y), "%s is live at %s only in %s", a.pointer(live), a.subject(x), a.name)
			continue
		}
		explained[other] = true
		if a.id(live) != 0 || b.id(other) != 0 {
			kind, note := c.contrastCopies(live, other)
			c.report(kind, a, a.f.Pos(x), b.f.Pos(y), "%s keeps %s in %s and %s in %s%s",
				a.subject(x), a.f.Describe(live), a.name, b.f.Describe(other), b.name, note)
		}
	}
	for _, live := range onlyB {
		if !explained[live] {
			c.report(LiveSet, b, b.f.Pos(y), a.f.Pos(x), "%s is live at %s only in %s", b.pointer(live), b.subject(y), b.name)
		}
	}
}

// without returns those of s's values that have no counterpart among the other side's.
func (s *side) without(values []ir.Value, other *side, others []ir.Value) []ir.Value {
	var ids []int32
	for _, v := range others {
		ids = append(ids, other.id(v))
	}
	slices.Sort(ids)
	var rest []ir.Value
	for _, v := range values {
		if _, found := slices.BinarySearch(ids, s.id(v)); !found || s.id(v) == 0 {
			rest = append(rest, v)
		}
	}
	return rest
}
