package ir

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// TypeKind is the constructor of a type.
type TypeKind uint8

// The kinds of type.
const (
	VoidKind TypeKind = iota
	IntKind
	FloatKind
	PointerKind
	VectorKind
	ArrayKind
	StructKind
	FunctionKind
	LabelKind
	TokenKind
	MetadataKind
	TargetKind // target("...") and x86_amx
)

// A Type is interned in its module: equal types are the same pointer.
// It does not change once the module's top level has been read.
type Type struct {
	Kind     TypeKind
	Scalable bool // of a vector
	Packed   bool // of a struct
	Opaque   bool // of a named struct without a body
	Variadic bool // of a function
	Bits     uint32
	Space    uint32  // a pointer's address space
	Len      uint64  // of a vector or array
	Elem     *Type   // of a vector or array
	Result   *Type   // of a function
	Fields   []*Type // of a struct
	Params   []*Type // of a function

	text        string
	spaces      []uint32
	depth       int32 // 0 until measured
	holdsTarget bool
}

func (t *Type) String() string { return t.text }

// Scalar returns the element of a vector, and any other type as it is.
func (t *Type) Scalar() *Type {
	if t.Kind == VectorKind {
		return t.Elem
	}
	return t
}

// IsVector reports whether t is a fixed or scalable vector.
func (t *Type) IsVector() bool { return t.Kind == VectorKind }

// IsAggregate reports whether t is a struct or an array.
func (t *Type) IsAggregate() bool { return t.Kind == StructKind || t.Kind == ArrayKind }

// HasPointerLanes reports whether t is a pointer or a vector of pointers.
func (t *Type) HasPointerLanes() bool { return t.Scalar().Kind == PointerKind }

// PointerSpaces returns the address spaces of the pointers that a t is or holds.
func (t *Type) PointerSpaces() []uint32 { return t.spaces }

// HoldsTargetType reports whether t is or holds a type whose layout only its target knows.
func (t *Type) HoldsTargetType() bool { return t.holdsTarget || t.Kind == TargetKind }

// NumMembers returns the number of fields or elements of an aggregate.
func (t *Type) NumMembers() uint64 {
	if t.Kind == StructKind {
		return uint64(len(t.Fields))
	}
	return t.Len
}

// Member returns field or element i of an aggregate, or nil if there is none.
func (t *Type) Member(i uint64) *Type {
	switch {
	case !t.IsAggregate() || i >= t.NumMembers():
		return nil
	case t.Kind == StructKind:
		return t.Fields[i]
	}
	return t.Elem
}

// The types that all modules share.
var (
	Void     = &Type{Kind: VoidKind, text: "void", depth: 1}
	Label    = &Type{Kind: LabelKind, text: "label", depth: 1}
	Token    = &Type{Kind: TokenKind, text: "token", depth: 1}
	Metadata = &Type{Kind: MetadataKind, text: "metadata", depth: 1}
	I1       = &Type{Kind: IntKind, Bits: 1, text: "i1", depth: 1}
	I8       = &Type{Kind: IntKind, Bits: 8, text: "i8", depth: 1}
	I16      = &Type{Kind: IntKind, Bits: 16, text: "i16", depth: 1}
	I32      = &Type{Kind: IntKind, Bits: 32, text: "i32", depth: 1}
	I64      = &Type{Kind: IntKind, Bits: 64, text: "i64", depth: 1}
	Half     = &Type{Kind: FloatKind, Bits: 16, text: "half", depth: 1}
	BFloat   = &Type{Kind: FloatKind, Bits: 16, text: "bfloat", depth: 1}
	Float    = &Type{Kind: FloatKind, Bits: 32, text: "float", depth: 1}
	Double   = &Type{Kind: FloatKind, Bits: 64, text: "double", depth: 1}
	X86FP80  = &Type{Kind: FloatKind, Bits: 80, text: "x86_fp80", depth: 1}
	FP128    = &Type{Kind: FloatKind, Bits: 128, text: "fp128", depth: 1}
	PPCFP128 = &Type{Kind: FloatKind, Bits: 128, text: "ppc_fp128", depth: 1}
	X86AMX   = &Type{Kind: TargetKind, Bits: 8192, text: "x86_amx", depth: 1}
	X86MMX   = &Type{Kind: TargetKind, Bits: 64, text: "x86_mmx", depth: 1}
	Ptr      = &Type{Kind: PointerKind, text: "ptr", spaces: []uint32{0}, depth: 1}
	Ptr1     = &Type{Kind: PointerKind, Space: 1, text: "ptr addrspace(1)", spaces: []uint32{1}, depth: 1}
)

