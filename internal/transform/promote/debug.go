package promote

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// debugDeclares returns, by alloca, the records and intrinsic calls that say which source variable lives there.
func debugDeclares(f *ir.Func, found *safepoints.Survey) map[ir.Value][]ir.Value {
	if !found.HasDebugUses {
		return nil
	}
	declares := map[ir.Value][]ir.Value{}
	for v := range f.AllInstrs() {
		if f.Op(v) == ir.OpDebugRecord && strings.HasPrefix(f.Template(v)[0], "#dbg_declare(") || f.Intrinsic(v) == ir.DebugDeclare {
			if named := f.Args(debugText(f, v)); len(named) == 1 {
				declares[named[0]] = append(declares[named[0]], v)
			}
		}
	}
	return declares
}

// debugText returns the value that holds the template of a debug record or intrinsic call.
func debugText(f *ir.Func, v ir.Value) ir.Value {
	if f.Op(v) == ir.OpDebugRecord {
		return v
	}
	return f.Arg(v, 0)
}

// describe tells the debugger, in the form that the declares have, that their variables have a value before an instruction.
func describe(f *ir.Func, declares []ir.Value, value, before ir.Value) {
	for _, declare := range declares {
		head, tail := f.Type(value).String()+" ", f.Template(debugText(f, declare))[1]
		if f.Op(declare) == ir.OpDebugRecord {
			f.SetTemplate(f.Emit(before, ir.OpDebugRecord, ir.Void, value), ir.Template{"#dbg_value(" + head, tail})
			continue
		}
		text := f.NewValue(ir.OpMetadataText, ir.Metadata, value)
		f.SetTemplate(text, ir.Template{head, tail})
		call := f.Clone(declare)
		f.SetArg(call, 0, text)
		f.SetArg(call, len(f.Args(call))-1, f.Address(f.Module.Declare("llvm.dbg.value", f.Call(declare).Signature)))
		f.InsertBefore(call, before)
	}
}
