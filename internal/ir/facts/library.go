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
	libraries uint64 // a bit for each C library that has the function
}

// IsLibraryFunction reports whether opt takes a call of a declaration with this
// name and prototype for a C library call, and so for a leaf. sizeBits is the
// index width of address space 0.
//
// A needless safepoint is sound and a missed one is not, so the answer is false
// on unknown targets, and for the few prototypes with an aggregate or a vector,
// which a Signature cannot describe.
func IsLibraryFunction(name string, sig Signature, target Target, sizeBits int) bool {
	name = strings.TrimPrefix(name, "\x01") // the mark of a name that is not to be mangled
	i, found := slices.BinarySearchFunc(libraryFunctions[:], name, func(f libraryFunction, name string) int {
		return strings.Compare(f.name, name)
	})
	if !found || libraryFunctions[i].libraries&target.library == 0 {
		return false
	}
	letters, variadic := strings.CutSuffix(libraryFunctions[i].prototype, ".")
	fixed := len(letters) - 1
	if variadic != sig.Variadic || len(sig.Params) < fixed || !variadic && len(sig.Params) > fixed {
		return false
	}
	if !fits(letters[0], sig.Result, Param{}, sizeBits) {
		return false
	}
	previous := sig.Result
	for k, param := range sig.Params[:fixed] {
		if !fits(letters[k+1], param, previous, sizeBits) {
			return false
		}
		previous = param
	}
	return true
}

// fits reports whether p is of the C type that letter stands for.
func fits(letter byte, p, previous Param, sizeBits int) bool {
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
	case 'l':
		return p.Kind == Int && p.Bits >= 32
	case 'z':
		return p.Kind == Int && p.Bits == sizeBits
	case 'i':
		return p.Kind == Int
	}
	return false
}
