package hazards

import (
	"fmt"
	"iter"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/addresses"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file finds the pointers that one function hands over and another shows the collector as bases, though they are none.

// A port is a parameter of a function, or its result.
type port struct {
	function *ir.Global
	index    int
}

const resultPort = -1

type handover struct {
	port
	pos     diag.Pos
	value   string
	isStack bool
}

// A relay hands on what came through one port without showing it to the collector.
type relay struct{ from, to port }

// NoteHandovers finds the interior pointers and stack addresses that f passes to managed functions, or returns.
// Those in interiors are made from integers.
func (s *Summary) NoteHandovers(f *gc.Func, leaves *gc.Leaves, interiors []addresses.LostBase) {
	traits := provenance.Of(f)
	fromInteger := map[ir.Value]bool{}
	for _, interior := range interiors {
		fromInteger[interior.Pointer] = true
	}
	// A safepoint shows the collector its arguments, so what goes wrong there is found in the caller.
	note := func(at, v ir.Value, to port, isShown bool) {
		op := f.Op(v)
		if !f.HoldsGCPointer(v) || !op.IsLocal() || op == ir.OpLoad {
			return
		}
		if !isShown {
			s.bases.noteRelays(f.Func, v, to)
		}
		if op == ir.OpParam {
			return
		}
		isInterior := traits.May(v, provenance.Interior) && traits.May(v, provenance.Movable) || !isShown && fromInteger[v]
		if isInterior || traits.May(v, provenance.Stack) {
			s.bases.handovers = append(s.bases.handovers, handover{to, f.Pos(at), f.Describe(v), !isInterior})
		}
	}
	for v := range f.AllInstrs() {
		switch op := f.Op(v); {
		case op == ir.OpRet && len(f.Args(v)) > 0:
			note(v, f.Arg(v, 0), port{f.Global, resultPort}, false)
		case op.IsCall():
			if callee := gc.FunctionAt(f.Func, f.Callee(v)); callee != nil && callee.GC != "" && callee.IsDefinedFunction() {
				isSite := leaves.Reason(f.Func, v) == gc.NotLeaf
				for i, arg := range f.CallArgs(v) {
					note(v, arg, port{callee, i}, isSite)
				}
			}
		}
	}
}

func (t *traffic) noteRelays(f *ir.Func, pointer ir.Value, to port) {
	for origin := range originsOf(f, pointer) {
		if from := portOf(f, origin); from.function != nil {
			t.relays = append(t.relays, relay{from, to})
		}
	}
}

// originsOf yields the nearest values from which a pointer may derive.
func originsOf(f *ir.Func, pointer ir.Value) iter.Seq[ir.Value] {
	return func(yield func(ir.Value) bool) {
		const reach = 16 // keeps the search linear
		var room [reach]ir.Value
		seen := append(room[:0], pointer)
		for i := 0; i < len(seen); i++ {
			kind, sources := provenance.FlowOf(f, seen[i])
			if kind == provenance.Origin {
				if wantsMore := yield(seen[i]); !wantsMore {
					return
				}
			}
			if f.Intrinsic(seen[i]) == ir.GCPointerBase {
				continue
			}
			for _, source := range sources[:min(len(sources), reach)] {
				if len(seen) < reach && len(f.Type(source).PointerSpaces()) > 0 && !slices.Contains(seen, source) {
					seen = append(seen, source)
				}
			}
		}
	}
}

// portOf returns the parameter, or the result of a function of the module, that v is, or else the zero port.
func portOf(f *ir.Func, v ir.Value) port {
	if f.Op(v) == ir.OpParam {
		return port{f.Global, slices.Index(f.Params, v)}
	}
	if f.Op(v).IsCall() {
		if callee := gc.FunctionAt(f, f.Callee(v)); callee != nil && callee.IsDefinedFunction() {
			return port{callee, resultPort}
		}
	}
	return port{}
}

// NoteBases takes the values at which the search for the bases of live pointers ended.
func (s *Summary) NoteBases(f *ir.Func, origins []ir.Value) {
	for _, v := range origins {
		if f.Op(v) == ir.OpExtractValue {
			v = f.Arg(v, 0)
		}
		if p := portOf(f, v); p.function != nil {
			s.bases.taken = append(s.bases.taken, p)
		}
	}
}

// A traffic is how one kind of thing passes through a function's ports.
type traffic struct {
	// handovers are the unfit ones that it passes or returns.
	handovers []handover
	relays    []relay
	// taken are the ports at which it counts on getting fit ones.
	taken []port
}

// findTakers returns, for each port, a function that counts on what comes through it.
func findTakers(summaries []*Summary, of func(*Summary) *traffic) map[port]*ir.Global {
	takers, sources := map[port]*ir.Global{}, map[port][]port{}
	var stack []port
	take := func(p port, taker *ir.Global) {
		if takers[p] == nil {
			takers[p], stack = taker, append(stack, p)
		}
	}
	for _, s := range summaries {
		for _, p := range of(s).taken {
			take(p, s.function)
		}
		for _, r := range of(s).relays {
			sources[r.to] = append(sources[r.to], r.from)
		}
	}
	for len(stack) > 0 {
		p := dense.Pop(&stack)
		for _, from := range sources[p] {
			take(from, takers[p])
		}
	}
	return takers
}

// ofTraffic warns once for each port that is given something unfit, and counted on.
func ofTraffic(summaries []*Summary, of func(*Summary) *traffic, name diag.Name, describe func(h handover, taker *ir.Global) string) (warnings []*diag.Diagnostic) {
	if !slices.ContainsFunc(summaries, func(s *Summary) bool { return len(of(s).handovers) > 0 }) {
		return nil
	}
	takers := findTakers(summaries, of)
	for _, s := range summaries {
		for _, h := range of(s).handovers {
			taker := takers[h.port]
			if taker == nil {
				continue
			}
			delete(takers, h.port)
			warning := diag.Warningf(h.pos, "in function %s: %s", s.function.Ref, describe(h, taker))
			warning.Name = name
			warnings = append(warnings, warning.Notef(taker.Pos, "%s is defined here", taker.Ref))
		}
	}
	return warnings
}

// ofHandovers warns of the parameters and results that are given no base and taken for one.
func ofHandovers(summaries []*Summary) []*diag.Diagnostic {
	return ofTraffic(summaries, func(s *Summary) *traffic { return &s.bases }, diag.InteriorHandover, func(h handover, taker *ir.Global) string {
		what, how, advice := "an interior pointer", "passed", "hand over its base and an offset"
		if h.isStack {
			what, advice = "the address of a stack slot", "hand it over as a native pointer"
		}
		if h.index == resultPort {
			how = "returned"
		}
		return fmt.Sprintf("%s may be %s, and is %s to %s, which shows it to the collector as the start of an object; %s", h.value, what, how, taker.Ref, advice)
	})
}
