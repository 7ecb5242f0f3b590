package files

// Bitcode is converted by llvm-dis and llvm-as. Each reads what older versions
// wrote but not the reverse, so the newest on PATH is the one to use.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// isBitcode recognises plain bitcode, and the wrapper that Apple's targets put around it.
func isBitcode(content string) bool {
	return strings.HasPrefix(content, "BC\xc0\xde") || strings.HasPrefix(content, "\xde\xc0\x17\x0b")
}

func disassemble(ctx context.Context, bitcode string) (string, error) {
	tool := newestTool(ctx, "llvm-dis")
	if tool == "" {
		return "", diag.Errorf(0, "this is LLVM bitcode, and reading it needs llvm-dis on PATH; install LLVM (the package llvm), or give a .ll file")
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, complaints := filter(ctx, tool)
	cmd.Stdin = strings.NewReader(bitcode)
	out, err := cmd.StdoutPipe()
	if err != nil {
		return "", err
	}
	if err := cmd.Start(); err != nil {
		return "", toolFailure(tool, complaints, err)
	}
	text, err := readAll(ctx, out, reader.MaxSourceSize)
	if err != nil {
		stop()
	}
	if exit := cmd.Wait(); err == nil && exit != nil {
		return "", diag.Errorf(0, "this bitcode is damaged, or needs a newer LLVM: %v", toolFailure(tool, complaints, exit))
	}
	return text, err
}

// assemble writes to out, as bitcode, the text that produce writes.
func assemble(ctx context.Context, name string, out *output, produce func(io.Writer) error) error {
	tool := newestTool(ctx, "llvm-as")
	if tool == "" {
		return failure("write", name, errors.New("bitcode needs llvm-as on PATH; install LLVM (the package llvm), or name a .ll file"))
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd, complaints := filter(ctx, tool)
	cmd.Stdout = out
	pipe, err := cmd.StdinPipe()
	if err != nil {
		return failure("write", name, err)
	}
	if err := cmd.Start(); err != nil {
		return failure("write", name, toolFailure(tool, complaints, err))
	}
	in := &output{name: name, to: pipe}
	err = in.fill(produce)
	if err != nil && in.err == nil {
		stop()
		_ = cmd.Wait() // it was killed
		return err
	}
	pipe.Close()
	if exit := cmd.Wait(); exit != nil && out.err == nil {
		return failure("write", name, toolFailure(tool, complaints, exit))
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

// newestTool returns the path of the newest of name and name-N on PATH, or "".
func newestTool(ctx context.Context, name string) string {
	newest, newestVersion := "", 0
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as in exec.LookPath, the working folder is not trusted
		}
		entries, _ := os.ReadDir(dir) // PATH may name folders that are not there
		for _, entry := range entries {
			suffix, ok := strings.CutPrefix(entry.Name(), name)
			version := leadingNumber(strings.TrimPrefix(suffix, "-"))
			if !ok || version <= newestVersion {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
				newest, newestVersion = path, version
			}
		}
	}
	if plain, err := exec.LookPath(name); err == nil && (newest == "" || toolVersion(ctx, plain) >= newestVersion) {
		return plain
	}
	return newest
}

// toolVersion returns the major version that a tool of LLVM reports, or 0.
func toolVersion(ctx context.Context, tool string) int {
	banner, _ := exec.CommandContext(ctx, tool, "--version").Output()
	_, version, _ := strings.Cut(string(banner), "LLVM version ")
	return leadingNumber(version)
}

func leadingNumber(text string) int {
	n, _ := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))])
	return n
}
