package linked

// Code with a stack map may catch what has passed the linked frames of another module, and so must set the head too.
// Its program may just as well have a runtime with no chain, or a JIT with no thread-local storage.
// So it leaves the work to two functions of the library, which it calls only if they are defined.

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

var mappedTriples = regexp.MustCompile(`^(x86_64|amd64|aarch64|arm64)-(\w+-)?linux(-(gnu|musl|android\d*))?$`)

// LibraryReadsMaps reports whether the runtime library reads stack maps on a target. Only there can the forms mix.
func LibraryReadsMaps(triple string) bool { return mappedTriples.MatchString(triple) }

// A guard is a function of the output that calls one of the library's, if that is defined.
type guard struct{ name, target string }

var (
	saveGuard    = guard{"rs4gc.save_chain", "rs4gc_save_chain_at"}
	restoreGuard = guard{"rs4gc.restore_chain", "rs4gc_restore_chain_at"}
)

const guardBody = `  %%defined = icmp ne ptr @%[1]s, null
  br i1 %%defined, label %%call, label %%done

call:
  tail call void @%[1]s(ptr %%mark)
  ret void

done:
  ret void
}
`

// in returns the guard, which is printed if the output uses it.
func (g guard) in(m *ir.Module, signature *ir.Type) *ir.Global {
	if existing := m.Global("@" + g.name); existing != nil {
		return existing
	}
	add := func(name, linkage string, prototype ir.Prototype) *ir.Global {
		added := m.Undeclared("@"+name, signature)
		added.Origin, added.Linkage, added.Prototype = ir.Added, linkage, prototype
		return added
	}
	added := add(g.name, "internal", ir.Prototype{FnAttrs: m.Attrs.Of("noinline", "nounwind", "uwtable")})
	added.ParamNames, added.Text = []string{"%mark"}, fmt.Sprintf(guardBody, g.target)
	added.Callee = cmp.Or(m.Global("@"+g.target), add(g.target, "extern_weak", leafPrototype(m)))
	return added
}

// RestoreThroughLibrary is Restore for a module that is not known to share its program with linked frames.
func RestoreThroughLibrary(f *ir.Func) (changed bool) {
	m := f.Module
	if m.Triple != "" && !LibraryReadsMaps(m.Triple) {
		return false
	}
	var returnsTwice []ir.Value
	hasPads := false
	for v := range f.AllInstrs() {
		switch op := f.Op(v); {
		case op == ir.OpLandingPad:
			hasPads = true
		case op.IsPad(): // a funclet, which no such target has
			return false
		case !op.IsCall():
		case f.CalledFunction(v) != nil && f.CalledFunction(v).Name == saveGuard.name:
			return false
		case gc.ReturnsTwice(f, v):
			returnsTwice = append(returnsTwice, v)
		}
	}
	if !hasPads && returnsTwice == nil {
		return false
	}
	l := start(f, "", returnsTwice)
	mark := newAlloca(f, "gc.chain")
	f.SetElemType(mark, m.Types.Array(2, ir.Ptr))
	signature := m.Types.Function(ir.Void, false, ir.Ptr)
	details := f.StoreCall(&ir.Call{Signature: signature, Prototype: leafPrototype(m)})
	save, restore := f.Address(saveGuard.in(m, signature)), f.Address(restoreGuard.in(m, signature))
	l.listEvents(nil)
	for _, b := range f.Blocks() {
		for _, e := range l.events.Of(b) {
			if e.kind == landing {
				f.SetCall(f.Emit(e.at, ir.OpCall, ir.Void, mark, restore), details)
			}
		}
	}
	for _, before := range l.savePoints() {
		f.SetCall(f.Emit(before, ir.OpCall, ir.Void, mark, save), details)
	}
	return true
}

// savePoints returns the last point outside any loop that precedes all the calls that lead to a landing, so that
// other paths pay nothing. A coroutine can be resumed on another chain, and so saves before each of those calls.
func (l *linker) savePoints() []ir.Value {
	f := l.f
	var calls []ir.Value
	for _, b := range f.ReversePostorder() {
		for v := range f.Instrs(b) {
			if f.Op(v) == ir.OpInvoke || l.isLanding.Has(v) {
				calls = append(calls, v)
			}
		}
	}
	if isCoroutine(f) || calls == nil {
		return calls
	}
	dominators, loops := f.Dominators(), &ir.Loops{}
	loops.Compute(f)
	common := f.BlockOf(calls[0])
	for _, call := range calls {
		for !dominators.Dominates(common, f.BlockOf(call)) || loops.Innermost(common) != 0 {
			common = dominators.Parent(common)
		}
	}
	if first := slices.IndexFunc(calls, func(call ir.Value) bool { return f.BlockOf(call) == common }); first >= 0 {
		return calls[first : first+1]
	}
	return []ir.Value{f.Last(common)}
}
