package escape

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file knows what some functions of the C library do with pointers.

type role uint8

const (
	unknown role = iota
	copies
	sorts
	// keepsNothing is of no runtime, so it is never told of a root.
	keepsNothing
	throws
	catches
	frees
	allocates
	allocatesZeros
	reallocates
	// allocatesThrough leaves the block's address in its first argument.
	allocatesThrough
	// parses leaves a pointer into its first argument in its second, as strtol does.
	parses
	// These return a piece of a string, and keep the rest: in the library, in the third argument, and in the first.
	tokenizes
	tokenizesWithState
	separates
)

// roles has the other spellings of strtol and its family too.
var roles = func() map[string]role {
	byName := map[string]role{}
	for i, names := range [...]string{
		copies: "memcpy memmove mempcpy __memcpy_chk __memmove_chk __mempcpy_chk",
		sorts:  "bsearch qsort qsort_r",
		keepsNothing: "read write mprotect madvise mlock pthread_mutex_init pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_mutex_destroy " +
			"pthread_cond_init pthread_cond_wait pthread_cond_signal pthread_cond_broadcast pthread_cond_destroy",
		throws:             "__cxa_throw",
		catches:            "__cxa_begin_catch __cxa_get_exception_ptr",
		frees:              "free munmap __cxa_free_exception",
		allocates:          "malloc aligned_alloc memalign valloc strdup strndup __cxa_allocate_exception",
		allocatesZeros:     "calloc mmap",
		reallocates:        "realloc reallocarray",
		allocatesThrough:   "posix_memalign",
		parses:             "strtol strtoul strtoll strtoull strtoimax strtoumax strtod strtof strtold wcstol wcstoul wcstoll wcstoull wcstod wcstof wcstold",
		tokenizes:          "strtok",
		tokenizesWithState: "strtok_r wcstok",
		separates:          "strsep",
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = role(i)
			if role(i) == parses {
				byName["__isoc23_"+name], byName[name+"_l"] = parses, parses
			}
		}
	}
	return byName
}()

func roleOfFunction(g *ir.Global) role {
	switch {
	case g == nil || g.IsDefinedFunction():
		return unknown
	case strings.HasPrefix(g.Name, "_Znw") || strings.HasPrefix(g.Name, "_Zna"): // operator new
		return allocates
	case strings.HasPrefix(g.Name, "_Zdl") || strings.HasPrefix(g.Name, "_Zda"):
		return frees
	case strings.HasPrefix(g.Name, "_ZSt") || strings.HasPrefix(g.Name, "_ZNSt8__detail"): // such as what links the nodes of a std::map
		return keepsNothing
	}
	return roles[g.Name]
}

// roleOf also wants the call to have the arguments that the role speaks of.
func roleOf(c *gc.CallSite) role {
	r := roleOfFunction(c.Callee)
	if len(c.Args) <= r.outParameter() || r == copies && len(c.Args) < 3 || len(c.Args) == 0 {
		return unknown
	}
	return r
}

// outParameter returns the argument through which a pointer is written, or -1.
func (r role) outParameter() int {
	switch r {
	case allocatesThrough, separates:
		return 0
	case parses:
		return 1
	case tokenizesWithState:
		return 2
	}
	return -1
}

// WritesEndPointer reports whether a call does nothing with an argument but write a pointer there, as strtol does.
func WritesEndPointer(c *gc.CallSite, argument int) bool { return argument == 1 && roleOf(c) == parses }

// Frees reports a call that ends the life of a block.
func Frees(c *gc.CallSite) bool { return roleOf(c) == frees }

// isFollowed reports whether the graph knows what an indirect call of a function does.
func isFollowed(function *ir.Global) bool {
	r := roleOfFunction(function)
	return function.IsDefinedFunction() || r >= frees && r <= reallocates
}

