package ir

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// NewValue makes a value that is in no block yet.
func (f *Func) NewValue(op Op, typ *Type, args ...Value) Value {
	f.values = append(dense.Reserve(f.values, 1), value{op: op, typ: f.types.indexOf(typ), args: store(&f.args, args)})
	return Value(len(f.values) - 1)
}

// Define turns v into another operation, keeping its name, place and metadata.
// A reader uses it for a value that was made as OpInvalid at its first use.
func (f *Func) Define(v Value, op Op, typ *Type, args ...Value) {
	value := &f.values[v]
	if value.op.IsTerminator() {
		f.invalidateEdges()
	}
	value.op, value.typ, value.args, value.targets = op, f.types.indexOf(typ), store(&f.args, args), span{}
}

// Clone returns an unnamed copy of v that is in no block yet.
func (f *Func) Clone(v Value) Value {
	copied := f.values[v]
	copied.name, copied.block, copied.prev, copied.next = nameRef{}, 0, 0, 0
	copied.args = store(&f.args, f.Args(v))
	f.values = append(dense.Reserve(f.values, 1), copied)
	clone := Value(len(f.values) - 1)
	if copied.targets.len > 0 {
		f.SetTargets(clone, f.Targets(v)...)
	}
	return clone
}

// Op returns what v is.
func (f *Func) Op(v Value) Op { return f.values[v].op }

// Type returns the type of v; Void for an instruction without a result.
func (f *Func) Type(v Value) *Type { return f.types.list[f.values[v].typ] }

// SetType changes the type of v.
func (f *Func) SetType(v Value, typ *Type) { f.values[v].typ = f.types.indexOf(typ) }

// Args returns the operands of v, in the order given at its Op.
func (f *Func) Args(v Value) []Value { return slice(f.args, f.values[v].args) }

// Arg returns operand i of v.
func (f *Func) Arg(v Value, i int) Value { return f.Args(v)[i] }

// SetArg replaces operand i of v.
func (f *Func) SetArg(v Value, i int, arg Value) { f.Args(v)[i] = arg }

// SetArgs replaces all operands of v.
func (f *Func) SetArgs(v Value, args ...Value) { f.values[v].args = store(&f.args, args) }

// Targets returns a terminator's destinations or a phi's incoming blocks.
func (f *Func) Targets(v Value) []Block { return slice(f.targets, f.values[v].targets) }

// SetTargets replaces all targets of v.
func (f *Func) SetTargets(v Value, targets ...Block) {
	f.values[v].targets = store(&f.targets, targets)
	f.edgeAges = dense.Reserve(f.edgeAges, len(targets))
	for range targets {
		f.edgeClock++
		f.edgeAges = append(f.edgeAges, f.edgeClock)
	}
	if f.Op(v) != OpPhi {
		f.invalidateEdges()
	}
}

// SetTarget replaces target i of v. The phis of the blocks concerned are left to the caller.
func (f *Func) SetTarget(v Value, i int, target Block) {
	f.Targets(v)[i] = target
	if f.Op(v) != OpPhi {
		f.edgeClock++
		slice(f.edgeAges, f.values[v].targets)[i] = f.edgeClock
		f.invalidateEdges()
	}
}

// Pos returns where v stands in the source. An instruction that a pass made
// has the position of the one that it was made for.
func (f *Func) Pos(v Value) diag.Pos {
	if pos := f.values[v].pos; pos != 0 || f.Global == nil {
		return pos
	}
	return f.Global.Pos
}

// SetPos sets the source position of v.
func (f *Func) SetPos(v Value, pos diag.Pos) { f.values[v].pos = pos }

// Flags returns the keywords that modify v.
func (f *Func) Flags(v Value) Flags { return f.values[v].flags }

// SetFlags replaces the flags of v.
func (f *Func) SetFlags(v Value, flags Flags) { f.values[v].flags = flags }

// Predicate returns the operation of an icmp, fcmp or atomicrmw.
func (f *Func) Predicate(v Value) Predicate { return f.values[v].predicate }

// SetPredicate sets the operation of an icmp, fcmp or atomicrmw.
func (f *Func) SetPredicate(v Value, p Predicate) { f.values[v].predicate = p }

// Align returns the alignment that v states, or 0.
func (f *Func) Align(v Value) uint64 { return 1 << f.values[v].alignLog >> 1 }

