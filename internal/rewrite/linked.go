package rewrite

import (
	"github.com/rs4gc/rs4gc/internal/analysis/safepoints"
	"github.com/rs4gc/rs4gc/internal/analysis/wrappable"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/linked"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// linkedFrames has the slots of frames, and shows them by linking the frame into a chain. The sites stay plain calls.
type linkedFrames struct{ frames }

func (*linkedFrames) refusals(f *gc.Func, found *safepoints.Survey) []*diag.Diagnostic {
	return wrappable.OfPlainCalls(f, found)
}

func (r *linkedFrames) lower(f *gc.Func, found *safepoints.Survey, _ live, pointerToBase *bases.PointerToBase, _ ir.Value) error {
	placed, err := r.placeSlots(f, found, pointerToBase)
	if err != nil {
		return err
	}
	if err := linked.Lower(f, found, placed, r.options.Chain); err != nil {
		return err
	}
	calls := &statepoint.Inserted{Statepoints: found.Sites}
	r.finishCalls(calls)
	r.complete(f, found, calls)
	return nil
}
