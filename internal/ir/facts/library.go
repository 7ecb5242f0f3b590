package facts

import (
	"slices"
	"strings"
)

// ParamKind is the class of a parameter's or result's type.
type ParamKind uint8

// The classes of type that C prototypes tell apart.
const (
	Void ParamKind = iota
	Int
	Pointer
	Float
	Double
	LongDouble // any other floating-point type
	Other
)

// Param is the type of a parameter or result.
type Param struct {
	Kind ParamKind
	Bits int // the width of an Int
}

// Signature is a function's prototype.
type Signature struct {
	Result   Param
	Params   []Param
	Variadic bool
}

type libraryFunction struct {
	name string
	// prototype has a letter for the result and for each parameter (see fits),
	// then "." if the function is variadic.
	prototype string
	group     uint8 // the same libraries have all the functions of a group
}

// A library is what LLVM knows of the C library of some targets.
type library struct {
	intBits int
	groups  string // an x for each group of functions that it has, and else a dot
}

// IsLibraryName reports whether LLVM knows a C library function of this name, on any target.
func IsLibraryName(name string) bool {
	_, found := findLibraryFunction(name)
	return found
}

func findLibraryFunction(name string) (index int, found bool) {
	return slices.BinarySearchFunc(libraryFunctions[:], name, func(f libraryFunction, name string) int { return strings.Compare(f.name, name) })
}

// IsLibraryFunction reports whether opt takes a call of a declaration with this
// name and prototype for a C library call, and so for a leaf. sizeBits is the
// index width of address space 0.
//
// A needless safepoint is sound and a missed one is not, so the answer is false
// for the few prototypes with an aggregate or a vector, which a Signature cannot describe.
func IsLibraryFunction(name string, sig Signature, target Target, sizeBits int) bool {
	name = strings.TrimPrefix(name, "\x01") // the mark of a name that is not to be mangled
	i, found := findLibraryFunction(name)
	library := libraries[target.library]
	if !found || library.groups[libraryFunctions[i].group] != 'x' {
		return false
	}
	letters, variadic := strings.CutSuffix(libraryFunctions[i].prototype, ".")
	fixed := len(letters) - 1
	if variadic != sig.Variadic || len(sig.Params) < fixed || !variadic && len(sig.Params) > fixed {
		return false
	}
	widths := cWidths{library.intBits, sizeBits}
	if !widths.fits(letters[0], sig.Result, Param{}) {
		return false
	}
	previous := sig.Result
	for k, param := range sig.Params[:fixed] {
		if !widths.fits(letters[k+1], param, previous) {
			return false
		}
		previous = param
	}
	return true
}

// cWidths are the widths in bits of C's int and size_t.
type cWidths struct{ intBits, sizeBits int }

// fits reports whether p is of the C type that letter stands for.
func (w cWidths) fits(letter byte, p, previous Param) bool {
	switch letter {
	case 'v':
		return p.Kind == Void
	case 'p':
		return p.Kind == Pointer
	case 'f':
		return p.Kind == Float
	case 'd':
		return p.Kind == Double
	case 'F':
		return p.Kind == Float || p.Kind == Double || p.Kind == LongDouble
	case '=':
		return p == previous
	case '1', '2', '4', '8':
		return p.Kind == Int && p.Bits == 8*int(letter-'0')
	case 'n':
		return p.Kind == Int && p.Bits == w.intBits
	case 'l':
		return p.Kind == Int && p.Bits >= w.intBits
	case 'z':
		return p.Kind == Int && p.Bits == w.sizeBits
	case 'i':
		return p.Kind == Int
	}
	return false
}
