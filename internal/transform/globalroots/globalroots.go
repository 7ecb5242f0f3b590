// Package globalroots adds to a module what the runtime library needs besides stack maps: a table of the
// GC pointers in the globals that it defines, unwind tables, and marks for the managed functions
// that no map names. docs/packed-map.md specifies the table and the mark.
package globalroots

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A variable is a global that holds GC pointers.
type variable struct {
	*ir.Global
	runs []run
}

// Frames is what the header of a table says of the module's roots.
type Frames uint8

// What it may say.
const (
	Unstated Frames = iota
	// FrameRecords makes the table refer to gc.FrameReader.
	FrameRecords
	// LinkedFrames tells the library that the module has lost no stack map.
	LinkedFrames
)

// List edits the module's top level, which nothing may be reading. A table that would say nothing is left out.
func List(m *ir.Module, declared gc.Strategies, frames Frames) (warnings []*diag.Diagnostic, err error) {
	finder := &runFinder{layout: m.Layout, strategy: ManagedSpaces(m, declared), known: map[*ir.Type][]run{}}
	var variables []variable
	isManaged, listed := false, alreadyListed(m)
	for _, item := range m.Items {
		g := item.Global
		if g != nil && g.IsDefinedFunction() {
			addUnwindTable(m, g)
			isManaged = isManaged || g.GC != ""
		}
		if g == nil || !isListable(g) || listed[g.Ref] {
			continue
		}
		runs := finder.appendShifted(nil, finder.runsOf(g.ValueType), 0)
		switch {
		case finder.made > maxRuns:
			return warnings, diag.Errorf(g.Pos, "with %s, the globals have more than %d evenly spaced runs of GC pointers, which is the limit; keep such data in the heap", g.Ref, maxRuns)
		case len(runs) == 0 || isCopy(g):
		case g.IsThreadLocal:
			warning := diag.Warningf(g.Pos, "%s is thread-local, so the table of globals cannot list its GC pointers; have each thread update them itself", g.Ref)
			warning.Name = diag.UnlistedGlobal
			warnings = append(warnings, warning)
		default:
			variables = append(variables, variable{g, runs})
		}
	}
	if !isManaged || frames == FrameRecords && listed["@"+gc.FrameReader] || frames == LinkedFrames && len(listed) > 0 {
		frames = Unstated
	}
	return warnings, addTables(m, variables, frames)
}

// addUnwindTable lets a walk pass a function, managed or not, even once the optimizer has found that it cannot throw.
func addUnwindTable(m *ir.Module, g *ir.Global) {
	if _, hasOne := g.FnAttrs.Find("uwtable"); !hasOne {
		g.FnAttrs = m.Attrs.Union(g.FnAttrs, m.Attrs.Of("uwtable"))
	}
}

// isListable leaves out a constant, since nothing can update it, and a declaration, which its own module lists.
func isListable(g *ir.Global) bool {
	return g.Kind == ir.Variable && g.Body != 0 && !g.IsConstant && !strings.HasPrefix(g.Name, "llvm.")
}

// isCopy reports whether a definition only shows what another module's holds.
func isCopy(g *ir.Global) bool { return linkageOf(g) == "available_externally" }

// ManagedSpaces joins the strategies that are declared or used. A module of data alone uses none.
func ManagedSpaces(m *ir.Module, declared gc.Strategies) *gc.Strategy {
	var spaces []uint32
	for _, strategy := range declared {
		spaces = append(spaces, strategy.Spaces...)
	}
	for _, item := range m.Items {
		if item.Global == nil {
			continue
		}
		if strategy, _ := declared.For(item.Global); strategy != nil { // the rewrite reports an unknown one
			spaces = append(spaces, strategy.Spaces...)
		}
	}
	if len(spaces) == 0 {
		return gc.Default
	}
	slices.Sort(spaces)
	return &gc.Strategy{Spaces: slices.Compact(spaces)}
}
