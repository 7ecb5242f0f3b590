package hazards

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file follows addresses in disguise from function to function. One that is handed
// an address is read again, with its parameter or the call's result taken for a conversion.

// NoteExits takes the addresses that f passes to functions of the module, or returns.
func (s *Summary) NoteExits(f *gc.Func, flow *addresses.Flow) { s.exits = exitsOf(f, flow) }

func exitsOf(f *gc.Func, flow *addresses.Flow) (exits []handover) {
	for _, exit := range flow.Exits() {
		to := port{f.Global, resultPort}
		if f.Op(exit.User) != ir.OpRet {
			to = port{portOf(f.Func, exit.User).function, int(exit.Index)}
		} else if f.Op(exit.Conversion) == ir.OpParam { // only one of its callers may get an address back
			continue
		}
		if to.function != nil && to.index < len(to.function.ValueType.Params) {
			exits = append(exits, handover{port: to, pos: f.Pos(exit.User)})
		}
	}
	return exits
}

// A courier takes addresses to the functions that get them.
type courier struct {
	leaves    *gc.Leaves
	read      func(*ir.Global) *ir.Func
	summaries map[*ir.Global]*Summary
	callers   map[*ir.Global][]*Summary
	// handedAt has the first place at which each port is given an address.
	handedAt map[port]diag.Pos
	// strategies has a collector for each function that is queued, since an unmanaged one has none of its own.
	strategies map[*Summary]*gc.Strategy
	queue      []*Summary
	visits     map[*Summary]int
	warnings   map[*Summary][]*diag.Diagnostic
}

func ofExits(summaries []*Summary, leaves *gc.Leaves, read func(*ir.Global) *ir.Func) (warnings []*diag.Diagnostic) {
	if !slices.ContainsFunc(summaries, func(s *Summary) bool { return len(s.exits) > 0 || s.converts }) {
		return nil
	}
	c := &courier{
		leaves: leaves, read: read, summaries: map[*ir.Global]*Summary{}, callers: map[*ir.Global][]*Summary{}, handedAt: map[port]diag.Pos{},
		strategies: map[*Summary]*gc.Strategy{}, visits: map[*Summary]int{}, warnings: map[*Summary][]*diag.Diagnostic{},
	}
	for _, s := range summaries {
		c.summaries[s.function] = s
		for _, callee := range slices.Concat(s.callees, s.trusted) {
			c.callers[callee] = append(c.callers[callee], s)
		}
	}
	for _, s := range summaries {
		c.deliver(s.exits, s.strategy)
		if s.converts {
			for _, caller := range c.callers[s.function] {
				c.enqueue(s, caller.strategy)
			}
		}
	}
	for i := 0; i < len(c.queue); i++ {
		c.visit(c.queue[i])
	}
	for _, s := range summaries {
		warnings = append(warnings, c.warnings[s]...)
	}
	return warnings
}

func (c *courier) enqueue(s *Summary, strategy *gc.Strategy) {
	const mostVisits = 8 // keeps the work linear
	if s == nil || strategy == nil || c.strategies[s] != nil || c.visits[s] == mostVisits {
		return
	}
	c.strategies[s], c.queue = cmp.Or(s.strategy, strategy), append(c.queue, s)
	c.visits[s]++
}

func (c *courier) deliver(exits []handover, strategy *gc.Strategy) {
	for _, exit := range exits {
		if _, isKnown := c.handedAt[exit.port]; isKnown {
			continue
		}
		c.handedAt[exit.port] = exit.pos
		if exit.index != resultPort {
			c.enqueue(c.summaries[exit.function], strategy)
			continue
		}
		for _, caller := range c.callers[exit.function] {
			c.enqueue(caller, strategy)
		}
	}
}

func (c *courier) visit(s *Summary) {
	strategy, body := c.strategies[s], c.read(s.function)
	delete(c.strategies, s)
	if body == nil {
		return
	}
	f := gc.Manage(body, strategy)
	given := c.givenTo(f)
	flow := addresses.Trace(f, safepoints.Policy{Leaves: c.leaves}.Survey(f), given...)
	if flow == nil {
		return
	}
	c.deliver(exitsOf(f, flow), strategy)
	if s.strategy != nil { // what unmanaged code calls need not collect
		c.warnings[s] = c.inspect(f, flow, given)
	}
}

// givenTo returns the parameters and results of calls that are handed addresses.
func (c *courier) givenTo(f *gc.Func) (given []ir.Value) {
	add := func(v ir.Value, p port) {
		if _, isHanded := c.handedAt[p]; isHanded && f.Type(v) != ir.Void && !f.HoldsGCPointer(v) {
			given = append(given, v)
		}
	}
	for i, param := range f.Params {
		if _, isCopied := f.Global.Param(i).Find("byval"); !isCopied {
			add(param, port{f.Global, i})
		}
	}
	for v := range f.AllInstrs() {
		if f.Op(v).IsCall() {
			add(v, portOf(f.Func, v))
		}
	}
	return given
}

// locates reports a use as a pointer. An address that is only compared, or kept as an integer, may be the object's identity.
func locates(f *gc.Func, use addresses.StaleUse) bool {
	if use.Index == addresses.FromSlot || use.Reliance == addresses.MadePointer {
		return use.Reliance == addresses.MadePointer
	}
	return use.Reliance != addresses.Compared && f.Type(f.Arg(use.User, int(use.Index))).HasPointerLanes()
}

func (c *courier) inspect(f *gc.Func, flow *addresses.Flow, given []ir.Value) []*diag.Diagnostic {
	r, isUnreported := &inspector{f: f}, map[ir.Value]bool{}
	for _, v := range given {
		isUnreported[v] = true
	}
	for _, use := range flow.StaleUses() {
		if !isUnreported[use.Conversion] || !locates(f, use) {
			continue
		}
		isUnreported[use.Conversion] = false
		r.warnAt(diag.StaleAddress, use.Safepoint, "%s may hold an object's address from another function, and %s may move the object before that is %s; hand over the GC pointer, and convert it after the call",
			f.Describe(use.Conversion), f.DescribeCall(use.Safepoint), use.Reliance)
		r.noteAt(c.handedAt[portOf(f.Func, use.Conversion)], "the address is handed over here")
		r.noteAt(f.Pos(use.User), "the stale address is %s here", use.Reliance)
	}
	return r.messages
}
