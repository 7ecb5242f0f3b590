package files

// Bitcode is converted by llvm-dis and llvm-as. Each version reads what older ones wrote but not
// the reverse, so the tools of the version that wrote the input are best, and else the newest on PATH.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// IsBitcode recognises plain bitcode, and the wrapper that Apple's targets put around it.
func IsBitcode(content string) bool {
	return strings.HasPrefix(content, "BC\xc0\xde") || strings.HasPrefix(content, "\xde\xc0\x17\x0b")
}

// oldestLLVM is the first version that reads the opaque pointers in our output.
const oldestLLVM = 15

func (m *Module) disassemble(ctx context.Context, bitcode string) (string, error) {
	modules, version := surveyBitcode(bitcode)
	if modules > 1 {
		return "", diag.Errorf(0, "this bitcode holds %d modules; take each out with llvm-modextract, or compile without -fsplit-lto-unit", modules)
	}
	tool := findTool(ctx, "llvm-dis", version)
	m.WrittenBy, m.ReadBy = version, tool.version
	if tool.path == "" {
		return "", diag.Errorf(0, "this is LLVM bitcode, and reading it needs llvm-dis on PATH; install LLVM (the package llvm), or give a .ll file")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, complaints := filter(ctx, tool.path)
	cmd.Stdin = strings.NewReader(bitcode)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", toolFailure(tool.path, complaints, err)
	}
	text, err := readAll(ctx, out, diag.MaxSourceSize)
	if err != nil {
		stop()
	}
	exit := cmd.Wait()
	switch {
	case err == nil && exit != nil:
		return "", diag.Errorf(0, "this bitcode is damaged, or needs a newer LLVM: %v", toolFailure(tool.path, complaints, exit))
	case err == nil && text == "": // llvm-dis is content with that
		return "", diag.Errorf(0, "this bitcode holds no module; it may have been cut short")
	}
	return text, err
}

// An Assembler writes bitcode.
type Assembler struct {
	// Version is that of the LLVM to prefer, or 0.
	Version int
	// SkipVerify is for a module with a collector that LLVM does not know, and so cannot verify.
	SkipVerify bool
}

// assemble writes to out, as bitcode, the text that produce writes.
func (a *Assembler) assemble(ctx context.Context, name string, out *output, produce func(io.Writer) error) error {
	tool := findTool(ctx, "llvm-as", a.Version)
	if tool.path == "" {
		return failure("write", name, errors.New("bitcode needs llvm-as on PATH; install LLVM (the package llvm), or name a .ll file"))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, complaints := filter(ctx, tool.path)
	cmd.Stdout = out
	if a.SkipVerify {
		cmd.Args = append(cmd.Args, "-disable-verify")
	}
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return failure("write", name, err)
	}
	if err := cmd.Start(); err != nil {
		return failure("write", name, toolFailure(tool.path, complaints, err))
	}
	in := &output{name: name, to: pipe}
	err = in.fill(produce)
	if err != nil && in.err == nil {
		stop()
		_ = cmd.Wait() // it was killed
		return err
	}
	pipe.Close()
	exit := cmd.Wait()
	if exit != nil && out.err == nil {
		return failure("write", name, toolFailure(tool.path, complaints, exit))
	}
	if out.err != nil {
		return out.err
	}
	return err
}

// filter prepares a tool to run from standard input to standard output.
func filter(ctx context.Context, tool string) (cmd *exec.Cmd, complaints *bytes.Buffer) {
	cmd, complaints = exec.CommandContext(ctx, tool, "-", "-o", "-"), new(bytes.Buffer)
	cmd.Stderr = complaints
	return cmd, complaints
}

// toolFailure prefers the first line that the tool printed to its exit code.
func toolFailure(tool string, complaints *bytes.Buffer, err error) error {
	reason, _, _ := strings.Cut(strings.TrimSpace(complaints.String()), "\n")
	if reason == "" {
		reason = err.Error()
	}
	return fmt.Errorf("%s failed: %s", filepath.Base(tool), diag.Printable(strings.TrimSpace(strings.TrimPrefix(reason, tool+": "))))
}
