package pipeline

import (
	"errors"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

func (w *worker) pollStage() stage {
	return func(*ssa.Func, *outcome) (bool, error) { return false, errors.New("not built yet") }
}

func (w *worker) stripRelocatesStage() stage {
	return func(*ssa.Func, *outcome) (bool, error) { return false, errors.New("not built yet") }
}
