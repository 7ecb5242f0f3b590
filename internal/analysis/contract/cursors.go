package contract

import (
	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// This file tells an iterator from a bump allocator. Both advance a GC pointer that is kept in native memory.

// cursorUses is what a function does with a pointer that it advances, and with those that it derives from it.
type cursorUses uint8

const (
	readThrough cursorUses = 1 << iota
	writtenThrough
	compared
	// handedOn: it goes anywhere but back where it came from.
	handedOn
)

// classify is escape.Request.OriginOf. An allocator hands on what it makes, or at least fills it in after a test against its limit.
func (in *Inspection) classify(use ir.Use) escape.Origin {
	origin := in.originOf(use)
	if origin != escape.Cursor {
		return origin
	}
	uses := in.usesOfCursor(in.f.ChainRoot(in.f.Arg(use.User, int(use.Index))))
	if uses&handedOn == 0 && (uses&readThrough != 0 || uses == writtenThrough) {
		return escape.InteriorPointer
	}
	return origin
}

func (in *Inspection) usesOfCursor(load ir.Value) cursorUses {
	f := in.f
	if in.cursorUses != nil {
		return in.cursorUses[load]
	}
	in.cursorUses = map[ir.Value]cursorUses{}
	for user := range f.AllInstrs() {
		for i, arg := range f.Args(user) {
			root := f.ChainRoot(arg)
			if f.Op(root) != ir.OpLoad || !f.IsGCPointer(root) {
				continue
			}
			switch op := f.Op(user); {
			case op == ir.OpDebugRecord || f.IsChainStep(user) || op == ir.OpStore && i == 0 && f.Same(f.Arg(user, 1), f.Arg(root, 0)):
			case op == ir.OpLoad:
				in.cursorUses[root] |= readThrough
			case op == ir.OpStore && i == 1:
				in.cursorUses[root] |= writtenThrough
			case op == ir.OpICmp:
				in.cursorUses[root] |= compared
			default:
				in.cursorUses[root] |= handedOn
			}
		}
	}
	return in.cursorUses[load]
}
