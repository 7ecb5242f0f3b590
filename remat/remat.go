// Package remat lets a program decide which derived pointers rs4gc recomputes
// from their bases, and where. Set Options.CustomHeuristic in package rs4gc.
//
// A heuristic only lists recomputations. rs4gc then relocates each pointer at
// every safepoint where a use would otherwise see it stale, and leaves out the
// recomputations that no use needs. So a plan can be slow, but it cannot be
// wrong: one that makes no sense, like a heuristic that panics, fails the
// rewrite with an error.
//
// Only rs4gc implements Function, Candidate and Point. They may gain methods.
package remat

// A Heuristic plans for one function at a time. An empty plan relocates everything.
//
// Plan is called for each function that has a candidate, from several goroutines
// at once. It may be called more than once for a function, and must then agree with itself.
type Heuristic interface {
	Plan(Function) ([]Recomputation, error)
}

// A Recomputation asks for a candidate to be computed again from its base.
// The candidate's definition must dominate the point, as it does its own uses and safepoints.
type Recomputation struct {
	Candidate Candidate
	At        Point
}

// A Function is a function that has safepoints.
type Function interface {
	// Name returns its name as the IR spells it, such as "@main".
	Name() string
	// Candidates returns the pointers that can be recomputed.
	Candidates() []Candidate
	// RelocateCost returns the price of one relocate, in the units of Candidate.Cost.
	RelocateCost() int

	isFunction()
}

// A Candidate is a derived pointer that is live at a safepoint, and that a
// short chain of getelementptrs computes from its base.
type Candidate interface {
	// Name returns its name as the IR spells it, such as "%field".
	Name() string
	// Cost returns the price of one recomputation.
	Cost() int
	// Uses returns the point just before each use. For a phi, that is the end of a predecessor.
	Uses() []Point
	// Safepoints returns the point just after each safepoint at which it is live,
	// if only as an argument. An invoke has one on each edge that can have relocates.
	Safepoints() []Point

	isCandidate()
}

// A Point is a place between two instructions.
type Point interface {
	// Frequency estimates how often control passes here in one call of the function.
	Frequency() float64

	isPoint()
}
