package ir

// Import returns a copy of a value of another function of the same module, with
// the given operands. The copy has no name and no targets, and is in no block yet.
func (f *Func) Import(from *Func, v Value, args ...Value) Value {
	op := from.Op(v)
	if op == OpGlobal {
		return f.Address(from.GlobalOf(v))
	}
	copied := f.NewValue(op, from.Type(v), args...)
	to, source := &f.values[copied], &from.values[v]
	to.predicate, to.exprOp, to.alignLog = source.predicate, source.exprOp, source.alignLog
	to.flags, to.pos, to.meta = source.flags, source.pos, store(&f.attachments, from.Attachments(v))
	if op.IsConstant() || op == OpAsm {
		to.name.start = store(&f.texts, []string{from.Literal(v)}).start
	}
	switch from.ExprOp(v) {
	case OpAlloca, OpGEP:
		f.SetElemType(copied, from.ElemType(v))
	case OpLoad, OpStore, OpFence, OpCmpXchg, OpAtomicRMW:
		f.SetOrdering(copied, from.Ordering(v))
	case OpCall, OpInvoke, OpCallBr:
		f.SetCall(copied, f.StoreCall(from.Call(v)))
	case OpMetadataText, OpDebugRecord:
		f.SetTemplate(copied, from.Template(v))
	}
	return copied
}
