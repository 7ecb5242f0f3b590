package verify

// The passes index the operands of some intrinsics without further checks, so
// those must be declared as some version of LLVM declares them.

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// signatures gives the forms of each intrinsic, by its name less "llvm." and
// "experimental."; a longer name comes before its prefixes. Beside LLVM's types:
//
//	ptr     a pointer in any address space
//	ptrs    a pointer or a vector of them
//	int     any integer, and ints one or a vector of them
//	mask    a vector of i1
//	T       the type of the first word that starts with "T:"
//	const   the argument must be a constant integer
var signatures = [...]struct{ name, forms string }{
	{"gc.relocate", "ptrs (token, const i32, const i32)"},
	{"gc.statepoint", "token (const i64, const i32, ptr, const i32, const i32, ...)"},
	{"gc.result", "any (token)"},
	{"gc.get.pointer.base", "T:ptr (T)"},
	{"gc.get.pointer.offset", "i64 (ptr)"},
	{"gcroot", "void (ptr, ptr)"},
	{"deoptimize", "any (...)"},
	{"guard", "void (i1, ...)"},
	{"patchpoint", "any (const i64, const i32, ptr, const i32, ...)"},
	{"memcpy.element.unordered.atomic", "void (ptr, ptr, int, const i32)"},
	{"memmove.element.unordered.atomic", "void (ptr, ptr, int, const i32)"},
	{"memset.element.unordered.atomic", "void (ptr, i8, int, const i32)"},
	{"memcpy", "void (ptr, ptr, int, const i1) or void (ptr, ptr, int, i32, const i1)"},
	{"memmove", "void (ptr, ptr, int, const i1) or void (ptr, ptr, int, i32, const i1)"},
	{"memset", "void (ptr, i8, int, const i1) or void (ptr, i8, int, i32, const i1)"},
	{"assume", "void (i1)"},
	{"invariant.start", "ptr (const i64, ptr)"},
	{"invariant.end", "void (ptr, const i64, ptr)"},
	{"lifetime.start", "void (ptr) or void (i64, ptr)"},
	{"lifetime.end", "void (ptr) or void (i64, ptr)"},
	{"dbg.declare", "void (metadata, metadata, metadata) or void (metadata, metadata)"},
	{"ptrmask", "T:ptrs (T, ints)"},
	{"launder.invariant.group", "T:ptr (T)"},
	{"strip.invariant.group", "T:ptr (T)"},
	{"localescape", "void (...)"},

	{"masked.load", "T:vector (ptr, mask, T) or T:vector (ptr, const i32, mask, T)"},
	{"masked.store", "void (vector, ptr, mask) or void (vector, ptr, const i32, mask)"},
	{"masked.gather", "T:vector (ptrs, mask, T) or T:vector (ptrs, const i32, mask, T)"},
	{"masked.scatter", "void (vector, ptrs, mask) or void (vector, ptrs, const i32, mask)"},
	{"masked.expandload", "T:vector (ptr, mask, T)"},
	{"masked.compressstore", "void (vector, ptr, mask)"},
	{"vp.load.ff", "any (ptr, mask, i32)"},
	{"vp.load", "vector (ptr, mask, i32)"},
	{"vp.store", "void (vector, ptr, mask, i32)"},
	{"vp.gather", "vector (ptrs, mask, i32)"},
	{"vp.scatter", "void (vector, ptrs, mask, i32)"},
	{"vp.strided.load", "vector (ptr, int, mask, i32)"},
	{"vp.strided.store", "void (vector, ptr, int, mask, i32)"},
	{"vp.select", "T:vector (mask, T, T, i32)"},
	{"vp.merge", "T:vector (mask, T, T, i32)"},
	{"vp.inttoptr", "ptrs (ints, mask, i32)"},
	{"vp.ptrtoint", "ints (ptrs, mask, i32)"},
	{"vp.reverse", "T:vector (T, mask, i32)"},
	{"vp.splice", "T:vector (T, T, i32, mask, i32, i32)"},
	{"vp.splat", "vector (any, mask, i32)"},
	{"vector.reverse", "T:vector (T)"},
	{"vector.splice", "T:vector (T, T, i32)"},
	{"vector.compress", "T:vector (T, mask, T)"},
	{"vector.insert", "T:vector (T, vector, const i64)"},
	{"vector.extract.last.active", "T:any (vector, mask, T)"},
	{"vector.extract", "vector (vector, const i64)"},
	{"vector.interleave2", "vector (T:vector, T)"},
	{"vector.interleave3", "vector (T:vector, T, T)"},
	{"vector.interleave4", "vector (T:vector, T, T, T)"},
	{"vector.interleave5", "vector (T:vector, T, T, T, T)"},
	{"vector.interleave6", "vector (T:vector, T, T, T, T, T)"},
	{"vector.interleave7", "vector (T:vector, T, T, T, T, T, T)"},
	{"vector.interleave8", "vector (T:vector, T, T, T, T, T, T, T)"},
	{"vector.deinterleave2", "struct (vector)"},
	{"vector.deinterleave3", "struct (vector)"},
	{"vector.deinterleave4", "struct (vector)"},
	{"vector.deinterleave5", "struct (vector)"},
	{"vector.deinterleave6", "struct (vector)"},
	{"vector.deinterleave7", "struct (vector)"},
	{"vector.deinterleave8", "struct (vector)"},
}

