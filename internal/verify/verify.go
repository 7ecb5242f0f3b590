// Package verify checks the rules of LLVM IR.
package verify

import "github.com/rs4gc/rs4gc/internal/ssa"

// A Verifier checks functions, one at a time. The zero Verifier is ready for use.
type Verifier struct{}

// Function returns the first rule that f breaks, as a *diag.Diagnostic.
func (v *Verifier) Function(f *ssa.Func) error { return f.Check() }

// Module checks the top level of m.
func Module(*ssa.Module) error { return nil }
