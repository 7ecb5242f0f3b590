package main

import (
	"bytes"
	"context"
	"errors"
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

// buildExample links a program with the example collector.
func (t *truth) buildExample(ctx context.Context, program, variant string) (string, []string, error) {
	text, err := os.ReadFile(program)
	if err != nil {
		return "", nil, err
	}
	executable := filepath.Join(t.scratch, "program")
	rewrite := slices.Concat([]string{"opt", program, "-o", executable + ".ll"}, strings.Fields(variant))
	if bytes.Contains(text, []byte("@gc.safepoint_poll(")) {
		rewrite = append(rewrite, "-passes=place-safepoints,rewrite-statepoints-for-gc")
	}
	if err := runTool(ctx, t.rs4gc, rewrite...); err != nil {
		return "", nil, fmt.Errorf("rewriting: %w", err)
	}
	if err := runTool(ctx, t.llc, "-O2", "-relocation-model=pic", executable+".ll", "-o", executable+".s"); err != nil {
		return "", nil, fmt.Errorf("compiling: %w", err)
	}
	object, err := t.assemble(ctx, executable+".s")
	if err != nil {
		return "", nil, err
	}
	if err := runTool(ctx, t.cc, append([]string{"-o", executable, object}, t.collector...)...); err != nil {
		return "", nil, fmt.Errorf("linking: %w", err)
	}
	return executable, []string{object}, checkOutput(ctx, executable, strings.TrimSuffix(program, ".ll")+".out")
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

// keepAssembly is the converter for Perry. It keeps each assembly file, and expands its frame records.
const keepAssembly = `#!/bin/sh
set -e
cp "$1" "$(mktemp "$BENCH_KEEP/unit.XXXXXX")"
exec "$BENCH_RS4GC" stackmap --to=llvm "$@"
`

// buildWithPerry leaves the check of the output to the tool, which runs the program under stress.
func (t *truth) buildWithPerry(ctx context.Context, program, variant string) (string, []string, error) {
	folder := filepath.Join(t.scratch, "perry")
	converter := filepath.Join(t.scratch, "convert")
	rs4gc, err := filepath.Abs(t.rs4gc)
	if err := errors.Join(err, os.RemoveAll(folder), os.Mkdir(folder, 0o777), os.WriteFile(converter, []byte(keepAssembly), 0o777)); err != nil {
		return "", nil, err
	}
	// The tool gives both commands to a shell, so paths go by way of the environment.
	cmd := exec.CommandContext(ctx, t.perry, "run", "-o", folder, program,
		"--rewrite", `"$BENCH_RS4GC" opt --no-warn `+variant, "--convert", `"$BENCH_CONVERT"`)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	cmd.Env = append(os.Environ(), "BENCH_RS4GC="+rs4gc, "BENCH_CONVERT="+converter, "BENCH_KEEP="+folder,
		"PERRY_TARGET_CPU=x86-64-v3") // it would use the host's AVX-512, which valgrind lacks
	if err := cmd.Run(); err != nil {
		return "", nil, fmt.Errorf("building with Perry: %w", err)
	}
	entries, err := os.ReadDir(folder)
	var objects []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "unit.") && err == nil {
			var object string
			object, err = t.assemble(ctx, filepath.Join(folder, entry.Name()))
			objects = append(objects, object)
		}
	}
	return filepath.Join(folder, strings.TrimSuffix(filepath.Base(program), ".ts")), objects, err
}
