package polls

// A poll's entry block is copied in front of its site. If there are more
// blocks, they follow, and the site begins a new block that the returns jump to;
// a lone returning block is copied into that one. Phis are mended once, at the
// end. Polls never overlap, so all in a function share one copy of the allocas.

import (
	"strconv"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

type inliner struct {
	body *Body
	f    *ir.Func
	// The copy of each value and block of the body.
	values dense.Table[ir.Value, ir.Value]
	blocks dense.Table[ir.Block, ir.Block]
	// tails has, for a block that was split, the block that now holds its terminator.
	tails    dense.Table[ir.Block, ir.Block]
	funclets dense.Table[ir.Block, ir.Value]

	pos      diag.Pos
	location string
	// unmapped has the copies whose operands and targets are still those of the body.
	unmapped []ir.Value
	args     []ir.Value
}

// inline puts a poll before each site. No two sites may share a block.
func (in *inliner) inline(f *ir.Func, sites []ir.Value) error {
	if len(sites) == 0 {
		return nil
	}
	if poll := in.body.f.Global; in.body.hasPads && f.Global.Personality != poll.Personality {
		return diag.Errorf(f.Global.Pos, "in function %s: %s handles exceptions, so inlining it needs the same personality here; use %s",
			f.Global.Ref, poll.Ref, poll.Personality)
	}
	in.f = f
	in.tails.Reset(f.NumBlocks())
	findFunclets(f, &in.funclets)
	in.copyShared()
	for _, site := range sites {
		if f.Op(site) == ir.OpCatchSwitch {
			return diag.Errorf(f.Pos(site), "in function %s: this catchswitch closes a loop that needs a poll, but nothing can precede it; "+
				"make it unwind to a cleanuppad whose cleanupret closes the loop", f.Global.Ref)
		}
		in.inlineAt(site)
	}
	renameIncoming(f, &in.tails)
	return nil
}

// copyShared copies the constants, each of which was made after its operands, and the allocas.
func (in *inliner) copyShared() {
	f, poll := in.f, in.body.f
	copyOf := func(v ir.Value) ir.Value {
		in.args = in.args[:0]
		for _, arg := range poll.Args(v) {
			in.args = append(in.args, in.values.Get(arg))
		}
		in.values.Set(v, f.Import(poll, v, in.args...))
		return in.values.Get(v)
	}
	for v := range ir.Value(poll.NumValues()) {
		if op := poll.Op(v); op.IsConstant() || op == ir.OpAsm {
			copyOf(v)
		}
	}
	first := f.First(f.Entry())
	for _, slot := range in.body.slots {
		copied := copyOf(slot)
		f.SetName(copied, in.body.valueNames[slot])
		f.InsertBefore(copied, first)
	}
}

func (in *inliner) inlineAt(site ir.Value) {
	f, body, poll := in.f, in.body, in.body.f
	head := f.BlockOf(site)
	in.pos, in.location = f.Pos(site), in.locationAt(site)
	splits := len(body.order) > 1
	if head == f.Entry() && splits {
		keepInEntry(f, site)
	}
	for _, b := range body.order {
		in.copyBlock(b)
	}
	in.mapOperands(in.funclets.Get(head))
	if body.growsStack {
		in.restoreStack()
	}

	entry := in.blocks.Get(poll.Entry())
	if !splits {
		f.Remove(f.Last(entry))
		for v := range f.Instrs(entry) {
			f.Unlink(v)
			f.InsertBefore(v, site)
		}
		f.SetBlockName(entry, "")
		return
	}
	next, tail := f.NextBlock(head), in.blocks.Get(body.returns[0])
	if len(body.returns) == 1 {
		f.Remove(f.Last(tail))
	} else {
		tail = f.NewBlock()
		for _, b := range body.returns {
			ret := f.Last(in.blocks.Get(b))
			f.Define(ret, ir.OpBr, ir.Void)
			f.SetTargets(ret, tail)
		}
	}
	f.SetBlockName(tail, FunctionName+".exit")
	moveTail(f, site, tail)
	moveTail(f, f.First(entry), head)
	f.SetBlockName(entry, "")
	for _, b := range poll.Blocks()[1:] {
		if copied := in.blocks.Get(b); copied != tail {
			f.PlaceBlock(copied, next, in.pos)
		}
	}
	f.PlaceBlock(tail, next, in.pos)
	in.tails.Set(head, tail)
	in.tails.Set(entry, head)
}

// locationAt returns the debug location for a poll, or "". The poll function's
// own locations would put it in the wrong subprogram.
func (in *inliner) locationAt(site ir.Value) string {
	scope := subprogram(in.f.Global)
	if scope == "" || !in.body.needsLocation {
		return ""
	}
	if location := in.f.Attachment(site, "dbg"); location != "" {
		return location
	}
	return "!DILocation(line: 0, scope: " + scope + ")"
}

// keepInEntry moves in front of site what has its meaning only in the entry block.
func keepInEntry(f *ir.Func, site ir.Value) {
	for v := f.Next(site); v != 0; {
		next := f.Next(v)
		if isFixedAlloca(f, v) || f.Intrinsic(v) == ir.LocalEscape {
			f.Unlink(v)
			f.InsertBefore(v, site)
		}
		v = next
	}
}

// copyBlock copies b into a block that is not yet in the layout.
func (in *inliner) copyBlock(b ir.Block) {
	f, poll := in.f, in.body.f
	block := f.NewBlock()
	// A lone returning block is renamed at once. Its first name matters only if it is taken, as that
	// uses up a number; a free one, claimed and left by every poll, would clog the table of names.
	name, isRenamed := in.body.blockNames[b], len(in.body.returns) == 1 && b == in.body.returns[0]
	if value, other := f.Lookup(name); !isRenamed || value != 0 || other != 0 {
		f.SetBlockName(block, name)
	}
	in.blocks.Set(b, block)
	for v := range poll.Instrs(b) {
		for _, arg := range poll.Args(v) {
			if poll.Op(arg) == ir.OpMetadataText {
				in.copyValue(arg)
			}
		}
		copied := in.copyValue(v)
		f.SetName(copied, in.body.valueNames[v])
		f.SetTargets(copied, poll.Targets(v)...)
		in.locate(copied)
		f.Append(copied, block)
	}
}

func (in *inliner) copyValue(v ir.Value) ir.Value {
	copied := in.f.Import(in.body.f, v, in.body.f.Args(v)...)
	in.values.Set(v, copied)
	in.unmapped = append(in.unmapped, copied)
	return copied
}

func (in *inliner) locate(v ir.Value) {
	in.f.SetPos(v, in.pos)
	if in.location != "" {
		in.f.Attach(v, ir.Attachment{Kind: "dbg", Node: in.location})
	}
}

func (in *inliner) mapOperands(funclet ir.Value) {
	f := in.f
	for _, v := range in.unmapped {
		for i, arg := range f.Args(v) {
			f.SetArg(v, i, in.values.Get(arg))
		}
		for i, target := range f.Targets(v) {
			f.SetTarget(v, i, in.blocks.Get(target))
		}
		if funclet != 0 && f.Op(v).IsCall() && f.Intrinsic(v) == ir.NotIntrinsic {
			addFuncletBundle(f, v, funclet)
		}
	}
	in.unmapped = in.unmapped[:0]
}

// restoreStack frees the poll's other allocas when it returns, lest a loop overflow the stack.
func (in *inliner) restoreStack() {
	f, poll := in.f, in.body.f
	var pointer *ir.Type
	for v := range poll.AllInstrs() {
		if poll.Op(v) == ir.OpAlloca {
			pointer = poll.Type(v)
		}
	}
	call := func(before ir.Value, name string, signature *ir.Type, args ...ir.Value) ir.Value {
		// Older versions of LLVM take a suffix for another function's name; newer ones add it as they read.
		if pointer.Space != 0 {
			name += ".p" + strconv.Itoa(int(pointer.Space))
		}
		callee := f.Module.Declare(name, signature)
		v := f.Emit(before, ir.OpCall, signature.Result, append(args, f.Address(callee))...)
		f.SetCall(v, f.StoreCall(&ir.Call{Signature: signature}))
		return v
	}
	saved := call(f.First(in.blocks.Get(poll.Entry())), "llvm.stacksave", f.Module.Types.Function(pointer, false))
	f.SetName(saved, "savedstack")
	for _, b := range in.body.returns {
		call(f.Last(in.blocks.Get(b)), "llvm.stackrestore", f.Module.Types.Function(ir.Void, false, pointer), saved)
	}
}
