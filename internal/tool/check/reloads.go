package check

// This file gives cells to what is read from and written to words, by putting
// the words in SSA form as the graph is built: a phi at the iterated dominance
// frontier of a word's writes, and a stack of definitions for each word. It says
// which pointer a load gives. Whether that is still good is for contents.go to say.

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A definition is what a word holds in the blocks that one block dominates.
type definition struct {
	block ir.Block
	cell  cellID
	outer int32 // the definition that it hides
}

type wordPhi struct {
	word wordID
	cell cellID
}

type reloads struct {
	g     *graph
	words *words
	// current has the touches of the instruction at hand, and rest those after it.
	current, rest    []touch
	definitions      []definition
	innermost        []int32 // by word
	phis             dense.Groups[ir.Block, wordPhi]
	frontier         ir.Frontier
	writers, readers dense.Groups[wordID, ir.Block]
	// edges has, by block, each successor that has phis and the block's position among its predecessors.
	edges   dense.Groups[ir.Block, edge]
	merged  []ir.Value
	onEdges map[edgeLoad]cellID
	scratch []cellID
}

// An edgeLoad is one lane of a merged load, as one predecessor does it.
type edgeLoad struct {
	load ir.Value
	lane int
	from ir.Block
}

type edge struct {
	to       ir.Block
	position int32
}

func (r *reloads) start(g *graph, w *words) {
	r.g, r.words, r.current, r.rest = g, w, nil, w.touches
	r.definitions, r.innermost = r.definitions[:0], dense.Zeroed(r.innermost, len(w.all))
	r.phis.Reset()
	r.edges.Reset()
	r.merged, r.onEdges = r.merged[:0], nil
	if len(w.all) == 0 {
		return
	}
	for id := range wordID(len(w.all)) {
		initial := undefinedCell
		if slot := w.slotOf(id); slot.isArgument(g.f) {
			initial = g.entering(r.cellOf(id, slot.address))
		}
		r.innermost[id] = int32(id)
		r.definitions = append(r.definitions, definition{block: g.f.Entry(), cell: initial})
	}
	r.onEdges = map[edgeLoad]cellID{}
	r.placePhis()
}

// finish gives the merged loads their inputs.
func (r *reloads) finish() {
	g := r.g
	for _, load := range slices.Compact(r.merged) {
		b := g.f.BlockOf(load)
		for i, phi := range g.of(load) {
			for position, pred := range g.f.Preds(b) {
				if g.timeline.isLiveEdge(pred, b) {
					g.inputsOf(phi)[position] = cmp.Or(r.onEdges[edgeLoad{load, i, pred}], numberCell)
				}
			}
		}
	}
}

// isArgument reports whether the slot is a byval parameter, which the caller has filled.
func (s *slot) isArgument(f *ir.Func) bool { return s.param < 0 && f.Op(s.address) == ir.OpParam }

// cellOf returns a model for cells that are what a word holds.
func (r *reloads) cellOf(id wordID, at ir.Value) cell {
	c := cell{value: at, born: r.g.timeline.times[at]}
	if r.words.all[id].managed {
		c.class = managedClass
	}
	return c
}

func (r *reloads) placePhis() {
	f, t := r.g.f, r.g.timeline
	r.findBlocks()
	for id := range wordID(len(r.words.all)) {
		for _, join := range r.joins(r.writers.Of(id), r.readers.Of(id)) {
			if t.blocks[join].live {
				c := r.cellOf(id, f.First(join))
				c.inMemory, c.born = true, t.blocks[join].start-1
				r.phis.Add(join, wordPhi{id, r.g.addPhi(c, join)})
			}
		}
	}
	r.phis.Finish(f.NumBlocks())
	for _, b := range t.live {
		for i, pred := range f.Preds(b) {
			if len(r.phis.Of(b)) > 0 && t.isLiveEdge(pred, b) {
				r.edges.Add(pred, edge{b, int32(i)})
			}
		}
	}
	r.edges.Finish(f.NumBlocks())
}

// findBlocks lists, for each word, the blocks that write it and those that need what it held on entry.
func (r *reloads) findBlocks() {
	r.writers.Reset()
	r.readers.Reset()
	lastTouched, lastWritten := make([]ir.Block, len(r.words.all)), make([]ir.Block, len(r.words.all))
	for _, t := range r.words.touches {
		if t.action > forgets || !r.words.slotOf(t.word).owned {
			continue
		}
		b := r.g.f.BlockOf(t.instr)
		if lastTouched[t.word] != b && (t.action == reads || !t.sure) {
			r.readers.Add(t.word, b)
		}
		if t.action != reads && lastWritten[t.word] != b {
			r.writers.Add(t.word, b)
			lastWritten[t.word] = b
		}
		lastTouched[t.word] = b
	}
	r.writers.Finish(len(r.words.all))
	r.readers.Finish(len(r.words.all))
}

