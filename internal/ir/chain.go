package ir

// AppendChain follows a pointer back through getelementptrs and casts that
// change nothing, instructions and constant expressions alike. It appends each
// step, the pointer itself first, and returns the root where the steps end.
// It takes at most limit steps; the root may then be one more.
func (f *Func) AppendChain(chain []Value, pointer Value, limit int) (steps []Value, root Value) {
	for ; limit > 0 && f.IsChainStep(pointer); limit-- {
		chain, pointer = append(chain, pointer), f.Arg(pointer, 0)
	}
	return chain, pointer
}

// ChainRoot returns where the chain of a pointer ends, or where a long one is left.
func (f *Func) ChainRoot(pointer Value) Value {
	const reach = 32 // keeps many searches linear
	for n := 0; n < reach && f.IsChainStep(pointer); n++ {
		pointer = f.Arg(pointer, 0)
	}
	return pointer
}

// IsChainStep reports whether v only offsets or retypes the pointer that is its first operand.
func (f *Func) IsChainStep(v Value) bool {
	op := f.ExprOp(v)
	return op == OpGEP || op == OpBitCast && f.Type(v).HasPointerLanes()
}
