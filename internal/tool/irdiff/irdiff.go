// Package irdiff compares two rewrites of one module.
//
// Each function is compared in two steps. Matching (match.go) guesses which block
// and value of one side is which of the other, from structure alone. Checking
// (check.go) then requires that everything has a partner, and that partners do
// the same thing to operands that are partners. So a bad guess can only add
// differences: when none is reported, the two functions are the same graph.
package irdiff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Kind says what a difference is about. Causes come before what they tend to bring about.
type Kind uint8

// The kinds of difference.
const (
	Global Kind = iota
	ControlFlow
	Statepoint
	LiveSet
	Base
	Clone
	StaleUse
	Code
	DebugInfo
	NumKinds
)

func (k Kind) String() string {
	return [NumKinds]string{"global", "control flow", "statepoint", "live set", "base", "clone", "stale use", "code", "debug info"}[k]
}

// Nowhere is the position of something on the side that lacks it.
const Nowhere diag.Pos = -1

// A Difference is one way in which the sides disagree.
type Difference struct {
	Kind    Kind
	Message string
	// Pos is where to look in each side's text.
	Pos [2]diag.Pos
}

// A Group has the differences in one function or variable, by kind and then by position.
type Group struct {
	Ref         string // such as "@main"
	Differences []Difference
}

// A Result is the outcome of a comparison.
type Result struct {
	// Functions counts those that either side defines, and Differing those of them with a Group.
	Functions, Differing int
	Groups               []Group
}

// An Input is the text of a module, and what messages call it.
type Input struct{ Name, Text string }

// A ReadError says that one of the inputs is not IR.
type ReadError struct {
	Side int // 0 or 1
	Err  error
}

