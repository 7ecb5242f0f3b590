package verify

// The rules of the attributes of parameters, arguments and results. Unknown attributes pass.

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// attrFacts is what a set of attributes asks of its value.
type attrFacts struct {
	set *ir.Attrs
	// An attribute that needs a pointer, one that needs an integer, and one that needs any value.
	onPointer, onInteger, onValue string
	// problem is what is wrong with the set on any type.
	problem string
	// function is the function type that its elementtype gives, if any.
	function *ir.Type
}

// attrFacts looks in a cache that forgets on collisions.
func (m *moduleFacts) attrFacts(set *ir.Attrs) *attrFacts {
	text := set.String()
	hash := len(text)*31 + int(text[0])*7 + int(text[len(text)/2])*3 + int(text[max(len(text)-2, 0)])
	facts := &m.attrs[hash%len(m.attrs)]
	if facts.set != set {
		*facts = m.studyAttrs(set)
	}
	return facts
}

// attrProblem returns a phrase, starting "with", that says why set cannot be on a value of type typ, or "".
func (m *moduleFacts) attrProblem(set *ir.Attrs, typ *ir.Type) string {
	facts := m.attrFacts(set)
	var misplaced string
	switch kind := typ.Scalar().Kind; {
	case facts.onPointer != "" && kind != ir.PointerKind:
		misplaced = facts.onPointer
	case facts.onInteger != "" && kind != ir.IntKind:
		misplaced = facts.onInteger
	case facts.onValue != "" && kind == ir.VoidKind:
		misplaced = facts.onValue
	default:
		return facts.problem
	}
	return fmt.Sprintf("with the attribute '%s', which does not apply to '%s'", misplaced, typ)
}

// paramProblem is attrProblem for a parameter or argument of a function with the given result.
func (m *moduleFacts) paramProblem(set *ir.Attrs, typ, result *ir.Type) string {
	if set.Has(ir.Returned) && typ != result && (!typ.IsVector() || !reinterprets(typ, result)) {
		return fmt.Sprintf("with the attribute 'returned', but the result has type '%s', not '%s'", result, typ)
	}
	return m.attrProblem(set, typ)
}

// allocSizeProblem is attrProblem for the allocsize among the attributes of a function or call.
func allocSizeProblem(set *ir.Attrs, signature *ir.Type) string {
	attr, found := set.Find("allocsize")
	if !found {
		return ""
	}
	for index := range strings.SplitSeq(attr.Value(), ",") {
		i, err := strconv.ParseUint(strings.TrimSpace(index), 10, 32)
		if err == nil && (i >= uint64(len(signature.Params)) || signature.Params[i].Kind != ir.IntKind) {
			return fmt.Sprintf("with the attribute '%s', which must name integer parameters", attr)
		}
	}
	return ""
}

// An exclusive group has attributes of which a value may have only one.
type exclusive uint8

const (
	extension exclusive = iota
	passing
	access
	numExclusive
)

func (m *moduleFacts) studyAttrs(set *ir.Attrs) attrFacts {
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
			if key == "sret" { // LLVM lets it name an opaque struct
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
			"initializes", "nest", "noalias", "nocapture", "nonnull", "swifterror", "writable":
			facts.onPointer = key
		case "elementtype":
			facts.onPointer = key
			if typ := m.module.Types.Spelled(attr.Value()); typ != nil && typ.Kind == ir.FunctionKind {
				facts.function = typ
			}
		case "noundef":
			facts.onValue = key
		}
	}
	return facts
}
