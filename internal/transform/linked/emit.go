package linked

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// save keeps the head for the landings. A coroutine, which may have no frame, can be
// resumed on another chain, and so saves before each invoke too.
func (l *linker) save(hasFrame bool) {
	f := l.f
	if !l.hasLandings {
		return
	}
	first := f.Next(l.memory)
	l.savePrevious(l.head.address(first), first)
	if !isCoroutine(f) || hasFrame {
		return
	}
	for _, b := range f.Blocks() {
		if last := f.Last(b); f.Op(last) == ir.OpInvoke {
			l.savePrevious(l.head.address(last), last)
		}
	}
}

func isCoroutine(f *ir.Func) bool {
	_, found := f.Global.FnAttrs.Find("presplitcoroutine")
	return found
}

func (l *linker) savePrevious(head, before ir.Value) {
	f, size := l.f, uint64(gc.WordSize(l.f.Module))
	f.StoreAt(before, l.memory, 0, f.LoadAt(before, head, 0, f.Type(l.memory), size), size)
}

func (l *linker) setHead(isLinked bool, before ir.Value) (store ir.Value) {
	f, size, head, value := l.f, uint64(gc.WordSize(l.f.Module)), l.head.address(before), l.memory
	switch {
	case !isLinked:
		value = f.LoadAt(before, l.memory, 0, f.Type(l.memory), size)
	case !l.hasLandings:
		l.savePrevious(head, before)
	}
	return f.StoreAt(before, head, 0, value, size)
}

// resetHead is setHead at a landing. If the store could sink, it would leave a bare pad.
// LLVM 22's simplifycfg merges those, and loses their phis.
func (l *linker) resetHead(isLinked bool, before ir.Value) {
	l.f.SetFlags(l.setHead(isLinked, before), ir.Volatile)
}

func (l *linker) eventsOf(b ir.Block) []event {
	if int(b) >= l.numBlocks {
		return nil
	}
	return l.events.Of(b)
}

// emit finds what is known of the live word on each edge, and then writes the code.
func (l *linker) emit() {
	f := l.f
	l.known = dense.Zeroed(l.known, f.NumBlocks())
	l.known[f.Entry()] = nothingKnown
	// What is known at a top changes at most three times.
	for stack := []ir.Block{f.Entry()}; len(stack) > 0; {
		b := dense.Pop(&stack)
		known := l.pass(b, false)
		for _, succ := range f.Succs(b) {
			if met := l.known[succ].meet(known); met != l.known[succ] {
				l.known[succ], stack = met, append(stack, succ)
			}
		}
	}
	for _, b := range f.Blocks() {
		l.pass(b, true)
	}
}

// pass returns what is known at the end of a block. It links as late as it can, and unlinks as early.
func (l *linker) pass(b ir.Block, writes bool) (known knowledge) {
	f, events := l.f, l.eventsOf(b)
	isLinked, linkedAtEnd, known := l.placer.atTop.Has(b), l.placer.atEnd.Has(b), l.known[b]
	if f.Op(f.Last(b)) == ir.OpUnreachable { // whoever catches what is thrown here sets the head
		linkedAtEnd = true
	}
	earliest := f.InsertionPoint(b)
	become := func(wanted bool, latest ir.Value) {
		if wanted != isLinked && writes && wanted {
			l.setHead(true, latest)
		} else if wanted != isLinked && writes {
			l.setHead(false, earliest)
		}
		isLinked = wanted
	}
	next := 0 // the first event from here on that needs a state
	for i, e := range events {
		for next = max(next, i); next < len(events) && events[next].kind > exit; {
			next++
		}
		isNeeded := next < len(events) && events[next].kind == rootedCall || next == len(events) && linkedAtEnd
		switch {
		case e.kind == landing:
			isLinked, known, earliest = isNeeded && isLinked, nothingKnown, e.at
			if writes {
				l.resetHead(isLinked, e.at)
			}
		case e.kind == rootlessCall && e.at != f.Last(b):
			become(isNeeded && isLinked, e.at)
		default:
			become(isNeeded, e.at)
		}
		if e.live == 0 || !isLinked {
			continue
		}
		if writes {
			f.SetFlags(e.at, f.Flags(e.at)&^ir.Tail) // which promises that the callee leaves the frame alone
		}
		known, earliest = l.setLive(e.live, known, e.at, writes), f.Next(e.at)
	}
	if f.Op(f.Last(b)) != ir.OpUnreachable {
		become(linkedAtEnd, f.Last(b))
	}
	if live := l.hoister.atEnd.Get(b); live != 0 {
		return l.setLive(live, known, f.Last(b), writes)
	}
	return known
}
