package slots

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// A permission is something that a callee may do with memory that it is lent.
type permission uint8

const (
	mayRead permission = 1 << iota
	mayWrite
	mayKeep
)

// lend adds all that unseen code may do. Whoever keeps the address may read what is there now.
func (s *Slot) lend(call ir.Value, may permission, at address) {
	s.IsPinned = true
	for _, isLate := range [...]bool{false, true} {
		a := Access{Instr: call, Offset: -farOffset, End: farOffset, IsLate: isLate, at: at}
		if may&(mayRead|mayKeep) != 0 {
			a.Kind = Reads
			s.Accesses = append(s.Accesses, a)
		}
		if may&mayWrite != 0 {
			a.Kind = writes
			s.Accesses = append(s.Accesses, a)
		}
	}
	if may&mayKeep != 0 {
		s.keepers = append(s.keepers, call)
	}
}

func permissionsOf(attrs *ir.Attrs) permission {
	may := mayRead | mayWrite | mayKeep
	for _, attr := range attrs.List() {
		switch attr {
		case "readnone":
			may &^= mayRead | mayWrite
		case "readonly":
			may &^= mayWrite
		case "writeonly":
			may &^= mayRead
		case "nocapture", "captures(none)", "captures(address)", "captures(address_is_null)":
			may &^= mayKeep
		}
	}
	return may
}

// A loan is an address within a slot, given to a call.
type loan struct {
	call ir.Value
	at   address
	// args are those that the callee gets, which follow the operands of an explicit statepoint.
	args []ir.Value
	// seen is nil if the callee's body is not known.
	seen *summary
	may  permission
}

func (t *tracer) addArgument(s *Slot, call ir.Value, argument int, at address) {
	f, reason := t.f, t.callees.reason(t.f, call)
	l := loan{call: call, at: at, args: f.CallArgs(call)}
	if known := t.lentAt[l.args[argument]]; len(known) == 0 || known[len(known)-1] != s {
		t.lentAt[l.args[argument]] = append(known, s)
	}
	if intrinsic := f.Intrinsic(call); intrinsic == ir.Memcpy || intrinsic == ir.Memset {
		t.addBlockOperation(s, call, argument, at)
		s.IsPinned = s.IsPinned || !f.IsZero(f.Arg(call, 3))
		return
	}
	attrs, callee := f.Call(call).Param(argument), f.CalledFunction(call)
	if f.Intrinsic(call) == ir.GCStatepoint {
		callee, argument = f.GlobalOf(f.Arg(call, ir.StatepointTarget)), argument-ir.StatepointFirstArg
		l.args = l.args[ir.StatepointFirstArg:]
	}
	if callee != nil && argument >= 0 {
		attrs = f.Module.Attrs.Union(callee.Param(argument), attrs)
		if !f.IsGCPointer(s.Memory) {
			l.seen = t.callees.summaryOf(callee, argument, f.Strategy)
		}
	}
	if byval, isCopied := attrs.Find(string(ByVal)); isCopied {
		t.addByValue(s, l, typeIn(f.Module, byval))
		return
	}
	s.borrower, l.may = cmp.Or(s.borrower, call), permissionsOf(attrs)
	if l.seen != nil {
		t.addFindings(s, l)
	}
	// These keep no address, but may return one, as memchr does.
	if (reason == gc.Intrinsic || reason == gc.Library) && (f.IsGCPointer(call) || len(t.uses.Of(call)) == 0) {
		l.may &^= mayKeep
	}
	switch sret, isResult := attrs.Find(string(SRet)); {
	case isResult:
		t.addResult(s, l, typeIn(f.Module, sret))
	case l.seen != nil:
		t.addEffects(s, l)
	case reason == gc.Library && isLibraryCopy(callee) && argument < 2 && len(l.args) > 2:
		t.addBlockOperation(s, call, argument, at)
		s.IsPinned = true
		if argument == 0 && l.may&mayKeep != 0 {
			s.lend(call, mayKeep, at)
		}
	case reason == gc.Intrinsic:
		t.addLanes(s, call, at)
		if f.Type(call) == ir.Void && strings.HasPrefix(callee.Name, "llvm.masked.") {
			l.may &^= mayRead
		}
		fallthrough
	default:
		s.lend(call, l.may, at)
	}
}

func isLibraryCopy(callee *ir.Global) bool {
	return callee != nil && slices.Contains([]string{"memcpy", "memmove", "mempcpy", "__memcpy_chk", "__memmove_chk", "__mempcpy_chk"}, callee.Name)
}

// addByValue adds a copy, which the callee looks after.
func (t *tracer) addByValue(s *Slot, l loan, typ *ir.Type) {
	size := sizeOf(t.f.Module, typ, 1)
	s.add(Access{Instr: l.call, Kind: CopiesOut, IsExact: true, typ: typ}, l.at, size)
	if l.seen != nil && (typ == nil || !t.f.Strategy.Holds(typ)) {
		t.addShapes(s, l)
	}
	s.isPassedToCollector = s.isPassedToCollector || t.timeline.Collects(l.call) && (l.seen == nil || l.seen.collects)
}

func (t *tracer) addResult(s *Slot, l loan, typ *ir.Type) {
	size := sizeOf(t.f.Module, typ, 1)
	if isBytes(typ) {
		typ = nil
	}
	s.add(Access{Instr: l.call, Kind: writes, IsExact: true, IsLate: true, typ: typ}, l.at, size)
	// Unless slots are reported in place, the callee answers for its result until it returns.
	if !t.callees.InPlace {
		return
	}
	s.Accesses = append(s.Accesses, Access{Instr: l.call, Kind: Reads, IsLate: true, Offset: -farOffset, End: farOffset})
	if l.seen != nil {
		t.addEffects(s, l)
	} else {
		s.add(Access{Instr: l.call, Kind: writes, typ: typ}, l.at, size)
	}
}

// addLanes notes the GC pointers that an intrinsic such as masked.store moves.
func (t *tracer) addLanes(s *Slot, call ir.Value, at address) {
	f := t.f
	if f.IsGCPointer(call) {
		t.addTyped(s, Access{Instr: call, Kind: Reads, typ: laneType(f, call, at)}, at)
	}
	for _, arg := range f.CallArgs(call) {
		if f.IsGCPointer(arg) && f.Type(arg).IsVector() {
			t.addTyped(s, Access{Instr: call, Kind: writes, typ: laneType(f, arg, at), value: arg}, at)
		}
	}
}

// laneType returns what lies at an address: one lane if it is among many, as in a gather.
func laneType(f *gc.Func, vector ir.Value, at address) *ir.Type {
	if at.stride != 0 {
		return f.Type(vector).Scalar()
	}
	return f.Type(vector)
}
