package pipeline

import (
	"errors"
	"time"

	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The most diagnostics that a Report holds. More would bury the first, which matter most.
const (
	MaxErrors   = 20
	MaxWarnings = 20
)

// ErrFailed is returned when a module has errors. The Report has them.
var ErrFailed = errors.New("the module has errors")

// A Report is what a Run found.
type Report struct {
	// Diagnostics are in function order.
	Diagnostics []*diag.Diagnostic
	// Errors and Warnings count all that were found, kept or not.
	Errors, Warnings int
	// Managed counts those of the Functions that have a statepoint collector.
	Functions, Managed int
	Stats              rewrite.Stats
	// Times is filled if the run was timed.
	Times Times
}

func (r *Report) add(d *diag.Diagnostic) {
	count, limit := &r.Errors, MaxErrors
	if d.Severity == diag.Warning {
		count, limit = &r.Warnings, MaxWarnings
	}
	*count++
	if *count <= limit {
		r.Diagnostics = append(r.Diagnostics, d)
	}
}

// absorb adds err to the report if it is a diagnostic, and then returns ErrFailed. Other errors pass through.
func (r *Report) absorb(err error) error {
	located, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		return err
	}
	r.add(located)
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
