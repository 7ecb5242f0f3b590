package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector makes Go's collector run seldom. Workers reuse their memory, so there is little to collect.
func tuneCollector() {
	runtime.MemProfileRate = 0 // until a profile is asked for

	// The first cycle comes when the heap is this percentage of 4 MB.
	const firstPercent, laterPercent = 3200, 400
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, laterPercent)
	}
}
