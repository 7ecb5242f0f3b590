package safepointir

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Wording turns findings into messages. The zero Wording is ready, and serves for one module.
type Wording struct{ locator diag.Locator }

// StaleUse returns the error for a use.
func (w *Wording) StaleUse(f *ir.Func, use StaleUse) *diag.Diagnostic {
	return diag.Errorf(f.Pos(use.User), "in function %s: %s", f.Global.Ref, w.StaleUseText(f, use, use.Value))
}

// StaleUseText describes a use, given the value that its stale pointer comes from.
func (w *Wording) StaleUseText(f *ir.Func, use StaleUse, source ir.Value) string {
	remedy := `list it in that "gc-live" and use its gc.relocate`
	if gc.HasRecord(f, use.Safepoint) {
		remedy = "load it from the frame after that call"
	} else if f.Op(use.Safepoint).IsCall() && f.Intrinsic(use.Safepoint) == ir.NotIntrinsic {
		remedy = "keep it in a linked frame, and load it after that call"
	}
	return fmt.Sprintf("use of the stale pointer %s: %s may have moved its object; %s", DescribeCopy(f, use.Value, source), w.Safepoint(f, use.Safepoint), remedy)
}

// DescribeCopy names a value, and the one that its stale pointer has been copied from.
func DescribeCopy(f *ir.Func, v, source ir.Value) string {
	what := f.Describe(v)
	if f.Type(v).IsAggregate() {
		what = "in " + what
	}
	if source != v {
		what += " (from " + f.Describe(source) + ")"
	}
	return what
}

// Line returns the line of the source on which v is.
func (w *Wording) Line(f *ir.Func, v ir.Value) int {
	w.locator.Source = f.Module.Source
	return w.locator.Locate(f.Pos(v)).Line
}

// Located names a value and its line.
func (w *Wording) Located(f *ir.Func, v ir.Value) string {
	if f.Op(v) == ir.OpParam {
		return f.Describe(v)
	}
	return fmt.Sprintf("%s (line %d)", f.Describe(v), w.Line(f, v))
}

// Safepoint names a call that may collect, and its line.
func (w *Wording) Safepoint(f *ir.Func, call ir.Value) string {
	return fmt.Sprintf("the safepoint on line %d (the call to %s)", w.Line(f, call), DescribeCallee(f, call))
}

// DescribeCallee names what a call or a statepoint calls.
func DescribeCallee(f *ir.Func, call ir.Value) string {
	if f.Intrinsic(call) == ir.GCStatepoint {
		return f.Describe(f.Arg(call, ir.StatepointTarget))
	}
	return f.Describe(f.Callee(call))
}
