// Package unrelocate is the pass strip-gc-relocates. It replaces each
// gc.relocate with the pointer that it relocates, which makes rewritten code
// easier to read and to optimize, and wrong for a collector that moves objects.
//
// As in LLVM, the relocates of a landing pad stay.
package unrelocate

import "github.com/rs4gc/rs4gc/internal/ir"

// A Stripper keeps its memory from one function to the next. The zero Stripper is ready for use.
type Stripper struct{ replacements ir.Replacements }

// Strip removes the relocates of f, and reports whether there were any.
func (s *Stripper) Strip(f *ir.Func) (changed bool) {
	for v := range f.AllInstrs() {
		if f.Op(v) != ir.OpCall || f.Intrinsic(v) != ir.GCRelocate || f.Intrinsic(f.Arg(v, 0)) != ir.GCStatepoint {
			continue
		}
		_, derived := f.Relocated(v)
		if derived == 0 || f.Type(derived) != f.Type(v) {
			continue
		}
		if s.replacements.Resolve(derived) == v { // only unreachable code can relocate its own result
			derived = f.Poison(f.Type(v))
		}
		s.replacements.Add(v, derived)
		f.Remove(v)
		changed = true
	}
	s.replacements.Apply(f)
	return changed
}
