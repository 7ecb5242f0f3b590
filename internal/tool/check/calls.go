package check

// This file sorts a function's calls by whether they can collect.

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A site is a call as the program meant it, whether or not a statepoint wraps it.
type site struct {
	prototype *ir.Prototype
	callee    *ir.Global // nil if it is not known
	target    ir.Value
	args      []ir.Value
	first     int // the position of args[0] among the operands
}

func siteOf(f *ir.Func, call ir.Value) site {
	s := site{prototype: &f.Call(call).Prototype, target: f.Callee(call), args: f.CallArgs(call)}
	if f.Intrinsic(call) == ir.GCStatepoint {
		count, _ := f.IntValue(s.args[ir.StatepointArgCount])
		s.target, s.first = s.args[ir.StatepointTarget], ir.StatepointFirstArg
		s.args = s.args[s.first:][:min(uint64(count), uint64(len(s.args)-s.first))]
	}
	s.callee = gc.FunctionAt(f, s.target)
	return s
}

func (s site) has(i int, traits ir.Traits) bool {
	return s.prototype.Param(s.first+i).Has(traits) || s.callee != nil && s.callee.Param(i).Has(traits)
}

// attr finds an attribute of argument i, on the call or on the callee.
func (s site) attr(i int, key string) (ir.Attr, bool) {
	attr, found := s.prototype.Param(s.first + i).Find(key)
	if found || s.callee == nil {
		return attr, found
	}
	return s.callee.Param(i).Find(key)
}

func (s site) says(i int, key string) bool {
	_, found := s.attr(i, key)
	return found
}

// signature spells the type of the function that is called.
func (s site) signature(f *ir.Func, call ir.Value) string {
	if wrapped, found := s.prototype.Param(ir.StatepointTarget).Find("elementtype"); found && s.first > 0 {
		return wrapped.Value()
	}
	return f.Call(call).Signature.String()
}

func (s site) returnsTwice() bool {
	return s.prototype.FnAttrs.Has(ir.ReturnsTwice) || s.callee != nil && s.callee.FnAttrs.Has(ir.ReturnsTwice)
}

// body returns the callee if the module shows the code that will run, and otherwise nil.
func (s site) body() *ir.Global {
	if s.callee == nil || !s.callee.IsDefinedFunction() {
		return nil
	}
	linkage := s.callee.Linkage
	if (strings.Contains(linkage, "weak") || strings.Contains(linkage, "linkonce")) && !strings.Contains(linkage, "_odr") {
		return nil
	}
	return s.callee
}

type callKind uint8

const (
	quietCall callKind = iota // or no call at all
	statepointCall
	// unwrappedCall may collect, and is no statepoint.
	unwrappedCall
	// falseLeafCall is marked as a leaf, and the module shows that it is none.
	falseLeafCall
)

type calls struct {
	f     *ir.Func
	kinds []callKind // by value
	// resumes says, by value, that a call may return again after a collection.
	resumes []bool
	// resumed has the blocks that may run between the two returns of such a call.
	resumed, leadsToCollection dense.Set[ir.Block]
	unwrapped, returnsTwice    []ir.Value
	collecting                 []ir.Value
	// allWrapped says that nothing but statepoints can collect.
	allWrapped bool
}

func (c *calls) find(f *ir.Func, m *Module, own *summary) {
	c.f, c.unwrapped, c.returnsTwice, c.collecting = f, c.unwrapped[:0], c.returnsTwice[:0], c.collecting[:0]
	c.allWrapped = true
	c.kinds, c.resumes = dense.Zeroed(c.kinds, f.NumValues()), dense.Zeroed(c.resumes, f.NumValues())
	for v := range f.AllInstrs() {
		if !f.Op(v).IsCall() || f.Intrinsic(v) == ir.GCRelocate || !f.IsReachable(f.BlockOf(v)) {
			continue
		}
		site := siteOf(f, v)
		c.kinds[v] = c.classify(v, site.body(), m, own)
		if own.isManaged && f.Op(site.target).IsLocal() && slices.ContainsFunc(site.args, isObjectIn(f)) {
			own.indirect = append(own.indirect, site.signature(f, v))
		}
		if c.kinds[v] != quietCall {
			c.collecting, c.allWrapped = append(c.collecting, v), c.allWrapped && c.kinds[v] == statepointCall
		}
		if c.kinds[v] == unwrappedCall {
			c.unwrapped = append(c.unwrapped, v)
		}
		if site.returnsTwice() {
			c.returnsTwice = append(c.returnsTwice, v)
		}
	}
	c.findResumptions()
}

