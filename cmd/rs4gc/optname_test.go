package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestActsAsOptUnderThatName(t *testing.T) {
	const module = `declare void @stop()
define void @gc.safepoint_poll() {
  call void @stop()
  ret void
}
define void @f() gc "coreclr" { ret void }`
	dir := t.TempDir()
	in := filepath.Join(dir, "in.ll")
	if err := os.WriteFile(in, []byte(module), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"opt", "opt.exe"} {
		out := filepath.Join(dir, name+".ll")
		code := run([]string{filepath.Join(dir, name), "-S", "-passes=place-safepoints", in, "-o", out})
		if text, _ := os.ReadFile(out); code != 0 || strings.Count(string(text), "call void @stop") != 2 {
			t.Errorf("as %s: exit code %d, and output\n%s", name, code, text)
		}
	}
}
