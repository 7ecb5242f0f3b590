// Package handle is what stands behind the opaque types of the packages ssa, liveness and passes.
// Each of those is defined as a type of this package, so they convert where a user cannot.
// Nothing here changes once it is built, but for a cache under a lock, which makes all of it safe for concurrent use.
package handle

import (
	"context"
	"errors"
	"fmt"
	"sync"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/value"

	"github.com/rs4gc/rs4gc/internal/analysis/contract"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/llirconv"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// A Module is a verified module with all its bodies.
type Module struct {
	filename, text string
	input          *pipeline.Input
	leaves         *gc.Leaves
	funcs          []*Func
	byGlobal       map[*ir.Global]*Func
	// llirGlobals has the caller's own globals, by the spelling of operands.
	llirGlobals map[string]value.Value

	mu        sync.Mutex
	contracts map[string]*contract.Module
}

// Parse reads text.
func Parse(filename, source string) (_ *Module, err error) {
	defer diag.Catch(&err)
	m, config := &Module{filename: filename}, pipeline.DefaultConfig()
	config.Reader = pipeline.NativeReader
	m.text, err = files.Decode(source)
	if err != nil {
		return nil, m.Locate(err)
	}
	m.input, err = pipeline.Load(m.text, &config)
	if err != nil {
		return nil, m.Locate(err)
	}
	return m, m.Locate(m.readBodies())
}

// FromLLIR reads a private copy of a module, and remembers the caller's values.
func FromLLIR(theirs *llir.Module) (_ *Module, err error) {
	defer diag.Catch(&err)
	private, err := llirconv.NewCopy(context.Background(), theirs)
	if err != nil {
		return nil, err
	}
	ours, text, err := private.Print()
	if err != nil {
		return nil, err
	}
	m, config := &Module{filename: "<input>", text: text, llirGlobals: map[string]value.Value{}}, pipeline.DefaultConfig()
	m.input, err = pipeline.LoadModule(ours, text, &config)
	if err != nil {
		return nil, m.Locate(err)
	}
	if err := m.readBodies(); err != nil {
		return nil, m.Locate(err)
	}
	// The copy has everything in the same place, and only it is sure to be numbered.
	pairGlobals(m, ours.Globals, theirs.Globals)
	pairGlobals(m, ours.Aliases, theirs.Aliases)
	pairGlobals(m, ours.IFuncs, theirs.IFuncs)
	pairGlobals(m, ours.Funcs, theirs.Funcs)
	rest := m.funcs
	for _, function := range theirs.Funcs {
		if len(function.Blocks) > 0 {
			rest[0].pair(function)
			rest = rest[1:]
		}
	}
	return m, nil
}

func pairGlobals[Global value.Value](m *Module, ours, theirs []Global) {
	for i, g := range ours {
		m.llirGlobals[g.Ident()] = theirs[i]
	}
}

func (m *Module) readBodies() error {
	if err := verify.Module(m.input.Module); err != nil {
		return err
	}
	m.leaves, m.byGlobal = gc.NewLeaves(m.input.Module, nil), map[*ir.Global]*Func{}
	bodies, verifier := m.input.NewBodyReader(), verify.Verifier{}
	for _, g := range m.input.Functions() {
		graph := &ir.Func{}
		if err := bodies.Read(g, graph); err != nil {
			return err
		}
		if err := verifier.Function(graph); err != nil {
			return err
		}
		m.byGlobal[g] = newFunc(m, graph, nil)
		m.funcs = append(m.funcs, m.byGlobal[g])
	}
	return nil
}

// Locate puts the file, line and column before an error that has a position.
func (m *Module) Locate(err error) error {
	located, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok {
		return err
	}
	locator := diag.Locator{Source: m.text}
	at := locator.Locate(located.Pos)
	return fmt.Errorf("%s:%d:%d: error: %s", m.filename, at.Line, at.Column, diag.Printable(located.Message))
}

// Contract returns the analysis of the module under a configuration. Those of equal keys share what it learns of callees.
func (m *Module) Contract(key string, config *pipeline.Config) *contract.Module {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.contracts == nil {
		m.contracts = map[string]*contract.Module{}
	}
	if m.contracts[key] == nil {
		m.contracts[key] = pipeline.NewContract(context.Background(), m.input, config, m.leaves)
	}
	return m.contracts[key]
}

// Funcs returns the defined functions in source order.
func (m *Module) Funcs() []*Func { return m.funcs }

// Func returns the defined function of this name, which may be a number.
func (m *Module) Func(name string) (*Func, error) {
	g := m.input.Module.Global("@" + ir.Quote(name))
	if g == nil {
		g = m.input.Module.Global("@" + name)
	}
	if m.byGlobal[g] == nil {
		return nil, fmt.Errorf("%s defines no function %q", m.filename, name)
	}
	return m.byGlobal[g], nil
}
