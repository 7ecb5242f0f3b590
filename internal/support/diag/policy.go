package diag

import (
	"cmp"
	"math"
)

// DefaultLimit is the most errors, and the most warnings, that are shown. More would bury the first, which matter most.
const DefaultLimit = 20

// A Treatment is what becomes of a named diagnostic.
type Treatment uint8

// The treatments, from the weakest. Where two are asked for, the stronger holds.
const (
	Shown Treatment = iota + 1
	Ignored
	Fatal
)

// A Policy says what becomes of diagnostics. Under the zero Policy, a name that
// may mean a wrong program is fatal, and the others are shown, up to DefaultLimit.
type Policy struct {
	// Limit is negative for none.
	Limit int
	// Quiet drops what would be shown as a warning. It waives no error.
	Quiet bool
	// all holds for the names that have no treatment of their own.
	all    Treatment
	byName [NumNames]Treatment
}

// TreatAll sets the treatment of the names that have none of their own.
func (p *Policy) TreatAll(treatment Treatment) { p.all = max(p.all, treatment) }

// Treat sets the treatment of the diagnostics that users call by these names.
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

// Of returns the treatment of a name.
func (p *Policy) Of(name Name) Treatment {
	byDefault := Shown
	if name.IsErrorByDefault() {
		byDefault = Fatal
	}
	treatment := cmp.Or(p.byName[name], p.all, byDefault)
	if treatment == Shown && p.Quiet {
		return Ignored
	}
	return treatment
}

// Most returns how many diagnostics of one kind are shown.
func (p *Policy) Most() int {
	if p.Limit < 0 {
		return math.MaxInt
	}
	return cmp.Or(p.Limit, DefaultLimit)
}
