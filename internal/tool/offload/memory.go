package offload

// The model of memory. An address is a root and a constant offset. A root is
// either an object, which overlaps no other, or foreign: any other address,
// which may lie in any global and in any object that has escaped.
//
// A write through a foreign root, or a call, costs constant time: it only moves
// a clock, and contents older than the clock are ignored when next looked at.
// The clock advances along every path, since blocks run in reverse postorder.
// The contents hang in a persistent trie, so a join visits only what differs.

import (
	"slices"
	"sort"

	"github.com/rs4gc/rs4gc/internal/support/dense"
)

type instant int

type cellKind uint8

const (
	scalar cellKind = iota // value is the whole cell
	zeros
	view // value is the address of a constant, from which the cell was copied
)

// A cell is a run of bytes whose contents are known.
type cell struct {
	start, end int64
	kind       cellKind
	// replaced is set once the runtime has put a device address in a table's slot.
	replaced bool
	value    *term
	// gap is set if no store is known, and value only stands for what a load found.
	gap reason
}

// contents is what is known of one root.
type contents struct {
	root  *term
	cells []cell // in order, and disjoint
	asOf  instant
	// lost says why cells may be missing.
	lost  reason
	owner instant
}

const (
	trieBits   = 4
	trieLevels = 32 / trieBits
)

// A node may be changed in place by the state that owns it, and is copied by any other.
type node struct {
	children [1 << trieBits]*node
	leaf     *contents
	owner    instant
}

// A state is memory at one point of the program.
type state struct {
	trie  *node
	owner instant
	// wildWrite is the last write through a foreign root, and
	// visibleWrite the last one to memory that a foreign root may lie in.
	wildWrite, visibleWrite instant
	facts                   *fact
}

// An exposure says who else may know of an object.
type exposure struct {
	escapedAt instant
	// held has what was stored in the object, until that leaks.
	held   []*term
	leaked bool
}

// A reason says why bytes are unknown.
type reason string

const (
	neverWritten reason = "nothing is seen to write it"
	overwritten  reason = "its address escapes, so a call or a store through another pointer may change it"
	pathBound    reason = "what is stored in it depends on the path taken"
	loopBound    reason = "a loop may change it"
	inPieces     reason = "it is written in pieces, or with bytes that are not known"
	notConstant  reason = "it is not a constant that this module defines"
	elsewhere    reason = "it is filled outside this function, or chosen at run time"
)

func (r *run) tick() instant {
	r.clock++
	return r.clock
}

func (r *run) exposureOf(object *term) *exposure {
	e := r.exposures[object.id]
	if e == nil {
		e = &exposure{}
		r.exposures[object.id] = e
	}
	return e
}

// isVisibleAt reports whether foreign roots could lie in the memory of root at that time.
func (r *run) isVisibleAt(root *term, time instant) bool {
	if root.kind != object || root.global != nil {
		return true
	}
	e := r.exposures[root.id]
	return e != nil && e.escapedAt != 0 && e.escapedAt <= time
}

// escape records that the objects in values, and all that they hold, can be reached unseen.
func (r *run) escape(values ...*term) {
	for work := slices.Clone(values); len(work) > 0; {
		switch t := dense.Pop(&work); {
		case t == nil:
		case t.kind == sum:
			for _, p := range t.parts {
				work = append(work, p.atom)
			}
		case t.kind == vector:
			work = append(work, t.args...)
		case t.kind == object && t.global == nil:
			r.log = append(r.log, effect{kind: escapes, object: t})
			if e := r.exposureOf(t); e.escapedAt == 0 {
				work = append(work, e.held...)
				*e = exposure{escapedAt: r.tick(), leaked: true}
			}
		}
	}
}

// leak makes everything escape that root holds, or comes to hold.
func (r *run) leak(root *term) {
	if root.kind == object {
		e := r.exposureOf(root)
		held := e.held
		e.held, e.leaked = nil, true
		r.escape(held...)
	}
}

// hold records that value is stored in the memory of root.
func (r *run) hold(root, value *term) {
	if !value.hasPointer() {
		return
	}
	if e := r.exposureOf(root); e.leaked || r.isVisibleAt(root, r.clock) {
		r.escape(value)
	} else {
		e.held = append(e.held, value)
	}
}

// clobber stands for a write to any memory that is not private to this function.
func (r *run) clobber() {
	r.log = append(r.log, effect{kind: clobbers})
	r.wildWrite = r.tick()
	r.visibleWrite = r.wildWrite
}

// locate splits an address. An object that is indexed by a variable is reached as foreign memory.
func (r *run) locate(address *term) (root *term, offset int64) {
	root, offset = r.terms.split(address)
	if offset <= -maxExtent || offset >= maxExtent {
		root, offset = address, 0
	}
	if root.kind != object {
		r.escape(root)
	}
	return root, offset
}

