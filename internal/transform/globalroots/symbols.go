package globalroots

// What the linker makes of a global. The graph keeps that as text.

import (
	"fmt"
	"hash/fnv"
	"io"
	"regexp"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

var (
	firstWord      = regexp.MustCompile(`^(?:"[^"]*"|[^"=])*=\s*(\w+)`)
	stringOrComdat = regexp.MustCompile(`"[^"]*"|(,\s*comdat)\b(?:\s*\(\s*(\$(?:"[^"]*"|[^\s)]+)))?`)
)

// linkageOf returns the first word of a variable's definition, which is its linkage if it states one.
func linkageOf(g *ir.Global) string {
	if match := firstWord.FindStringSubmatch(g.Text); match != nil {
		return match[1]
	}
	return ""
}

// comdatOf returns the comdat of a variable, such as "$name", or "".
func comdatOf(g *ir.Global) string {
	for _, match := range stringOrComdat.FindAllStringSubmatch(g.Text, -1) {
		switch {
		case match[2] != "":
			return match[2]
		case match[1] != "":
			return "$" + ir.Quote(g.Name)
		}
	}
	return ""
}

// mayBeOverridden reports whether the linker may prefer a definition of another type.
func mayBeOverridden(g *ir.Global) bool { return linkageOf(g) == "weak" || linkageOf(g) == "linkonce" }

// signatureOf tells a module from any other that could be linked with it and do something.
func signatureOf(m *ir.Module) uint64 {
	hash := fnv.New64a()
	for _, item := range m.Items {
		if g := item.Global; g != nil && g.Body != 0 {
			_, _ = io.WriteString(hash, g.Ref)
		}
	}
	return hash.Sum64()
}

func define(m *ir.Module, format string, args ...any) {
	m.Items = append(m.Items, ir.Item{Text: fmt.Sprintf(format, args...)})
}

// unusedName returns a reference, such as "@name.1", that the source does not define.
func unusedName(m *ir.Module, name string) string {
	ref := "@" + ir.Quote(name)
	for i := 1; m.Global(ref) != nil; i++ {
		ref = "@" + ir.Quote(fmt.Sprintf("%s.%d", name, i))
	}
	return ref
}

// usedList matches the length of @llvm.used and the start of its elements.
const usedList = `\[\s*\d+\s+x\s+ptr\s*\]\s*(\[\s*\]|\[|zeroinitializer)`

// markUsed keeps the optimizer and the linker from dropping globals that nothing names.
func markUsed(m *ir.Module, refs ...string) error {
	elements := "ptr " + strings.Join(refs, ", ptr ")
	used := m.Global("@llvm.used")
	if used == nil {
		define(m, `@llvm.used = appending global [%d x ptr] [%s], section "llvm.metadata"`, len(refs), elements)
		return nil
	}
	found := regexp.MustCompile(usedList).FindStringIndex(used.Text)
	if found == nil {
		return diag.Errorf(used.Pos, "the table of globals cannot be added to this @llvm.used; define it as an array of ptr")
	}
	separator := ", "
	if used.ValueType.Len == 0 {
		separator = "]"
	}
	used.Text = fmt.Sprintf("%s[%d x ptr] [%s%s%s", used.Text[:found[0]], used.ValueType.Len+uint64(len(refs)), elements, separator, used.Text[found[1]:])
	return nil
}
