package main

import (
	"os"
	"runtime/debug"
)

// tuneCollector makes Go's collector run seldom. Workers reuse their memory, so there is little to collect.
func tuneCollector() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
