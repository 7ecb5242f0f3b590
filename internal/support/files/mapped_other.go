//go:build !linux

package files

// mapLarge maps nothing, since only Linux can hold back a file's writers.
func mapLarge(string) (data []byte, evict func()) { return nil, nil }
