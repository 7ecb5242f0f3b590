// Package strip removes the attributes and metadata that a collection makes untrue.
//
// Once collections are explicit, any call may free, move and write the whole
// heap. What the module promised about memory before is then false, in every
// function, and a later optimizer must not act on it.
package strip

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

const untruePointerAttrs = ir.Dereferenceable | ir.MemoryEffects | ir.NoAlias | ir.NoFree

type stripper struct {
	f      *ir.Func
	module *ir.Module
	call   ir.Call
	// mutableTags maps each TBAA tag to its mutable form.
	mutableTags map[string]string
}

// Prototype returns the prototype of a function, less what a collection makes untrue.
// An intrinsic's attributes are LLVM's own, and stay.
func Prototype(m *ir.Module, g *ir.Global) ir.Prototype {
	stripped := g.Prototype
	if g.Intrinsic != ir.NotIntrinsic {
		return stripped
	}
	stripped.FnAttrs = m.Attrs.Without(g.FnAttrs, ir.MemoryEffects|ir.NoSync|ir.NoFree)
	stripped.ResultAttrs = stripPointerAttrs(m, g.ResultAttrs, g.ValueType.Result)
	stripped.ParamAttrs = slices.Clone(g.ParamAttrs)
	for i, attrs := range g.ParamAttrs {
		stripped.ParamAttrs[i] = stripPointerAttrs(m, attrs, g.ValueType.Params[i])
	}
	return stripped
}

func stripPointerAttrs(m *ir.Module, attrs *ir.Attrs, typ *ir.Type) *ir.Attrs {
	if typ.Kind != ir.PointerKind {
		return attrs
	}
	return m.Attrs.Without(attrs, untruePointerAttrs)
}

// Body removes from any function's body what a collection makes untrue. It reports whether instructions were deleted.
func Body(f *ir.Func) (deleted bool) {
	r := ir.Scratch[stripper](f)
	r.f = f
	if r.module != f.Module {
		r.module, r.mutableTags = f.Module, map[string]string{}
	}
	for v := range f.AllInstrs() {
		if len(f.Attachments(v)) == 0 && !f.Op(v).IsCall() {
			continue
		}
		switch op := f.Op(v); {
		case op == ir.OpLoad || op == ir.OpStore:
			f.KeepAttachments(v, survivesCollection)
		case op.IsCall() && f.Intrinsic(v) == ir.InvariantStart:
			f.Discard(v)
			deleted = true
			continue
		case op.IsCall():
			r.stripCall(v)
		}
		if tag := f.Attachment(v, "tbaa"); tag != "" {
			if mutable := r.mutableTag(tag); mutable != tag {
				f.Attach(v, ir.Attachment{Kind: "tbaa", Node: mutable})
			}
		}
	}
	f.ApplyReplacements()
	return deleted
}

func survivesCollection(kind string) bool {
	switch kind {
	case "dbg", "DIAssignID", "tbaa", "range", "alias.scope", "nontemporal", "nonnull", "align", "type":
		return true
	}
	return false
}

func (r *stripper) stripCall(v ir.Value) {
	f, original := r.f, r.f.Call(v)
	isUntrue := func(attrs *ir.Attrs) bool { return attrs.Has(untruePointerAttrs) }
	if !isUntrue(original.ResultAttrs) && !slices.ContainsFunc(original.ParamAttrs, isUntrue) {
		return
	}
	call := &r.call
	params := call.ParamAttrs[:0]
	for i, attrs := range original.ParamAttrs {
		params = append(params, stripPointerAttrs(f.Module, attrs, f.Type(f.Arg(v, i))))
	}
	*call = *original
	call.ParamAttrs, call.ResultAttrs = params, stripPointerAttrs(f.Module, original.ResultAttrs, f.Type(v))
	f.SetCall(v, f.StoreCall(call))
}

// mutableTag drops the last operand of a TBAA tag if that marks the memory as constant.
func (r *stripper) mutableTag(tag string) string {
	mutable, known := r.mutableTags[tag]
	if known {
		return mutable
	}
	nodes := &r.f.Module.Nodes
	operands, flag := nodes.Parse(tag).Operands, 3
	if len(operands) > 2 && strings.HasPrefix(operands[0], `!"`) { // the oldest format: name, parent, flag
		flag = 2
	} else if len(operands) > 3 {
		// In the newest format a type starts with its parent, and a tag has a size before its flag.
		if access := nodes.Parse(operands[1]).Operands; len(access) > 0 && !strings.HasPrefix(access[0], `!"`) {
			flag = 4
		}
	}
	mutable = tag
	if len(operands) > flag && !strings.HasSuffix(operands[flag], " 0") && !strings.HasSuffix(operands[flag], " false") {
		mutable = "!{" + strings.Join(operands[:flag], ", ") + "}"
	}
	r.mutableTags[tag] = mutable
	return mutable
}
