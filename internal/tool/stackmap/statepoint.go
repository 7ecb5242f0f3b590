package stackmap

import "slices"

// A Pair is a pointer, and the start of the object that it belongs to. The two may be the same.
type Pair struct{ Base, Derived Location }

// A Statepoint is the locations of a statepoint's record, told apart.
type Statepoint struct {
	Convention, Flags int64
	Deopt             []Location
	Pairs             []Pair
	// Allocas are the static allocas in "gc-live", which llc lists last and does not count.
	Allocas []Location
}

// The largest calling convention and flags that LLVM's verifier lets a statepoint have.
const (
	maxConvention = 1023
	maxFlags      = 3
)

// Statepoint tells the record's locations apart, or returns false if they are not a statepoint's.
// Nothing else in LLVM's format says which intrinsic made a record.
func (r *Record) Statepoint() (Statepoint, bool) {
	const header = 3
	all := r.Locations
	if len(all) < header || !all[0].isCount(maxConvention) || !all[1].isCount(maxFlags) || !all[2].isCount(len(all)-header) {
		return Statepoint{}, false
	}
	deoptEnd, pairsEnd := header+int(all[2].Value), len(all)
	for pairsEnd > deoptEnd && all[pairsEnd-1].Kind == Direct {
		pairsEnd--
	}
	pairsEnd += (pairsEnd - deoptEnd) % 2
	if pairsEnd > len(all) {
		return Statepoint{}, false
	}
	s := Statepoint{Convention: all[0].Value, Flags: all[1].Value, Deopt: all[header:deoptEnd], Allocas: all[pairsEnd:]}
	s.Pairs = make([]Pair, 0, (pairsEnd-deoptEnd)/2)
	for i := deoptEnd; i < pairsEnd; i += 2 {
		s.Pairs = append(s.Pairs, Pair{all[i], all[i+1]})
	}
	return s, true
}

// isCount reports whether the location is a constant from 0 to limit.
func (l Location) isCount(limit int) bool {
	return l == NewConstant(l.Value) && l.Value >= 0 && l.Value <= int64(limit)
}

// Locations lays the statepoint out as llc does.
func (s Statepoint) Locations() []Location {
	all := slices.Grow([]Location(nil), 3+len(s.Deopt)+2*len(s.Pairs)+len(s.Allocas))
	all = append(all, NewConstant(s.Convention), NewConstant(s.Flags), NewConstant(int64(len(s.Deopt))))
	all = append(all, s.Deopt...)
	for _, pair := range s.Pairs {
		all = append(all, pair.Base, pair.Derived)
	}
	return append(all, s.Allocas...)
}
