// Package unrelocate is the pass strip-gc-relocates. It replaces each
// gc.relocate with the pointer that it relocates, which makes rewritten code
// easier to read and to optimize, and wrong for a collector that moves objects.
//
// As in LLVM, the relocates of a landing pad stay.
package unrelocate

import "github.com/rs4gc/rs4gc/internal/ir"

// Strip removes the relocates of f, and reports whether there were any.
func Strip(f *ir.Func) (changed bool) {
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpCall || f.Intrinsic(v) != ir.GCRelocate || f.Intrinsic(f.Arg(v, 0)) != ir.GCStatepoint {
			continue
		}
		_, derived := f.Relocated(v)
		if derived == 0 || f.Type(derived) != f.Type(v) {
			continue
		}
		f.Replace(v, derived)
		changed = true
	}
	f.ApplyReplacements()
	return changed
}
