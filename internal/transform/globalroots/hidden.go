package globalroots

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Hidden warns, once for each, of the globals in which a function keeps GC pointers though
// their types show none. List goes by types, and so leaves them out.
func Hidden(f *ir.Func, strategy *gc.Strategy) (warnings []*diag.Diagnostic) {
	warned := map[*ir.Global]bool{}
	for v := range f.AllInstrs() {
		value, address, isAccess := accessOf(f, v)
		if !isAccess || !strategy.Holds(f.Type(value)) || f.IsZero(value) {
			continue
		}
		g := globalAt(f, address)
		if g == nil || !isListable(g) || strategy.Holds(g.ValueType) || warned[g] || isCopy(g) {
			continue
		}
		warned[g] = true
		warnings = append(warnings, f.Warningf(diag.UnlistedGlobal, v,
			"%s holds a GC pointer that its type does not show, so the table of globals does not list it; give it a type with that pointer", g.Ref))
	}
	return warnings
}

func accessOf(f *ir.Func, v ir.Value) (value, address ir.Value, isAccess bool) {
	switch f.Op(v) {
	case ir.OpLoad, ir.OpCmpXchg, ir.OpAtomicRMW:
		return v, f.Arg(v, 0), true
	case ir.OpStore:
		return f.Arg(v, 0), f.Arg(v, 1), true
	}
	return v, v, false
}

// globalAt returns the global from which an address is plainly computed, or nil.
func globalAt(f *ir.Func, address ir.Value) *ir.Global {
	const reach = 32 // keeps the search linear
	for range reach {
		op := f.ExprOp(address)
		if op != ir.OpGEP && op != ir.OpBitCast && op != ir.OpAddrSpaceCast {
			break
		}
		address = f.Arg(address, 0)
	}
	return f.GlobalOf(address)
}
