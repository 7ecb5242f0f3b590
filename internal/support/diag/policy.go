package diag

import (
	"cmp"
	"math"
)

// DefaultLimit is the most errors, and the most warnings, that are shown. More would bury the first, which matter most.
const DefaultLimit = 20

// A Treatment is what becomes of a warning.
type Treatment uint8

// The treatments, from the weakest. Where two are asked for, the stronger holds.
const (
	Shown Treatment = iota
	Ignored
	Fatal
)

// A Policy says what becomes of diagnostics. The zero Policy shows them, up to DefaultLimit.
type Policy struct {
	// Limit is negative for none.
	Limit int
	// all holds for the warnings that are not treated by name.
	all    Treatment
	byName [NumNames]Treatment
}

// TreatAll sets the treatment of the warnings that have none of their own.
func (p *Policy) TreatAll(treatment Treatment) { p.all = max(p.all, treatment) }

// Treat sets the treatment of the warnings that users call by these names.
func (p *Policy) Treat(names []string, treatment Treatment) error {
	for _, text := range names {
		name, err := ParseName(text)
		if err != nil {
			return err
		}
		p.byName[name] = max(p.byName[name], treatment)
	}
	return nil
}

// Of returns the treatment of a warning.
func (p *Policy) Of(name Name) Treatment { return cmp.Or(p.byName[name], p.all) }

// Most returns how many diagnostics of one kind are shown.
func (p *Policy) Most() int {
	if p.Limit < 0 {
		return math.MaxInt
	}
	return cmp.Or(p.Limit, DefaultLimit)
}
