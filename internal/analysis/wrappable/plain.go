package wrappable

import (
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// OfPlainCalls returns the errors about safepoints that ask for what only a statepoint can give.
func OfPlainCalls(f *gc.Func, found *safepoints.Survey) (refusals []*diag.Diagnostic) {
	if root := found.GCRoot; root != 0 && len(found.Sites) > 0 {
		return []*diag.Diagnostic{f.Errorf(root, "llvm.gcroot marks %s, but a linked frame does not list such slots; remove the call and let the slot be promoted",
			f.Describe(f.Arg(root, 0)))}
	}
	for _, site := range found.Sites {
		_, hasDeopt := f.Bundle(site, "deopt")
		patchBytes, _ := gc.Directive(f.Call(site).FnAttrs, `"statepoint-num-patch-bytes"`, 31)
		switch {
		case hasDeopt || f.Intrinsic(site) == ir.Deoptimize:
			refusals = append(refusals, f.Errorf(site, "%s has deopt state, which only a stack map can describe, and linked frames have none; remove the bundle, or use --roots=frame", f.DescribeCall(site)))
		case patchBytes > 0:
			refusals = append(refusals, f.Errorf(site, `%s asks for bytes to patch, which only a stack map can locate, and linked frames have none; remove "statepoint-num-patch-bytes", or use --roots=frame`, f.DescribeCall(site)))
		}
	}
	return refusals
}
