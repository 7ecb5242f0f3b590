package ir

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Module is the top level of an IR file. Function bodies are not part of it:
// each is read into a Func when its turn comes. Once it has been read, a Module
// is safe for concurrent use.
type Module struct {
	Source string
	// Triple and LayoutText are as the module states them, or "". SetTarget changes them.
	Triple, LayoutText string
	// Layout is where the machine code will put things.
	Layout *DataLayout
	// OptLayout is what opt goes by, which matters only to agree with its output.
	OptLayout *DataLayout

	Types Types
	Attrs AttrSets
	Nodes Nodes

	// Items is everything but attribute groups and the trailer, in source order.
	Items []Item
	// Trailer is the text of metadata, summaries and use-list orders, in runs of whole lines.
	Trailer []string

	globals map[string]*Global // by Ref
	mu      sync.RWMutex
	added   map[string]*Global
}

// An Item is a global, or else the text of a line that no pass looks into.
type Item struct {
	Global *Global
	Text   string
}

// GlobalKind tells the kinds of global apart.
type GlobalKind uint8

// The kinds of global.
const (
	Undefined GlobalKind = iota // mentioned but not yet defined
	Variable
	Alias // or ifunc
	Function
)

// Origin says where a global's declaration comes from.
type Origin uint8

// The origins.
const (
	InSource Origin = iota
	Implicit        // an intrinsic that the source calls without declaring
	Added           // by a pass; it is printed if the output uses it
)

// A Global is a variable, alias or function.
type Global struct {
	Name      string // without quotes or escapes
	Ref       string // as operands spell it, such as "@main"
	Kind      GlobalKind
	Origin    Origin
	Intrinsic Intrinsic
	Pos       diag.Pos
	Type      *Type // of its address
	ValueType *Type // of a variable's contents, or a function's type
	// Body is where a function's opening brace, a variable's initializer or an
	// alias's target starts; 0 for a declaration.
	Body, BodyEnd diag.Pos

	// Text is the definition of a variable or alias, less its attributes.
	Text                      string
	IsConstant, IsThreadLocal bool
	// Aliasee is the global that an alias names outright, if it does.
	Aliasee *Global

	Prototype
	// Linkage is the text between "define" or "declare" and the calling convention.
	Linkage string
	IsLocal bool // private or internal
	// Placement is the text between the parameters and the attributes, and Suffix that after them.
	Placement, Suffix string
	GC                string
	Personality       string // as spelled, without its type
	// ParamNames has a definition's parameters as spelled, such as "%x" or "%0", or "" where none is given.
	ParamNames []string
}

// A Prototype is what a function and a call of it both state.
type Prototype struct {
	CallConv    string
	FnAttrs     *Attrs
	ResultAttrs *Attrs
	// ParamAttrs may be shorter than the list of parameters.
	ParamAttrs []*Attrs
}

// Param returns the attributes of parameter i.
func (p *Prototype) Param(i int) *Attrs {
	if i < len(p.ParamAttrs) {
		return p.ParamAttrs[i]
	}
	return nil
}

// IsDefinedFunction reports whether g is a function with a body.
func (g *Global) IsDefinedFunction() bool { return g.Kind == Function && g.Body != 0 }

// IsInterposable reports whether the linker may put a definition that means something else in g's place.
func (g *Global) IsInterposable() bool {
	return slices.ContainsFunc(strings.Fields(g.Linkage), func(word string) bool { return word == "weak" || word == "linkonce" })
}

// NewModule returns an empty module that names no target.
func NewModule(source string) *Module {
	m := &Module{Source: source, globals: map[string]*Global{}, added: map[string]*Global{}}
	_ = m.SetTarget("", "") // no layout is not malformed
	return m
}

// Global returns the global of the source that is spelled ref, such as "@main", or nil.
func (m *Module) Global(ref string) *Global { return m.globals[ref] }

// Mention returns the global spelled ref, making an undefined one if need be.
// Only the reader of the top level may call it.
func (m *Module) Mention(ref string, pos diag.Pos) *Global {
	g := m.globals[ref]
	if g == nil {
		g = &Global{Name: Unquote(ref[1:]), Ref: ref, Pos: pos}
		m.globals[ref] = g
	}
	return g
}

// Declare returns the global of this name. If the source has none, it is a new
// declaration, which must have the same type for all who ask for it.
func (m *Module) Declare(name string, signature *Type, paramAttrs ...*Attrs) *Global {
	ref := "@" + Quote(name)
	if g := m.globals[ref]; g != nil {
		return g
	}
	m.mu.RLock()
	g := m.added[ref+signature.text]
	m.mu.RUnlock()
	if g != nil {
		return g
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	g = m.added[ref+signature.text]
	if g == nil {
		g = m.Undeclared(ref, signature)
		g.Origin, g.ParamAttrs = Added, paramAttrs
		m.added[ref+signature.text] = g
	}
	return g
}

// DeclareVariable returns the global of this name. If the source has none, it is a new variable
// with the given definition, such as "external global ptr", which must be the same for all who ask for it.
func (m *Module) DeclareVariable(name string, contents *Type, definition string) *Global {
	ref := "@" + Quote(name)
	if g := m.globals[ref]; g != nil {
		return g
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.added[ref] == nil {
		m.added[ref] = &Global{Name: name, Ref: ref, Kind: Variable, Origin: Added, Type: Ptr, ValueType: contents, Text: ref + " = " + definition}
	}
	return m.added[ref]
}

// Undeclared returns a function that the module calls without declaring it.
func (m *Module) Undeclared(ref string, signature *Type) *Global {
	name := Unquote(ref[1:])
	return &Global{
		Name: name, Ref: ref, Kind: Function, Origin: Implicit, Intrinsic: IntrinsicNamed(name),
		Type: m.Types.Pointer(m.Layout.ProgramSpace), ValueType: signature,
	}
}

// A Slot is a number that the output gives in order of first use, so that it
// does not depend on which function was rewritten first. One goroutine assigns; any may read.
type Slot struct{ numberPlusOne atomic.Int64 }

// Number returns the number, if it has been assigned.
func (s *Slot) Number() (int64, bool) {
	n := s.numberPlusOne.Load()
	return n - 1, n != 0
}

// Assign gives the slot its number.
func (s *Slot) Assign(number int64) { s.numberPlusOne.Store(number + 1) }