// classify also notes in the function's own summary what the call may lead to.
func (c *calls) classify(call ir.Value, body *ir.Global, m *Module, own *summary) callKind {
	f := c.f
	reason := m.Leaves.Reason(f, call)
	switch f.Intrinsic(call) {
	case ir.Patchpoint:
		const target = 2
		if args := f.CallArgs(call); len(args) > target && !f.IsZero(args[target]) && !f.CallHas(call, ir.GCLeaf) {
			reason = gc.NotLeaf
		}
	case ir.AtomicMemcpy, ir.AtomicMemmove: // these collect only once a rewrite has made them calls into the runtime
		reason = gc.Intrinsic
	}
	if callback := gc.Callback(f, call); callback != 0 && reason == gc.Library {
		body = site{callee: gc.FunctionAt(f, callback)}.body()
	}
	if !own.isManaged && reason == gc.NotLeaf && isBarrier(f, call) {
		return quietCall
	}
	if body != nil {
		own.callees = append(own.callees, body)
	} else if reason == gc.NotLeaf || reason == gc.AlreadyStatepoint || reason == gc.MustTail {
		own.collects = true
	}
	switch {
	case reason == gc.AlreadyStatepoint:
		return statepointCall
	case reason == gc.NotLeaf && (body == nil || own.isManaged):
		return unwrappedCall
	case body == nil || reason == gc.MustTail:
		return quietCall
	case !m.collects(body):
		own.trusted = append(own.trusted, body)
		return quietCall
	case reason == gc.NotLeaf:
		return unwrappedCall
	}
	return falseLeafCall
}

// isBarrier reports a call that hands an object to the runtime. In unmanaged code
// that is taken for a write barrier or the like, which front ends seldom mark as a leaf.
func isBarrier(f *ir.Func, call ir.Value) bool {
	callee := f.CalledFunction(call)
	return callee != nil && !callee.IsDefinedFunction() && slices.ContainsFunc(f.CallArgs(call), isObjectIn(f))
}

func isObjectIn(f *ir.Func) func(ir.Value) bool {
	return func(v ir.Value) bool { return f.Type(v).HasPointerLanes() && f.Type(v).Scalar().Space != 0 }
}

// spoils reports whether the values from before a call are stale after it.
func (c *calls) spoils(call ir.Value) bool { return c.kinds[call] != quietCall || c.resumes[call] }

func (c *calls) findResumptions() {
	f := c.f
	c.resumed.Reset(f.NumBlocks())
	if len(c.returnsTwice) == 0 {
		return
	}
	c.leadsToCollection.Reset(f.NumBlocks())
	c.markReach(&c.leadsToCollection, c.collecting, f.Preds)
	c.markReach(&c.resumed, c.returnsTwice, f.Succs)
	for _, call := range c.returnsTwice {
		c.resumed.Add(f.BlockOf(call))
	}
	for _, b := range f.Blocks() {
		collectionFollows := c.leadsToCollection.Has(b)
		for v := f.Last(b); v != 0; v = f.Prev(v) {
			c.resumes[v] = collectionFollows && f.Op(v).IsCall() && siteOf(f, v).returnsTwice()
			collectionFollows = collectionFollows || c.kinds[v] != quietCall
		}
	}
}

// markReach adds the blocks that lie one or more edges away from the instructions.
func (c *calls) markReach(reached *dense.Set[ir.Block], instrs []ir.Value, next func(ir.Block) []ir.Block) {
	var stack []ir.Block
	for _, v := range instrs {
		if b := c.f.BlockOf(v); len(stack) == 0 || stack[len(stack)-1] != b {
			stack = append(stack, b)
		}
	}
	for len(stack) > 0 {
		for _, b := range next(dense.Pop(&stack)) {
			if !reached.Has(b) {
				reached.Add(b)
				stack = append(stack, b)
			}
		}
	}
}
