// Package relocate completes the form that LLVM gives to roots: each use of a pointer sees its latest gc.relocate.
package relocate

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// Repair makes every use of a pointer see its latest relocation or clone. With clobber, each
// variable is set to null just after each statepoint that does not relocate or clone it.
func Repair(f *ir.Func, inserted *statepoint.Inserted, clones *recompute.Clones, clobber bool) *ssarepair.Repair {
	repair := ssarepair.Start(f)
	for _, definitions := range [...][]ssarepair.Definition{inserted.Relocates, clones.Redefinitions} {
		for _, d := range definitions {
			repair.Redefine(d.Variable, d.Value)
		}
	}
	if clobber {
		clobberAll(f, inserted.Statepoints, repair)
	}
	repair.Run()
	return repair
}

func clobberAll(f *ir.Func, statepoints []ir.Value, repair *ssarepair.Repair) {
	for _, call := range statepoints {
		for point := range f.ResumePoints(call) {
			for v := range repair.Variables() {
				repair.Redefine(v, repair.CopyOf(f.Zero(f.Type(v)), point))
			}
		}
	}
}
