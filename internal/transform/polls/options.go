package polls

// Options control where polls go.
type Options struct {
	// NoEntry leaves out the poll at function entry, and NoBackedge those in loops.
	NoEntry, NoBackedge bool
	// AllBackedges polls even in loops that always call or are bounded.
	AllBackedges bool
	// NoCall says that calls are no safepoints, so a loop that always calls must poll too.
	NoCall bool
	// SplitBackedge polls on the back edge itself, not before the branch that may take it.
	SplitBackedge bool
	// TripWidth makes a loop bounded if it repeats fewer than 2^TripWidth times.
	TripWidth int
}

// DefaultOptions returns LLVM's defaults.
func DefaultOptions() Options { return Options{TripWidth: 32} }
