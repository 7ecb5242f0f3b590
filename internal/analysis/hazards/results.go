package hazards

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// With frame roots, sret memory is reported by the frame that owns it. This file finds the memory that has no such owner.

// noteResultMemory looks at where a call has its result built.
func (s *Summary) noteResultMemory(f *ir.Func, call ir.Value, callee *ir.Global) {
	if f.Intrinsic(call) != ir.NotIntrinsic {
		return
	}
	for i, arg := range f.CallArgs(call) {
		if !callee.Param(i).Has(ir.ArgumentABI) {
			continue
		}
		if _, isResult := callee.Param(i).Find("sret"); !isResult {
			continue
		}
		to := port{callee, i}
		for origin := range originsOf(f, arg) {
			if s.isUnreported(f, origin) {
				s.results.handovers = append(s.results.handovers, handover{port: to, pos: f.Pos(call), value: f.Describe(origin)})
			} else if f.Op(origin) == ir.OpParam {
				s.results.relays = append(s.results.relays, relay{portOf(f, origin), to})
			}
		}
	}
}

// isUnreported reports a global, what a call such as malloc gives, and a slot of unmanaged code.
func (s *Summary) isUnreported(f *ir.Func, origin ir.Value) bool {
	switch op := f.Op(origin); {
	case op.IsConstant():
		return !f.IsZero(origin) && !op.IsUndefined()
	case op == ir.OpAlloca:
		return s.strategy == nil
	}
	return f.Op(origin).IsCall() && portOf(f, origin).function == nil
}

// NoteEntrusted takes the sret parameters that hold GC pointers across a collection.
func (s *Summary) NoteEntrusted(f *ir.Func, params []ir.Value) {
	for _, param := range params {
		s.results.taken = append(s.results.taken, portOf(f, param))
	}
}

func ofResultMemory(summaries []*Summary) []*diag.Diagnostic {
	return ofTraffic(summaries, func(s *Summary) *traffic { return &s.results }, diag.StaleSlot, func(h handover, taker *ir.Global) string {
		return fmt.Sprintf("no frame reports %s, and %s keeps a GC pointer there across a safepoint while it builds its result; pass an alloca of a function that has a gc attribute",
			h.value, taker.Ref)
	})
}
