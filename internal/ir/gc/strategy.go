// Package gc says what a collector manages: which functions, which pointers, and which calls may move them.
package gc

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Strategy is a statepoint collector, known by the address spaces that it manages.
type Strategy struct {
	Spaces []uint32
	Tolerances
}

// Tolerances are what a user has stated of the collector, and a module cannot show.
type Tolerances struct {
	// InteriorPointers says that it finds an object from any pointer into it.
	InteriorPointers bool
	Tag              PointerTag
}

// Default is the strategy of "statepoint-example" and "coreclr".
var Default = &Strategy{Spaces: []uint32{1}}

// IsPointer reports whether t is a GC pointer or a vector of them.
func (s *Strategy) IsPointer(t *ir.Type) bool {
	t = t.Scalar()
	return t.Kind == ir.PointerKind && slices.Contains(s.Spaces, t.Space)
}

// Holds reports whether t is a GC pointer, or a vector or aggregate with one inside.
func (s *Strategy) Holds(t *ir.Type) bool {
	for _, space := range t.PointerSpaces() {
		if slices.Contains(s.Spaces, space) {
			return true
		}
	}
	return false
}

// Strategies has the collectors that the user declared, by name. They override the built-in ones.
type Strategies map[string]*Strategy

// Declare returns the collectors that a map gives, and shares no memory with it.
func Declare(spaces map[string][]uint32, tolerances Tolerances) (Strategies, error) {
	strategies := Strategies{}
	for _, name := range slices.Sorted(maps.Keys(spaces)) {
		if name == "" {
			return nil, fmt.Errorf(`a name is empty; give the one that functions state as their gc`)
		}
		strategies[name] = &Strategy{slices.Clone(spaces[name]), tolerances}
		if err := strategies[name].Validate(); err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	return strategies, nil
}

// ParseDeclaration reads "NAME=1,2".
func ParseDeclaration(text string) (name string, spaces []uint32, err error) {
	equals := strings.LastIndexByte(text, '=')
	if equals < 1 {
		return "", nil, fmt.Errorf("expected NAME=SPACE[,SPACE...], such as my-runtime=1, not %q", text)
	}
	for field := range strings.SplitSeq(text[equals+1:], ",") {
		space, err := strconv.ParseUint(strings.TrimSpace(field), 10, 32)
		if err != nil {
			return "", nil, fmt.Errorf("%q is not the number of an address space", field)
		}
		spaces = append(spaces, uint32(space))
	}
	return text[:equals], spaces, nil
}

// Validate checks the address spaces of a declared strategy.
func (s *Strategy) Validate() error {
	switch {
	case len(s.Spaces) == 0:
		return fmt.Errorf("a collector must manage at least one address space")
	case slices.Contains(s.Spaces, 0):
		return fmt.Errorf("address space 0 holds code and the stack, so it cannot be managed")
	case slices.Max(s.Spaces) >= 1<<24:
		return fmt.Errorf("the number of an address space must be below %d", 1<<24)
	}
	return nil
}

// FitBuiltIn reports whether each strategy manages what the built-in ones do.
func (s Strategies) FitBuiltIn() bool {
	for _, strategy := range s {
		if !slices.Equal(strategy.Spaces, Default.Spaces) {
			return false
		}
	}
	return true
}

// For returns the strategy of a function, or nil if it uses no statepoints.
func (s Strategies) For(g *ir.Global) (*Strategy, error) {
	if declared := s[g.GC]; declared != nil {
		return declared, nil
	}
	switch g.GC {
	case "statepoint-example", "coreclr":
		return Default, nil
	case "", "shadow-stack", "erlang", "ocaml":
		return nil, nil
	}
	name := diag.Printable(g.GC)
	return nil, diag.Errorf(g.Pos, `in function %s: unsupported GC: %s; declare it and the address spaces that it manages with --gc %s=1, or use gc "statepoint-example"`,
		g.Ref, name, name)
}
