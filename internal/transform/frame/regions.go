package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A region's operands stand at every call, so they must not grow with its object. A small object is one
// region, with a mask bit for each word. A large one is cut where it has no pointers, and a stretch in which
// they recur, as in an array, becomes one repetition and a count:
//
//	{ ptr, [9000 x i8], [1000 x { ptr, i64, ptr }] }    word 0;  1000 times, 24 bytes apart, words 0 and 2 from byte 9008

const (
	// mostPlainWords is how far an object's pointers may reach if it is to be one region of the first version.
	mostPlainWords = 16 * 64
	// regionCost is how many operands a region takes beside its masks.
	regionCost = 5
	// longestPeriod bounds the pointers in one repetition.
	longestPeriod = 1024
)

// A wordSet has the pointers of one width in an alloca or a byval parameter.
type wordSet struct {
	memory ir.Value
	size   int64
	// indices count words of that size, and ascend.
	indices []int32
}

// addWords adds the words of an object that lies at an offset in memory.
func addWords(sets []wordSet, memory ir.Value, offset int64, object Object) []wordSet {
	for i, word := range object.Words {
		at := slices.IndexFunc(sets, func(s wordSet) bool { return s.size == word.Size })
		if at < 0 {
			at, sets = len(sets), append(sets, wordSet{memory: memory, size: word.Size})
		}
		set := &sets[at]
		set.indices = append(slices.Grow(set.indices, len(object.Words)-i), int32((offset+word.Offset)/word.Size))
	}
	return sets
}

// regionsOf returns regions in which each word of the sets is live once.
func regionsOf(sets []wordSet) (regions []gc.Region) {
	for _, s := range sets {
		if s.indices[len(s.indices)-1] < mostPlainWords {
			regions = append(regions, s.region(0, s.indices))
		} else {
			regions = s.appendCompressed(regions)
		}
	}
	return regions
}

// region returns one that starts at a word and has a mask bit for each of the indices.
func (s wordSet) region(first int32, indices []int32) gc.Region {
	r := gc.Region{Start: s.memory, Offset: int64(first) * s.size, Count: 1, Words: int64(indices[len(indices)-1]-first) + 1, Size: s.size}
	r.Live = dense.Extend(r.Live, int(r.Words+63)/64)
	for _, index := range indices {
		r.Live[(index-first)/64] |= 1 << ((index - first) % 64)
	}
	return r
}

func (s wordSet) appendCompressed(regions []gc.Region) []gc.Region {
	done := 0
	for at := 0; at < len(s.indices); {
		rest := s.indices[at:]
		period, count := findPeriod(rest)
		// It may cut a plain region in two, so it must save that much.
		if count < 2 || s.cost(rest[:period])+2*regionCost >= s.cost(rest[:period*count]) {
			at += 1 + (at-done)/4 // a repetition can be picked up anywhere, so the search may thin out
			continue
		}
		regions = append(regions, s.plain(s.indices[done:at])...)
		for _, r := range s.plain(rest[:period]) {
			r.Count, r.Stride = int64(count), int64(rest[period]-rest[0])*s.size
			regions = append(regions, r)
		}
		at += period * count
		done = at
	}
	return append(regions, s.plain(s.indices[done:])...)
}

// plain returns regions that do not repeat. It starts a new one where that is shorter than empty masks.
func (s wordSet) plain(indices []int32) (regions []gc.Region) {
	for start, end := 0, 1; end <= len(indices); end++ {
		if end == len(indices) || indices[end]-indices[end-1] > 64*(regionCost+1) {
			regions, start = append(regions, s.region(indices[start], indices[start:end])), end
		}
	}
	return regions
}

// cost returns how many operands the indices take in plain regions.
func (s wordSet) cost(indices []int32) (operands int) {
	for _, r := range s.plain(indices) {
		operands += regionCost + len(r.Live)
	}
	return operands
}

// findPeriod finds the longest prefix of indices that is count repetitions of so many of them, evenly spaced.
func findPeriod(indices []int32) (period, count int) {
	for tried := 1; tried <= min(longestPeriod, len(indices)/2); tried++ {
		stride, end := indices[tried]-indices[0], tried+1
		for end < len(indices) && indices[end]-indices[end-tried] == stride {
			end++
		}
		if times := end / tried; times > 1 && tried*times > period*count {
			period, count = tried, times
		}
		// By Fine and Wilf's theorem, no period that fits in what has matched can reach further.
		tried = max(tried, end-tried-1)
	}
	return period, count
}
