package wrappable

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
)

// LLVM compiles a statepoint wrongly, or crashes, if the wrapped call returns
// its result in memory or on the x87 stack. The limits here were found by trying llc 22.

// A returnBudget says how many registers a calling convention returns values in.
// All but the integers come from one series, of which each kind may use the first so many.
type returnBudget struct {
	integers, floats, halves, quads, vectors uint64
	// total bounds both series together, if it is not 0.
	total      uint64
	vectorBits uint64
}

func (r *inspector) returnBudget(callConv string) returnBudget {
	switch arch := r.target.Arch(); {
	case arch == facts.AArch64:
		return returnBudget{integers: 8, floats: 8, halves: 8, quads: 8, vectors: 8, vectorBits: 128}
	case strings.HasPrefix(r.architecture(), "riscv"): // whose vector registers may be of any length
		return returnBudget{integers: 2, floats: 2, halves: 2, quads: 1, vectors: 2, total: 2, vectorBits: 512}
	case arch != facts.X86_64 && arch != facts.NoArch:
		return returnBudget{integers: 2, floats: 2, halves: 2, quads: 1, vectors: 2, vectorBits: 256}
	}
	budget := returnBudget{integers: 3, floats: 2, halves: 3, quads: 2, vectors: 4, vectorBits: x86VectorBits(r.f.Global.FnAttrs)}
	switch callConv {
	case "fastcc", "tailcc":
		budget.floats = 3
	case "swiftcc", "swifttailcc":
		budget.integers, budget.floats, budget.quads = 4, 4, 4
	case "x86_vectorcallcc":
		budget.floats, budget.quads = 4, 4
	case "x86_regcallcc":
		budget.integers, budget.floats, budget.quads, budget.vectors = 11, 16, 16, 16
	}
	return budget
}

// x86VectorBits gives a named processor the benefit of the doubt, unless its features are listed.
func x86VectorBits(function *ir.Attrs) uint64 {
	features, hasFeatures := function.Find(`"target-features"`)
	_, hasProcessor := function.Find(`"target-cpu"`)
	switch {
	case strings.Contains(string(features), "+avx512") || hasProcessor && !hasFeatures:
		return 512
	case strings.Contains(string(features), "+avx"):
		return 256
	}
	return 128
}

func (r *inspector) fitsReturnRegisters(typ *ir.Type, callConv string) bool {
	if typ.Kind == ir.PointerKind || typ == ir.Void || typ.Kind == ir.IntKind && typ.Bits <= 64 {
		return true
	}
	budget, layout := r.returnBudget(callConv), r.f.Module.Layout
	var integers, others uint64
	return everyScalar(layout, typ, func(part *ir.Type) bool {
		used, limit, width := &others, budget.vectors, budget.vectorBits
		switch {
		case part == ir.X86FP80:
			return false
		case part.Kind == ir.VectorKind:
		case part.Kind != ir.FloatKind:
			used, limit, width = &integers, budget.integers, 64
		case part.Bits == 16:
			limit = budget.halves
		case part.Bits == 128:
			limit = budget.quads
		default:
			limit = budget.floats
		}
		*used += max(1, (layout.SizeInBits(part)+width-1)/width)
		return *used <= limit && (budget.total == 0 || integers+others <= budget.total)
	})
}

// everyScalar reports whether accepts holds of each number, pointer and vector in a type.
// It stops at the first refusal, which must come soon in a large type.
func everyScalar(layout *ir.DataLayout, typ *ir.Type, accepts func(*ir.Type) bool) bool {
	if !typ.IsAggregate() {
		return accepts(typ)
	}
	if layout.SizeInBits(typ) == 0 {
		return true
	}
	for i := range typ.NumMembers() {
		if !everyScalar(layout, typ.Member(i), accepts) {
			return false
		}
	}
	return true
}
