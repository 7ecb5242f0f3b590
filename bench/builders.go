package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// assemble packs the stack map of an assembly file, and returns the object.
func (t *truth) assemble(ctx context.Context, assembly string) (string, error) {
	packed, object := assembly+".packed.s", assembly+".o"
	if err := runTool(ctx, t.rs4gc, "stackmap", "--to=packed", assembly, "-o", packed); err != nil {
		return "", fmt.Errorf("packing the stack map: %w", err)
	}
	assembler := filepath.Join(filepath.Dir(t.llc), strings.Replace(filepath.Base(t.llc), "llc", "llvm-mc", 1))
	if err := runTool(ctx, assembler, "-filetype=obj", packed, "-o", object); err != nil {
		return "", fmt.Errorf("assembling: %w", err)
	}
	return object, nil
}

// build links a program with the example collector, and sees that it prints what it should.
func (t *truth) build(ctx context.Context, program, variant string) (executable, object string, err error) {
	text, err := os.ReadFile(program)
	if err != nil {
		return "", "", err
	}
	executable = filepath.Join(t.scratch, "program")
	rewrite := slices.Concat([]string{"opt", program, "-o", executable + ".ll"}, strings.Fields(variant))
	if bytes.Contains(text, []byte("@gc.safepoint_poll(")) {
		rewrite = append(rewrite, "-passes=place-safepoints,rewrite-statepoints-for-gc")
	}
	if err := runTool(ctx, t.rs4gc, rewrite...); err != nil {
		return "", "", fmt.Errorf("rewriting: %w", err)
	}
	if err := runTool(ctx, t.llc, "-O2", "-relocation-model=pic", executable+".ll", "-o", executable+".s"); err != nil {
		return "", "", fmt.Errorf("compiling: %w", err)
	}
	object, err = t.assemble(ctx, executable+".s")
	if err != nil {
		return "", "", err
	}
	if err := runTool(ctx, t.cc, append([]string{"-o", executable, object}, t.collector...)...); err != nil {
		return "", "", fmt.Errorf("linking: %w", err)
	}
	return executable, object, checkOutput(ctx, executable, strings.TrimSuffix(program, ".ll")+".out")
}

// checkOutput runs a program at its default size, with every object moving.
func checkOutput(ctx context.Context, executable, expected string) error {
	want, err := os.ReadFile(expected)
	if err != nil {
		return fmt.Errorf("reading the expected output: %w", err)
	}
	cmd := exec.CommandContext(ctx, executable)
	cmd.Stderr, cmd.Env = os.Stderr, append(os.Environ(), "GC_MODE=stress", "GC_STATS=0")
	got, err := cmd.Output()
	if err == nil && !bytes.Equal(got, want) {
		err = fmt.Errorf("it printed %q, and should print %q", got, want)
	}
	return err
}