// visitLibrary adds what a role says beyond the accesses of the arguments. It returns the call's result, if the role says what that is.
func (b *builder) visitLibrary(call ir.Value, c *gc.CallSite, r role) (result ref, isKnown bool) {
	f := b.f
	isNative := func(v ir.Value) bool { return b.pathOf(f.Type(v)) == native && f.Type(v).Kind == ir.PointerKind }
	var out ref
	if i := r.outParameter(); i >= 0 {
		if out = b.operand(c.Args[i]); out.path&native == 0 || !isNative(c.Args[0]) {
			return result, false
		}
	}
	switch r {
	case allocatesThrough:
		b.cells = append(b.cells, cellAccess{address: out, value: b.allocation(call, false), words: 1, isStore: true})
		b.access(out, b.typedAccess(Write, ir.Ptr), call)
		return result, true
	case throws:
		b.throw(b.operand(c.Args[0]))
		return result, true
	case catches:
		return b.either(b.operand(c.Args[0]), b.thrown()), true
	case parses:
		b.store(call, c.First+1, c.First, ir.Ptr)
		return result, true
	}
	if b.pathOf(b.resultType(call, c)) != native {
		return result, false
	}
	switch r {
	case allocates, allocatesZeros, reallocates:
		result = b.allocation(call, r != allocates)
		if name := c.Callee.Name; name == "malloc" || strings.HasPrefix(name, "_Zn") {
			b.Objects[len(b.Objects)-1].Size, _ = provenance.LengthOf(b.f.Func, c.Args[0])
		}
		if r == reallocates {
			b.merge(b.operand(c.Args[0]).along(indirect|afterCollection), result.node)
		}
	case tokenizes:
		result = b.tokenize(call, c)
	case tokenizesWithState:
		if op := f.Op(c.Args[0]); !op.IsCast() && op != ir.OpGEP { // it may be null
			result = b.load(call, out, ir.Ptr)
		}
		result = b.either(result, b.operand(c.Args[0]))
		b.store(call, c.First+2, c.First, ir.Ptr)
	case separates:
		result = b.load(call, out, ir.Ptr)
		b.opaque(out, MayWrite, call)
	default:
		return result, false
	}
	if r >= tokenizes {
		result = b.anywhereIn(result.along(indirect))
	}
	return result, true
}

// tokenize returns what strtok does. It goes on with the string of an earlier call, in this function if there is one, or else in any.
func (b *builder) tokenize(call ir.Value, c *gc.CallSite) ref {
	kept, shared := &b.tokenized, paramOf(b.symbol(symbol{global: c.Callee}), 0)
	if len(c.Callee.ValueType.Params) == 0 {
		return ref{}
	}
	if !b.f.IsZero(c.Args[0]) {
		text := ref{node: b.node(), path: native}
		b.merge(b.operand(c.Args[0]), text.node)
		b.addSource(b.originOf(call, c.First), call, c.First, text.node)
		b.merge(text.along(crossing), shared)
		kept.last, kept.value = call, text
	}
	switch {
	case kept.last == 0:
		return ref{node: shared, path: native}
	case b.epochOf(kept.last) != b.epochOf(call):
		return kept.value.along(crossing)
	}
	return kept.value
}

func (b *builder) throw(exception ref) {
	if thrown := b.thrown(); thrown.node != 0 {
		b.merge(exception.along(indirect), thrown.node)
	}
}

// thrown returns the ref of the C++ exception that is in flight, or none if the module makes none.
func (b *builder) thrown() ref {
	if b.exception == 0 {
		g := b.f.Module.Global("@__cxa_allocate_exception")
		if g == nil || g.Kind != ir.Function {
			return ref{}
		}
		b.exception = b.symbol(symbol{global: g})
	}
	return ref{node: b.exception, path: native | indirect}
}

// allocation takes isSet to mean that the block starts as zeros, or as a copy.
func (b *builder) allocation(call ir.Value, isSet bool) ref {
	block := ref{node: b.node(), path: native}
	b.Objects = append(b.Objects, Object{Kind: Allocation, Node: block.node, Pos: b.f.Pos(call), Value: call, IsExposed: true, IsSet: isSet})
	return block
}

// visitSort adds that qsort keeps copies of the elements while it calls the comparison.
func (b *builder) visitSort(call ir.Value, c *gc.CallSite, array ref) {
	if b.isCollection(call) {
		b.access(array, Access{Kind: Read, Size: provenance.Far, Flags: ReadsStale}, call)
		b.use(array, Stale(Dereferenced), call)
	}
	if compare := gc.FunctionAt(b.f.Func, c.Args[3]); compare != nil && compare.IsDefinedFunction() && len(compare.ValueType.Params) > 1 {
		first := b.symbol(symbol{global: compare})
		for i := range 2 {
			b.merge(array.along(intoCallee|indirect), paramOf(first, i))
		}
	}
}
