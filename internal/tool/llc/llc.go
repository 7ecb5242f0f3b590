// Package llc finds and runs LLVM's code generator. It reads the module from a pipe and writes
// the object to another, so that no file is left behind.
package llc

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Compile returns the object that the program at path makes of a module, and what it printed.
// Unless ctx has ended, an error is a *Failure.
func Compile(ctx context.Context, path string, args []string, module io.Reader) (object []byte, messages string, err error) {
	var output bytes.Buffer
	var said strings.Builder
	cmd := exec.CommandContext(ctx, path, append([]string{"-filetype=obj", "-o", "-"}, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = module, &output, &said
	cmd.WaitDelay = time.Second                                    // a child of a wrapper script may hold the pipes open
	cmd.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1") // naming the frames of a crash is slow
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case err != nil:
		return nil, said.String(), &Failure{filepath.Base(path), err, complaint(said.String())}
	}
	return output.Bytes(), said.String(), nil
}

// A Failure is a run of llc that did not succeed.
type Failure struct {
	Program string
	Exit    error
	// Reason is the one line that says most.
	Reason string
}

func (f *Failure) Error() string {
	return fmt.Sprintf("%s failed (%v): %s", f.Program, f.Exit, f.Reason)
}

func complaint(messages string) string {
	var first, pass string
	for line := range strings.Lines(messages) {
		line = strings.TrimSpace(line)
		_, running, inPass := strings.Cut(line, "Running pass ")
		switch {
		case strings.HasPrefix(line, "remark: "):
		case strings.Contains(line, "error:") || strings.HasPrefix(line, "LLVM ERROR"):
			return line
		case inPass:
			pass = "it crashed in the pass " + running + "; check that the target supports statepoints"
		case first == "":
			first = line
		}
	}
	return cmp.Or(pass, first, "it gave no reason")
}
