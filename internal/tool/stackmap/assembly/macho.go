package assembly

// Mach-O has no groups. Its linker picks one copy of a weak function, and redirects even local references
// to that. So the chunk of each global function gets a symbol as weak as the function's, and the
// linker picks the same object's copy of both.

import (
	"maps"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
)

// globalFunctions maps each global function of a Mach-O file to whether it is weak.
type globalFunctions map[string]bool

func (f *File) globalFunctions() globalFunctions {
	functions, declared := globalFunctions{}, map[string]bool{}
	if !strings.Contains(f.text, ".subsections_via_symbols") {
		return functions
	}
	for l := range statements(f.text) {
		if l.word == ".globl" || strings.HasPrefix(l.word, ".weak_def") {
			declared[l.operand] = declared[l.operand] || l.word != ".globl"
		}
	}
	eachLabel(f.text, func(l label) {
		isCode := l.section == ".text" || strings.Contains(string(l.section), "pure_instructions")
		if isWeak, isGlobal := declared[l.name]; isGlobal && isCode {
			functions[l.name] = isWeak
		}
	})
	return functions
}

// nameChunk starts the chunk of a function, and reports false if that is not a global one.
func (g globalFunctions) nameChunk(out *fieldWriter, function string) bool {
	isWeak, isGlobal := g[function]
	if !isGlobal {
		return false
	}
	delete(g, function)
	name := `"_` + ownLabel + "." + strings.Trim(function, `"`) + `"`
	out.directive(".globl", name)
	out.directive(".private_extern", name)
	if isWeak {
		out.directive(".weak_definition", name)
	}
	out.label(name)
	return true
}

// writeEmptyChunks lets a copy that has no safepoint displace the chunk of a copy that has.
func (g globalFunctions) writeEmptyChunks(out *fieldWriter) error {
	empty, err := packed.Encode(&stackmap.Map{})
	if err != nil || len(g) == 0 {
		return err
	}
	out.finish()
	out.directive(".section", machO.tableSection())
	for _, function := range slices.Sorted(maps.Keys(g)) {
		g.nameChunk(out, function)
		out.Bytes(empty.Table())
	}
	return nil
}