// formsOf returns the forms that an intrinsic may have, or "" if any will do.
func formsOf(g *ir.Global) string {
	name := strings.TrimPrefix(strings.TrimPrefix(g.Name, "llvm."), "experimental.")
	for _, known := range &signatures {
		if rest, ok := strings.CutPrefix(name, known.name); ok && (rest == "" || rest[0] == '.') {
			// Without the right prefix, a name like "llvm.guard" is no intrinsic that LLVM knows.
			if g.Intrinsic != ir.OtherIntrinsic || isVectorIntrinsic(name) {
				return known.forms
			}
		}
	}
	return ""
}

func isVectorIntrinsic(name string) bool {
	family, _, _ := strings.Cut(name, ".")
	return family == "masked" || family == "vp" || family == "vector"
}

// explainForms words the forms for a message.
func explainForms(forms string) string {
	if strings.Contains(forms, "T:") {
		return forms + ", where each T is the same type"
	}
	return forms
}

// matchForm reports whether a signature has the form, and which arguments must then be constants.
func matchForm(form string, signature *ir.Type) (constants []int, ok bool) {
	result, list, _ := strings.Cut(strings.TrimSuffix(form, ")"), " (")
	params := strings.Split(list, ", ")
	variadic := params[len(params)-1] == "..."
	if variadic {
		params = params[:len(params)-1]
	}
	if variadic != signature.Variadic || len(params) != len(signature.Params) {
		return nil, false
	}
	var bound *ir.Type
	matches := func(word string, typ *ir.Type) bool {
		word, binds := strings.CutPrefix(word, "T:")
		if binds {
			bound = typ
		}
		return word == "T" && typ == bound || isOfClass(word, typ)
	}
	ok = matches(result, signature.Result)
	for i, param := range params {
		word, isConstant := strings.CutPrefix(param, "const ")
		if isConstant {
			constants = append(constants, i)
		}
		ok = ok && matches(word, signature.Params[i])
	}
	return constants, ok
}

func isOfClass(word string, typ *ir.Type) bool {
	switch word {
	case "any":
		return true
	case "ptr":
		return typ.Kind == ir.PointerKind
	case "ptrs":
		return typ.HasPointerLanes()
	case "int":
		return typ.Kind == ir.IntKind
	case "ints":
		return typ.Scalar().Kind == ir.IntKind
	case "vector":
		return typ.IsVector()
	case "mask":
		return typ.IsVector() && typ.Elem == ir.I1
	case "struct":
		return typ.Kind == ir.StructKind
	}
	return word == typ.String()
}
