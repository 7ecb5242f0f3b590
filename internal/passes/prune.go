package passes

import "github.com/rs4gc/rs4gc/internal/ssa"

// RemoveDeadCode is the first step of Rewrite alone, for a pass that must see
// the control flow that the rewrite will. It reports whether f changed.
func (r *Rewriter) RemoveDeadCode(f *ssa.Func) bool {
	r.f = f
	r.replace.Reset()
	return r.removeDeadCode()
}
