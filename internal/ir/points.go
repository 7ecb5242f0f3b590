package ir

import (
	"iter"
	"slices"
)

// TokenPad returns the landing pad on which an invoke's relocates can hang, or 0 if there is none.
func (f *Func) TokenPad(invoke Value) Value {
	pad := f.FirstNonPhi(f.Targets(invoke)[1])
	if !f.IsTokenPad(pad) {
		return 0
	}
	return pad
}

// IsTokenPad reports whether relocates can hang on a pad.
func (f *Func) IsTokenPad(pad Value) bool { return f.Op(pad) == OpLandingPad && f.Type(pad) == Token }

// ResumePoints yields the instructions before which a safepoint's relocates go:
// one for a call, and for an invoke one on each edge that can have relocates.
func (f *Func) ResumePoints(site Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if f.Op(site) != OpInvoke {
			yield(f.Next(site))
			return
		}
		pad := f.TokenPad(site)
		if yield(f.InsertionPoint(f.Targets(site)[0])) && pad != 0 {
			yield(f.Next(pad))
		}
	}
}

// CanPrecede reports whether an ordinary instruction may stand just before v.
func (f *Func) CanPrecede(v Value) bool { return f.Op(v) != OpPhi && !f.Op(v).IsPad() }

// PointAfter returns the first instruction before which the value of v can be used. It may split an edge to make one.
func (f *Func) PointAfter(v Value) Value {
	switch op := f.Op(v); {
	case !op.IsInstruction():
		return f.InsertionPoint(f.Entry())
	case op == OpPhi:
		return f.InsertionPoint(f.BlockOf(v))
	case !op.IsTerminator():
		return f.Next(v)
	}
	if normal := f.Targets(v)[0]; f.IsJoin(normal) || f.Op(f.First(normal)) == OpPhi {
		added := f.SplitNormalEdge(v)
		for phi := range f.Phis(normal) {
			if i := slices.Index(f.Targets(phi), f.BlockOf(v)); i >= 0 { // a phi still being built has no entries
				f.SetTarget(phi, i, added)
			}
		}
	}
	return f.First(f.Targets(v)[0])
}

// IsJoin reports whether several edges lead to b. Unlike Preds, it costs nothing anew after SplitNormalEdge.
func (f *Func) IsJoin(b Block) bool {
	c := &f.cfg
	if !c.joinsValid {
		c.joinsValid = true
		c.joins.Reset(f.NumBlocks())
		for _, block := range f.Blocks() {
			if len(f.Preds(block)) > 1 {
				c.joins.Add(block)
			}
		}
	}
	return c.joins.Has(b)
}

// SplitNormalEdge puts a block on the normal edge of an invoke or callbr. The phis are left to the caller.
func (f *Func) SplitNormalEdge(invoke Value) Block {
	normal, knewJoins := f.Targets(invoke)[0], f.cfg.joinsValid
	added := f.NewBlockBefore(normal, normal, "")
	f.SetTarget(invoke, 0, added)
	f.cfg.joinsValid = knewJoins
	return added
}

// NewBlockBefore makes a block that jumps to b.
func (f *Func) NewBlockBefore(b, namesake Block, suffix string) Block {
	added := f.NewBlock()
	f.NameBlockAfter(added, namesake, suffix)
	f.PlaceBlock(added, b, f.BlockPos(b))
	jump := f.AppendJump(added, b)
	f.CopyLocation(jump, f.FirstNonPhi(b))
	return added
}