// Types interns a module's types. It is safe for concurrent use.
type Types struct {
	mu     sync.RWMutex
	byText map[string]*Type
	made   []*Type
	sealed bool
	bytes  atomic.Int64
}

// MaxTypeBytes bounds the memory of a module's types. Each holds the spelling and
// the address spaces of all within it, so deep ones take far more than their source.
const MaxTypeBytes = 256 << 20

// IsFull reports whether the types take more than MaxTypeBytes. The reader then gives up.
func (ts *Types) IsFull() bool { return ts.bytes.Load() > MaxTypeBytes }

// intern returns the type spelled text, making it from shape if it is new.
func (ts *Types) intern(text []byte, shape Type) *Type {
	ts.mu.RLock()
	t := ts.byText[string(text)]
	ts.mu.RUnlock()
	if t != nil {
		return t
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	t = ts.byText[string(text)]
	if t != nil {
		return t
	}
	t = &Type{
		Kind: shape.Kind, Scalable: shape.Scalable, Packed: shape.Packed, Opaque: shape.Opaque, Variadic: shape.Variadic,
		Bits: shape.Bits, Space: shape.Space, Len: shape.Len, Elem: shape.Elem, Result: shape.Result,
		Fields: slices.Clone(shape.Fields), Params: slices.Clone(shape.Params), text: string(text),
	}
	if ts.byText == nil {
		ts.byText = map[string]*Type{}
	}
	ts.byText[t.text] = t
	ts.bytes.Add(int64(len(text)))
	if ts.sealed {
		ts.measure(t, MaxNesting)
	} else {
		ts.made = append(ts.made, t)
	}
	return t
}

// Int returns the integer type of the given width.
func (ts *Types) Int(bits uint32) *Type {
	for _, t := range [...]*Type{I1, I8, I16, I32, I64} {
		if t.Bits == bits {
			return t
		}
	}
	var buf [16]byte
	return ts.intern(strconv.AppendUint(append(buf[:0], 'i'), uint64(bits), 10), Type{Kind: IntKind, Bits: bits})
}

// Pointer returns the pointer type of an address space.
func (ts *Types) Pointer(space uint32) *Type {
	switch space {
	case 0:
		return Ptr
	case 1:
		return Ptr1
	}
	var buf [32]byte
	text := strconv.AppendUint(append(buf[:0], "ptr addrspace("...), uint64(space), 10)
	return ts.intern(append(text, ')'), Type{Kind: PointerKind, Space: space})
}

// Vector returns the type of n lanes of elem, times vscale if scalable.
func (ts *Types) Vector(n uint64, scalable bool, elem *Type) *Type {
	var buf [64]byte
	text := append(buf[:0], '<')
	if scalable {
		text = append(text, "vscale x "...)
	}
	text = append(append(strconv.AppendUint(text, n, 10), " x "...), elem.text...)
	return ts.intern(append(text, '>'), Type{Kind: VectorKind, Len: n, Scalable: scalable, Elem: elem})
}

// ShapedLike returns elem, or a vector of it with as many lanes as like has.
func (ts *Types) ShapedLike(like, elem *Type) *Type {
	if like.IsVector() {
		return ts.Vector(like.Len, like.Scalable, elem)
	}
	return elem
}

// Array returns the type of n elements.
func (ts *Types) Array(n uint64, elem *Type) *Type {
	var buf [64]byte
	text := append(append(strconv.AppendUint(append(buf[:0], '['), n, 10), " x "...), elem.text...)
	return ts.intern(append(text, ']'), Type{Kind: ArrayKind, Len: n, Elem: elem})
}

// Struct returns a literal struct type.
func (ts *Types) Struct(packed bool, fields ...*Type) *Type {
	var buf [128]byte
	text := buf[:0]
	if packed {
		text = append(text, '<')
	}
	if len(fields) == 0 {
		text = append(text, "{}"...)
	} else {
		text = append(appendTypes(append(text, "{ "...), fields), " }"...)
	}
	if packed {
		text = append(text, '>')
	}
	return ts.intern(text, Type{Kind: StructKind, Packed: packed, Fields: fields})
}

// Function returns a function type.
func (ts *Types) Function(result *Type, variadic bool, params ...*Type) *Type {
	var buf [192]byte
	text := appendTypes(append(append(buf[:0], result.text...), " ("...), params)
	if variadic && len(params) > 0 {
		text = append(text, ", "...)
	}
	if variadic {
		text = append(text, "..."...)
	}
	return ts.intern(append(text, ')'), Type{Kind: FunctionKind, Result: result, Variadic: variadic, Params: params})
}

// Target returns the target extension type with this whole spelling.
func (ts *Types) Target(spelling string) *Type {
	return ts.intern([]byte(spelling), Type{Kind: TargetKind})
}

// Named returns the struct spelled ref, such as "%pair". It starts opaque;
// the reader fills in its body before Seal.
func (ts *Types) Named(ref string) *Type {
	return ts.intern([]byte(ref), Type{Kind: StructKind, Opaque: true})
}

// IsNamed reports whether t is a struct with a name or number.
func (t *Type) IsNamed() bool { return t.text[0] == '%' }

func appendTypes(text []byte, types []*Type) []byte {
	for i, t := range types {
		if i > 0 {
			text = append(text, ", "...)
		}
		text = append(text, t.text...)
	}
	return text
}

// MaxNesting bounds the depth of types, constants and inline metadata,
// and with it every recursion over them.
const MaxNesting = 1000

// Seal records that every named struct has its body. It returns a type that
// contains itself, is nested deeper than MaxNesting or makes ts full, or nil if there is none.
func (ts *Types) Seal() *Type {
	ts.sealed = true
	for _, t := range ts.made {
		if !ts.measure(t, MaxNesting) || t.depth > MaxNesting {
			return t
		}
	}
	ts.made = nil
	return nil
}

// measure finds t's depth and pointer spaces, unless that takes more than budget levels.
func (ts *Types) measure(t *Type, budget int) bool {
	if t.depth != 0 {
		return true
	}
	if budget == 0 {
		return false
	}
	members := t.Fields
	if t.Elem != nil {
		members = []*Type{t.Elem}
	}
	var depth int32
	var spaces []uint32
	for _, member := range members {
		if !ts.measure(member, budget-1) {
			return false
		}
		depth = max(depth, member.depth)
		t.holdsTarget = t.holdsTarget || member.HoldsTargetType()
		if t.NumMembers() == 0 {
			continue
		}
		const usualSpaces, bytesPerSpace = 16, 32 // with the work of sorting them
		if len(member.spaces) > usualSpaces && ts.bytes.Add(int64(bytesPerSpace*len(member.spaces))) > MaxTypeBytes {
			return false
		}
		spaces = append(spaces, member.spaces...)
	}
	if t.Kind == PointerKind {
		spaces = []uint32{t.Space}
	}
	slices.Sort(spaces)
	t.depth, t.spaces = depth+1, slices.Compact(spaces)
	return true
}

// Mangled returns t as it is spelled in the name of an overloaded intrinsic.
func (t *Type) Mangled() string {
	number := func(n uint64) string { return strconv.FormatUint(n, 10) }
	all := func(types []*Type) string {
		var text strings.Builder
		for _, member := range types {
			text.WriteString(member.Mangled())
		}
		return text.String()
	}
	switch t.Kind {
	case VoidKind:
		return "isVoid"
	case PointerKind:
		return "p" + number(uint64(t.Space))
	case FloatKind:
		switch t {
		case BFloat:
			return "bf16"
		case PPCFP128:
			return "ppcf128"
		}
		return "f" + number(uint64(t.Bits))
	case VectorKind:
		if t.Scalable {
			return "nxv" + number(t.Len) + t.Elem.Mangled()
		}
		return "v" + number(t.Len) + t.Elem.Mangled()
	case ArrayKind:
		return "a" + number(t.Len) + t.Elem.Mangled()
	case StructKind:
		if t.IsNamed() {
			return "s_" + Unquote(t.text[1:]) + "s"
		}
		return "sl_" + all(t.Fields) + "s"
	case TargetKind:
		if spelled, ok := strings.CutPrefix(t.text, "target("); ok {
			return "t" + strings.NewReplacer(`"`, "", ", ", "_", ")", "").Replace(spelled) + "t"
		}
		return strings.ReplaceAll(t.text, "_", "")
	}
	return t.text
}
