package verify

// The rules of the attributes of parameters, arguments and results. Unknown attributes pass.

import (
	"fmt"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// attrFacts is what a set of attributes asks of its value.
type attrFacts struct {
	set *ssa.Attrs
	// An attribute that needs a pointer, one that needs an integer, and one that needs any value.
	onPointer, onInteger, onValue string
	// problem is what is wrong with the set on any type.
	problem string
}

// attrProblem returns a phrase, starting "with", that says why set cannot be on a value of type typ, or "".
func (m *moduleFacts) attrProblem(set *ssa.Attrs, typ *ssa.Type) string {
	text := set.String()
	facts := &m.attrs[(len(text)*31+int(text[0])*7+int(text[max(len(text)-2, 0)]))%len(m.attrs)]
	if facts.set != set {
		*facts = m.studyAttrs(set)
	}
	var misplaced string
	switch kind := typ.Scalar().Kind; {
	case facts.onPointer != "" && kind != ssa.PointerKind:
		misplaced = facts.onPointer
	case facts.onInteger != "" && kind != ssa.IntKind:
		misplaced = facts.onInteger
	case facts.onValue != "" && kind == ssa.VoidKind:
		misplaced = facts.onValue
	default:
		return facts.problem
	}
	return fmt.Sprintf("with the attribute '%s', which does not apply to '%s'", misplaced, typ)
}

// An exclusive group has attributes of which a value may have only one.
type exclusive uint8

const (
	extension exclusive = iota
	passing
	access
	numExclusive
)

func (m *moduleFacts) studyAttrs(set *ssa.Attrs) attrFacts {
	facts := attrFacts{set: set}
	var chosen [numExclusive]string
	choose := func(group exclusive, key string) {
		if chosen[group] != "" {
			facts.problem = fmt.Sprintf("with the attributes '%s' and '%s', which exclude each other", chosen[group], key)
		}
		chosen[group] = key
	}
	for _, attr := range set.List() {
		switch key := attr.Key(); key {
		case "signext", "zeroext":
			facts.onInteger = key
			choose(extension, key)
		case "allocalign", "range":
			facts.onInteger = key
		case "byval", "byref", "inalloca", "preallocated", "sret":
			facts.onPointer = key
			choose(passing, key)
			if key == "sret" { // some versions let it name an opaque struct
				break
			}
			if typ := m.module.Types.Spelled(attr.Value()); typ != nil && !m.isSized(typ) {
				facts.problem = fmt.Sprintf("with the attribute '%s', whose type has no size", attr)
			}
		case "readnone", "readonly":
			facts.onPointer = key
			choose(access, key)
		case "writeonly":
			choose(access, key)
		case "align", "allocptr", "captures", "dead_on_return", "dead_on_unwind", "dereferenceable", "dereferenceable_or_null",
			"elementtype", "initializes", "nest", "noalias", "nocapture", "nonnull", "swifterror", "writable":
			facts.onPointer = key
		case "noundef":
			facts.onValue = key
		case "alwaysinline", "builtin", "cold", "convergent", "memory", "naked", "nobuiltin", "noinline", "norecurse",
			"noreturn", "nosync", "nounwind", "optnone", "optsize", "returns_twice", "speculatable", "uwtable", "willreturn":
			facts.problem = fmt.Sprintf("with the attribute '%s', which applies only to functions", key)
		}
	}
	return facts
}
