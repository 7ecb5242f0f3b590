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

// layers lists every folder, from the top down. None depends on one above it.
var layers = []string{
	"bench", "internal/test", "internal/dev",
	"cmd", "capi", "internal/capi", "internal/cmdline",
	".", "passes", "liveness", "ssa", "internal/handle",
	"internal/tool", "internal/pipeline", "internal/rewrite", "internal/transform", "remat", "internal/analysis", "internal/ir",
	"internal/support/files", "internal/support/mincut", "internal/support/dense", "internal/support/diag",
}

// layerOf returns -1 for a folder that is in no layer.
func layerOf(dir string) int {
	return slices.IndexFunc(layers, func(layer string) bool { return within(dir, layer) })
}

func within(dir string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return dir == folder || strings.HasPrefix(dir, folder+"/") })
}

// forbidden says why one package may not depend on another, or "" if it may.
func forbidden(from, to string, isDirect bool) string {
	algorithm := []string{"internal/rewrite", "internal/transform", "internal/analysis"}
	switch {
	case isDirect && layerOf(from) > layerOf(to):
		return "imports run one way"
	case within(from, append(algorithm, "internal/tool/check")...) && within(to, "internal/ir/reader", "internal/ir/printer", "internal/ir/llirconv"):
		return "an analysis knows the graph alone"
	case within(from, "internal/tool/check") && within(to, algorithm...):
		return "the checker must not share the rewrite's mistakes"
	case within(to, "internal/tool/offload") && !within(from, "cmd") && isDirect:
		return "only the command uses offload"
	}
	return ""
}

// violations follows imports through any number of packages.
func violations(imports map[string][]string) (found []string) {
	for _, start := range slices.Sorted(maps.Keys(imports)) {
		if layerOf(start) < 0 {
			found = append(found, start+": it is in no layer")
		}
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
		"internal/tool/check":      {"internal/tool/diff"},
		"internal/tool/diff":       {"internal/analysis/liveness"},
		"internal/helper":          {},
		"internal/support/files":   {"internal/ir/reader"},
		"internal/pipeline":        {"internal/ir/reader", "internal/test/irtest"},
		"internal/transform/remat": {"internal/rewrite", "internal/ir/printer", "internal/ir"},
	})
	want := []string{
		". -> internal/tool/offload: only the command uses offload",
		"internal/helper: it is in no layer",
		"internal/pipeline -> internal/test/irtest: imports run one way",
		"internal/support/files -> internal/ir/reader: imports run one way",
		"internal/tool/check -> internal/tool/diff -> internal/analysis/liveness: the checker must not share the rewrite's mistakes",
		"internal/transform/remat -> internal/rewrite: imports run one way",
		"internal/transform/remat -> internal/ir/printer: an analysis knows the graph alone",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
