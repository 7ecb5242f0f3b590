package frame

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A caller keeps its arguments alive for the sake of native code. A callee that is rewritten along with it does so itself,
// for as long as it needs them, just as if it had been inlined. That often spares the caller a link.

type argumentKeepers struct {
	module *ir.Module
	known  map[*ir.Global]bool
}

// HoldsArgumentsOf reports whether the frame must keep the objects of a call's arguments alive.
func (fr *Frame) HoldsArgumentsOf(call ir.Value) bool {
	if !fr.HoldsArguments || !fr.IsLinked {
		return fr.HoldsArguments
	}
	f := fr.f.Func
	callee := f.CalledFunction(call)
	if callee == nil || callee.GC != f.Global.GC || callee.ValueType != f.Call(call).Signature {
		return true
	}
	k := ir.Scratch[argumentKeepers](f)
	if k.module != f.Module {
		k.module, k.known = f.Module, map[*ir.Global]bool{}
	}
	keeps, isKnown := k.known[callee]
	if !isKnown {
		keeps = keepsOwnArguments(f.Module, callee)
		k.known[callee] = keeps
	}
	return !keeps
}

// keepsOwnArguments reports whether a managed function is sure to be the one at hand, to see all its
// arguments, and not to jump to other code with them. Its body is only text here, since another worker may have it.
func keepsOwnArguments(m *ir.Module, g *ir.Global) bool {
	if !g.IsDefinedFunction() || g.IsInterposable() || strings.Contains(g.Linkage, "available_externally") || g.ValueType.Variadic {
		return false
	}
	isUsual := g.CallConv == "" || g.CallConv == "ccc" || g.CallConv == "fastcc"
	return isUsual && !strings.Contains(m.Source[g.Body:g.BodyEnd], "musttail")
}
