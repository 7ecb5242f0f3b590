package backend

import (
	"iter"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// mendScalableFrame keeps llc from finding a slot across the SVE area, whose size is not fixed. That area lies
// between the saved registers and the other slots, but llc also puts slots in gaps among the former. A frame
// pointer is not enough: only in a realigned frame is each slot found from a register on its own side.
func mendScalableFrame(f *ir.Func, arch facts.Arch, sites []Site) *diag.Diagnostic {
	first := slices.IndexFunc(sites, func(site Site) bool { return site.hasLocations(f) })
	if first < 0 || !mayHaveScalableFrame(f, arch) {
		return nil
	}
	if hasAttr(f, `"no-realign-stack"`) {
		return f.Warningf(diag.MiscompiledCall, sites[first].Call, `%s is in a frame that may hold scalable vectors, which LLVM's stack map describes rightly only if it is realigned; drop "no-realign-stack" from %s`,
			f.DescribeCall(sites[first].Call), f.Global.Ref)
	}
	addAttr(f, `"stackrealign"`)
	return nil
}

// mayHaveScalableFrame reports whether llc may put SVE registers in the frame of f.
func mayHaveScalableFrame(f *ir.Func, arch facts.Arch) bool {
	if arch != facts.AArch64 && arch != facts.NoArch {
		return false
	}
	// Such a function saves the vector registers round any ordinary call.
	if spelled := strings.ReplaceAll(f.Global.CallConv, " ", ""); spelled == "aarch64_sve_vector_pcs" || spelled == "cc98" || holds(f.Global.ValueType.Result, isScalable) {
		return true
	}
	// With SVE, llc may also use its registers for fixed vectors, and an optimizer that runs later may vectorize a loop.
	hasSVE := arch == facts.AArch64 && mayHaveSVE(f)
	for v := range values(f) {
		typ := f.Type(v)
		if f.Op(v) == ir.OpAlloca {
			typ = f.ElemType(v)
		}
		if holds(typ, isScalable) || hasSVE && (holds(typ, (*ir.Type).IsVector) || f.Op(v) == ir.OpAsm) {
			return true
		}
	}
	return hasSVE && (isStreaming(f) || hasLoop(f))
}

func isScalable(typ *ir.Type) bool { return typ.Scalable || typ.HoldsTargetType() }

// mayHaveSVE takes any processor for one that has it, but for a few that are common and do not.
func mayHaveSVE(f *ir.Func) bool {
	hasFeature := slices.ContainsFunc(strings.Split(attrValue(f, `"target-features"`), ","), func(feature string) bool {
		return hasAnyPrefix(feature, "+sve", "+ssve", "+sme", "+v9", "+f32mm", "+f64mm", "+all")
	})
	cpu := attrValue(f, `"target-cpu"`)
	isWithout := slices.Contains([]string{"", "generic", "cortex-a53", "cortex-a55", "cortex-a57", "cortex-a72", "cortex-a76", "neoverse-n1"}, cpu)
	return hasFeature || hasAttr(f, "vscale_range") || isStreaming(f) || !isWithout && !strings.HasPrefix(cpu, "apple-")
}

func isStreaming(f *ir.Func) bool {
	return hasAttr(f, `"aarch64_pstate_sm_enabled"`, `"aarch64_pstate_sm_compatible"`, `"aarch64_pstate_sm_body"`)
}

func hasLoop(f *ir.Func) bool {
	loops := ir.Scratch[ir.Loops](f)
	loops.Compute(f)
	return loops.Len() > 1 // the first stands for none
}

// values yields the parameters, the instructions, and their constant operands.
func values(f *ir.Func) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		for v := ir.Value(1); int(v) < f.NumValues(); v++ {
			if op := f.Op(v); op != ir.OpInvalid && f.Type(v) != nil && (!op.IsInstruction() || f.BlockOf(v) != 0) && !yield(v) {
				return
			}
		}
	}
}

// holds reports whether a type, or any member of it, passes a test.
func holds(whole *ir.Type, passes func(*ir.Type) bool) bool {
	if !whole.IsAggregate() {
		return passes(whole)
	}
	seen := map[*ir.Type]bool{}
	for stack := []*ir.Type{whole}; len(stack) > 0; {
		typ := dense.Pop(&stack)
		switch {
		case seen[typ]:
		case passes(typ):
			return true
		case typ.Kind == ir.ArrayKind:
			stack = append(stack, typ.Elem)
		case typ.IsAggregate():
			stack = append(stack, typ.Fields...)
		}
		seen[typ] = true
	}
	return false
}
