// Package linked shows the collector a function's slots by putting its frame on a chain, so that
// calls stay plain calls. docs/linked-frames.md has the layout.
//
//	%previous = load ptr, ptr @rs4gc_chain           link
//	store ptr %previous, ptr %gc.frame
//	store ptr %gc.frame, ptr @rs4gc_chain
//	store i64 0b101_1, ptr (%gc.frame + 8)           slots 0 and 2 are live
//	call void @may_collect()
//	store ptr %previous, ptr @rs4gc_chain            unlink
//
// At each point the frame is either linked or not, whatever path led there. It must be linked at a call
// that has roots, and unlinked where control leaves. Elsewhere a minimum cut decides (place.go).
//
// An exception or a longjmp leaves the frames that it passes on the chain. So wherever one can land,
// the head is set anew. Such a function saves the head on entry, even if it has no root or no collector.
package linked

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/frame"
)

// An event is an instruction before which the chain must be in some state.
type event struct {
	at   ir.Value
	kind eventKind
	// live is what the frame's live word must hold, if it is linked during a call.
	live ir.Value
}

type eventKind uint8

const (
	rootedCall   eventKind = iota
	exit                   // the frame must not be linked
	rootlessCall           // it may be or not
	landing                // the head may be anything just before
)

type linker struct {
	f    *ir.Func
	head head
	// memory starts with the word that keeps the previous head.
	memory ir.Value
	// hasLandings says that the previous head is saved on entry, and not by each link.
	hasLandings bool
	events      dense.Groups[ir.Block, event]
	numBlocks   int // that the events were listed for
	// liveAt has the live word of each site.
	liveAt dense.Table[ir.Value, ir.Value]
	// isLanding has the instructions that a second return may come to.
	isLanding dense.Set[ir.Value]

	describer describer
	placer    placer
	marker    marker
	hoister   hoister
	// known has, by block, what the live word is sure to hold at its top.
	known []knowledge
}

// Lower links the frame in which the roots of f have been placed.
func Lower(f *gc.Func, found *safepoints.Survey, placed *frame.Frame, chain gc.Chain) error {
	l := start(f.Func, chain, found.ReturnsTwice)
	if err := l.marker.mark(f, placed); err != nil {
		return err
	}
	retypePads(f.Func)
	l.memory = l.describer.describe(f.Func, placed, &l.liveAt)
	if l.memory == 0 {
		l.restore()
		return nil
	}
	l.listEvents(slices.Concat(found.Unwrapped, found.Statepoints))
	l.placer.place(f.Func, &l.events, placed.Frequencies())
	l.hoist()
	l.placer.splitEdges()
	l.head.findFunclets()
	l.save(true)
	l.emit()
	return nil
}

// Restore makes a function that has no frame put the chain right where an exception or a
// longjmp lands. One that sets the head already is left alone.
func Restore(f *ir.Func, chain gc.Chain) (changed bool) {
	var returnsTwice []ir.Value
	for v := range f.AllInstrs() {
		if gc.SetsHead(f, v) {
			return false
		}
		if f.Op(v).IsCall() && gc.ReturnsTwice(f, v) {
			returnsTwice = append(returnsTwice, v)
		}
	}
	return start(f, chain, returnsTwice).restore()
}

func start(f *ir.Func, chain gc.Chain, returnsTwice []ir.Value) *linker {
	l := ir.Scratch[linker](f)
	l.f, l.memory = f, 0
	l.head.start(f, chain)
	for _, call := range returnsTwice {
		f.PointAfter(call) // which may split an edge
	}
	l.isLanding.Reset(f.NumValues())
	l.hasLandings = len(returnsTwice) > 0 || f.Global.Personality != "" && slices.ContainsFunc(f.Blocks(), l.isHandler)
	for _, call := range returnsTwice {
		l.isLanding.Add(call)
	}
	l.liveAt.Reset(f.NumValues())
	return l
}

// isHandler reports whether an exception lands in b. A catchswitch only passes it on.
func (l *linker) isHandler(b ir.Block) bool {
	op := l.f.Op(l.f.FirstNonPhi(b))
	return op.IsPad() && op != ir.OpCatchSwitch
}

func (l *linker) restore() (changed bool) {
	if !l.hasLandings {
		return false
	}
	f := l.f
	l.memory = newAlloca(f, "gc.previous")
	f.SetElemType(l.memory, f.Type(l.memory))
	l.listEvents(nil)
	l.head.findFunclets()
	l.save(false)
	for _, b := range f.Blocks() {
		for _, e := range l.events.Of(b) {
			if e.kind == landing {
				l.resetHead(false, e.at)
			}
		}
	}
	return true
}

func newAlloca(f *ir.Func, name string) ir.Value {
	alloca := f.NewValue(ir.OpAlloca, f.Module.Types.Pointer(f.Module.Layout.AllocaSpace))
	f.SetAlign(alloca, uint64(gc.WordSize(f.Module)))
	f.SetName(alloca, name)
	f.Prepend(alloca, f.Entry())
	return alloca
}

// listEvents takes the calls that may collect though they are no sites. No root crosses one.
func (l *linker) listEvents(others []ir.Value) {
	f := l.f
	isOther := map[ir.Value]bool{}
	for _, call := range others {
		isOther[call] = true
	}
	l.events.Reset()
	for _, b := range f.Blocks() {
		if pred := f.UniquePred(b); l.isHandler(b) || pred != 0 && l.isLanding.Has(f.Last(pred)) && f.Op(f.Last(pred)).IsCall() {
			l.events.Add(b, event{at: f.InsertionPoint(b), kind: landing})
		}
		for v := range f.Instrs(b) {
			op := f.Op(v)
			if !op.IsCall() && !op.IsTerminator() {
				continue
			}
			switch live := l.liveAt.Get(v); {
			case live != 0 && live != l.describer.noRoots:
				l.events.Add(b, event{v, rootedCall, live})
			case live != 0:
				l.events.Add(b, event{v, rootlessCall, live})
			case gc.LeavesFunction(f, v) || isOther[v]:
				l.events.Add(b, event{at: v, kind: exit})
			}
			if op == ir.OpCall && l.isLanding.Has(v) {
				l.events.Add(b, event{at: f.Next(v), kind: landing})
			}
		}
	}
	l.numBlocks = f.NumBlocks()
	l.events.Finish(l.numBlocks)
}
