package escape

import (
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// orderState is computed on first use. Exit dominates all returns.
type orderState struct {
	isKnown  bool
	timeline *safepoints.Timeline
	exit     ir.Block
}

func (b *builder) isCollection(call ir.Value) bool {
	return b.Epochs != nil && b.Epochs.Before(call) != b.Epochs.Of(call)
}

func (b *builder) followsCollection(v ir.Value) bool {
	return b.Epochs != nil && b.Epochs.Before(v) != 0
}

// timing places an instruction among the function's collections and returns. Only the analysis of slots asks what comes after it.
func (b *builder) timing(v ir.Value) (p path) {
	f, o := b.f, &b.order
	if b.followsCollection(v) {
		p |= afterCollection
	}
	if b.Scope == WholeModule {
		return p | uncertain
	}
	if !o.isKnown {
		*o = orderState{isKnown: true, timeline: safepoints.NewTimeline(f.Func, b.Found)}
		for _, block := range f.ReversePostorder() {
			if f.Op(f.Last(block)) != ir.OpRet {
				continue
			}
			if o.exit == 0 {
				o.exit = block
			}
			for !f.Dominators().Dominates(o.exit, block) {
				o.exit = f.Dominators().Parent(o.exit)
			}
		}
	}
	if o.timeline.CollectionFollows(v) {
		p |= beforeCollection
	}
	if o.exit != 0 && !f.Dominators().Dominates(f.BlockOf(v), o.exit) || f.Op(v) == ir.OpInvoke {
		p |= uncertain
	}
	return p
}
