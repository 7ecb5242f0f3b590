package files

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// FindTool returns the path of the newest version of a tool of LLVM on PATH, or "".
func FindTool(ctx context.Context, name string) string { return findTool(ctx, name, 0).path }

// ToolPaths returns the path of each version of a tool of LLVM on PATH. The version 0 is one that is not known.
func ToolPaths(ctx context.Context, name string) map[int]string {
	paths := map[int]string{}
	for _, found := range slices.Backward(toolsNamed(ctx, name)) {
		paths[found.version] = found.path
	}
	return paths
}

// ToolVersion asks a tool of LLVM for its major version, and returns 0 if it does not say.
func ToolVersion(ctx context.Context, path string) int {
	banner, _ := exec.CommandContext(ctx, path, "--version").Output()
	_, version, _ := strings.Cut(string(banner), "LLVM version ")
	return leadingNumber(version)
}

// A tool has no path if it was not found, and the version 0 if that is not known.
type tool struct {
	path    string
	version int
}

// findTool looks for name and name-N on PATH. It takes the wanted version if it is there and not too old, and else the newest.
func findTool(ctx context.Context, name string, wanted int) (newest tool) {
	for _, found := range toolsNamed(ctx, name) {
		if found.version == wanted && wanted >= oldestLLVM {
			return found
		}
		if newest.path == "" || found.version > newest.version {
			newest = found
		}
	}
	return newest
}

func toolsNamed(ctx context.Context, name string) (tools []tool) {
	if plain, err := exec.LookPath(name); err == nil {
		tools = append(tools, tool{plain, ToolVersion(ctx, plain)})
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue // as in exec.LookPath, the working folder is not trusted
		}
		entries, _ := os.ReadDir(dir) // PATH may name folders that are not there
		for _, entry := range entries {
			suffix, isNamed := strings.CutPrefix(entry.Name(), name)
			version := leadingNumber(strings.TrimPrefix(suffix, "-"))
			if !isNamed || version == 0 {
				continue
			}
			if path, err := exec.LookPath(filepath.Join(dir, entry.Name())); err == nil {
				tools = append(tools, tool{path, version})
			}
		}
	}
	return tools
}

func leadingNumber(text string) int {
	n, _ := strconv.Atoi(text[:len(text)-len(strings.TrimLeft(text, "0123456789"))])
	return n
}
