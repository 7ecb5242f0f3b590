// Package polls places safepoint polls.
package polls

// Options control where polls go.
type Options struct{}

// DefaultOptions returns LLVM's defaults.
func DefaultOptions() Options { return Options{} }
