package ir

// Import returns a copy of a value of another function of the same module, with
// the given operands. The copy has no name and no targets, and is in no block yet.
func (f *Func) Import(from *Func, v Value, args ...Value) Value {
	op := from.Op(v)
	if op == OpGlobal {
		return f.Address(from.GlobalOf(v))
	}
	copied := f.NewValue(op, from.Type(v), args...)
	to := &f.values[copied]
	to.pos, to.meta = from.values[v].pos, store(&f.attachments, from.Attachments(v))
	if op.IsConstant() || op == OpAsm {
		to.name.start = store(&f.texts, []string{from.Literal(v)}).start
	}
	f.CopyDetails(copied, from, v)
	return copied
}

// ImportConstant is Const for a constant of another function of the same module.
// The reader bounds the nesting of constants, and with it this recursion.
func (f *Func) ImportConstant(from *Func, v Value) Value {
	if g := from.GlobalOf(v); g != nil {
		return f.Address(g)
	}
	var members []Value
	for _, member := range from.Args(v) {
		members = append(members, f.ImportConstant(from, member))
	}
	copied := f.Const(from.Op(v), from.Type(v), from.Literal(v), members...)
	if from.Op(v) == OpConstExpr {
		f.CopyDetails(copied, from, v)
	}
	return copied
}

// CopyDetails gives v what its like in from, which may be f, has beside
// its type, operands, targets, name, position and metadata.
func (f *Func) CopyDetails(v Value, from *Func, like Value) {
	to, source := &f.values[v], &from.values[like]
	to.predicate, to.exprOp, to.alignLog, to.flags = source.predicate, source.exprOp, source.alignLog, source.flags
	if from == f {
		to.detail = source.detail
		return
	}
	switch from.ExprOp(like) {
	case OpAlloca, OpGEP:
		f.SetElemType(v, from.ElemType(like))
	case OpLoad, OpStore, OpFence, OpCmpXchg, OpAtomicRMW:
		if ordering := from.Ordering(like); ordering != "" {
			f.SetOrdering(v, ordering)
		}
	case OpCall, OpInvoke, OpCallBr:
		f.SetCall(v, f.StoreCall(from.Call(like)))
	case OpMetadataText, OpDebugRecord:
		f.SetTemplate(v, from.Template(like))
	}
}
