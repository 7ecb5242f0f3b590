package stackmap

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Run is a pattern of slots that hold bases, which is there Count times, Stride bytes apart.
type Run struct {
	First Location
	// Following has bit i set if there is another slot i+1 times the size of First further on.
	Following     uint64
	Count, Stride int64
}

// Len returns the number of slots.
func (r Run) Len() int { return int(r.Count) * (1 + bits.OnesCount64(r.Following)) }

// Extent returns the bytes from the first slot to the end of the last, in one repetition.
func (r Run) Extent() int64 { return int64(r.First.Size) * int64(1+bits.Len64(r.Following)) }

// Pattern returns the slots of the first repetition.
func (r Run) Pattern() []Location {
	slots := append(make([]Location, 0, 1+bits.OnesCount64(r.Following)), r.First)
	for rest := r.Following; rest != 0; rest &= rest - 1 {
		slot := r.First
		slot.Value += int64(slot.Size) * int64(1+bits.TrailingZeros64(rest))
		slots = append(slots, slot)
	}
	return slots
}

// AppendPairs appends a pair for each slot.
func (r Run) AppendPairs(pairs []Pair) []Pair {
	pattern := r.Pattern()
	for i := range r.Count {
		for _, slot := range pattern {
			slot.Value += i * r.Stride
			pairs = append(pairs, Pair{slot, slot})
		}
	}
	return pairs
}

func (r *Record) expandedLocations() int {
	count := len(r.Locations)
	for _, run := range r.Runs {
		count += 2 * run.Len()
	}
	return count
}

// MaxRunSlots is how many slots the runs of a map may have in all if it is to be expanded. A run takes a few
// bytes whatever its length, and each of its slots takes 24 in LLVM's format and ten times that in assembly.
const MaxRunSlots = 1 << 18

// Expanded returns the map with a pair for each root, as LLVM's format needs it, and whether that changed anything.
// Its errors are *diag.Diagnostic.
func (m *Map) Expanded() (expanded *Map, changed bool, err error) {
	expanded = &Map{Functions: slices.Clone(m.Functions)}
	runSlots := 0
	for i := range expanded.Functions {
		if err := m.Functions[i].CheckNotOutlined(); err != nil {
			return nil, false, err
		}
		records := slices.Clone(m.Functions[i].Records)
		for j := range records {
			record := &records[j]
			changed = changed || record.IsFrame() || len(record.Runs) > 0
			if *record, err = record.Resolved(); err != nil {
				return nil, false, err
			}
			count := record.expandedLocations()
			if count > MaxLocations {
				return nil, false, diag.Errorf(record.Pos, "this call needs %d locations, and a record of LLVM's holds %d; use --to=packed", count, MaxLocations)
			}
			if runSlots += (count - len(record.Locations)) / 2; runSlots > MaxRunSlots {
				return nil, false, diag.Errorf(record.Pos, "large stack objects need more than %d pairs at the calls up to this one, which is the limit for LLVM's format; use --to=packed", MaxRunSlots)
			}
			record.expandRuns()
		}
		expanded.Functions[i].Records = records
	}
	return expanded, changed, nil
}

func (r *Record) expandRuns() {
	if len(r.Runs) == 0 {
		return
	}
	s, _ := r.Statepoint() // only a statepoint has runs
	var pairs []Pair
	for _, run := range r.Runs {
		pairs = run.AppendPairs(pairs)
	}
	s.Pairs = append(pairs, s.Pairs...)
	r.Locations, r.Runs = s.Locations(), nil
}
