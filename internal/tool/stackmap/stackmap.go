// Package stackmap is the model of a stack map, whichever format or file it came from.
// It reads LLVM's format, and gives the locations of a record their meaning.
//
// The packages below it each do one job on that model: assembly filters llc's output,
// packed is our own format, object finds maps in binary files, and listing shows them.
package stackmap

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Format is a way to store a map.
type Format uint8

// The formats.
const (
	LLVM Format = iota
	Packed
)

func (f Format) String() string {
	if f == Packed {
		return "packed"
	}
	return "llvm"
}

// HasSection reports whether the format's section has this name in ELF, Mach-O or COFF.
// A Windows executable keeps the first 8 bytes of a name.
func (f Format) HasSection(name string) bool {
	names := [...][]string{
		LLVM:   {".llvm_stackmaps", "__llvm_stackmaps", ".llvm_st"},
		Packed: {"rs4gc_stackmap", "__rs4gc_stackmap", "rs4gc_st"},
	}
	return slices.Contains(names[f], name)
}

// A Map has the records of one or more functions.
type Map struct {
	Format Format
	// Size is how many bytes the map takes, or 0 if only the assembler can tell.
	Size      int
	Functions []Function
}

// A Number is a value in a binary file. In assembly it may be an expression instead, as written.
type Number struct {
	Value      uint64
	Expression string
}

// DynamicFrame is the frame size of a function whose frame varies.
const DynamicFrame = math.MaxUint64

// A Function has the records of one function's calls.
type Function struct {
	// Start is the function's address and, where that is known, its symbol.
	Start     Number
	FrameSize uint64
	Records   []Record
}

// CheckNotOutlined refuses a function that llc's outliner made, if it has roots. They are in the frame of its caller.
func (f *Function) CheckNotOutlined() error {
	if !strings.HasPrefix(strings.TrimPrefix(f.Start.Expression, "_"), "OUTLINED_FUNCTION_") {
		return nil
	}
	for _, r := range f.Records {
		if slices.ContainsFunc(r.Locations, func(l Location) bool { return l.Kind == Direct || l.Kind == Indirect }) {
			return diag.Errorf(r.Pos, `llc has outlined this statepoint into %s, so a walk may miss its roots; drop -enable-machine-outliner, or give managed functions "nooutline"`, diag.Printable(f.Start.Expression))
		}
	}
	return nil
}

// A Record describes one statepoint, patchpoint or call of llvm.experimental.stackmap.
type Record struct {
	// Pos is where the record starts in its source.
	Pos diag.Pos
	ID  uint64
	// Offset leads from the function's start to the return address.
	Offset    Number
	Locations []Location
	LiveOuts  []LiveOut
	// Runs are further roots of a statepoint. LLVM's format has none: see Map.Expanded.
	Runs []Run
}

// A Kind says how a location holds its value. The numbers are LLVM's.
type Kind uint8

// The kinds. LLVM's fifth, an index into a pool of constants, is read as a Constant.
const (
	Register Kind = iota + 1 // in the register
	Direct                   // the register plus the offset
	Indirect                 // in memory at the register plus the offset
	Constant
)

func (k Kind) String() string {
	return [...]string{Register: "register", Direct: "direct", Indirect: "indirect", Constant: "constant"}[k]
}

// MarshalText gives a kind its name in a listing.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// A Location is where one value is.
type Location struct {
	Kind Kind `json:"kind"`
	// Size is in bytes, and Register is a DWARF number.
	Size     uint16 `json:"size"`
	Register uint16 `json:"register"`
	// Value is the offset, or the constant.
	Value int64 `json:"value"`
}

// NewConstant returns the location that llc gives to a constant.
func NewConstant(value int64) Location { return Location{Kind: Constant, Size: 8, Value: value} }

func (l Location) String() string {
	size := ""
	if l.Size != 8 {
		size = fmt.Sprintf(":%d", l.Size)
	}
	switch l.Kind {
	case Register:
		return fmt.Sprintf("r%d%s", l.Register, size)
	case Direct:
		return fmt.Sprintf("r%d%+d%s", l.Register, l.Value, size)
	case Indirect:
		return fmt.Sprintf("[r%d%+d]%s", l.Register, l.Value, size)
	default:
		return fmt.Sprint(l.Value)
	}
}

// A LiveOut is a register that is live after a patchpoint.
type LiveOut struct {
	Register uint16
	Size     uint8
}
