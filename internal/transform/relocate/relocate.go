// Package relocate completes the form that LLVM gives to roots: each use of a pointer sees its latest gc.relocate.
package relocate

import (
	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/transform/bases"
	"github.com/rs4gc/rs4gc/internal/transform/recompute"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
	"github.com/rs4gc/rs4gc/internal/transform/statepoint"
)

// Roots lists every live pointer in "gc-live". It implements statepoint.Roots.
type Roots struct {
	Live  liveness.Sets
	Bases *bases.PointerToBase
}

// Listed implements statepoint.Roots.
func (r Roots) Listed(site int) []ir.Value { return r.Live[site] }

// BaseOf implements statepoint.Roots.
func (r Roots) BaseOf(_ int, v ir.Value) ir.Value { return r.Bases.Of(v) }

// AppendRegions implements statepoint.Roots.
func (Roots) AppendRegions(record []ir.Value, _ int) (_ []ir.Value, regions int) { return record, 0 }

// Version implements statepoint.Roots.
func (Roots) Version() gc.RecordVersion { return gc.PlainRegions }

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
	for _, step := range clones.Replaced {
		f.Discard(step)
	}
	f.ApplyReplacements()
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
