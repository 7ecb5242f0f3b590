package promote

import (
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
)

// describe tells a debugger the value that a cell has from just before an instruction on.
func (p *promoter) describe(s *slots.Slot, c slots.Cell, value, before ir.Value) {
	if p.declared != nil && before != 0 {
		p.declared.Assign(s, c, value, before)
	}
}

// describeJoins tells a debugger of the phis that the repair has made.
func (p *promoter) describeJoins() {
	if p.declared == nil {
		return
	}
	f, places := p.f, map[ir.Value]place{}
	for at, variable := range p.variables {
		places[variable] = at
	}
	for _, b := range f.Blocks() {
		top := f.InsertionPoint(b)
		for phi := range f.Phis(b) {
			if at, isCell := places[p.repair.VariableOf(phi)]; isCell {
				p.describe(at.slot, at.slot.CellsIn(at.offset, at.offset+1)[0], phi, top)
			}
		}
	}
}
