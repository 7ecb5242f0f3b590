package ir

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Errorf returns an error about v that names the function.
func (f *Func) Errorf(v Value, format string, args ...any) *diag.Diagnostic {
	return diag.Errorf(f.Pos(v), "in function %s: %s", f.Global.Ref, fmt.Sprintf(format, args...))
}

// Warningf is Errorf for a warning.
func (f *Func) Warningf(name diag.Name, v Value, format string, args ...any) *diag.Diagnostic {
	warning := f.Errorf(v, format, args...)
	warning.Severity, warning.Name = diag.Warning, name
	return warning
}

// DescribeCall names a call in a message.
func (f *Func) DescribeCall(call Value) string {
	callee := f.Callee(call)
	if f.Intrinsic(call) == GCStatepoint {
		callee = f.Arg(call, StatepointTarget)
	}
	return "the call of " + f.Describe(callee)
}
