package internal_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const module = "github.com/rs4gc/rs4gc"

// layers lists the folders from the top down. None depends on one above it.
var layers = []string{"cmd", "capi", "internal/capi", "internal/cmdline", ".", "passes", "liveness", "ssa", "internal/handle", "internal/pipeline", "internal/rewrite", "internal/transform", "internal/analysis", "internal/ir", "internal/support/dense", "internal/support/diag"}

func within(dir string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return dir == folder || strings.HasPrefix(dir, folder+"/") })
}

// forbidden says why one package may not depend on another, or "" if it may.
func forbidden(from, to string, isDirect bool) string {
	layerOf := func(dir string) int {
		return slices.IndexFunc(layers, func(layer string) bool { return within(dir, layer) })
	}
	algorithm := []string{"internal/rewrite", "internal/transform", "internal/analysis"}
	switch {
	case layerOf(to) >= 0 && layerOf(from) > layerOf(to):
		return "imports run one way"
	case within(from, append(algorithm, "internal/tool/check")...) && within(to, "internal/ir/reader", "internal/ir/printer", "internal/ir/llirconv"):
		return "an analysis knows the graph alone"
	case within(from, "internal/tool/check") && within(to, algorithm...):
		return "the checker must not share the rewrite's mistakes"
	case within(to, "internal/test") && !within(from, "internal/test", "bench"):
		return "the product needs no test helper"
	case within(to, "internal/tool/offload") && !within(from, "cmd") && isDirect:
		return "only the command uses offload"
	}
	return ""
}

// violations follows imports through any number of packages.
func violations(imports map[string][]string) (found []string) {
	for _, start := range slices.Sorted(maps.Keys(imports)) {
		routes := map[string]string{start: start}
		for queue := []string{start}; len(queue) > 0; queue = queue[1:] {
			for _, next := range imports[queue[0]] {
				if routes[next] != "" {
					continue
				}
				routes[next] = routes[queue[0]] + " -> " + next
				if reason := forbidden(start, next, queue[0] == start); reason != "" {
					found = append(found, routes[next]+": "+reason)
				} else {
					queue = append(queue, next)
				}
			}
		}
	}
	return found
}

// readImports returns what each package imports from the module, on any platform, tests aside.
func readImports(t *testing.T) map[string][]string {
	imports := map[string][]string{}
	err := fs.WalkDir(os.DirFS(".."), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && (entry.Name() == "testdata" || entry.Name()[0] == '.'):
			return fs.SkipDir
		case !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), "../"+name, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		dir := path.Dir(name)
		list := imports[dir]
		for _, spec := range file.Imports {
			if rest, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`)+"/", module+"/"); ok {
				list = append(list, path.Clean(rest))
			}
		}
		imports[dir] = list
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return imports
}

func TestImportsRunOneWay(t *testing.T) {
	imports := readImports(t)
	if !slices.Contains(imports["internal/pipeline"], "internal/rewrite") {
		t.Fatalf("the imports were not found: %v", imports)
	}
	for _, violation := range violations(imports) {
		t.Error(violation)
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	got := violations(map[string][]string{
		".":                        {"internal/tool/offload", "internal/pipeline"},
		"cmd/rs4gc":                {".", "internal/tool/offload"},
		"internal/tool/check":      {"internal/helper"},
		"internal/helper":          {"internal/analysis/liveness"},
		"internal/pipeline":        {"internal/ir/reader"},
		"internal/transform/remat": {"internal/rewrite", "internal/ir/printer", "internal/ir"},
	})
	want := []string{
		". -> internal/tool/offload: only the command uses offload",
		"internal/tool/check -> internal/helper -> internal/analysis/liveness: the checker must not share the rewrite's mistakes",
		"internal/transform/remat -> internal/rewrite: imports run one way",
		"internal/transform/remat -> internal/ir/printer: an analysis knows the graph alone",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
