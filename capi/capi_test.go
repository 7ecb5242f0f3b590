package main

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

func goCommand(t *testing.T, args ...string) string {
	t.Helper()
	printed, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args, err, printed)
	}
	return strings.TrimSpace(string(printed))
}

// Each script in testdata builds a client. ROOT is the checkout, and LIB has both libraries.
func TestClients(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" || goCommand(t, "env", "CGO_ENABLED") != "1" {
		testtools.Skip(t, "the scripts need cgo on x86-64 Linux")
	}
	testtools.Program(t, "cc")
	root, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	lib := t.TempDir()
	goCommand(t, "build", "-buildmode=c-shared", "-o", filepath.Join(lib, "librs4gc.so"))
	goCommand(t, "build", "-buildmode=c-archive", "-o", filepath.Join(lib, "librs4gc.a"))
	for script, programs := range map[string][]string{"contract": nil, "cxx": {"c++"}, "jit": {"c++", "sh", "llvm-config-22"}} {
		t.Run(script, func(t *testing.T) {
			t.Parallel()
			for _, program := range programs {
				testtools.Program(t, program)
			}
			testscript.Run(t, testscript.Params{
				Files: []string{"testdata/" + script + ".txtar"},
				Setup: func(e *testscript.Env) error {
					e.Vars = append(e.Vars, "ROOT="+root, "LIB="+lib, "LD_LIBRARY_PATH="+lib, "CPATH="+filepath.Join(root, "capi"))
					return nil
				},
			})
		})
	}
}

func TestTheCommandIsPureGo(t *testing.T) {
	if users := goCommand(t, "list", "-deps", "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}", "../cmd/rs4gc", ".."); users != "" {
		t.Errorf("these use cgo:\n%s", users)
	}
}
