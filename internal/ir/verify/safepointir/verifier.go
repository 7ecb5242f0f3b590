// Package safepointir gives the verdicts of LLVM's verify<safepoint-ir>. It judges whole
// values, and knows no safepoints but statepoints. Its Timeline also serves finer checks.
//
// A value that comes from constants alone never goes stale. A getelementptr,
// bitcast or phi may take a stale operand, and is then stale from birth; a phi
// of stale and fresh values, and all that derives from it, is mixed. Two stale
// pointers may be compared unless one is mixed, and any pointer with null.
// Every other use of a stale value is illegal.
package safepointir

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A StaleUse is an operand that a safepoint may have moved.
type StaleUse struct{ User, Value, Safepoint ir.Value }

// sources says what a value may come from, beside null.
type sources uint8

const (
	fromConstant sources = 1 << iota
	fromVariable
)

type verdict struct {
	sources sources
	mixed   bool
	// staleSince is the safepoint to blame, if the value is stale from birth.
	staleSince ir.Value
}

// A Verifier finds what LLVM's verifier finds. The zero Verifier is ready, and serves for many functions in turn.
type Verifier struct {
	f        *ir.Func
	strategy *gc.Strategy
	timeline Timeline
	values   []verdict
	edges    dense.Groups[ir.Value, ir.Value]
	stack    []ir.Value
	phis     []ir.Value
	found    []StaleUse
}

// StaleUses returns the illegal uses in a valid function. The next call reuses the slice.
func (r *Verifier) StaleUses(f *ir.Func, strategy *gc.Strategy) []StaleUse {
	r.f, r.strategy, r.found = f, strategy, r.found[:0]
	r.timeline.Compute(f, func(call ir.Value) bool { return f.Intrinsic(call) == ir.GCStatepoint })
	r.values = dense.Zeroed(r.values, f.NumValues())
	r.findSources()
	r.findStaleFromBirth()
	r.findMixed()
	for v, now := range r.timeline.Instrs() {
		if r.defersUse(v) || f.Op(v) == ir.OpDebugRecord || f.Op(v) == ir.OpICmp && r.mayCompare(f.Arg(v, 0), f.Arg(v, 1), now) {
			continue
		}
		for _, operand := range f.Args(v) {
			if safepoint := r.staleSince(operand, now); safepoint != 0 {
				r.found = append(r.found, StaleUse{v, operand, safepoint})
			}
		}
	}
	slices.SortStableFunc(r.found, func(x, y StaleUse) int { return cmp.Compare(f.Pos(x.User), f.Pos(y.User)) })
	return r.found
}

func (r *Verifier) findSources() {
	f := r.f
	r.edges.Reset()
	for v := ir.Value(1); int(v) < f.NumValues(); v++ {
		if len(f.Type(v).PointerSpaces()) == 0 {
			continue
		}
		var operands []ir.Value
		switch op := f.Op(v); {
		case op == ir.OpIntToPtr, op.IsConstant() && f.IsZero(v):
		case op.IsConstant():
			r.values[v].sources = fromConstant
		case op == ir.OpGEP, op == ir.OpBitCast, op == ir.OpAddrSpaceCast, op == ir.OpFreeze:
			operands = f.Args(v)[:1]
		case op == ir.OpPhi:
			operands = f.Args(v)
		case op == ir.OpSelect:
			operands = f.Args(v)[1:]
		case f.Intrinsic(v) == ir.GCRelocate && f.BlockOf(v) != 0:
			_, derived := f.Relocated(v)
			r.edges.Add(derived, v)
		default:
			r.values[v].sources = fromVariable
		}
		for _, operand := range operands {
			r.edges.Add(operand, v)
		}
		if r.values[v].sources != 0 {
			r.stack = append(r.stack, v)
		}
	}
	r.edges.Finish(f.NumValues())
	dense.Flood(&r.stack, &r.edges, func(from, to ir.Value) bool {
		news := r.values[from].sources &^ r.values[to].sources
		r.values[to].sources |= news
		return news != 0
	})
}

func (r *Verifier) moves(v ir.Value) bool {
	return r.values[v].sources&fromVariable != 0 && r.strategy.Holds(r.f.Type(v))
}

// staleSince returns a safepoint that has made v stale, or 0.
func (r *Verifier) staleSince(v ir.Value, now Cutoff) ir.Value {
	if r.timeline.Positions[v] < now.Before && r.moves(v) {
		return now.Safepoint
	}
	return r.values[v].staleSince
}

// defersUse reports whether v hands a stale operand on, so that only the uses of v count.
func (r *Verifier) defersUse(v ir.Value) bool {
	op := r.f.Op(v)
	return op == ir.OpPhi || op == ir.OpGEP || op == ir.OpBitCast
}

// findStaleFromBirth leaves in edges the uses that are deferred.
func (r *Verifier) findStaleFromBirth() {
	f, t := r.f, &r.timeline
	r.edges.Reset()
	r.phis = r.phis[:0]
	take := func(v, operand ir.Value, now Cutoff) {
		r.edges.Add(operand, v)
		if safepoint := r.staleSince(operand, now); safepoint != 0 && r.values[v].staleSince == 0 {
			r.values[v].staleSince = safepoint
			r.stack = append(r.stack, v)
		}
	}
	for v, now := range t.Instrs() {
		switch {
		case !r.defersUse(v) || !r.moves(v):
		case f.Op(v) != ir.OpPhi:
			take(v, f.Arg(v, 0), now)
		default:
			r.phis = append(r.phis, v)
			for i, pred := range f.Targets(v) {
				if t.IsLiveEdge(pred, f.BlockOf(v)) {
					take(v, f.Arg(v, i), t.Exit(pred))
				}
			}
		}
	}
	r.edges.Finish(f.NumValues())
	dense.Flood(&r.stack, &r.edges, func(from, to ir.Value) bool {
		if r.values[to].staleSince != 0 {
			return false
		}
		r.values[to].staleSince = r.values[from].staleSince
		return true
	})
}

func (r *Verifier) findMixed() {
	f, t := r.f, &r.timeline
	for _, phi := range r.phis {
		if r.values[phi].staleSince == 0 {
			continue
		}
		for i, pred := range f.Targets(phi) {
			if in := f.Arg(phi, i); t.IsLiveEdge(pred, f.BlockOf(phi)) && r.moves(in) && r.staleSince(in, t.Exit(pred)) == 0 {
				r.values[phi].mixed = true
				r.stack = append(r.stack, phi)
				break
			}
		}
	}
	dense.Flood(&r.stack, &r.edges, func(_, to ir.Value) bool {
		changed := !r.values[to].mixed
		r.values[to].mixed = true
		return changed
	})
}

func (r *Verifier) mayCompare(x, y ir.Value, now Cutoff) bool {
	tolerates := func(v, other ir.Value) bool {
		own, others := r.values[v], r.values[other].sources
		fresh := r.f.Op(v).IsLocal() && r.timeline.Positions[v] >= now.Before && own.staleSince == 0
		// A constant other than null may be an address that means something to the runtime.
		return !fresh && own.sources != fromConstant && (!own.mixed || others == 0)
	}
	return tolerates(x, y) && tolerates(y, x)
}
