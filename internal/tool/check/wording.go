package check

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Wording turns findings into messages. The zero Wording is ready, and serves for one module.
type Wording struct{ locator diag.Locator }

// StaleUse returns the error for a use.
func (w *Wording) StaleUse(f *ir.Func, use StaleUse) *diag.Diagnostic {
	return finding(f, diag.Error, use.User, w.staleUse(f, use, use.Value))
}

// staleUse also names the value that the stale pointer has been copied from.
func (w *Wording) staleUse(f *ir.Func, use StaleUse, source ir.Value) string {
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

func finding(f *ir.Func, severity diag.Severity, at ir.Value, message string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: severity, Pos: f.Pos(at), Message: "in function " + f.Global.Ref + ": " + message}
}

func (w *Wording) line(f *ir.Func, v ir.Value) int {
	w.locator.Source = f.Module.Source
	return w.locator.Locate(f.Pos(v)).Line
}

func (w *Wording) located(f *ir.Func, v ir.Value) string {
	if f.Op(v) == ir.OpParam {
		return f.Describe(v)
	}
	return fmt.Sprintf("%s (line %d)", f.Describe(v), w.line(f, v))
}

func (w *Wording) safepoint(f *ir.Func, call ir.Value) string {
	return fmt.Sprintf("the safepoint on line %d (the call to %s)", w.line(f, call), calleeOf(f, call))
}

func calleeOf(f *ir.Func, call ir.Value) string {
	if f.Intrinsic(call) == ir.GCStatepoint {
		return f.Describe(f.Arg(call, ir.StatepointTarget))
	}
	return f.Describe(f.Callee(call))
}
