// Package dense has containers indexed by small integers. All keep their
// memory when reset, so that a worker allocates once for many functions.
package dense

// ID is a small non-negative integer that names a value, a block or the like.
type ID interface{ ~int32 }

// Zeroed returns n zero elements, in the memory of s if it is large enough.
func Zeroed[T any](s []T, n int) []T {
	if cap(s) < n {
		s = make([]T, n, roomFor(n))
	}
	s = s[:n]
	clear(s) // even if it is new: a page that is read before it is written faults twice, and stops the other cores
	return s
}

// roomFor returns the capacity for a slice that has outgrown its last. It is generous, since
// pages that are never touched cost nothing, while a slice that is left behind stays in memory.
func roomFor(n int) int {
	const mostSlack = 1 << 16
	return n + max(n, min(3*n, mostSlack), 16)
}

// Extend lengthens s with zero elements until it has at least n.
func Extend[T any](s []T, n int) []T {
	old := len(s)
	if n <= old {
		return s
	}
	s = Reserve(s, n-old)[:n]
	clear(s[old:])
	return s
}

// Reserve makes room for extra more elements. Append would grow a large slice by only a quarter.
func Reserve[T any](s []T, extra int) []T {
	if len(s)+extra <= cap(s) {
		return s
	}
	return grow(s, extra)
}

func grow[T any](s []T, extra int) []T {
	grown := make([]T, len(s), roomFor(len(s)+extra))
	copy(grown, s)
	return grown
}

// Pop removes and returns the last element of a stack.
func Pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// A Set holds ids below a bound, and empties in constant time.
type Set[K ID] struct {
	stamps []uint16
	epoch  uint16
}

// Reset empties the set and admits ids below n.
func (s *Set[K]) Reset(n int) {
	if n > len(s.stamps) {
		s.stamps = Extend(s.stamps, n)
	}
	s.epoch++
	if s.epoch == 0 {
		clear(s.stamps)
		s.epoch = 1
	}
}

// Fill is Reset, and then Add for each of the ids.
func (s *Set[K]) Fill(n int, ids []K) {
	s.Reset(n)
	stamps, epoch := s.stamps, s.epoch
	for _, k := range ids {
		stamps[k] = epoch
	}
}

// AppendNew adds the ids, and appends to list those that were new.
func (s *Set[K]) AppendNew(list, ids []K) []K {
	stamps, epoch := s.stamps, s.epoch
	for _, k := range ids {
		if stamps[k] != epoch {
			stamps[k], list = epoch, append(list, k)
		}
	}
	return list
}

// Has reports whether k is in the set. Ids past the bound are not.
func (s *Set[K]) Has(k K) bool { return int(k) < len(s.stamps) && s.stamps[k] == s.epoch }

// Add inserts k and reports whether it was new.
func (s *Set[K]) Add(k K) bool {
	isNew := s.stamps[k] != s.epoch
	s.stamps[k] = s.epoch
	return isNew
}

// Remove deletes k.
func (s *Set[K]) Remove(k K) { s.stamps[k] = 0 }

// A Table maps ids to values, growing as needed. An absent id gives the zero value.
type Table[K ID, V any] struct{ cells []V }

// Reset empties the table and makes room for ids below n.
func (t *Table[K, V]) Reset(n int) { t.cells = Zeroed(t.cells, n) }

// Get returns the value for k.
func (t *Table[K, V]) Get(k K) (v V) {
	if int(k) < len(t.cells) {
		v = t.cells[k]
	}
	return v
}

// Set gives k the value v.
func (t *Table[K, V]) Set(k K, v V) {
	if int(k) >= len(t.cells) {
		t.cells = Extend(t.cells, int(k)+1)
	}
	t.cells[k] = v
}

// Groups sorts (key, item) pairs by key in linear time, keeping the order of
// each key's items. Call Reset, then Add for each pair, then Finish, then Of.
type Groups[K ID, V any] struct {
	keys   []K
	added  []V
	starts []int32
	items  []V
}

// Reset forgets all pairs.
func (g *Groups[K, V]) Reset() { g.keys, g.added, g.starts = g.keys[:0], g.added[:0], g.starts[:0] }

// Add appends an item to the group of k.
func (g *Groups[K, V]) Add(k K, item V) {
	g.keys = append(Reserve(g.keys, 1), k)
	g.added = append(Reserve(g.added, 1), item)
}

// Finish sorts the pairs, whose keys must be below n.
func (g *Groups[K, V]) Finish(n int) {
	g.starts = Zeroed(g.starts, n+2)
	g.items = Zeroed(g.items, len(g.added))
	for _, k := range g.keys {
		g.starts[k+2]++
	}
	for i := 2; i < len(g.starts); i++ {
		g.starts[i] += g.starts[i-1]
	}
	for i, k := range g.keys {
		g.items[g.starts[k+1]] = g.added[i]
		g.starts[k+1]++
	}
}

// Of returns the items of k, or none if k is past the bound given to Finish.
func (g *Groups[K, V]) Of(k K) []V {
	if int(k)+2 >= len(g.starts) {
		return nil
	}
	return g.items[g.starts[k]:g.starts[k+1]:g.starts[k+1]]
}

// Between returns the items of all keys from first up to, but not including, end.
func (g *Groups[K, V]) Between(first, end K) []V { return g.items[g.starts[first]:g.starts[end]] }

// An Arena hands out short slices from shared chunks.
type Arena[T any] struct{ chunk []T }

// Reset takes back the newest chunk. Earlier slices must no longer be used.
func (a *Arena[T]) Reset() { a.chunk = a.chunk[:0] }

// Make returns a slice of n elements, which the caller must all set.
func (a *Arena[T]) Make(n int) []T {
	if len(a.chunk)+n > cap(a.chunk) {
		a.chunk = make([]T, 0, roomFor(max(n, cap(a.chunk))))
	}
	start := len(a.chunk)
	a.chunk = a.chunk[:start+n]
	return a.chunk[start : start+n : start+n]
}

// Copy returns a copy of s.
func (a *Arena[T]) Copy(s []T) []T {
	copied := a.Make(len(s))
	copy(copied, s)
	return copied
}

// Concat returns a copy of s followed by t.
func (a *Arena[T]) Concat(s, t []T) []T {
	joined := a.Make(len(s) + len(t))
	copy(joined[copy(joined, s):], t)
	return joined
}
