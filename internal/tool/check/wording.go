package check

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A findingKind is an error if the fault is sure on some path, and a warning if
// it hangs on what the module does not show, such as whether a number is used as an address.
type findingKind struct {
	severity diag.Severity
	name     diag.Name
}

var (
	sureFault        = findingKind{diag.Error, diag.NoName}
	staleAddress     = findingKind{diag.Warning, diag.StaleAddress}
	staleSlot        = findingKind{diag.Warning, diag.StaleSlot}
	secondReturn     = findingKind{diag.Warning, diag.ReturnsTwice}
	falseLeaf        = findingKind{diag.Warning, diag.FalseLeaf}
	missingStrategy  = findingKind{diag.Warning, diag.MissingGC}
	neverRewritten   = findingKind{diag.Warning, diag.NeverRewritten}
	interiorHandover = findingKind{diag.Warning, diag.InteriorHandover}
	interiorDeopt    = findingKind{diag.Warning, diag.InteriorDeopt}
	noObjectAsBase   = findingKind{diag.Warning, diag.NoObject}
	inFunclet        = findingKind{diag.Warning, diag.InFunclet}
	doubtfulFrame    = findingKind{diag.Warning, diag.DoubtfulFrame}
	tooTangled       = findingKind{diag.Warning, diag.TooTangled}
)

func (k findingKind) at(g *ir.Global, pos diag.Pos, message string) *diag.Diagnostic {
	return &diag.Diagnostic{Severity: k.severity, Name: k.name, Pos: pos, Message: "in function " + g.Ref + ": " + message}
}

// Wording turns findings into messages. The zero Wording is ready, and serves for one module.
type Wording struct{ locator diag.Locator }

// StaleUse returns the error for a use.
func (w *Wording) StaleUse(f *ir.Func, use StaleUse) *diag.Diagnostic {
	return sureFault.at(f.Global, f.Pos(use.User), w.staleUse(f, use, use.Value))
}

func (w *Wording) staleUse(f *ir.Func, use StaleUse, source ir.Value) string {
	remedy := `list it in that "gc-live" and use its gc.relocate`
	if gc.HasRecord(f, use.Safepoint) {
		remedy = "load it from the frame after that call"
	}
	return fmt.Sprintf("use of the stale pointer %s: %s may have moved its object; %s", copyOf(f, use.Value, source), w.safepoint(f, use.Safepoint), remedy)
}

// copyOf names a value, and the one that its stale pointer has been copied from.
func copyOf(f *ir.Func, v, source ir.Value) string {
	what := f.Describe(v)
	if f.Type(v).IsAggregate() {
		what = "in " + what
	}
	if source != v && f.Type(source) != ir.Void {
		what += " (from " + f.Describe(source) + ")"
	}
	return what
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
