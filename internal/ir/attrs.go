package ir

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"sync"
)

// An Attr is one attribute as it is spelled: `nounwind`, `align 8` or `"key"="value"`.
// A function's attributes are spelled as inside a group: `alignstack=8`.
type Attr string

// Key returns the attribute's name; that of a string attribute keeps its quotes.
func (a Attr) Key() string {
	if a[0] == '"' {
		return string(a[:strings.IndexByte(string(a[1:]), '"')+2])
	}
	if end := strings.IndexAny(string(a), "( ="); end >= 0 {
		return string(a[:end])
	}
	return string(a)
}

// Value returns what follows the key, without parentheses or quotes.
func (a Attr) Value() string {
	rest := string(a[len(a.Key()):])
	switch {
	case rest == "":
		return ""
	case rest[0] == '(':
		return strings.TrimSpace(rest[1 : len(rest)-1])
	}
	return Unquote(rest[1:])
}

// Has reports whether the attribute has any of the traits.
func (a Attr) Has(traits Traits) bool { return traitsOf(a.Key())&traits != 0 }

// Traits is a set of the attributes that passes ask about, for tests in constant time.
type Traits uint32

// The traits. Some stand for a family of attributes that are handled alike.
const (
	NoReturn Traits = 1 << iota
	NoUnwind
	NoBuiltin
	Builtin
	ReturnsTwice
	NullPointerIsValid
	WillReturn
	NoSync
	NoFree
	MemoryEffects // memory(...), readnone, readonly, writeonly, argmemonly and the like
	Dereferenceable
	NoAlias
	Returned
	SwiftError
	ArgumentABI // signext, byval, sret and the others that change how an argument is passed
	InMemoryArgument
	Allocator // allocsize, allockind, allocalign, allocptr
	Speculatable
	ImmArg
	Writable
	VectorVariants
	GCLeaf
	StatepointDirective
	DeoptLowering
	NoBuiltinNamed // "no-builtins" or "no-builtin-NAME"
	MinSize
	LinkedCall // it is a safepoint of linked frames
	WriteOrder // initializes, which promises that a write comes before any read
)

func traitsOf(key string) Traits {
	switch key {
	case "noreturn":
		return NoReturn
	case "minsize":
		return MinSize
	case `"rs4gc-linked"`:
		return LinkedCall
	case "initializes":
		return WriteOrder
	case "nounwind":
		return NoUnwind
	case "nobuiltin":
		return NoBuiltin
	case "builtin":
		return Builtin
	case "returns_twice":
		return ReturnsTwice
	case "null_pointer_is_valid", `"null-pointer-is-valid"`:
		return NullPointerIsValid
	case "willreturn":
		return WillReturn
	case "nosync":
		return NoSync
	case "nofree":
		return NoFree
	case "memory", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly":
		return MemoryEffects
	case "dereferenceable", "dereferenceable_or_null":
		return Dereferenceable
	case "noalias":
		return NoAlias
	case "returned":
		return Returned
	case "swifterror":
		return SwiftError
	case "signext", "zeroext", "noext", "inreg", "byval", "byref", "sret", "nest", "swiftself", "swiftasync":
		return ArgumentABI
	case "inalloca", "preallocated":
		return InMemoryArgument
	case "allocsize", "allockind", "allocalign", "allocptr":
		return Allocator
	case "speculatable":
		return Speculatable
	case "immarg":
		return ImmArg
	case "writable":
		return Writable
	case `"vector-function-abi-variant"`:
		return VectorVariants
	case `"gc-leaf-function"`:
		return GCLeaf
	case `"statepoint-id"`, `"statepoint-num-patch-bytes"`:
		return StatepointDirective
	case `"deopt-lowering"`:
		return DeoptLowering
	}
	if strings.HasPrefix(key, `"no-builtin`) {
		return NoBuiltinNamed
	}
	return 0
}

// attrOrder lists the keywords in the order in which LLVM prints them.
const attrOrder = " allocalign allocptr alwaysinline argmemonly builtin cold convergent coro_only_destroy_when_complete" +
	" coro_elide_safe dead_on_return dead_on_unwind disable_sanitizer_instrumentation fn_ret_thunk_extern hot" +
	" hybrid_patchable immarg inreg inaccessiblememonly inaccessiblemem_or_argmemonly inlinehint jumptable minsize" +
	" mustprogress naked nest noalias nobuiltin nocallback nocapture nocf_check nocreateundeforpoison" +
	" nodivergencesource noduplicate noext nofree noimplicitfloat noinline nomerge noprofile norecurse noredzone" +
	" noreturn nosanitize_bounds nosanitize_coverage nosync noundef nounwind nonlazybind nonnull" +
	" null_pointer_is_valid optforfuzzing optdebug optsize optnone presplitcoroutine readnone readonly returned" +
	" returns_twice signext safestack sanitize_address sanitize_alloc_token sanitize_hwaddress sanitize_memtag" +
	" sanitize_memory sanitize_numerical_stability sanitize_realtime sanitize_realtime_blocking sanitize_thread" +
	" sanitize_type shadowcallstack skipprofile speculatable speculative_load_hardening ssp sspreq sspstrong" +
	" strictfp swiftasync swifterror swiftself willreturn writable writeonly zeroext byref byval elementtype" +
	" inalloca preallocated sret align allockind allocsize captures dereferenceable dereferenceable_or_null memory" +
	" nofpclass alignstack uwtable vscale_range range initializes "

