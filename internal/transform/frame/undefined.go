package frame

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// DefinePointers puts null for each undefined GC pointer that may be stored in native memory or
// be returned in an aggregate. It may end up in an object, whose words the collector always reads.
func DefinePointers(f *gc.Func) {
	var stack []ir.Use
	for v := range f.AllInstrs() {
		isStored := f.Op(v) == ir.OpStore && !f.IsGCPointer(f.Arg(v, 1))
		if isStored || f.Op(v) == ir.OpRet && len(f.Args(v)) > 0 && f.IsGCAggregate(f.Arg(v, 0)) {
			stack = append(stack, ir.Use{User: v})
		}
	}
	var seen dense.Set[ir.Value]
	seen.Reset(f.NumValues())
	for len(stack) > 0 {
		use := dense.Pop(&stack)
		v := f.Arg(use.User, int(use.Index))
		switch {
		case !f.HoldsGCPointer(v):
		case f.Op(v).IsConstant():
			f.SetArg(use.User, int(use.Index), defined(f, v))
		case seen.Add(v):
			if flow, _ := provenance.FlowOf(f.Func, v); flow == provenance.Origin {
				continue
			}
			for i := range f.Args(v) {
				stack = append(stack, ir.Use{User: v, Index: int32(i)})
			}
		}
	}
}

// defined returns a constant with null in place of its undefined pointers. It recurses no deeper than constants may nest.
func defined(f *gc.Func, constant ir.Value) ir.Value {
	if f.Op(constant).IsUndefined() {
		return f.Zero(f.Type(constant))
	}
	if f.Op(constant) != ir.OpAggregate {
		return constant
	}
	members := slices.Clone(f.Args(constant))
	for i, member := range members {
		if f.HoldsGCPointer(member) {
			members[i] = defined(f, member)
		}
	}
	if slices.Equal(members, f.Args(constant)) {
		return constant
	}
	typ, spelled := f.Type(constant), make([]string, len(members))
	for i, member := range members {
		spelled[i] = f.Type(member).String() + " " + f.Literal(member)
	}
	opening, closing := "{ ", " }"
	switch {
	case typ.IsVector():
		opening, closing = "<", ">"
	case typ.Kind == ir.ArrayKind:
		opening, closing = "[", "]"
	case typ.Packed:
		opening, closing = "<{ ", " }>"
	}
	return f.Const(ir.OpAggregate, typ, opening+strings.Join(spelled, ", ")+closing, members...)
}
