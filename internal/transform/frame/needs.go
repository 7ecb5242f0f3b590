package frame

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A need is a place, outside the epoch of its definition, at which a pointer is wanted.
type need struct {
	kind  needKind
	epoch safepoints.Epoch
	// before is the instruction at which it is wanted, and order sorts those by dominance.
	before ir.Value
	order  int32
	// use is the operand to change. For asBase it is a site's number and an index into what that shows.
	use ir.Use
}

type needKind uint8

const (
	asOperand  needKind = iota
	asBase              // of a pointer that a statepoint shows
	asArgument          // it must stay alive during the call, and is not loaded
	inDebugger          // it is given a copy that is at hand, and keeps nothing alive
)

type needList struct {
	groups   dense.Groups[ir.Value, need]
	isNeeded dense.Set[ir.Value]
	// ends has the order of each block's terminator.
	ends      []int32
	blocks    []ir.Block
	defined   []ir.Value
	phiInputs ir.PhiInputs
}

func (l *needList) of(v ir.Value) []need { return l.groups.Of(v) }

// Crossing returns the GC pointers whose bases must be known: those that are used after one of
// the collections, and the operands of the sites.
func Crossing(f *gc.Func, sites, resumptions []ir.Value) (crossing, operands []ir.Value) {
	epochs := safepoints.NewEpochs(f.Func, Collections(sites, resumptions))
	found := &ir.Scratch[needList](f.Func).isNeeded
	crossing = padPhis(f)
	found.Fill(f.NumValues(), crossing)
	for user := range f.AllInstrs() {
		if f.Op(user) == ir.OpDebugRecord {
			continue
		}
		for i, v := range f.Args(user) {
			if f.Op(v).IsLocal() && epochs.Of(v) != epochs.At(ir.Use{User: user, Index: int32(i)}) && f.IsGCPointer(v) && found.Add(v) {
				crossing = append(crossing, v)
			}
		}
	}
	for _, site := range sites {
		for _, v := range f.Args(site) {
			if f.Op(v).IsLocal() && f.IsGCPointer(v) && found.Add(v) {
				operands = append(operands, v)
			}
		}
	}
	return crossing, operands
}

func (fr *Frame) isImmovable(v ir.Value) bool { return fr.Bases.Of(v) != 0 && !fr.Bases.IsMovable(v) }

func (fr *Frame) isRoot(v ir.Value) bool {
	return fr.f.Op(v).IsLocal() && fr.f.IsGCPointer(v) && !fr.isImmovable(v)
}

// findNeeds returns the pointers that have needs, each after those whose definitions dominate its own.
func (fr *Frame) findNeeds() []ir.Value {
	f, l := fr.f, &fr.needs
	l.groups.Reset()
	l.isNeeded.Reset(f.NumValues())
	l.phiInputs.Compute(f.Func, fr.isRoot)
	l.ends, l.blocks = dense.Zeroed(l.ends, f.NumBlocks()), dense.Zeroed(l.blocks, len(f.ReversePostorder()))
	for _, b := range f.ReversePostorder() {
		l.blocks[fr.dom.Preorder(b)-1] = b
	}
	l.defined = append(l.defined[:0], f.Params...)
	var order int32
	for _, b := range l.blocks {
		for v := range f.Instrs(b) {
			order++
			l.defined = append(l.defined, v)
			if f.Op(v) != ir.OpPhi {
				fr.noteOperands(v, need{epoch: fr.epochs.Before(v), before: v, order: order})
			}
		}
		l.ends[b] = order
		for _, use := range l.phiInputs.From(b) {
			fr.note(f.Arg(use.User, int(use.Index)), fr.needAtEnd(b, use))
		}
	}
	l.groups.Finish(f.NumValues())
	return slices.DeleteFunc(l.defined, func(v ir.Value) bool { return !l.isNeeded.Has(v) })
}

func (fr *Frame) needAtEnd(b ir.Block, use ir.Use) need {
	return need{epoch: fr.epochs.Closing(b), before: fr.f.Last(b), order: fr.needs.ends[b], use: use}
}

func (fr *Frame) note(v ir.Value, n need) {
	if fr.epochs.Of(v) == n.epoch || !fr.isRoot(v) {
		return
	}
	fr.needs.groups.Add(v, n)
	if n.kind != inDebugger {
		fr.needs.isNeeded.Add(v)
	}
}

func (fr *Frame) noteOperands(user ir.Value, at need) {
	f := fr.f
	if f.Op(user) == ir.OpDebugRecord {
		at.kind = inDebugger
	}
	for i, v := range f.Args(user) {
		if op := f.Op(v); op == ir.OpMetadataText {
			fr.noteOperands(v, need{kind: inDebugger, epoch: at.epoch, before: at.before, order: at.order})
		} else if op.IsLocal() {
			at.use = ir.Use{User: user, Index: int32(i)}
			fr.note(v, at)
		}
	}
	if site, isSite := fr.siteOf(fr.epochs.Of(user)); isSite && fr.Sites[site] == user {
		fr.noteSite(site, at)
	}
}

// siteOf returns the number of the site that an epoch follows.
func (fr *Frame) siteOf(epoch safepoints.Epoch) (site int, isSite bool) {
	return int(epoch) - 1, epoch > 0 && int(epoch) <= len(fr.Sites)
}

func (fr *Frame) noteSite(site int, at need) {
	f, call := fr.f, fr.Sites[site]
	for i, v := range f.Args(call) {
		if !f.Op(v).IsLocal() || !f.IsGCPointer(v) {
			continue
		}
		base := cmp.Or(fr.Bases.Of(v), v)
		if isShown(f.Func, call, i) {
			at.kind, at.use = asBase, ir.Use{User: ir.Value(site), Index: int32(len(fr.shown[site]))}
			fr.shown[site] = append(fr.shown[site], shownPointer{i, base})
			fr.note(base, at)
		} else if fr.HoldsArgumentsOf(call) {
			fr.note(base, need{kind: asArgument, epoch: fr.epochs.Of(call)})
		}
	}
}

// isShown reports whether an operand's statepoint needs its base: it is deopt state, or is copied element by element.
func isShown(f *ir.Func, call ir.Value, operand int) bool {
	start := len(f.CallArgs(call))
	for _, bundle := range f.Call(call).Bundles {
		if bundle.Tag == "deopt" && operand >= start && operand < start+bundle.Len {
			return true
		}
		start += bundle.Len
	}
	return operand < 2 && (f.Intrinsic(call) == ir.AtomicMemcpy || f.Intrinsic(call) == ir.AtomicMemmove)
}