// maxExtent bounds offsets and sizes, so that their sums cannot overflow.
const maxExtent = 1 << 60

// current returns c, less what writes since may have changed in s.
func (r *run) current(s *state, c *contents) contents {
	if c == nil {
		return contents{lost: neverWritten}
	}
	last := s.wildWrite
	if c.root.kind != object {
		last = s.visibleWrite
	}
	if last > c.asOf && r.isVisibleAt(c.root, last) {
		return contents{lost: overwritten}
	}
	return *c
}

func (r *run) contentsOf(root *term) contents {
	n := r.trie
	for level := 0; n != nil && level < trieLevels; level++ {
		n = n.children[digit(root, level)]
	}
	if n == nil {
		return r.current(&r.state, nil)
	}
	return r.current(&r.state, n.leaf)
}

func digit(root *term, level int) uint32 {
	return root.id >> ((trieLevels - 1 - level) * trieBits) % (1 << trieBits)
}

// setContents makes c the contents of root as of now.
func (r *run) setContents(root *term, c contents) {
	c.root, c.asOf = root, r.tick()
	link := &r.trie
	for level := 0; ; level++ {
		if n := *link; n == nil {
			*link = &node{owner: r.owner}
		} else if n.owner != r.owner {
			*link = &node{children: n.children, owner: r.owner}
		}
		if level == trieLevels {
			(*link).leaf = &c
			return
		}
		link = &(*link).children[digit(root, level)]
	}
}

// overlapping returns the bounds of the cells that have bytes in [start, end).
func overlapping(cells []cell, start, end int64) (from, to int) {
	from = sort.Search(len(cells), func(i int) bool { return cells[i].end > start })
	return from, max(from, sort.Search(len(cells), func(i int) bool { return cells[i].start >= end }))
}

// clip appends what is known of the bytes of c in [start, end).
func (r *run) clip(cells []cell, c cell, start, end int64) []cell {
	start, end = max(start, c.start), min(end, c.end)
	if start >= end || c.kind == scalar && end-start != c.end-c.start {
		return cells
	}
	if c.kind == view {
		c.value = r.terms.offset(c.value, start-c.start)
	}
	c.start, c.end = start, end
	return append(cells, c)
}

// with returns c with cells in place of its bytes in [start, end).
func (r *run) with(c contents, start, end int64, cells ...cell) contents {
	from, to := overlapping(c.cells, start, end)
	if from < to {
		cells = append(r.clip(nil, c.cells[from], -maxExtent, start), cells...)
		cells = r.clip(cells, c.cells[to-1], end, 2*maxExtent)
	}
	if c.owner != r.owner {
		r.budget -= len(c.cells) / 8
		c.cells, c.owner = slices.Clone(c.cells), r.owner
	}
	r.budget -= len(cells) + (len(c.cells)-to)/64
	c.cells = slices.Replace(c.cells, from, to, cells...)
	return c
}

// write puts cells in [start, end) of root. Bytes that they leave out are unknown, for the reason given.
func (r *run) write(root *term, start, end int64, why reason, cells ...cell) {
	c := r.with(r.contentsOf(root), start, end, cells...)
	if why != "" {
		c.lost = why
	}
	if root.kind != object {
		r.clobber()
	} else {
		r.log = append(r.log, effect{writes, root, start, end})
		if r.isVisibleAt(root, r.clock) {
			r.visibleWrite = r.tick()
		}
	}
	r.setContents(root, c)
}

func (r *run) forget(root *term, why reason) { r.write(root, -maxExtent, 2*maxExtent, why) }

// read returns the cell that is the size bytes at an offset from root. If they
// are unknown it says why, and may return a shorter cell with which they begin.
func (r *run) read(root *term, offset, size int64) (cell, reason) {
	r.budget--
	found := cell{start: offset, end: offset + size}
	if isConstantData(root) {
		found.value = r.constants.at(root.global, offset, size)
		if found.value == nil {
			return found, notConstant
		}
		return found, ""
	}
	c := r.contentsOf(root)
	from, to := overlapping(c.cells, offset, offset+size)
	switch {
	case from < to:
	case root.kind != object:
		return found, elsewhere
	case root.global != nil:
		return found, notConstant
	default:
		return found, c.lost
	}
	first := c.cells[from]
	covers := first.start <= offset && first.end >= found.end
	switch {
	case first.kind != scalar && covers:
		found.value = r.scalarOf(r.clip(nil, first, offset, found.end)[0])
	case first.kind == scalar && first.start == offset && first.end <= found.end && to == from+1:
		first.value = r.byCases(first.value, r.facts, maxCases)
		if first.value == nil {
			return found, pathBound
		}
		found = first
	}
	if found.value == nil || found.end != offset+size {
		return found, inPieces
	}
	return found, ""
}
