package ir

import "fmt"

// Check tests the invariants of the representation: links, ownership, operands
// and names. A failure is a bug in whoever edited f. The rules of the language,
// such as types and dominance, are the verifier's business.
func (f *Func) Check() error {
	var prev Block
	for _, b := range f.Blocks() {
		if !f.blocks[b].placed || f.blocks[b].prev != prev {
			return fmt.Errorf("%s is badly linked into the layout", f.DescribeBlock(b))
		}
		if _, owner := f.Lookup(f.BlockName(b)); f.BlockHasName(b) && owner != b {
			return fmt.Errorf("%s does not own its name", f.DescribeBlock(b))
		}
		if err := f.checkBlock(b); err != nil {
			return fmt.Errorf("in %s: %w", f.DescribeBlock(b), err)
		}
		prev = b
	}
	if prev != f.exit {
		return fmt.Errorf("the layout does not end at its last block")
	}
	return f.checkCaches()
}

// checkCaches holds what is remembered of the CFG against a fresh computation.
func (f *Func) checkCaches() error {
	describe := func() string {
		var text []byte
		for _, b := range f.Blocks() {
			text = fmt.Append(text, b, f.Preds(b), f.IsJoin(b), f.Dominators().Parent(b))
		}
		return fmt.Sprint(string(text), f.Postorder())
	}
	remembered := describe()
	f.invalidateLayout()
	if remembered != describe() {
		return fmt.Errorf("an edit has left the cached CFG out of date")
	}
	return nil
}

func (f *Func) checkBlock(b Block) error {
	var prev Value
	for v := range f.Instrs(b) {
		op := f.Op(v)
		switch owner, _ := f.Lookup(f.Name(v)); {
		case !op.IsInstruction() || f.BlockOf(v) != b || f.Prev(v) != prev:
			return fmt.Errorf("%s is badly linked", f.Describe(v))
		case op.IsTerminator() != (f.Next(v) == 0):
			return fmt.Errorf("%s: a terminator must be last, and nothing else may be", f.Describe(v))
		case f.HasName(v) && owner != v:
			return fmt.Errorf("%s does not own its name", f.Describe(v))
		case op == OpPhi && len(f.Args(v)) != len(f.Targets(v)):
			return fmt.Errorf("%s has unequal numbers of values and blocks", f.Describe(v))
		}
		if err := f.checkOperands(v); err != nil {
			return err
		}
		prev = v
	}
	if prev == 0 || prev != f.Last(b) {
		return fmt.Errorf("the block is empty or does not end at its last instruction")
	}
	return nil
}

func (f *Func) checkOperands(v Value) error {
	for i, arg := range f.Args(v) {
		if op := f.Op(arg); op == OpInvalid || op.IsInstruction() && f.BlockOf(arg) == 0 {
			return fmt.Errorf("operand %d of %s has been removed", i, f.Describe(v))
		} else if op == OpMetadataText {
			if err := f.checkOperands(arg); err != nil {
				return err
			}
		}
	}
	for _, target := range f.Targets(v) {
		if !f.IsPlaced(target) {
			return fmt.Errorf("%s names a block that is not in the function", f.Describe(v))
		}
	}
	return nil
}
