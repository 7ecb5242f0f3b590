package offload

// Where paths meet, memory keeps what it holds on all of them. What differs
// stays behind a gate, which a later branch on the same condition opens.

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A fact is a branch that was taken on every path to here.
type fact struct {
	condition *term
	truth     bool
	earlier   *fact
}

// maxFacts bounds the search for a fact.
const maxFacts = 256

func (f *fact) decide(condition *term) (truth, known bool) {
	if n, ok := condition.value(); ok {
		return n != 0, true
	}
	return f.taken(condition)
}

func (f *fact) taken(condition *term) (truth, known bool) {
	for i := 0; f != nil && i < maxFacts; i, f = i+1, f.earlier {
		if f.condition == condition {
			return f.truth, true
		}
	}
	return false, false
}

// assume adds a fact, and what follows from it for the choices among the facts. It fails on a contradiction.
func (f *fact) assume(condition *term, truth bool) (*fact, bool) {
	assumed := &fact{condition, truth, f}
	for i := 0; f != nil && i < maxFacts; i, f = i+1, f.earlier {
		if f.condition.op != ir.OpSelect || f.condition.args[0] != condition {
			continue
		}
		chosen := f.condition.args[2]
		if truth {
			chosen = f.condition.args[1]
		}
		if value, known := assumed.decide(chosen); known && value != f.truth {
			return nil, false
		}
		assumed = &fact{chosen, f.truth, assumed}
	}
	return assumed, true
}

// resolve passes the gates that the facts decide.
func (r *run) resolve(t *term, facts *fact) *term {
	for t != nil && t.kind == gate {
		r.budget--
		truth, known := facts.decide(t.args[0])
		switch {
		case !known:
			return t
		case truth:
			t = t.args[1]
		default:
			t = t.args[2]
		}
	}
	return t
}

// maxCases is how many undecided gates byCases looks behind, one inside the other.
const maxCases = 3

// byCases returns what lies behind the gates of t in every case that the facts allow, or nil.
func (r *run) byCases(t *term, facts *fact, depth int) *term {
	t = r.resolve(t, facts)
	if t == nil || t.kind != gate {
		return t
	}
	if depth == 0 {
		return nil
	}
	var found *term
	for side, truth := range [...]bool{true, false} {
		if assumed, possible := facts.assume(t.args[0], truth); possible {
			value := r.byCases(t.args[1+side], assumed, depth-1)
			if value == nil || found != nil && found != value {
				return nil
			}
			found = value
		}
	}
	return found
}

// join returns what holds after either state. Given a condition that is true
// in a and false in b, it keeps their differences behind gates: Clang fills
// the table of "target data if(c)" in one branch on c and uses it in another.
func (r *run) join(a, b state, condition *term) state {
	joined := state{wildWrite: max(a.wildWrite, b.wildWrite), visibleWrite: max(a.visibleWrite, b.visibleWrite)}
	var merge func(x, y *node, level int) *node // as deep as the trie
	merge = func(x, y *node, level int) *node {
		if x == y {
			return x
		}
		r.budget--
		if x == nil {
			x = &node{}
		} else if y == nil {
			y = &node{}
		}
		merged := &node{}
		if level < trieLevels {
			for i := range merged.children {
				merged.children[i] = merge(x.children[i], y.children[i], level+1)
			}
			return merged
		}
		left, right := r.current(&a, x.leaf), r.current(&b, y.leaf)
		cells := r.joinCells(r.settle(left.cells, a.facts), r.settle(right.cells, b.facts), condition)
		merged.leaf = &contents{root: cmp.Or(x.leaf, y.leaf).root, cells: cells, asOf: r.tick(), lost: pathBound}
		if left.lost == overwritten || right.lost == overwritten {
			merged.leaf.lost = overwritten
		}
		return merged
	}
	joined.trie = merge(a.trie, b.trie, 0)
	return joined
}

// settle returns the cells as they are on a path with these facts.
func (r *run) settle(cells []cell, facts *fact) []cell {
	settled := make([]cell, 0, len(cells))
	for _, c := range cells {
		c.value = r.resolve(c.value, facts)
		if c.value != nil || c.kind == zeros {
			settled = append(settled, c)
		}
	}
	return settled
}

func (r *run) joinCells(a, b []cell, condition *term) []cell {
	r.budget -= (len(a) + len(b)) / 4
	var joined []cell
	gated := func(c cell, ifTrue, ifFalse *term) {
		if condition != nil {
			c.kind, c.value = scalar, r.terms.add(term{kind: gate, args: []*term{condition, ifTrue, ifFalse}})
			joined = append(joined, c)
		}
	}
	for _, c := range r.slots(a, b) {
		from, to := overlapping(b, c.start, c.end)
		if from == to {
			gated(c, r.scalarOf(c), nil)
			continue
		}
		var other *term
		if same := r.clip(nil, b[from], c.start, c.end); len(same) == 1 && same[0].start == c.start && same[0].end == c.end {
			c.replaced = c.replaced || same[0].replaced
			other = r.scalarOf(same[0])
			if same[0].kind == c.kind && same[0].value == c.value {
				joined = append(joined, c)
				continue
			}
		}
		if value := r.scalarOf(c); value != nil && value == other {
			c.kind, c.value = scalar, value
			joined = append(joined, c)
		} else {
			gated(c, value, other)
		}
	}
	for _, c := range r.slots(b, a) {
		if from, to := overlapping(a, c.start, c.end); from == to {
			gated(c, nil, r.scalarOf(c))
		}
	}
	slices.SortFunc(joined, func(a, b cell) int { return cmp.Compare(a.start, b.start) })
	return joined
}

// maxSlots is the length of the longest run of bytes that a join takes apart.
const maxSlots = 256

// slots cuts the runs among cells into the 8-byte slots of a table, unless others has the very same run.
func (r *run) slots(cells, others []cell) []cell {
	const slot = 8
	var cut []cell
	for _, c := range cells {
		from, to := overlapping(others, c.start, c.end)
		if c.kind == scalar || c.end-c.start > slot*maxSlots || from < to && others[from] == c {
			cut = append(cut, c)
			continue
		}
		for start := c.start &^ (slot - 1); start < c.end; start += slot {
			r.budget--
			cut = r.clip(cut, c, start, start+slot)
		}
	}
	return cut
}

// scalarOf returns all of c as one value, or nil.
func (r *run) scalarOf(c cell) *term {
	switch size := c.end - c.start; {
	case c.kind == scalar:
		return c.value
	case size > 8:
		return nil
	case c.kind == zeros:
		return r.terms.number(0, uint32(8*size))
	default:
		source, offset := r.terms.split(c.value)
		return r.constants.at(source.global, offset, size)
	}
}