// SetAlign states the alignment of v, a power of two, or 0 for none.
func (f *Func) SetAlign(v Value, align uint64) { f.values[v].alignLog = uint8(bits.Len64(align)) }

// ElemType returns the type that an alloca allocates or a getelementptr indexes.
func (f *Func) ElemType(v Value) *Type { return f.types.list[f.values[v].detail] }

// SetElemType sets the type that an alloca allocates or a getelementptr indexes.
func (f *Func) SetElemType(v Value, elem *Type) { f.values[v].detail = uint32(f.types.indexOf(elem)) }

// Ordering returns the scope and orderings of an atomic operation, such as
// `syncscope("agent") acquire`, and "" for a plain load or store.
func (f *Func) Ordering(v Value) string { return f.texts[f.values[v].detail] }

// SetOrdering sets the scope and orderings of an atomic operation.
func (f *Func) SetOrdering(v Value, text string) {
	f.values[v].detail = uint32(len(f.texts))
	f.texts = append(f.texts, text)
}

// Incoming returns the value that phi takes from pred, or 0.
func (f *Func) Incoming(phi Value, pred Block) Value {
	for i, b := range f.Targets(phi) {
		if b == pred {
			return f.Arg(phi, i)
		}
	}
	return 0
}

// A Call is what a call, invoke or callbr has beside its operands.
// Instructions may share one, so it is replaced and never changed.
type Call struct {
	Prototype
	Signature *Type
	// Space is the callee's address space if the call states one, such as "addrspace(1)".
	Space   string
	Bundles []Bundle
}

// A Bundle names a run of a call's operands. The runs follow the arguments, in order.
type Bundle struct {
	Tag string // without quotes
	Len int
}

// CallRef is a handle on a stored Call.
type CallRef uint32

// StoreCall keeps a copy of call for SetCall.
func (f *Func) StoreCall(call *Call) CallRef {
	f.calls = append(dense.Reserve(f.calls, 1), *call)
	stored := &f.calls[len(f.calls)-1]
	stored.ParamAttrs, stored.Bundles = f.paramAttrs.Copy(call.ParamAttrs), f.bundles.Copy(call.Bundles)
	return CallRef(len(f.calls) - 1)
}

// SetCall gives the call, invoke or callbr v its details.
func (f *Func) SetCall(v Value, call CallRef) { f.values[v].detail = uint32(call) }

// Call returns the details of a call, invoke or callbr.
func (f *Func) Call(v Value) *Call { return &f.calls[f.values[v].detail] }

// Callee returns the operand that v calls.
func (f *Func) Callee(v Value) Value {
	args := f.values[v].args
	return f.args[args.start+args.len-1]
}

// CalledFunction returns the function that v names as its callee, or nil if v
// is an indirect call or no call. The two may differ in type.
func (f *Func) CalledFunction(v Value) *Global {
	if !f.Op(v).IsCall() {
		return nil
	}
	if g := f.GlobalOf(f.Callee(v)); g != nil && g.Kind == Function {
		return g
	}
	return nil
}

// Intrinsic returns the intrinsic that v calls; NotIntrinsic for any other value.
func (f *Func) Intrinsic(v Value) Intrinsic {
	if g := f.CalledFunction(v); g != nil {
		return g.Intrinsic
	}
	return NotIntrinsic
}

// CallHas reports whether the call v, or the function that it calls, has any of the traits.
func (f *Func) CallHas(v Value, traits Traits) bool {
	if f.Call(v).FnAttrs.Has(traits) {
		return true
	}
	g := f.CalledFunction(v)
	return g != nil && g.FnAttrs.Has(traits)
}

// CallArgs returns the arguments of a call, without bundle operands and callee.
func (f *Func) CallArgs(v Value) []Value {
	args := f.Args(v)
	n := len(args) - 1
	for _, bundle := range f.Call(v).Bundles {
		n -= bundle.Len
	}
	return args[:n:n]
}

// Bundle returns the operands of the call's first bundle with this tag.
func (f *Func) Bundle(v Value, tag string) (operands []Value, found bool) {
	args := f.Args(v)
	end := len(args) - 1
	bundles := f.Call(v).Bundles
	for i := len(bundles) - 1; i >= 0; i-- {
		if bundles[i].Tag == tag {
			operands, found = args[end-bundles[i].Len:end:end], true
		}
		end -= bundles[i].Len
	}
	return operands, found
}
