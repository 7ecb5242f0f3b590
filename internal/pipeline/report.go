package pipeline

import (
	"errors"
	"time"

	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// ErrFailed is returned when a module has errors. The Report has them.
var ErrFailed = errors.New("the module has errors")

// A Report is what a Run found.
type Report struct {
	// Diagnostics are in function order.
	Diagnostics []*diag.Diagnostic
	// Errors counts those that are kept. Warnings counts all that are not ignored: of those, the
	// FatalWarnings have become errors, and the HiddenWarnings are past the limit.
	Errors, Warnings, FatalWarnings, HiddenWarnings int
	// Managed counts those of the Functions that have a statepoint collector.
	Functions, Managed int
	Stats              rewrite.Stats
	// Times is filled if the run was timed.
	Times Times

	policy  diag.Policy
	origins *originFinder
}

// IsFull reports whether the run stopped at the limit on errors.
func (r *Report) IsFull() bool { return r.Errors >= r.policy.Most() }

func (r *Report) add(d *diag.Diagnostic) {
	var isKept bool
	if d.Severity == diag.Error {
		isKept = r.countError()
	} else {
		isKept = r.countWarning(d)
	}
	if isKept {
		r.origins.addTo(d)
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

func (r *Report) countError() (isKept bool) {
	if r.IsFull() {
		return false
	}
	r.Errors++
	return true
}

// countWarning gives fatal warnings a limit of their own, so that the others cannot hide why a run fails.
func (r *Report) countWarning(d *diag.Diagnostic) (isKept bool) {
	earlier := r.Warnings - r.FatalWarnings
	switch r.policy.Of(d.Name) {
	case diag.Ignored:
		return false
	case diag.Fatal:
		earlier, d.Severity = r.FatalWarnings, diag.Error
		r.FatalWarnings++
	}
	r.Warnings++
	if earlier >= r.policy.Most() {
		r.HiddenWarnings++
		return false
	}
	return true
}

// absorb adds the diagnostics in err to the report, and then returns ErrFailed. Other errors pass through.
func (r *Report) absorb(err error) error {
	located := diag.All(err)
	if located == nil {
		return err
	}
	for _, d := range located {
		r.add(d)
	}
	return ErrFailed
}

// Times holds the time spent in each phase, summed over all workers.
type Times struct {
	Read, Verify, Print, Write time.Duration
	Passes                     [numPasses]time.Duration
}

func (t *Times) add(other *Times) {
	t.Read += other.Read
	t.Verify += other.Verify
	t.Print += other.Print
	for pass, spent := range other.Passes {
		t.Passes[pass] += spent
	}
}

// A stopwatch charges the time since its last reading to a phase. The zero one is off.
type stopwatch struct{ last time.Time }

func startStopwatch(on bool) (s stopwatch) {
	if on {
		s.last = time.Now()
	}
	return s
}

func (s *stopwatch) charge(phase *time.Duration) {
	if !s.last.IsZero() {
		now := time.Now()
		*phase, s.last = *phase+now.Sub(s.last), now
	}
}
