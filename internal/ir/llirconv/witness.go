package llirconv

import (
	"slices"
	"strconv"
	"strings"

	"github.com/llir/llvm/ir/enum"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A witness holds a converted function to the native reading of the same text.
// It pairs their locals by position, then compares every field of every
// instruction. Where the two differ only in spelling, as 4096 and u0x1000 do, the
// converted function takes the user's, so that both readers print the same bytes.
//
// Here w is a value of the native reading, and v its partner in the converted function.
type witness struct {
	native, f *ir.Func
	partners  []ir.Value // by w
}

func (t *witness) confirm(native, f *ir.Func) error {
	t.native, t.f, t.partners = native, f, dense.Zeroed(t.partners, native.NumValues())
	if !t.pair() {
		return refuse(f.Global.Pos, "llir would alter the parameters or blocks of this function")
	}
	for w := range native.AllInstrs() {
		if part := t.reconcile(w, t.partners[w]); part != "" {
			return refuse(native.Pos(w), "llir would alter %s of this %s%s", part, native.Op(w), knownLoss(native, w))
		}
	}
	for _, order := range native.UseListOrders {
		if order.Value != 0 {
			order.Value = t.partner(order.Value)
		}
		f.UseListOrders = append(f.UseListOrders, order)
	}
	return nil
}

// pair finds the partner of each local. Blocks need no table: their ids must be equal.
func (t *witness) pair() bool {
	native, f := t.native, t.f
	if len(native.Params) != len(f.Params) || !slices.Equal(native.Blocks(), f.Blocks()) {
		return false
	}
	for i, w := range native.Params {
		v := f.Params[i]
		t.partners[w] = v
		if native.Type(w) != f.Type(v) || native.Name(w) != f.Name(v) {
			return false
		}
	}
	for _, b := range native.Blocks() {
		if native.IsAddressed(b) {
			f.MarkAddressed(b, native.PinnedNumber(b))
			if native.BlockHasName(b) && !f.BlockHasName(b) {
				f.SetBlockName(b, native.BlockName(b))
			}
		}
		w, v := native.First(b), f.First(b)
		for ; w != 0 && v != 0; w, v = native.Next(w), f.Next(v) {
			t.partners[w] = v
		}
		if w != v || native.BlockName(b) != f.BlockName(b) {
			return false
		}
	}
	return true
}

// reconcile returns the part of an instruction that differs in meaning, or "".
func (t *witness) reconcile(w, v ir.Value) (part string) {
	native, f, op := t.native, t.f, t.native.Op(w)
	switch {
	case op != f.Op(v) || native.Predicate(w) != f.Predicate(v):
		return "the operation"
	case native.Name(w) != f.Name(v):
		return "the name"
	case native.Flags(w) != f.Flags(v):
		return "the flags"
	case native.Align(w) != f.Align(v):
		return "the alignment"
	case !slices.Equal(native.Targets(w), f.Targets(v)):
		return "the blocks"
	case !t.reconcileOperands(w, v):
		return "an operand"
	case native.Type(w) != f.Type(v), (op == ir.OpAlloca || op == ir.OpGEP) && native.ElemType(w) != f.ElemType(v):
		return "the type"
	case !slices.EqualFunc(native.Attachments(w), f.Attachments(v), sameAttachment):
		return "the metadata"
	case hasOrdering(op) && !sameMeaning(native.Ordering(w), f.Ordering(v)):
		return "the ordering"
	case op.IsCall() && !sameCall(native.Call(w), f.Call(v), len(native.CallArgs(w))):
		return "the signature, attributes or bundles"
	case hasOrdering(op):
		f.SetOrdering(v, native.Ordering(w))
	case op.IsCall():
		f.SetCall(v, f.StoreCall(native.Call(w)))
	}
	f.SetAttachments(v, native.Attachments(w)...)
	return ""
}

func hasOrdering(op ir.Op) bool { return op >= ir.OpLoad && op <= ir.OpAtomicRMW }

func (t *witness) reconcileOperands(user, partner ir.Value) bool {
	native, f := t.native, t.f
	if len(native.Args(user)) != len(f.Args(partner)) {
		return false
	}
	for i, w := range native.Args(user) {
		switch v, op := f.Arg(partner, i), native.Op(w); {
		case op.IsLocal():
			if t.partners[w] != v {
				return false
			}
		case op != f.Op(v) || native.Type(w) != f.Type(v):
			return false
		case op == ir.OpMetadataText:
			if !t.reconcileOperands(w, v) || !slices.EqualFunc(native.Template(w), f.Template(v), sameMeaning) {
				return false
			}
			f.SetTemplate(v, native.Template(w))
		case !sameMeaning(native.Literal(w), f.Literal(v)):
			return false
		case native.Literal(w) != f.Literal(v):
			f.SetArg(partner, i, t.partner(w))
		}
	}
	return true
}

// partner returns the partner of a local, or a copy of a constant.
func (t *witness) partner(w ir.Value) ir.Value {
	if t.partners[w] == 0 {
		t.partners[w] = t.f.ImportConstant(t.native, w)
	}
	return t.partners[w]
}

func sameAttachment(a, b ir.Attachment) bool { return a.Kind == b.Kind && sameMeaning(a.Node, b.Node) }

func sameAttrs(a, b *ir.Attrs) bool { return a == b || sameMeaning(a.String(), b.String()) }

// sameCall leaves out the stated address space, which is part of the callee's type.
func sameCall(native, converted *ir.Call, args int) bool {
	for i := range args {
		if !sameAttrs(native.Param(i), converted.Param(i)) {
			return false
		}
	}
	convention := native.CallConv
	// To llir, number 1 is the C convention, which is LLVM's number 0.
	if number, err := strconv.ParseUint(strings.TrimLeft(convention, "c "), 10, 16); err == nil && number > 1 {
		convention = conventionName(enum.CallingConv(number))
	}
	return convention == converted.CallConv && native.Signature == converted.Signature && slices.Equal(native.Bundles, converted.Bundles) &&
		sameAttrs(native.FnAttrs, converted.FnAttrs) && sameAttrs(native.ResultAttrs, converted.ResultAttrs)
}
