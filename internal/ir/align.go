package ir

// DefaultAlign returns the alignment that LLVM gives to v when v states none.
// It is 0 if v takes no alignment, or if the module's layout does not tell.
func (f *Func) DefaultAlign(v Value) uint64 {
	layout, accessed := f.Module.OptLayout, f.Type(v)
	switch f.Op(v) {
	case OpLoad:
	case OpAlloca:
		accessed = f.ElemType(v)
	case OpStore:
		accessed = f.Type(f.Arg(v, 0))
	case OpCmpXchg, OpAtomicRMW:
		if size := layout.StoreSize(f.Type(f.Arg(v, 1))); size&(size-1) == 0 {
			return size
		}
		return 0
	default:
		return 0
	}
	switch {
	case accessed.HoldsTargetType():
		return 0
	case f.Op(v) == OpAlloca:
		return layout.PreferredAlign(accessed)
	}
	return layout.Align(accessed)
}
