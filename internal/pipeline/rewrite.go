package pipeline

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

func (w *worker) rewriteStage() stage {
	return func(*ssa.Func, *outcome) (bool, error) { return false, errors.New("not built yet") }
}

func (r *run) printedPrototype(g *ssa.Global) ssa.Prototype { return g.Prototype }
