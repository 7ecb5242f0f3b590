package rs4gc

import (
	"bytes"
	"errors"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
)

// A MapFormat is a way to store stack maps.
type MapFormat string

// The formats of stack maps.
const (
	// PackedMap is small, links anywhere, and is read by the runtime library.
	PackedMap MapFormat = "packed"
	// LLVMMap is LLVM's own format with no frame records in it, for a runtime that reads that.
	LLVMMap MapFormat = "llvm"
)

// ConvertStackMaps returns what LLVM's code generator wrote, an ELF object or assembly, with its stack maps
// in a format, as the command "rs4gc stackmap --to" does. The result shares no memory with compiled.
//
// On failure the result is nil. The error is an [*Error] if compiled is at fault, and some other error
// if the format is unknown. A diagnostic about an object has the line 0.
func ConvertStackMaps(compiled []byte, to MapFormat) (converted []byte, err error) {
	defer diag.Catch(&err)
	format, err := convert.ParseFormat(string(to))
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	text, err := convert.Write(&out, string(compiled), format)
	if located, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return nil, &Error{locate("", text, located)}
	}
	if err != nil {
		return nil, &Error{[]Diagnostic{{Message: "cannot convert this file: " + diag.Printable(err.Error())}}}
	}
	return out.Bytes(), nil
}
