// Package build has what "rs4gc build" adds to the rewrite: it settles the options that the runtime
// library needs, and takes the rewritten module through llc to an object, whose stack map, if it has one, is packed.
package build

import (
	"bytes"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/llc"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// Collector is the name that every llc knows, and so the one that declared collectors are given.
const Collector = "statepoint-example"

// walkedTriples are the targets on which the runtime library reads stack maps.
var walkedTriples = regexp.MustCompile(`^(x86_64|amd64|aarch64|arm64)-(\w+-)?linux(-(gnu|musl|android\d*))?$`)

// RootsFor chooses the form of roots for a target. An empty triple is llc's own, and so taken for ours.
func RootsFor(triple string) rewrite.Roots {
	isHostWalked := runtime.GOOS == "linux" && (runtime.GOARCH == "amd64" || runtime.GOARCH == "arm64")
	if walkedTriples.MatchString(triple) || triple == "" && isHostWalked {
		return rewrite.FrameRoots
	}
	return rewrite.LinkedRoots
}

// CheckRoots refuses a form that has a stack map on a processor for which none can be packed.
func CheckRoots(roots rewrite.Roots, triple string) error {
	if arch := facts.ParseTarget(triple).Arch(); roots == rewrite.LinkedRoots || arch == facts.X86_64 || arch == facts.AArch64 || arch == facts.NoArch {
		return nil
	}
	return unsupported("this module is for " + diag.Printable(triple))
}

func unsupported(found string) error {
	return fmt.Errorf("build packs stack maps in ELF objects for x86-64 and AArch64, and %s; use --roots=linked, "+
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
	// Triple and Roots are those of the module.
	Triple string
	Roots  rewrite.Roots
}

// Compile returns the object for a rewritten module. Whether or not that succeeds, it returns what llc printed.
func (c *Compiler) Compile(ctx context.Context, module []byte) (packed []byte, messages string, err error) {
	args := slices.Concat([]string{fmt.Sprint("-O", c.Level)}, c.targetArgs(module), c.otherSpaceArgs(ctx, module), c.Args)
	compiled, messages, err := llc.Compile(ctx, c.Path, args, bytes.NewReader(module))
	name := filepath.Base(c.Path)
	switch {
	case err != nil:
		return nil, messages, fmt.Errorf("%w; to see what it was given, run rs4gc opt --roots=%s, or name another llc with --llc", err, c.Roots)
	case !bytes.Contains(compiled, []byte{0}): // as the header of every format does
		return nil, messages, fmt.Errorf("%s wrote no object; --llc must name LLVM's llc, and --llc-arg must leave its output alone", name)
	case c.Roots != rewrite.LinkedRoots && !relocatable.Is(compiled):
		return nil, messages, unsupported(name + " wrote another format")
	}
	if err := mendUnwindTables(compiled); err != nil {
		return nil, messages, fmt.Errorf("cannot use %s: %w", name, err)
	}
	if c.Roots == rewrite.LinkedRoots {
		return compiled, messages, nil
	}
	packed, err = convert.Object(compiled, stackmap.Packed)
	if err != nil {
		return nil, messages, fmt.Errorf("cannot pack the object that %s wrote: %w", name, err)
	}
	return packed, messages, nil
}

// targetArgs makes the object fit those of the target's C compiler, where llc's own defaults do not.
func (c *Compiler) targetArgs(module []byte) []string {
	const pic = "-relocation-model=pic"
	has := func(text string) bool { return bytes.Contains(module, []byte(text)) }
	// For WebAssembly, llc drops every handler unless it is told how to lower them.
	switch isWasm := facts.ParseTarget(c.Triple).Arch() == facts.Wasm; {
	case isWasm && (has("catchswitch within ") || has("cleanuppad within ")):
		return []string{"-wasm-enable-eh", "-exception-model=wasm", "-mattr=+exception-handling"}
	case isWasm && has("landingpad "):
		return []string{"-enable-emscripten-cxx-exceptions"}
	case isWasm:
		return nil
	case strings.HasPrefix(c.Triple, "riscv") && strings.Contains(c.Triple, "-linux"):
		return []string{pic, "-mattr=+m,+a,+f,+d,+c"}
	}
	return []string{pic}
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
