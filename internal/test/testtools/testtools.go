// Package testtools finds the programs and files that some tests need beyond Go.
// A test that lacks one is skipped with the reason; in CI it fails instead.
package testtools

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// LLVM returns the path of a tool of LLVM 22, such as "opt" or "llc".
// The variable LLVM_BIN names a folder to use in place of PATH.
func LLVM(t testing.TB, tool string) string {
	t.Helper()
	if dir := os.Getenv("LLVM_BIN"); dir != "" {
		return Program(t, filepath.Join(dir, tool))
	}
	return Program(t, tool+"-22")
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Skip(t, name+" is not installed")
	}
	return path
}

// Skip skips the test, or fails it in CI, where everything must be installed.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal("cannot skip in CI: " + reason)
	}
	t.Skip("skipped: " + reason)
}
