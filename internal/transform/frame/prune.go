package frame

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/deadcode"
)

// Prune removes the base merges, made from firstAdded on, that only arguments would have kept alive. It returns how many.
func Prune(f *gc.Func, sites []ir.Value, pointerToBase *bases.PointerToBase, firstAdded ir.Value) (merges int) {
	sweep := deadcode.NewSweep(f.Func)
	var made []ir.Value
	for v := firstAdded; int(v) < f.NumValues(); v++ {
		if op := f.Op(v); op.IsInstruction() && !op.IsCall() && f.Attachment(v, "is_base_value") != "" {
			sweep.Optional.Add(v)
			made = append(made, v)
		}
	}
	if len(made) == 0 {
		return 0
	}
	for _, site := range sites {
		for i, v := range f.Args(site) {
			if pointerToBase.Of(v) != 0 && isShown(f.Func, site, i) {
				sweep.Need(pointerToBase.Of(v))
			}
		}
	}
	sweep.Mark(f.Args)
	merges = len(made) - len(slices.DeleteFunc(made, sweep.Optional.Has))
	sweep.Finish()
	return merges
}
