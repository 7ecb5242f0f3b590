package check

// This file finds the state of each word at each point: whether it may hold a
// pointer, and whether a collection that was not told of the word has made that
// stale. It is a forward dataflow over sets of bits. Words do not affect each
// other, so they are solved 64 at a time, and memory stays linear.

import (
	"math/bits"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A chunkID numbers a run of 64 words, and a wordSet is some of one run.
type (
	chunkID int32
	wordSet uint64
)

func (id wordID) chunk() chunkID { return chunkID(id / 64) }
func (id wordID) bit() wordSet   { return 1 << (id % 64) }

// A state has the words for which each thing may be so.
type state struct {
	initial  wordSet // the function has not written it
	outlived wordSet // it has been initial through a collection
	held     wordSet // it holds an address
	stale    wordSet
	broken   wordSet // it holds what no collector may be shown
	escaped  wordSet
	kept     wordSet // it has escaped, be it in an earlier lifetime
	captured wordSet
}

func (s state) union(o state) state {
	return state{s.initial | o.initial, s.outlived | o.outlived, s.held | o.held, s.stale | o.stale, s.broken | o.broken, s.escaped | o.escaped, s.kept | o.kept, s.captured | o.captured}
}

func (s *state) overwrite(words wordSet) {
	s.initial &^= words
	s.outlived &^= words
	s.held &^= words
	s.stale &^= words
	s.broken &^= words
}

// A wordFault is a way for a word to be wrong.
type wordFault uint8

const (
	unreportedEscape wordFault = iota
	reportedUnset
	reportedStale
	reportedBroken
	reportedUncaptured
	readUnset
	numWordFaults
)

type wordFinding struct {
	fault wordFault
	word  wordID
	at    ir.Value
}

// A report is the words of one chunk that a frame record has.
type report struct {
	call  ir.Value
	words wordSet
}

type contents struct {
	timeline *timeline
	calls    *calls
	words    *words
	origins  *origins
	offsets  *distances

	staleReads []*touch
	findings   []wordFinding
	// uses says, by word of a parameter, what the caller must expect.
	uses []wordUse

	touchesOf dense.Groups[chunkID, *touch]
	reportsOf dense.Groups[chunkID, report]
	pausesIn  dense.Groups[ir.Block, ir.Value]

	// The rest is about the chunk at hand.
	first                       wordID
	owned, managed, exact, lent wordSet
	touchesIn                   dense.Groups[ir.Block, *touch]
	reported                    []wordSet // by value
	entries                     []state   // by block
	// resumed is what a second return may find.
	resumed state
	listed  wordSet
	found   [numWordFaults]wordSet
	isFinal bool
	queue   []ir.Block
	queued  dense.Set[ir.Block]
}

func (c *contents) compute(calls *calls, w *words, records *frameRecords, d *distances) {
	c.timeline, c.calls, c.words, c.origins, c.offsets = d.g.timeline, calls, w, d.origins, d
	c.staleReads, c.findings, c.uses = c.staleReads[:0], c.findings[:0], dense.Zeroed(c.uses, len(w.all))
	if len(w.all) == 0 {
		return
	}
	f, chunks := w.f, wordID(len(w.all)-1).chunk()+1
	c.touchesOf.Reset()
	for i := range w.touches {
		c.touchesOf.Add(w.touches[i].word.chunk(), &w.touches[i])
	}
	c.touchesOf.Finish(int(chunks))
	c.findReports(records)
	c.reportsOf.Finish(int(chunks))
	c.pausesIn.Reset()
	for v := range c.timeline.instrs() {
		if c.timeline.collects[v] {
			c.pausesIn.Add(f.BlockOf(v), v)
		}
	}
	c.pausesIn.Finish(f.NumBlocks())
	c.reported = dense.Zeroed(c.reported, f.NumValues())
	for chunk := range chunks {
		c.solve(chunk)
	}
}

func (c *contents) findReports(records *frameRecords) {
	c.reportsOf.Reset()
	ids := make([][]wordID, len(records.unions))
	for i, union := range records.unions {
		ids[i] = make([]wordID, len(union.live)*64)
		for index := range union.live.All() {
			id, isExact := c.words.exactly(union.slot, union.word(index))
			if !isExact {
				id = c.words.slots.all[union.slot].words.first
			}
			ids[i][index] = id
		}
	}
	for _, shown := range records.showings {
		own, chunk, set := ids[records.indices[shown.region]], chunkID(0), wordSet(0)
		for index := range shown.live.All() {
			if own[index].chunk() != chunk && set != 0 {
				c.reportsOf.Add(chunk, report{shown.call, set})
				set = 0
			}
			chunk, set = own[index].chunk(), set|own[index].bit()
		}
		c.reportsOf.Add(chunk, report{shown.call, set})
	}
}

func (c *contents) solve(chunk chunkID) {
	f := c.words.f
	c.entries, c.resumed, c.found = dense.Zeroed(c.entries, f.NumBlocks()), state{}, [numWordFaults]wordSet{}
	c.entries[f.Entry()] = c.describe(chunk)
	c.touchesIn.Reset()
	for _, t := range c.touchesOf.Of(chunk) {
		c.touchesIn.Add(f.BlockOf(t.instr), t)
	}
	c.touchesIn.Finish(f.NumBlocks())
	for _, r := range c.reportsOf.Of(chunk) {
		c.reported[r.call] |= r.words
	}
	c.isFinal = false
	c.iterate()
	c.isFinal = true
	for _, b := range c.timeline.live {
		c.run(b)
	}
	for _, r := range c.reportsOf.Of(chunk) {
		c.reported[r.call] = 0
	}
}

// describe sorts the words of a chunk, and returns their state on entry.
func (c *contents) describe(chunk chunkID) (entry state) {
	c.first, c.owned, c.managed, c.exact, c.lent = wordID(chunk)*64, 0, 0, 0, 0
	for id := c.first; id.chunk() == chunk && int(id) < len(c.words.all); id++ {
		word, slot := c.words.all[id], c.words.slotOf(id)
		c.owned |= id.bitIf(slot.owned)
		c.lent |= id.bitIf(slot.param >= 0)
		c.managed |= id.bitIf(word.managed)
		c.exact |= id.bitIf(!word.loose)
		entry.held |= id.bitIf(slot.isArgument(c.words.f) && word.managed)
		entry.initial |= id.bitIf(!slot.isArgument(c.words.f))
	}
	return entry
}

func (id wordID) bitIf(condition bool) wordSet {
	if condition {
		return id.bit()
	}
	return 0
}

func (c *contents) iterate() {
	f, t := c.words.f, c.timeline
	c.queued.Reset(f.NumBlocks())
	c.queue = c.queue[:0]
	for _, b := range f.ReversePostorder() {
		c.enqueue(b)
	}
	for i := 0; i < len(c.queue); i++ {
		b, resumed := c.queue[i], c.resumed
		c.queued.Remove(b)
		exit := c.run(b)
		for _, succ := range f.Succs(b) {
			if merged := c.entries[succ].union(exit); merged != c.entries[succ] && t.isLiveEdge(b, succ) {
				c.entries[succ] = merged
				c.enqueue(succ)
			}
		}
		if resumed != c.resumed {
			for _, call := range c.calls.returnsTwice {
				c.enqueue(f.BlockOf(call))
			}
		}
	}
}

func (c *contents) enqueue(b ir.Block) {
	if c.timeline.blocks[b].live && !c.queued.Has(b) {
		c.queued.Add(b)
		c.queue = append(c.queue, b)
	}
}

// run returns the state at the end of a block.
func (c *contents) run(b ir.Block) state {
	s, touches, times := c.entries[b], c.touchesIn.Of(b), c.timeline.times
	for _, call := range c.pausesIn.Of(b) {
		c.listed = 0
		for len(touches) > 0 && (times[touches[0].instr] < times[call] || touches[0].instr == call && !touches[0].late) {
			c.apply(&s, touches[0], call)
			touches = touches[1:]
		}
		c.pause(&s, call)
	}
	for _, t := range touches {
		c.apply(&s, t, 0)
	}
	if c.isFinal && c.lent != 0 && len(c.words.f.Succs(b)) == 0 {
		c.noteExit(s, c.words.f.Op(c.words.f.Last(b)) == ir.OpRet)
	}
	return s
}

func (c *contents) apply(s *state, t *touch, nextPause ir.Value) {
	bit := t.word.bit()
	switch t.action {
	case reads:
		if c.isFinal {
			c.noteRead(*s, t)
		}
	case writes:
		if t.sure {
			s.overwrite(bit)
		}
		s.held |= t.word.bitIf(c.mayWriteAddress(t))
		s.broken |= t.word.bitIf(c.breaks(t))
		c.resumed.held |= s.held & t.word.bitIf(c.calls.resumed.Has(c.words.f.BlockOf(t.instr)))
	case forgets:
		s.overwrite(bit)
		s.initial |= bit
		s.escaped &^= bit
		s.escaped |= s.kept & t.word.bitIf(c.words.f.IsLifetimeStart(t.instr))
	case escapes:
		s.escaped |= bit
		s.kept |= bit
	case captures:
		s.captured |= bit
	case lists:
		c.listed |= t.word.bitIf(t.instr == nextPause)
	}
}

func (c *contents) mayWriteAddress(t *touch) bool {
	bits, word := c.origins.of[t.cell], c.words.all[t.word]
	// Only the caller knows what the words of a parameter are for.
	mayBePointer := word.managed && !word.guessed || !c.words.slotOf(t.word).owned && (!word.loose || t.route == outside)
	return bits.has(anyAddress) || bits.has(foreignBits) && mayBePointer
}

func (c *contents) breaks(t *touch) bool {
	return c.offsets.of[t.cell].isInterior() || c.origins.of[t.cell].has(undefinedBits|stackBits)
}

func (c *contents) pause(s *state, call ir.Value) {
	if c.calls.kinds[call] != quietCall {
		shown := c.reported[call]
		missed := ^(shown | c.listed)
		if c.isFinal {
			c.note(unreportedEscape, s.escaped&c.owned&c.managed&missed, call)
			c.note(reportedUnset, shown&c.exact&s.initial, call)
			c.note(reportedStale, shown&c.exact&s.stale, call)
			c.note(reportedBroken, shown&c.exact&s.broken, call)
			c.note(reportedUncaptured, shown&^s.captured, call)
		}
		s.stale |= s.held & missed
		s.outlived |= s.initial
		if c.calls.resumed.Has(c.words.f.BlockOf(call)) {
			c.resumed = c.resumed.union(state{held: s.held, stale: s.stale, escaped: s.escaped})
		}
	}
	if c.calls.resumes[call] {
		*s = s.union(c.resumed)
	}
}

// note keeps the first fault of each kind in each word.
func (c *contents) note(fault wordFault, words wordSet, at ir.Value) {
	words &^= c.found[fault]
	c.found[fault] |= words
	c.each(words, func(id wordID) { c.findings = append(c.findings, wordFinding{fault, id, at}) })
}

func (c *contents) each(words wordSet, visit func(wordID)) {
	for ; words != 0; words &= words - 1 {
		visit(c.first + wordID(bits.TrailingZeros64(uint64(words))))
	}
}

func (c *contents) noteRead(s state, t *touch) {
	bit, slot := t.word.bit(), c.words.slotOf(t.word)
	if slot.owned && s.stale&bit != 0 && isOwn(t.cell) {
		c.staleReads = append(c.staleReads, t)
	}
	if slot.isRegion && !slot.open && t.route == inLane && c.words.all[t.word].managed {
		c.note(readUnset, s.initial&bit, t.instr)
	}
	if isHandOver := c.words.f.Op(t.instr) == ir.OpRet; !isHandOver {
		use := &c.uses[t.word]
		use.reads = use.reads || s.initial&bit != 0
		use.readsLate = use.readsLate || (s.outlived|s.stale)&bit != 0
		use.writesEarly = use.writesEarly || s.stale&bit != 0
	}
}

// noteExit is for the end of the function, by a return or else by unwinding.
func (c *contents) noteExit(s state, returns bool) {
	c.each(c.lent, func(id wordID) {
		use := &c.uses[id]
		use.writesEarly = use.writesEarly || s.stale&id.bit() != 0
		use.writes = use.writes || s.held&id.bit() != 0
		use.maySurvive = use.maySurvive || returns && s.initial&id.bit() != 0
	})
}