func (e *ReadError) Error() string { return e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// A comparison holds both sides, and reuses their memory from function to function.
type comparison struct {
	a, b     *side
	symbols  *symbols
	pending  []ir.Value // of a: paired, with operands still to be followed
	found    []Difference
	reported map[liveValue]bool
}

// Compare returns the differences between two modules. The error is a *ReadError.
func Compare(a, b Input) (*Result, error) {
	symbols := newSymbols()
	first, errA := newSide(0, a, symbols)
	second, errB := newSide(1, b, symbols)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	c := &comparison{a: first, b: second, symbols: symbols}
	result := &Result{}
	for _, s := range [...]*side{c.a, c.b} {
		for _, item := range s.file.Module.Items {
			if item.Global == nil {
				continue
			}
			ref := item.Global.Ref
			x, y := c.a.global(ref), c.b.global(ref)
			if s == c.b && x != nil {
				continue
			}
			if err := c.compareGlobals(x, y); err != nil {
				return nil, err
			}
			result.add(ref, x != nil && x.IsDefinedFunction() || y != nil && y.IsDefinedFunction(), c.found)
			c.found = nil
		}
	}
	return result, nil
}

func (r *Result) add(ref string, isDefinedFunction bool, found []Difference) {
	if isDefinedFunction {
		r.Functions++
		r.Differing += min(len(found), 1)
	}
	if len(found) == 0 {
		return
	}
	slices.SortStableFunc(found, func(x, y Difference) int {
		return cmp.Or(cmp.Compare(x.Kind, y.Kind), cmp.Compare(x.Pos[0], y.Pos[0]), cmp.Compare(x.Pos[1], y.Pos[1]))
	})
	r.Groups = append(r.Groups, Group{ref, found})
}

func newSide(index int, input Input, symbols *symbols) (*side, error) {
	file, err := reader.Read(input.Text, reader.Options{Upgrade: true})
	if err != nil {
		return nil, &ReadError{index, err}
	}
	return &side{index: index, name: input.Name, bodies: file.NewBodyReader(), speller: newSpeller(file, symbols)}, nil
}

// global returns the global that the module's text declares as ref, or nil.
func (s *side) global(ref string) *ir.Global {
	if g := s.file.Module.Global(ref); g != nil && g.Origin == ir.InSource {
		return g
	}
	return nil
}

// report records a difference at pos in s and at otherPos in the other side.
func (c *comparison) report(kind Kind, s *side, pos, otherPos diag.Pos, format string, args ...any) {
	d := Difference{Kind: kind, Message: fmt.Sprintf(format, args...)}
	d.Pos[s.index], d.Pos[1-s.index] = pos, otherPos
	c.found = append(c.found, d)
}

func (c *comparison) other(s *side) *side {
	if s == c.a {
		return c.b
	}
	return c.a
}

// compareGlobals takes nil for a global that one side lacks.
func (c *comparison) compareGlobals(x, y *ir.Global) error {
	if x == nil || y == nil {
		s, g := c.a, x
		if x == nil {
			s, g = c.b, y
		}
		// A declaration does nothing until it is used, and its uses are compared.
		if g.Body == 0 {
			return nil
		}
		c.report(Global, s, g.Pos, Nowhere, "%s is defined only in %s", g.Ref, s.name)
		if g.IsDefinedFunction() {
			return s.read(g)
		}
		return nil
	}
	if x.Intrinsic != ir.NotIntrinsic {
		return nil // LLVM replaces its attributes with those of its own version
	}
	headingA, err := c.a.heading(x)
	if err != nil {
		return err
	}
	headingB, err := c.b.heading(y)
	if err != nil {
		return err
	}
	if contrast := c.contrast(headingA, headingB); contrast != "" {
		c.report(Global, c.a, x.Pos, y.Pos, "%s differs in %s", x.Ref, contrast)
	}
	if !x.IsDefinedFunction() || !y.IsDefinedFunction() {
		return nil
	}
	if err := cmp.Or(c.a.read(x), c.b.read(y)); err != nil {
		return err
	}
	if framed := c.onlyFramedSide(); framed != nil {
		other := c.other(framed)
		c.report(LiveSet, framed, framed.f.Global.Pos, other.f.Global.Pos,
			"the roots are in a frame in %s and relocated in %s; rewrite both with the same --roots", framed.name, other.name)
		return nil
	}
	c.match()
	c.check()
	return nil
}

// An aspect is one property of a global or instruction, in the form that is compared.
type aspect struct {
	name, text string
	// isCoded says that text holds symbols, which mean nothing to a person.
	isCoded bool
}

// contrast names the aspects in which two lists of the same layout differ.
func (c *comparison) contrast(x, y []aspect) string {
	var parts []string
	for i, first := range x {
		switch second := y[i]; {
		case first.text == second.text:
		case first.isCoded:
			parts = append(parts, first.name)
		default:
			parts = append(parts, fmt.Sprintf("%s (%s in %s, %s in %s)", first.name,
				cmp.Or(first.text, "none"), c.a.name, cmp.Or(second.text, "none"), c.b.name))
		}
	}
	return strings.Join(parts, " and ")
}

func (s *side) heading(g *ir.Global) ([]aspect, error) {
	kind, contents := "a declaration", ""
	switch {
	case g.IsDefinedFunction():
		kind = "a function"
	case g.Kind == ir.Alias && g.Aliasee != nil:
		kind = "an alias of " + g.Aliasee.Ref
	case g.Kind == ir.Alias:
		kind = "an alias"
	case g.Body != 0:
		kind = "a variable"
		s.f.Reset(s.file.Module, g)
		v, err := s.bodies.Initializer(g, &s.f)
		if err != nil {
			return nil, &ReadError{s.index, err}
		}
		contents = s.constant(&s.f, v).String()
	}
	if g.IsConstant {
		kind += " (constant)"
	}
	return []aspect{
		{"kind", kind, false},
		{"type", s.typ(g.ValueType).String() + s.typ(g.Type).String(), true},
		{"initializer", contents, true},
		{"linkage", s.linkage(g), false},
		{"alignment", s.alignment(g), false},
		{"calling convention", callConv(g.CallConv), false},
		{"attributes", attributes(&g.Prototype), false},
		{"collector", g.GC, false},
		{"personality", strings.Join(s.symbols.globalRef.FindAllString(g.Personality, -1), " "), false},
	}, nil
}

// linkage returns the words that say where and how g is visible, less those that LLVM takes as implied.
func (s *side) linkage(g *ir.Global) string {
	text := g.Linkage + " " + g.Placement
	if head := s.symbols.variableHead.FindStringSubmatch(g.Text); head != nil {
		text = head[1]
	}
	return strings.Join(slices.DeleteFunc(strings.Fields(text), func(word string) bool {
		return slices.Contains([]string{"external", "default", "dso_local", "dso_preemptable"}, word) ||
			strings.ContainsRune(word, '!') || strings.HasPrefix(word, "addrspace") // the type has the address space
	}), " ")
}

func (s *side) alignment(g *ir.Global) (bytes string) {
	if attr, found := g.FnAttrs.Find("align"); found {
		return attr.Value() // a group's overrides the heading's
	}
	for _, match := range s.symbols.alignment.FindAllStringSubmatch(g.Text+g.Suffix, -1) {
		bytes = cmp.Or(match[1], bytes)
	}
	return bytes
}
