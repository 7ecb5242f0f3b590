// Package runtimetest tests the C library in runtime/, with rs4gc, llc and real linkers.
//
// Each script in testdata is one topic. The one in testdata/generated runs random programs in every
// setting, once for each kind of roots. Longer runs are flags:
//
//	go test ./internal/test/runtimetest -programs=200 -fuzz-runs=10000000
package runtimetest
