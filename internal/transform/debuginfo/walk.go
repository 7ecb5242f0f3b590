package debuginfo

import (
	"slices"
	"sort"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A walk follows one part of one variable. It first floods the blocks that its records reach, then withdraws
// from those in which paths disagree, and then passes each block once more to write the records.
type walk struct {
	*follower
	within extent
	part   fragment
	// events are the records that overlap the part, in order. Sample is one that is followed.
	events []*assignment
	sample *assignment

	hasEvents, isReached dense.Set[ir.Block]
	reached, waiting     []ir.Block
	states               []blockState

	// While it writes, told is where the debugger looks, and next is a record that is dropped if another follows at once.
	writes bool
	told   place
	next   plannedRecord
	// ends are the records that make the part unknown. The flags say whether they need guards.
	ends                      []ir.Value
	leavesRegister, mayRepeat bool
	// lastEnd and lastShownBy are the last records of each kind that it has made. Spelling a record costs more than finding its place.
	lastEnd, lastShownBy ir.Value
	lastShown            plannedRecord
}

// A blockState has the record that gave the part its value on every path, or nil, and where the debugger looks for that.
type blockState struct {
	entering, leaving     *assignment
	toldAtTop, toldAtExit place
	isTold                bool
	// isQuiet says that the place is the same throughout the block.
	isQuiet bool
}

type plannedRecord struct {
	source *assignment
	place  place
	before ir.Value
	at     position
}

func (w *walk) follow(within extent, part fragment, all []*assignment) {
	w.within, w.part, w.events = within, part, w.events[:0]
	for _, a := range all {
		if a.part.overlaps(part) {
			w.events = append(w.events, a)
		}
	}
	w.budget = max(w.budget, 0) + stepsPerValue*len(w.events)
	if w.flood(); w.withdraw() {
		w.write()
		return
	}
	for _, a := range w.events {
		if w.isSource(a) {
			a.dropValue(w.f.Func)
		}
	}
}

func (w *walk) isSource(a *assignment) bool { return a.isFollowed && a.part == w.part }

func (w *walk) flood() {
	w.writes, w.reached, w.states = false, w.reached[:0], dense.Extend(w.states, w.f.NumBlocks())
	w.isReached.Reset(w.f.NumBlocks())
	w.hasEvents.Reset(w.f.NumBlocks())
	reach := func(b ir.Block, source *assignment) {
		if w.isReached.Add(b) {
			w.reached, w.states[b] = append(w.reached, b), blockState{entering: source}
		}
	}
	for _, a := range w.events {
		if w.hasEvents.Add(a.block); w.isSource(a) {
			w.sample = a
			reach(a.block, nil)
		}
	}
	for i := 0; i < len(w.reached) && w.budget >= 0; i++ {
		b := w.reached[i]
		w.pass(b)
		if state := w.states[b]; state.leaving != nil || state.toldAtExit != nowhere {
			for _, succ := range w.succs(b) {
				reach(succ, state.leaving)
			}
		}
	}
}

func (w *walk) succs(b ir.Block) []ir.Block {
	succs := w.f.Succs(b)
	if w.budget -= len(succs); w.budget < 0 {
		return nil
	}
	return succs
}

// withdraw reports whether the budget sufficed.
func (w *walk) withdraw() bool {
	w.waiting = append(w.waiting[:0], w.reached...)
	for len(w.waiting) > 0 && w.budget >= 0 {
		b := dense.Pop(&w.waiting)
		state, source := &w.states[b], w.agreed(b)
		if source == state.entering || source != nil && state.entering != nil && source.means(state.entering) {
			continue
		}
		left := state.leaving
		state.entering = source
		if w.pass(b); state.leaving != left {
			w.waiting = append(w.waiting, w.succs(b)...)
		}
	}
	return w.budget >= 0
}

// agreed returns the source that all the edges into b have, or nil.
func (w *walk) agreed(b ir.Block) (source *assignment) {
	for _, pred := range w.f.Preds(b) {
		w.budget--
		if !w.isReached.Has(pred) || w.states[pred].leaving == nil || source != nil && !source.means(w.states[pred].leaving) {
			return nil
		}
		source = w.states[pred].leaving
	}
	return source
}

// means reports whether two followed records give the same value.
func (a *assignment) means(b *assignment) bool {
	return a == b || a.pointer == b.pointer && slices.Equal(a.steps, b.steps) && slices.Equal(a.list, b.list) &&
		(a.pointer != 0 && a.list == nil || a.epoch == b.epoch && slices.Equal(a.operands, b.operands))
}

func (w *walk) write() {
	for _, b := range w.reached {
		told := w.states[b].toldAtExit
		if told == nowhere && w.states[b].leaving == nil {
			continue
		}
		for _, succ := range w.f.Succs(b) {
			state := &w.states[succ]
			if !state.isTold {
				state.toldAtTop, state.isTold = told, true
			} else if state.toldAtTop != told {
				state.toldAtTop = unsettled
			}
		}
	}
	w.lastEnd, w.lastShown = 0, plannedRecord{}
	w.writes, w.ends, w.leavesRegister, w.mayRepeat = true, w.ends[:0], false, len(w.events) > 1
	for _, b := range w.reached {
		if state := &w.states[b]; !state.isQuiet || state.toldAtTop != state.toldAtExit {
			w.told = state.toldAtTop
			w.pass(b)
			w.flush(w.blocks[b].extent.last + 1)
		}
	}
	w.guard()
}

// pass takes the source that enters b to its end.
func (w *walk) pass(b ir.Block) {
	facts, state := &w.blocks[b], &w.states[b]
	source, epoch := state.entering, w.epochs.Opening(b)
	if facts.extent.last < w.within.first || facts.extent.first > w.within.last {
		source = nil
	}
	if facts.top == 0 { // a catchswitch leaves it to the handlers
		state.leaving, state.toldAtExit = source, unsettled
		return
	}
	shown, _ := w.places.before(source, epoch, b, w.positions[facts.top])
	w.plan(source, shown, facts.top)
	var events []*assignment
	if w.hasEvents.Has(b) {
		events = w.events[sort.Search(len(w.events), func(i int) bool { return w.events[i].at >= facts.extent.first }):]
	}
	state.isQuiet = events == nil && (source == nil || len(facts.collections) == 0 && !facts.hasCopies)
	if state.isQuiet && shown == nowhere {
		source = nil
	}
	for from := facts.extent.first; from <= facts.extent.last && !state.isQuiet; w.budget-- {
		until, call := facts.extent.last, ir.Value(0)
		if source != nil {
			if call = w.nextCollection(facts, from); call != 0 {
				until = w.positions[call]
			}
			if len(events) > 0 {
				until = min(until, events[0].at)
			}
			source, shown = w.followCopy(source, shown, epoch, b, until)
		}
		switch {
		case len(events) > 0 && events[0].block == b && (source == nil || events[0].at == until):
			source, shown = w.assign(events[0])
			from, epoch, events = events[0].at, events[0].epoch, events[1:]
		case source != nil && call != 0:
			if from, epoch = until+1, w.epochs.Of(call); until > w.within.last {
				source = nil
			}
			shown = w.places.during(source, epoch)
			w.plan(source, shown, call)
		default:
			from = facts.extent.last + 1
		}
	}
	state.leaving, state.toldAtExit = source, shown
}

// nextCollection returns the block's first that is at a position or after it, or 0.
func (w *walk) nextCollection(facts *blockFacts, from position) ir.Value {
	calls := facts.collections
	if i := sort.Search(len(calls), func(i int) bool { return w.positions[calls[i]] >= from }); i < len(calls) {
		return calls[i]
	}
	return 0
}

// followCopy moves to the newest place that the source's pointer has by a position, and gives the source up if there is none.
func (w *walk) followCopy(source *assignment, shown place, epoch safepoints.Epoch, b ir.Block, until position) (*assignment, place) {
	newest, ready := w.places.before(source, epoch, b, until)
	if newest == nowhere {
		return nil, nowhere
	}
	if newest != shown {
		w.plan(source, newest, ready)
	}
	return source, newest
}

// assign passes a record, and corrects it if its pointer is elsewhere by then.
func (w *walk) assign(a *assignment) (source *assignment, shown place) {
	w.flush(a.at)
	if w.isSource(a) {
		shown, _ = w.places.before(a, a.epoch, a.block, a.at)
		if w.writes && (a.kind != valueKind || shown != (place{value: a.operands[0]}) && a.pointer != 0) {
			w.places.describe(a, shown).write(w.f.Func)
		}
	}
	if shown == nowhere {
		if w.writes && (w.isSource(a) || a.isUnknown) {
			w.noteEnd(a.instr, a.at)
		}
		a = nil
	}
	w.told = shown
	return a, shown
}

// guard follows each record that ends a location with one that makes just the part's first bit unknown.
// llc -O2 drops a record that makes a variable unknown if it repeats an earlier one of its block, even with a register
// named between the two. The dead copy would then stay on show. After the guard, no record is such a repeat.
func (w *walk) guard() {
	f := w.f.Func
	if !w.leavesRegister || !w.mayRepeat || w.part.bits == 1 || w.part.bits == 0 && bitsOf(f.Module, w.sample.variable) == 1 {
		return
	}
	bit := w.sample.of(f.Poison(ir.Ptr), expression{part: fragment{w.part.start, 1}})
	var first ir.Value
	for _, end := range w.ends {
		if first == 0 || bit.isCall {
			first = bit.insert(f, f.Next(end))
		} else {
			repeat(f, first, f.Next(end))
		}
	}
}

// noteEnd takes a record that makes the part unknown.
func (w *walk) noteEnd(end ir.Value, at position) {
	w.ends = append(w.ends, end)
	w.leavesRegister = w.leavesRegister || w.told != nowhere && !w.told.isMemory
	w.mayRepeat = w.mayRepeat || at <= w.sample.at
}

func (w *walk) plan(source *assignment, p place, before ir.Value) {
	if w.writes {
		w.flush(w.positions[before])
		w.next = plannedRecord{source, p, before, w.positions[before]}
	}
}

// flush writes the planned record if it says something new, and an instruction lies between it and a position.
func (w *walk) flush(at position) {
	if next := w.next; next.before != 0 && next.at < at && next.place != w.told {
		if next.source == nil {
			next.source = w.sample
		}
		if next.place == nowhere {
			w.lastEnd = w.insert(next, w.lastEnd)
			w.noteEnd(w.lastEnd, next.at)
		} else {
			w.show(next)
			w.mayRepeat = w.mayRepeat || !next.place.isMemory
		}
		w.told = next.place
	}
	w.next.before = 0
}

// show writes a record that names a place. Most differ from the last one in their operand alone.
func (w *walk) show(next plannedRecord) {
	f, last, like := w.f, w.lastShown, ir.Value(0)
	if last.source == next.source && next.source.pointer != 0 && next.source.list == nil && !next.source.isCall && f.Type(last.place.value) == f.Type(next.place.value) &&
		last.place.isMemory == next.place.isMemory && last.place.offset == next.place.offset {
		like = w.lastShownBy
	}
	w.lastShown, w.lastShownBy = next, w.insert(next, like)
	if like != 0 {
		f.SetArg(w.lastShownBy, 0, next.place.value)
	}
}

// insert writes a record, as a copy of an earlier one with the same text if it is given one.
func (w *walk) insert(next plannedRecord, like ir.Value) ir.Value {
	if like == 0 || next.source.isCall {
		return w.places.describe(next.source, next.place).insert(w.f.Func, next.before)
	}
	return repeat(w.f.Func, like, next.before)
}
