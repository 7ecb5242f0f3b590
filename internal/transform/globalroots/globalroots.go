// Package globalroots adds to a module a table of the GC pointers in the globals that it defines.
// The runtime library finds the table through an ELF note; docs/packed-map.md specifies both.
package globalroots

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	version   = 1
	tableKind = 'G'
	noteType  = 2
)

// The targets whose objects are not ELF, and so get no note.
const (
	machOTriples = `-(darwin|macos|ios|tvos|watchos|xros|driverkit|macho)`
	otherTriples = `^wasm|-(windows|win32|mingw|cygwin|uefi)`
)

// List edits the module's top level, which nothing may be reading. It adds nothing if no global holds a GC pointer.
func List(m *ir.Module, declared gc.Strategies) (warnings []*diag.Diagnostic, err error) {
	finder := &runFinder{layout: m.Layout, strategy: managedSpaces(m, declared), known: map[*ir.Type][]run{}}
	var rows []string
	for _, item := range m.Items {
		g := item.Global
		if g == nil || !isListable(g) {
			continue
		}
		runs := finder.appendShifted(nil, finder.runsOf(g.ValueType), 0)
		if finder.made > maxRuns {
			return warnings, diag.Errorf(g.Pos, "with %s, the globals have more than %d evenly spaced runs of GC pointers, which is the limit; keep such data in the heap", g.Ref, maxRuns)
		}
		if g.IsThreadLocal && len(runs) > 0 {
			warning := diag.Warningf(g.Pos, "%s is thread-local, so --global-roots cannot list its GC pointers; have each thread update them itself", g.Ref)
			warning.Name = diag.UnlistedGlobal
			warnings = append(warnings, warning)
			continue
		}
		for _, r := range runs {
			rows = append(rows, fmt.Sprintf("[4 x i64] [i64 %s, i64 %d, i64 %d, i64 %d]", address(g.Type.String(), g.Ref, r.offset), r.count, r.stride, r.size))
		}
	}
	if len(rows) == 0 {
		return warnings, nil
	}
	return warnings, addTable(m, rows)
}

// isListable leaves out a constant, since nothing can update it, and a declaration, which its own module lists.
func isListable(g *ir.Global) bool {
	return g.Kind == ir.Variable && g.Body != 0 && !g.IsConstant && !strings.HasPrefix(g.Name, "llvm.")
}

// managedSpaces joins the strategies that are declared or used. A module of data alone uses none.
func managedSpaces(m *ir.Module, declared gc.Strategies) *gc.Strategy {
	spaces := map[uint32]bool{}
	add := func(strategy *gc.Strategy) {
		for _, space := range strategy.Spaces {
			spaces[space] = true
		}
	}
	for _, strategy := range declared {
		add(strategy)
	}
	for _, item := range m.Items {
		if item.Global == nil {
			continue
		}
		strategy, _ := declared.For(item.Global) // the rewrite reports an unknown one
		if strategy != nil {
			add(strategy)
		}
	}
	if len(spaces) == 0 {
		return gc.Default
	}
	return &gc.Strategy{Spaces: slices.Collect(maps.Keys(spaces))}
}

// address spells the address of a byte in a global as an i64.
func address(pointerType, ref string, offset uint64) string {
	if offset > 0 {
		ref = fmt.Sprintf("getelementptr inbounds (i8, %s %s, i64 %d)", pointerType, ref, offset)
	}
	return fmt.Sprintf("ptrtoint (%s %s to i64)", pointerType, ref)
}

func addTable(m *ir.Module, rows []string) error {
	const headerSize, rowSize = 8, 32
	section := "rs4gc_globals"
	if regexp.MustCompile(machOTriples).MatchString(m.Triple) {
		section = "__DATA,__" + section
	}
	table, rowsType := unusedName(m, "@rs4gc.globals"), fmt.Sprintf("[%d x [4 x i64]]", len(rows))
	// It is not constant, so that a PIE's loader may fill in the addresses.
	define(m, "%s = private global { i8, i8, i16, i32, %s } { i8 %d, i8 %d, i16 0, i32 %d, %[2]s [\n  %[6]s\n] }, section %q, align 8",
		table, rowsType, version, tableKind, len(rows), strings.Join(rows, ",\n  "), section)
	if regexp.MustCompile(machOTriples + "|" + otherTriples).MatchString(m.Triple) {
		return markUsed(m, table)
	}
	note := unusedName(m, "@rs4gc.globals.note")
	distance := func(to, from uint64) string {
		return fmt.Sprintf("i32 trunc (i64 sub (i64 %s, i64 %s) to i32)", address("ptr", table, to), address("ptr", note, from))
	}
	const firstField = 20
	define(m, `%s = private constant { i32, i32, i32, [8 x i8], i32, i32 } { i32 6, i32 8, i32 %d, [8 x i8] c"rs4gc\00\00\00", %s, %s }, section ".note.rs4gc", align 4`,
		note, noteType, distance(0, firstField), distance(headerSize+rowSize*uint64(len(rows)), firstField+4))
	return markUsed(m, table, note)
}

func define(m *ir.Module, format string, args ...any) {
	m.Items = append(m.Items, ir.Item{Text: fmt.Sprintf(format, args...)})
}

func unusedName(m *ir.Module, ref string) string {
	name := ref
	for i := 1; m.Global(name) != nil; i++ {
		name = fmt.Sprintf("%s.%d", ref, i)
	}
	return name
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
		return diag.Errorf(used.Pos, "--global-roots cannot add to this @llvm.used; define it as an array of ptr")
	}
	separator := ", "
	if used.ValueType.Len == 0 {
		separator = "]"
	}
	used.Text = fmt.Sprintf("%s[%d x ptr] [%s%s%s", used.Text[:found[0]], used.ValueType.Len+uint64(len(refs)), elements, separator, used.Text[found[1]:])
	return nil
}
