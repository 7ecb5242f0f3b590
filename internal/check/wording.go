package check

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/diag"
	"github.com/rs4gc/rs4gc/internal/ssa"
)

// Wording turns findings into messages. The zero Wording is ready, and serves for one module.
type Wording struct{ locator diag.Locator }

// StaleUse returns the error for a use.
func (w *Wording) StaleUse(f *ssa.Func, use StaleUse) *diag.Diagnostic {
	return finding(f, diag.Error, use.User, w.staleUse(f, use, use.Value))
}

// staleUse also names the value that the stale pointer has been copied from.
func (w *Wording) staleUse(f *ssa.Func, use StaleUse, source ssa.Value) string {
	what := f.Describe(use.Value)
	if f.Type(use.Value).IsAggregate() {
		what = "in " + what
	}
	if source != use.Value {
		what += " (from " + f.Describe(source) + ")"
	}
	return fmt.Sprintf(`use of the stale pointer %s: %s may have moved its object; list it in that "gc-live" and use its gc.relocate`,
		what, w.safepoint(f, use.Safepoint))
}

func finding(f *ssa.Func, severity diag.Severity, at ssa.Value, message string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: severity, Pos: f.Pos(at), Message: "in function " + f.Global.Ref + ": " + message}
}

func (w *Wording) line(f *ssa.Func, v ssa.Value) int {
	w.locator.Source = f.Module.Source
	return w.locator.Locate(f.Pos(v)).Line
}

func (w *Wording) located(f *ssa.Func, v ssa.Value) string {
	if f.Op(v) == ssa.OpParam {
		return f.Describe(v)
	}
	return fmt.Sprintf("%s (line %d)", f.Describe(v), w.line(f, v))
}

func (w *Wording) safepoint(f *ssa.Func, call ssa.Value) string {
	return fmt.Sprintf("the safepoint on line %d (the call to %s)", w.line(f, call), calleeOf(f, call))
}

func calleeOf(f *ssa.Func, call ssa.Value) string {
	if f.Intrinsic(call) == ssa.GCStatepoint {
		return f.Describe(f.Arg(call, ssa.StatepointTarget))
	}
	return f.Describe(f.Callee(call))
}
