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

// A part is a package with those below it: its first folder, not counting internal/.
func partOf(dir string) string {
	if dir == "." {
		return "root"
	}
	part, _, _ := strings.Cut(strings.TrimPrefix(dir, "internal/"), "/")
	return part
}

// layers lists the parts from the top down. None depends on one above it.
var layers = [][]string{{"cmd"}, {"root"}, {"pipeline"}, {"passes"}, {"remat", "liveness"}, {"ssa"}}

var analyses = []string{"ssa", "gc", "liveness", "remat", "passes", "polls", "verify", "check"}

// forbidden says why one part may not depend on another, or "" if it may.
func forbidden(from, to string, isDirect bool) string {
	layerOf := func(part string) int {
		return slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, part) })
	}
	switch {
	case from == to:
	case layerOf(to) >= 0 && layerOf(from) > layerOf(to):
		return "imports run one way"
	case slices.Contains(analyses, from) && slices.Contains([]string{"reader", "printer", "llirconv"}, to):
		return "an analysis knows the graph alone"
	case from == "check" && slices.Contains([]string{"passes", "liveness", "remat"}, to):
		return "the checker must not share the rewrite's mistakes"
	case to == "offload" && from != "cmd" && isDirect:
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
				if reason := forbidden(partOf(start), partOf(next), queue[0] == start); reason != "" {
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
	if !slices.Contains(imports["internal/pipeline"], "internal/passes") {
		t.Fatalf("the imports were not found: %v", imports)
	}
	for _, violation := range violations(imports) {
		t.Error(violation)
	}
}

func TestWrongImportsAreFound(t *testing.T) {
	got := violations(map[string][]string{
		".":                 {"internal/offload", "internal/pipeline"},
		"cmd/rs4gc":         {".", "internal/offload"},
		"internal/check":    {"internal/helper"},
		"internal/helper":   {"internal/liveness"},
		"internal/pipeline": {"internal/reader"},
		"internal/remat":    {"internal/passes", "internal/printer", "internal/ssa"},
	})
	want := []string{
		". -> internal/offload: only the command uses offload",
		"internal/check -> internal/helper -> internal/liveness: the checker must not share the rewrite's mistakes",
		"internal/remat -> internal/passes: imports run one way",
		"internal/remat -> internal/printer: an analysis knows the graph alone",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
