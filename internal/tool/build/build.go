// Package build has what "rs4gc build" adds to the rewrite: it settles the options that the runtime
// library needs, and takes the rewritten module through llc to an object with a packed map.
package build

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/llc"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// Collector is the name that every llc knows, and so the one that declared collectors are given.
const Collector = "statepoint-example"

// RootsFor chooses the form of roots for a target. An empty triple is llc's own.
func RootsFor(triple string) (rewrite.Roots, error) {
	switch facts.ParseTarget(triple).Arch() {
	case facts.X86_64, facts.AArch64, facts.NoArch:
		return rewrite.FrameRoots, nil
	default:
		return "", unsupported("this module is for " + diag.Printable(triple))
	}
}

func unsupported(found string) error {
	return fmt.Errorf("build makes ELF objects for x86-64 and AArch64, and %s; name another target with --mtriple, "+
		"or run rs4gc opt and llc yourself, and give the assembly to rs4gc stackmap", found)
}

// A Compiler says how to run llc.
type Compiler struct {
	Path string
	// Level is llc's -O, from 0 to 3.
	Level int
	// Args come last, and so override ours.
	Args       []string
	Strategies gc.Strategies
}

// Compile returns the object for a rewritten module. Whether or not that succeeds, it returns what llc printed.
func (c *Compiler) Compile(ctx context.Context, module []byte) (packed []byte, messages string, err error) {
	args := slices.Concat([]string{fmt.Sprint("-O", c.Level), "-relocation-model=pic"}, c.otherSpaceArgs(ctx, module), c.Args)
	compiled, messages, err := llc.Compile(ctx, c.Path, args, bytes.NewReader(module))
	name := filepath.Base(c.Path)
	switch {
	case err != nil:
		return nil, messages, fmt.Errorf("%w; to see what it was given, run rs4gc opt --roots=frame, or name another llc with --llc", err)
	case !object.Is(string(compiled[:min(len(compiled), object.MarkSize)])):
		return nil, messages, fmt.Errorf("%s wrote no object; --llc must name LLVM's llc, and --llc-arg must leave its output alone", name)
	case !relocatable.Is(compiled):
		return nil, messages, unsupported(name + " wrote another format")
	}
	packed, err = convert.Object(compiled, stackmap.Packed)
	if err != nil {
		return nil, messages, fmt.Errorf("cannot pack the object that %s wrote: %w", name, err)
	}
	return packed, messages, nil
}

// otherSpaceArgs turns off LLVM's verifier if it would refuse the module: to Collector, only a pointer of address
// space 1 can be relocated. The verifier also runs when debug information is upgraded.
func (c *Compiler) otherSpaceArgs(ctx context.Context, module []byte) []string {
	if c.Strategies.FitBuiltIn() || !bytes.Contains(module, []byte("@llvm.experimental.gc.relocate")) {
		return nil
	}
	const firstWithUpgradeFlag = 17
	if files.ToolVersion(ctx, c.Path) < firstWithUpgradeFlag {
		return []string{"-disable-verify"}
	}
	return []string{"-disable-verify", "-disable-auto-upgrade-debug-info"}
}
