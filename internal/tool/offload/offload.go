// Package offload recovers the map tables that Clang passes to the OpenMP
// offload runtime: for each entry a base pointer, a pointer derived from it, a
// size, flags, a name and a mapper.
//
// The tables are arrays that the host code fills just before each call. Each
// function that fills one is run symbolically (flow.go, instr.go, call.go) over
// a model of memory (memory.go), and the arrays are read off that model at the
// call (table.go). What the model cannot prove is unknown, and gets a warning.
package offload

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Report has the offload calls of a module, in the order of the IR.
type Report struct {
	Calls []*Call
	// Warnings has those of all calls, and those on calls that have no table.
	Warnings []*diag.Diagnostic
}

// A Call is one call of the runtime, with its table.
type Call struct {
	Function, RuntimeCall string
	Location              *Location
	// Entries is nil if not even their number is known.
	Entries []Entry
	// TripCount is that of a kernel's loop; Clang passes 0 if there is none.
	TripCount Quantity
	Warnings  []string

	kind callKind
}

// An Entry is one row of a table. Text that is absent or unknown is empty.
type Entry struct {
	Name     string
	Location *Location
	// Base is the base pointer, or for a LITERAL entry the value.
	Base         string
	Offset, Size Quantity
	// Type is nil if it is unknown.
	Type   *MapType
	Mapper string
	Dims   []Dim
	// Captured is the computation that a captured expression stands for.
	Captured string

	// insideParent says that the parent entry covers all of this one's bytes.
	insideParent bool
}

// A Dim is one dimension of a non-contiguous update, as Clang describes it.
type Dim struct{ Offset, Count, Stride Quantity }

// A Location is a place in the program's source.
type Location struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

// A Quantity is a constant, or else an expression, or else nothing.
type Quantity struct {
	IsConstant bool
	Value      int64
	Expression string
}

type callKind uint8

const (
	notOffload callKind = iota
	kernel
	dataBegin
	dataEnd
	dataUpdate
	unsupported
)

func kindOf(callee *ir.Global) callKind {
	if callee == nil {
		return notOffload
	}
	name, ok := strings.CutPrefix(callee.Name, "__tgt_target")
	if !ok {
		return notOffload
	}
	switch name {
	case "_kernel":
		return kernel
	case "_data_begin_mapper", "_data_begin_nowait_mapper":
		return dataBegin
	case "_data_end_mapper", "_data_end_nowait_mapper":
		return dataEnd
	case "_data_update_mapper", "_data_update_nowait_mapper":
		return dataUpdate
	}
	return unsupported
}

// A function is a body that the analysis may run.
type function struct {
	*ir.Func
	sites []*site
	// tasks has the entry functions of the tasks that it creates.
	tasks []*ir.Global
	// isTask is set on a task's entry, whose tables its creators fill.
	isTask bool
	// visited says that a creator of the task has been run.
	visited bool

	variables map[ir.Value]variable
	loops     map[ir.Block][]ir.Block
}

// A site is a call of the runtime, with what each run of it has found.
type site struct {
	value ir.Value
	call  *Call
}

// An analysis is the state for one module.
type analysis struct {
	module    *ir.Module
	bodies    *reader.BodyReader
	functions map[*ir.Global]*function
	// orphans has the tasks that a creator hands over in a way that was not followed.
	orphans   []*function
	terms     terms
	constants constants
	// budget is the work that is left. It keeps the cost linear in the input.
	budget int
}

const (
	budgetPerByte = 8
	leastBudget   = 1 << 21
)

// Analyze recovers the tables of a module. It fails only if that cannot be read.
func Analyze(source string) (*Report, error) {
	file, err := reader.Read(source, reader.Options{})
	if err != nil {
		return nil, err
	}
	a := &analysis{module: file.Module, bodies: file.NewBodyReader(), functions: map[*ir.Global]*function{}, budget: leastBudget + budgetPerByte*len(source)}
	a.constants = constants{analysis: a, initializers: map[*ir.Global]ir.Value{}, addresses: map[*ir.Global]*term{}}
	a.constants.pool.Reset(a.module, nil)
	functions, err := a.readFunctions()
	if err != nil {
		return nil, err
	}
	var creators []*function
	for _, fn := range functions {
		fn.tasks = slices.DeleteFunc(fn.tasks, func(entry *ir.Global) bool { return !a.makesCalls(entry) })
		for _, entry := range fn.tasks {
			a.functions[entry].isTask = true
		}
		if len(fn.sites)+len(fn.tasks) > 0 {
			creators = append(creators, fn)
		}
	}
	for _, fn := range creators {
		if !fn.isTask {
			a.analyze(fn)
		}
	}
	// A task that no creator accounts for runs by itself. That may account for, or orphan, tasks that it creates.
	for len(a.orphans) > 0 {
		fn := a.orphans[0]
		a.orphans = a.orphans[1:]
		if fn.isTask {
			fn.isTask = false
			a.analyze(fn)
		}
	}
	for _, fn := range creators {
		if fn.isTask && !fn.visited {
			a.analyze(fn)
		}
	}
	return a.report(creators), a.constants.err
}

func (a *analysis) makesCalls(g *ir.Global) bool {
	fn := a.functions[g]
	return fn != nil && len(fn.sites) > 0
}

// readFunctions keeps the bodies that call the runtime, create tasks or lay out a task's privates.
func (a *analysis) readFunctions() ([]*function, error) {
	var kept []*function
	f := &ir.Func{}
	for _, item := range a.module.Items {
		g := item.Global
		if g == nil || !g.IsDefinedFunction() {
			continue
		}
		if err := a.bodies.Read(g, f); err != nil {
			return nil, err
		}
		fn := &function{Func: f}
		for v := range f.AllInstrs() {
			if kindOf(f.CalledFunction(v)) != notOffload {
				fn.sites = append(fn.sites, &site{value: v})
			} else if entry := taskEntry(f, v); entry != nil {
				fn.tasks = append(fn.tasks, entry)
			}
		}
		if len(fn.sites)+len(fn.tasks) > 0 || isPrivatesMap(g) {
			a.functions[g], kept, f = fn, append(kept, fn), &ir.Func{}
		}
	}
	return kept, nil
}

func (a *analysis) report(functions []*function) *Report {
	report := &Report{}
	for _, fn := range functions {
		for _, s := range fn.sites {
			callee, pos := fn.CalledFunction(s.value), fn.Pos(s.value)
			if kindOf(callee) == unsupported {
				report.Warnings = append(report.Warnings, diag.Warningf(pos,
					"the table of %s is not read; compile with Clang 22, which does not call it", callee.Name))
				continue
			}
			if s.call == nil {
				why := "the module is too intricate to follow; move the function to a smaller file"
				if !fn.IsReachable(fn.BlockOf(s.value)) {
					why = "no path leads to the call"
				}
				s.call = &Call{Warnings: []string{"cannot recover the table: " + why}}
			}
			s.call.Function, s.call.RuntimeCall, s.call.kind = fn.Global.Name, callee.Name, kindOf(callee)
			report.Calls = append(report.Calls, s.call)
			for _, message := range s.call.Warnings {
				report.Warnings = append(report.Warnings, diag.Warningf(pos, "%s", message))
			}
		}
	}
	return report
}
