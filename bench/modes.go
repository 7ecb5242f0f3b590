package main

// A workload's name may end in a mode, as in blocks:frame, which says what rs4gc is to do with it.

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/test/workload"
)

type mode struct {
	args []string
	// readsAssembly says that the input is what llc makes of the workload, once that has frame roots.
	readsAssembly bool
	// optArgs are for LLVM's opt, if that can do the same job.
	optArgs []string
	// usesBitcode says that the input and the output are bitcode.
	usesBitcode bool
}

const rewritePass = "-passes=rewrite-statepoints-for-gc"

// Several workloads break the rules for front ends, and none is ever run.
const waiver = "-Wno-error"

var modes = map[string]mode{
	"":        {args: []string{"opt", waiver, rewritePass, "-S"}, optArgs: []string{rewritePass, "-S"}},
	"bitcode": {args: []string{"opt", waiver, rewritePass}, optArgs: []string{rewritePass}, usesBitcode: true},
	"frame":   {args: []string{"opt", waiver, "--roots=frame"}},
	"linked":  {args: []string{"opt", "--roots=linked"}},
	"repair":  {args: []string{"opt", waiver, "--repair-addresses"}},
	"pack":    {args: []string{"stackmap", "--to=packed"}, readsAssembly: true},
	"expand":  {args: []string{"stackmap", "--to=llvm"}, readsAssembly: true},
}

func knownModes() string { return strings.Join(slices.Sorted(maps.Keys(modes))[1:], ", ") }

// splitMode returns an empty mode for a name that has none.
func splitMode(name string) (workloadName, modeName string) {
	colon := strings.LastIndexByte(name, ':')
	if _, isMode := modes[name[colon+1:]]; colon < 0 || !isMode {
		return name, ""
	}
	return name[:colon], name[colon+1:]
}

// growthCases is every shape in each form of roots, and the other modes on shapes that give them work.
func growthCases() []string {
	names := workload.SyntheticNames()
	for _, name := range workload.SyntheticNames() {
		names = append(names, name+":frame", name+":linked")
	}
	return append(names, "addresses:repair", "functions:pack", "functions:expand")
}

// assemble returns the path of a module's assembly.
func (h *harness) assemble(ctx context.Context, module string) (string, error) {
	rewritten, assembly := filepath.Join(h.scratch, "rewritten.ll"), filepath.Join(h.scratch, "rewritten.s")
	if err := runTool(ctx, h.rs4gc, "opt", waiver, "--roots=frame", module, "-o", rewritten); err != nil {
		return "", err
	}
	return assembly, runTool(ctx, llvmTool("llc"), "-O0", rewritten, "-o", assembly)
}
