package main

// The write command, and the choice of workloads that all commands share.

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/test/workload"
)

func allWorkloads() []string { return slices.Concat(workload.RealNames(), workload.SyntheticNames()) }

func knownWorkloads() string { return strings.Join(allWorkloads(), ", ") + "; or real, or synthetic" }

// selectWorkloads expands the groups among names, and checks the rest.
func selectWorkloads(names []string, allowFiles bool) ([]string, error) {
	if len(names) == 0 {
		return allWorkloads(), nil
	}
	var selected []string
	for _, name := range names {
		workloadName, _ := splitMode(name)
		switch {
		case name == "real":
			selected = append(selected, workload.RealNames()...)
		case name == "synthetic":
			selected = append(selected, workload.SyntheticNames()...)
		case slices.Contains(allWorkloads(), workloadName) || allowFiles && isFile(workloadName):
			selected = append(selected, name)
		default:
			return nil, usagef("unknown workload %q: choose from %s", name, knownWorkloads())
		}
	}
	return selected, nil
}

func isFile(name string) bool { return strings.HasSuffix(name, ".ll") }

func isReal(name string) bool {
	workloadName, _ := splitMode(name)
	return slices.Contains(workload.RealNames(), workloadName)
}

// generator holds what decides a workload's text, apart from the scale.
type generator struct {
	seed  uint64
	tools workload.Tools
}

func (g *generator) declareFlags(flags *flag.FlagSet) {
	flags.Uint64Var(&g.seed, "seed", 1, "seed of the synthetic workloads")
	flags.StringVar(&g.tools.Clang, "clang", llvmTool("clang"), "the clang `program` that compiles the real workloads")
	flags.StringVar(&g.tools.Opt, "opt", llvmTool("opt"), "LLVM's opt `program`")
}

func llvmTool(name string) string {
	if dir := os.Getenv("LLVM_BIN"); dir != "" {
		return filepath.Join(dir, name)
	}
	return name + "-22"
}

func parseScale(text string) (float64, error) {
	scale, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return 0, fmt.Errorf("scale %q is not a number", text)
	}
	return scale, workload.CheckScale(scale)
}

func declareScale(flags *flag.FlagSet) *float64 {
	scale := 1.0
	flags.Func("scale", "size `factor` of the synthetic workloads (default 1)", func(text string) (err error) {
		scale, err = parseScale(text)
		return err
	})
	return &scale
}

func writeCommand(flags *flag.FlagSet) action {
	var g generator
	g.declareFlags(flags)
	scale := declareScale(flags)
	return func(ctx context.Context, operands []string) error {
		if len(operands) == 0 {
			return usagef("name the folder to write to")
		}
		names, err := selectWorkloads(operands[1:], false)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(operands[0], 0o777); err != nil {
			return err
		}
		for _, name := range names {
			text, err := g.generate(ctx, name, *scale)
			if err != nil {
				return err
			}
			path := filepath.Join(operands[0], name+".ll")
			if err := os.WriteFile(path, text, 0o666); err != nil {
				return err
			}
			fmt.Println(path)
		}
		return nil
	}
}

func (g *generator) generate(ctx context.Context, name string, scale float64) ([]byte, error) {
	if isReal(name) {
		return workload.Real(ctx, name, g.tools)
	}
	return workload.Synthetic(name, scale, g.seed)
}
