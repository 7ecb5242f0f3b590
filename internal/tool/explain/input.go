package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The passes delete, rename and renumber values, but never reuse an id. So what
// the file says of each value is noted first, by id.

type original struct {
	name string
	op   ir.Op
	typ  *ir.Type
	// next is the instruction that followed it.
	next ir.Value
	// endLine is, for a terminator, the last line of its block.
	endLine int
}

// A pointerUse is an operand of the input that is a GC pointer.
type pointerUse struct {
	ir.Use
	pointer ir.Value
}

// operandNow returns what stands in the operand's place, or 0 if its user is gone.
func (u pointerUse) operandNow(f *ir.Func) ir.Value {
	if args := f.Args(u.User); int(u.Index) < len(args) {
		return args[u.Index]
	}
	return 0
}

type inputCall struct {
	value ir.Value
	Leaf
}

// Read implements pipeline.Watcher.
func (w *watcher) Read(f *ir.Func) {
	g := f.Global
	w.state = state{f: f, out: w.results[g], originals: make([]original, f.NumValues()), byPos: map[diag.Pos]ir.Value{}}
	w.gc, _ = w.config.StrategyOf(g)
	if w.gc == nil { // the rewrite is about to report the collector
		return
	}
	w.nameValues()
	for v := range f.AllInstrs() {
		w.byPos[f.Pos(v)] = v
		if f.Op(v).IsCall() && !isBookkeeping(f.Intrinsic(v)) {
			w.calls = append(w.calls, inputCall{v, Leaf{w.describeCall(v), w.leafReason(v)}})
		}
		for i, arg := range f.Args(v) {
			if f.Op(v) != ir.OpPhi && f.Op(v) != ir.OpDebugRecord && w.isPointer(arg) {
				w.pointerUses = append(w.pointerUses, pointerUse{ir.Use{User: v, Index: int32(i)}, arg})
			}
		}
	}
}

// isBookkeeping reports the intrinsics that nobody would take for calls.
func isBookkeeping(intrinsic ir.Intrinsic) bool {
	return intrinsic == ir.DebugValue || intrinsic == ir.DebugDeclare || intrinsic == ir.GCRelocate || intrinsic == ir.GCResult
}

// nameValues follows the file's numbering, in which a number may be left unsaid or skip ahead.
func (w *watcher) nameValues() {
	f, next := w.f, 0
	number := func(spelled string) string {
		if n, err := strconv.Atoi(strings.TrimPrefix(spelled, "%")); err == nil {
			next = n
		}
		next++
		return "%" + strconv.Itoa(next-1)
	}
	note := func(v ir.Value, spelled string) {
		if !f.HasName(v) && f.Type(v) != ir.Void {
			spelled = number(spelled)
		}
		w.originals[v] = original{name: spelled, op: f.Op(v), typ: f.Type(v), next: f.Next(v)}
	}
	for i, param := range f.Params {
		note(param, printableName(f.Global.ParamNames[i]))
	}
	for _, b := range f.Blocks() {
		if !f.BlockHasName(b) {
			number(f.DescribeBlock(b))
		}
		for v := range f.Instrs(b) {
			note(v, w.text.nameAt(f.Pos(v), '%'))
		}
		end := f.Global.BodyEnd - 1
		if following := f.NextBlock(b); following != 0 {
			end = f.BlockPos(following)
		}
		w.originals[f.Last(b)].endLine = w.text.line(end) - 1
	}
}

func (w *watcher) isOriginal(v ir.Value) bool { return int(v) < len(w.originals) }

func (w *watcher) isPointer(v ir.Value) bool {
	return w.f.Op(v).IsLocal() && w.gc.IsPointer(w.f.Type(v))
}

// name returns a value as the file spells it. One that a pass made has the name that the output
// gives it, unless that is a number, which the file may use for another.
func (w *watcher) name(v ir.Value) string {
	const longestLiteral = 80
	switch f := w.f; {
	case w.isOriginal(v) && w.originals[v].name != "":
		return w.originals[v].name
	case f.Op(v) == ir.OpAsm:
		return "inline assembly"
	case f.Op(v) == ir.OpGlobal && f.GlobalOf(v).Origin == ir.InSource:
		return w.text.nameAt(f.GlobalOf(v).Pos, '@')
	case !f.Op(v).IsLocal():
		return shorten(f.Literal(v), longestLiteral)
	case f.HasName(v):
		return f.Describe(v)
	}
	if w.madeNames[v] == "" {
		if w.madeNames == nil {
			w.madeNames = map[ir.Value]string{}
		}
		w.madeNames[v] = "<new." + strconv.Itoa(len(w.madeNames)+1) + ">"
	}
	return w.madeNames[v]
}

func (w *watcher) line(v ir.Value) int {
	if w.f.Op(v) == ir.OpParam {
		return w.out.Line
	}
	return w.text.line(w.f.Pos(v))
}

func (w *watcher) describeCall(call ir.Value) Call {
	callee := w.f.Callee(call)
	if w.f.Intrinsic(call) == ir.GCStatepoint {
		callee = w.f.Arg(call, ir.StatepointTarget)
	}
	described := Call{Line: w.line(call), Callee: w.name(callee)}
	for _, origin := range w.debug.Origins(w.f, call) {
		described.Source = append(described.Source, Location(origin))
	}
	return described
}

// leafReason returns "" for a call that may collect.
func (w *watcher) leafReason(call ir.Value) string {
	if gc.IsLinkedCall(w.f, call) {
		return "it has its linked frame already"
	}
	switch reason := w.policy.Reason(w.f, w.gc, call); reason {
	case gc.NotLeaf:
		return ""
	case gc.AlreadyStatepoint:
		return reason.String() + ", with id " + strconv.FormatUint(statepointID(w.f, call), 10)
	case gc.Marked:
		return w.whyMarked(w.f.CalledFunction(call))
	default:
		return reason.String()
	}
}

func (w *watcher) whyMarked(callee *ir.Global) string {
	switch {
	case callee == nil || w.wasLeaf[callee] || !callee.FnAttrs.Has(ir.GCLeaf):
		return gc.Marked.String()
	case slices.Contains(w.config.Leaves, callee.Name):
		return "--leaf names it"
	}
	return "--infer-leaves found that it never collects"
}

func statepointID(f *ir.Func, statepoint ir.Value) uint64 {
	if gc.IsLinkedCall(f, statepoint) {
		return 0
	}
	id, _ := f.IntValue(f.Arg(statepoint, ir.StatepointID))
	return uint64(id)
}

// listLeaves goes through the calls of the input that did not become statepoints.
func (w *watcher) listLeaves() {
	isSite := map[ir.Value]bool{}
	for _, site := range w.sites {
		isSite[site] = true
	}
	for _, call := range w.calls {
		if isSite[call.value] {
			continue
		}
		// With dead code gone, an indirect call may have turned out to call a leaf.
		if call.Reason == "" && w.f.Op(call.value).IsCall() {
			call.Reason = w.leafReason(call.value)
		}
		if call.Reason == "" {
			call.Reason = "it is dead code, which the rewrite removes"
		}
		w.out.Leaves = append(w.out.Leaves, call.Leaf)
	}
}
