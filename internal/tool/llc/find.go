package llc

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/support/files"
)

// The versions of llc that the rewrite is tested with. It works round faults of each, so Find takes no other.
const (
	OldestVersion = 15
	NewestVersion = 22
)

// Find returns the path of the wanted version of llc if PATH has it, and else that of the newest. Wanted may be 0.
func Find(ctx context.Context, wanted int) (string, error) {
	if wanted < OldestVersion || wanted > NewestVersion {
		wanted = NewestVersion
	}
	// Asking a plain llc for its version takes as long as compiling a small module.
	if path, err := exec.LookPath("llc-" + strconv.Itoa(wanted)); err == nil {
		return path, nil
	}
	paths := files.ToolPaths(ctx, "llc")
	if paths[wanted] != "" {
		return paths[wanted], nil
	}
	for version := NewestVersion; version >= OldestVersion; version-- {
		if paths[version] != "" {
			return paths[version], nil
		}
	}
	found := "there is none on PATH"
	if len(paths) > 0 {
		version := slices.Max(slices.Collect(maps.Keys(paths)))
		found = fmt.Sprintf("%s is of LLVM %d", paths[version], version)
		if version == 0 {
			found = paths[version] + " does not say its version"
		}
	}
	return "", fmt.Errorf("this needs llc of LLVM %d to %d, and %s; install LLVM (on Debian, the package llvm-%[2]d), or name the program with --llc", OldestVersion, NewestVersion, found)
}
