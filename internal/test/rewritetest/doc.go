// Package rewritetest tests the rewrite from text to text, on the files in
// testdata/golden and testdata/hard-cases. testdata/hard-cases/README.md describes their headers.
//
//	go test ./internal/test/rewritetest -update
//
// writes the golden outputs anew.
package rewritetest
