package passes

// Options control the rewrite.
type Options struct{}

// DefaultOptions returns LLVM's defaults.
func DefaultOptions() Options { return Options{} }

// Stats counts what the rewrite did.
type Stats struct{}

// Add adds other to s.
func (s *Stats) Add(*Stats) {}
