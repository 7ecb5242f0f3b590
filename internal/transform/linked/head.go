package linked

import (
	"cmp"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A head gives the address of the chain's head.
type head struct {
	f     *ir.Func
	chain gc.Chain
	// symbol is the variable or the function, once it is needed.
	symbol *ir.Global
	module *ir.Module
	isX86  bool
	// funclets has, by block, the pad that a call there must name.
	funclets dense.Table[ir.Block, ir.Value]
}

func (h *head) start(f *ir.Func, chain gc.Chain) {
	if h.module != f.Module || h.chain != chain {
		arch := facts.ParseTarget(f.Module.Triple).Arch()
		h.symbol, h.isX86 = nil, arch == facts.X86_64 || arch == facts.X86
	}
	h.f, h.module, h.chain = f, f.Module, chain
}

// ModelFor returns how a module reaches the head, given what was asked for, which may be nothing.
func ModelFor(m *ir.Module, chain gc.Chain) gc.Chain {
	// Android's loader refuses initial-exec in a library that is opened late, and WebAssembly has no such model.
	if chain == "" && strings.Contains(m.Triple, "-android") {
		return gc.GeneralDynamic
	}
	chain = cmp.Or(chain, gc.InitialExec)
	if chain == gc.InitialExec && facts.ParseTarget(m.Triple).Arch() == facts.Wasm {
		return gc.GeneralDynamic
	}
	return chain
}

func declareHead(m *ir.Module, chain gc.Chain) *ir.Global {
	switch model := ModelFor(m, chain); model {
	case gc.ChainByCall:
		return m.Declare(gc.HeadAddress, m.Types.Function(ir.Ptr, false))
	case gc.GlobalChain:
		return m.DeclareVariable(gc.GlobalHead, ir.Ptr, "external global ptr")
	case gc.GeneralDynamic:
		return m.DeclareVariable(gc.ThreadHead, ir.Ptr, "external thread_local global ptr")
	default:
		return m.DeclareVariable(gc.ThreadHead, ir.Ptr, "external thread_local("+strings.ReplaceAll(string(model), "-", "")+") global ptr")
	}
}

// address is asked for at each use, since a fiber may change its thread in any call.
func (h *head) address(before ir.Value) ir.Value {
	f := h.f
	if h.symbol == nil {
		h.symbol = declareHead(f.Module, h.chain)
	}
	if h.chain != gc.ChainByCall {
		return f.Address(h.symbol)
	}
	details := ir.Call{Signature: f.Module.Types.Function(ir.Ptr, false), Prototype: leafPrototype(f.Module)}
	args := []ir.Value{f.Address(h.symbol)}
	if pad := h.funclets.Get(f.BlockOf(before)); pad != 0 {
		details.Bundles, args = []ir.Bundle{{Tag: "funclet", Len: 1}}, []ir.Value{pad, args[0]}
	}
	call := f.Emit(before, ir.OpCall, ir.Ptr, args...)
	f.SetCall(call, f.StoreCall(&details))
	return call
}

func leafPrototype(m *ir.Module) ir.Prototype {
	return ir.Prototype{FnAttrs: m.Attrs.Of("nounwind", `"gc-leaf-function"`)}
}

// findFunclets must follow the last change to the graph.
func (h *head) findFunclets() {
	f := h.f
	if h.chain != gc.ChainByCall {
		return
	}
	h.funclets.Reset(f.NumBlocks())
	for _, b := range f.ReversePostorder() {
		if pad := f.FirstNonPhi(b); f.Op(pad) == ir.OpCatchPad || f.Op(pad) == ir.OpCleanupPad {
			h.funclets.Set(b, pad)
		}
		within := h.funclets.Get(b)
		if last := f.Last(b); f.Op(last) == ir.OpCatchRet {
			within = f.Arg(f.Arg(f.Arg(last, 0), 0), 0) // the parent of its pad's catchswitch
		}
		for _, succ := range f.Succs(b) {
			if f.Op(within).IsPad() {
				h.funclets.Set(succ, within)
			}
		}
	}
}