func (r *reloads) joins(writers, readers []ir.Block) []ir.Block {
	f := r.g.f
	mayMiss := func(b ir.Block) bool { return b == writers[0] || !f.Dominators().Dominates(writers[0], b) }
	if len(writers) == 0 || len(writers) == 1 && !slices.ContainsFunc(readers, mayMiss) {
		return nil
	}
	r.frontier.Start(f, writers)
	r.frontier.IncludeLiveRange(f, nil, 0, readers)
	return r.frontier.FindJoins(f, writers)
}

// content returns what a word holds so far in b. Blocks must come in preorder of the dominator tree.
func (r *reloads) content(id wordID, b ir.Block) cellID {
	dominators := r.g.f.Dominators()
	for !dominators.Dominates(r.definitions[r.innermost[id]].block, b) {
		r.innermost[id] = r.definitions[r.innermost[id]].outer
	}
	return r.definitions[r.innermost[id]].cell
}

func (r *reloads) set(id wordID, b ir.Block, content cellID) {
	r.definitions = append(dense.Reserve(r.definitions, 1), definition{b, content, r.innermost[id]})
	r.innermost[id] = int32(len(r.definitions) - 1)
}

func (r *reloads) enter(b ir.Block) {
	for _, phi := range r.phis.Of(b) {
		r.set(phi.word, b, phi.cell)
	}
}

func (r *reloads) leave(b ir.Block) {
	g := r.g
	for rest := r.current; len(rest) > 0; {
		load, n := rest[0].value, 1
		for n < len(rest) && rest[n].value == load {
			n++
		}
		if r.words.accesses.isMerged.Has(load) {
			for i, l := range g.shapeOf(load).lanes {
				c := cell{value: load, class: l.class, born: g.timeline.blocks[b].end}
				r.onEdges[edgeLoad{load, i, b}] = r.gather(c, rest[:n], i)
			}
		}
		rest = rest[n:]
	}
	for _, out := range r.edges.Of(b) {
		for _, phi := range r.phis.Of(out.to) {
			r.g.inputsOf(phi.cell)[out.position] = r.content(phi.word, b)
		}
	}
}

// pass gives cells to the touches of an instruction.
func (r *reloads) pass(v ir.Value, now horizon) {
	n := 0
	for n < len(r.rest) && r.rest[n].instr == v {
		n++
	}
	r.current, r.rest = r.rest[:n], r.rest[n:]
	for i := range r.current {
		t := &r.current[i]
		c := r.cellOf(t.word, v)
		c.horizon = now.before
		switch t.action {
		case reads:
			t.cell = r.read(t, c)
		case writes:
			t.cell = r.written(t, c)
			r.write(t, c)
		case forgets:
			r.set(t.word, r.g.f.BlockOf(v), undefinedCell)
		}
	}
}

func (r *reloads) read(t *touch, c cell) cellID {
	g, slot := r.g, r.words.slotOf(t.word)
	if !slot.owned {
		return absentCell
	}
	if t.route == inLane {
		c.class = g.shapeOf(t.value).lanes[t.lane].class
	} else if r.words.all[t.word].guessed {
		c.class = integerClass
	}
	content := r.content(t.word, g.f.BlockOf(t.instr))
	if !isOwn(content) && c.class == integerClass {
		return numberCell
	}
	c.open = slot.open || !t.sure && t.route == inLane
	return g.add(c.as(reloaded), content)
}

func (r *reloads) written(t *touch, c cell) cellID {
	g, f := r.g, r.g.f
	switch t.route {
	case constant:
		return fixedCell
	case byCopy:
		return r.words.touches[t.source].cell
	case inLane:
		stored := g.lane(t.value, int(t.lane))
		// That is how an optimizer copies a pointer that it knows nothing of.
		isCopy := stored == numberCell && f.Op(t.value) == ir.OpLoad && !r.words.all[t.word].guessed
		if !isCopy {
			return stored
		}
	}
	c.loan = t.loan
	return g.entering(c)
}

func (r *reloads) write(t *touch, c cell) {
	b, content := r.g.f.BlockOf(t.instr), t.cell
	if !r.words.slotOf(t.word).owned {
		return
	}
	if old := r.content(t.word, b); !t.sure && old != content {
		c.inMemory = true
		content = r.g.blend(c, old, content)
	}
	r.set(t.word, b, content)
}

// loaded returns the cell for lane i of the load or atomic operation at hand.
func (r *reloads) loaded(c cell, i int) cellID {
	if r.words.accesses.isMerged.Has(c.value) {
		r.merged = append(r.merged, c.value)
		return r.g.addPhi(c, r.g.f.BlockOf(c.value))
	}
	return r.gather(c, r.current, i)
}

// gather returns a cell for what some touches read into lane i.
func (r *reloads) gather(c cell, touches []touch, i int) cellID {
	r.scratch = r.scratch[:0]
	for _, t := range touches {
		if t.action == reads && int(t.lane) == i && isOwn(t.cell) {
			r.scratch = append(r.scratch, t.cell)
		}
	}
	switch len(r.scratch) {
	case 0:
		return r.g.entering(c)
	case 1:
		return r.scratch[0]
	}
	c.open = true
	return r.g.add(c.as(reloaded), r.scratch...)
}
