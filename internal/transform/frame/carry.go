package frame

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// Where epochs meet, a pointer can be loaded after the join, or be carried through it by a phi
// and loaded on the edges that come from a collection. The second wins where those are cold,
// as with a poll in a loop.

const (
	// sizeCost is what an instruction costs for being there, in runs for each call of its function.
	sizeCost = 0.25
	// mostEdges bounds the search behind one join.
	mostEdges = 64
)

type carrier struct {
	isCarried, isTried, isWanted dense.Set[safepoints.Epoch]
	carried, tried               []safepoints.Epoch
	// phis has the phi of each carried join.
	phis  dense.Table[safepoints.Epoch, ir.Value]
	needs []need
}

func (fr *Frame) cost(b ir.Block) float64 { return fr.frequencies.Of(b) + sizeCost }

func (n need) isLoaded() bool { return n.kind == asOperand || n.kind == asBase }

func byEraAndOrder(a, b need) int { return cmp.Or(int(a.epoch-b.epoch), int(a.order-b.order)) }

// eachEpoch yields the runs of sorted needs that are of one epoch.
func eachEpoch(needs []need) iter.Seq[[]need] {
	return func(yield func([]need) bool) {
		for start, end := 0, 1; end <= len(needs); end++ {
			if end < len(needs) && needs[end].epoch == needs[start].epoch {
				continue
			}
			if !yield(needs[start:end]) {
				return
			}
			start = end
		}
	}
}

// carry makes the phis, and returns the needs with their inputs added, sorted.
func (fr *Frame) carry(v ir.Value, needs []need) []need {
	f, c := fr.f, &fr.carrier
	slices.SortStableFunc(needs, byEraAndOrder)
	c.carried = c.carried[:0]
	c.isCarried.Reset(fr.epochs.Len())
	c.isWanted.Reset(fr.epochs.Len())
	for _, n := range needs {
		if n.isLoaded() {
			c.isWanted.Add(n.epoch)
		}
	}
	for run := range eachEpoch(needs) {
		if epoch := run[0].epoch; fr.epochs.Join(epoch) != 0 && c.isWanted.Has(epoch) && !c.isCarried.Has(epoch) {
			fr.tryCarrying(v, epoch, fr.planLoads(run))
		}
	}
	if len(c.carried) == 0 {
		return needs
	}
	c.needs = append(c.needs[:0], needs...)
	for _, epoch := range c.carried {
		b := fr.epochs.Join(epoch)
		preds := f.Preds(b)
		phi := f.NewValue(ir.OpPhi, f.Type(v), slices.Repeat([]ir.Value{v}, len(preds))...)
		f.SetTargets(phi, preds...)
		f.SetPos(phi, f.Pos(v))
		f.NameAfter(phi, v, ".carried", "")
		f.Prepend(phi, b)
		c.phis.Set(epoch, phi)
		fr.Copies = append(fr.Copies, ssarepair.Definition{Variable: v, Value: phi})
		for i, pred := range preds {
			if fr.epochs.Closing(pred) != fr.epochs.Of(v) {
				c.needs = append(c.needs, fr.needAtEnd(pred, ir.Use{User: phi, Index: int32(i)}))
			}
		}
	}
	slices.SortStableFunc(c.needs, byEraAndOrder)
	return c.needs
}

// tryCarrying carries v through a join, and the joins close behind it, if the loads on their edges cost less than budget.
func (fr *Frame) tryCarrying(v ir.Value, join safepoints.Epoch, budget float64) {
	f, c := fr.f, &fr.carrier
	c.tried = append(c.tried[:0], join)
	c.isTried.Fill(fr.epochs.Len(), c.tried)
	edges, hot := 0, fr.frequencies.Of(fr.epochs.Join(join))/4
	for i := 0; i < len(c.tried); i++ {
		for _, pred := range f.Preds(fr.epochs.Join(c.tried[i])) {
			from, last := fr.epochs.Closing(pred), f.Last(pred)
			edges++
			switch {
			case edges > mostEdges || !f.CanPrecede(last) || fr.epochs.Before(last) != from:
				return
			case from == fr.epochs.Of(v) || c.isCarried.Has(from) || c.isTried.Has(from):
			case fr.epochs.Join(from) != 0 && fr.frequencies.Of(pred) > hot:
				c.isTried.Add(from)
				c.tried = append(c.tried, from)
			default:
				budget -= fr.cost(fr.coldestAtEnd(pred))
			}
			if budget <= 0 {
				return
			}
		}
	}
	for _, epoch := range c.tried {
		c.isCarried.Add(epoch)
	}
	c.carried = append(c.carried, c.tried...)
}