// IsKnownAttr reports whether some version of LLVM from 14 to 22 has this attribute keyword.
func IsKnownAttr(key string) bool { return attrRank(key) < len(attrOrder) }

// KnownAttrs yields the keywords for which IsKnownAttr holds.
func KnownAttrs() iter.Seq[string] { return strings.FieldsSeq(attrOrder) }

// attrRank puts unknown keywords after known ones, and string attributes last.
func attrRank(key string) int {
	if key[0] == '"' {
		return len(attrOrder) + 1
	}
	if rank, isKnown := attrRanks()[key]; isKnown {
		return rank
	}
	return len(attrOrder)
}

var attrRanks = sync.OnceValue(func() map[string]int {
	ranks := make(map[string]int, strings.Count(attrOrder, " "))
	for key := range KnownAttrs() {
		ranks[key] = len(ranks)
	}
	return ranks
})

// Attrs is an immutable set of attributes, interned in its module. Nil is the empty set.
type Attrs struct {
	list   []Attr
	text   string
	traits Traits
	// Group is the set's number as an attribute group in the output.
	Group Slot
}

// Has reports whether the set has any of the traits.
func (a *Attrs) Has(traits Traits) bool { return a != nil && a.traits&traits != 0 }

// List returns the attributes in printing order.
func (a *Attrs) List() []Attr {
	if a == nil {
		return nil
	}
	return a.list
}

// Find returns the attribute with the given key.
func (a *Attrs) Find(key string) (Attr, bool) {
	for _, attr := range a.List() {
		if strings.HasPrefix(string(attr), key) && attr.Key() == key {
			return attr, true
		}
	}
	return "", false
}

func (a *Attrs) String() string {
	if a == nil {
		return ""
	}
	return a.text
}

// An AttrEdit drops the attributes that have some traits from a set, and then adds others.
type AttrEdit struct {
	Dropped Traits
	Added   *Attrs
}

// Apply returns a as edited.
func (s *AttrSets) Apply(a *Attrs, edit AttrEdit) *Attrs {
	return s.Union(s.Without(a, edit.Dropped), edit.Added)
}

// AttrSets interns a module's attribute sets. It is safe for concurrent use.
type AttrSets struct {
	mu      sync.RWMutex
	byText  map[string]*Attrs
	derived map[attrFilter]*Attrs
}

type attrFilter struct {
	from   *Attrs
	traits Traits
	keep   bool
}

// Of returns the set of the given attributes. Of two with one key, the later wins.
func (s *AttrSets) Of(attrs ...Attr) *Attrs {
	if len(attrs) == 0 {
		return nil
	}
	type ranked struct {
		attr Attr
		key  string
		rank int
	}
	sorted := make([]ranked, len(attrs))
	for i, attr := range attrs {
		sorted[i] = ranked{attr, strings.TrimSuffix(attr.Key(), `"`), attrRank(attr.Key())}
	}
	slices.SortStableFunc(sorted, func(a, b ranked) int { return cmp.Or(a.rank-b.rank, strings.Compare(a.key, b.key)) })
	set := &Attrs{}
	var text strings.Builder
	for i, entry := range sorted {
		if i+1 < len(sorted) && sorted[i+1].key == entry.key {
			continue
		}
		if text.Len() > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(string(entry.attr))
		set.list = append(set.list, entry.attr)
		set.traits |= traitsOf(entry.attr.Key())
	}
	set.text = text.String()

	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.byText[set.text]; known != nil {
		return known
	}
	if s.byText == nil {
		s.byText, s.derived = map[string]*Attrs{}, map[attrFilter]*Attrs{}
	}
	s.byText[set.text] = set
	return set
}

// Union returns the attributes of both sets; where keys conflict, b wins.
func (s *AttrSets) Union(a, b *Attrs) *Attrs {
	if a == nil || b == nil || a == b {
		return cmp.Or(a, b)
	}
	return s.Of(slices.Concat(a.list, b.list)...)
}

// Without returns a less the attributes that have any of the traits.
func (s *AttrSets) Without(a *Attrs, traits Traits) *Attrs {
	if !a.Has(traits) {
		return a
	}
	return s.filter(attrFilter{a, traits, false})
}

// Only returns the attributes of a that have any of the traits.
func (s *AttrSets) Only(a *Attrs, traits Traits) *Attrs {
	if !a.Has(traits) {
		return nil
	}
	return s.filter(attrFilter{a, traits, true})
}

func (s *AttrSets) filter(filter attrFilter) *Attrs {
	s.mu.RLock()
	result, known := s.derived[filter]
	s.mu.RUnlock()
	if known {
		return result
	}
	result = s.Of(slices.DeleteFunc(slices.Clone(filter.from.list), func(attr Attr) bool {
		return attr.Has(filter.traits) != filter.keep
	})...)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.derived[filter] = result
	return result
}

// SplitAttrs splits a list of attributes at the spaces between them.
func SplitAttrs(text string) []Attr {
	var attrs []Attr
	for _, word := range splitOutsideBrackets(text, ' ') {
		if last := len(attrs) - 1; last >= 0 && attrs[last] == "align" {
			attrs[last] += Attr(" " + word)
		} else {
			attrs = append(attrs, Attr(word))
		}
	}
	return attrs
}
