package pipeline

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// An originFinder gives diagnostics their places in the program that the IR was compiled from.
// It reads the function again, since a pass may have deleted the instruction or given up on the function.
type originFinder struct {
	input     *Input
	functions []*ir.Global
	bodies    BodyReader
	debug     ir.DebugInfo
	f         ir.Func
	byPos     map[diag.Pos]ir.Value // in f
}

func (o *originFinder) addTo(d *diag.Diagnostic) {
	d.Origin = o.at(d.Pos)
	for i := range d.Notes {
		d.Notes[i].Origin = o.at(d.Notes[i].Pos)
	}
}

// functionAt returns the index of the first function that does not end before pos.
func functionAt(functions []*ir.Global, pos diag.Pos) int {
	i, _ := slices.BinarySearchFunc(functions, pos, func(g *ir.Global, pos diag.Pos) int { return int(g.BodyEnd - pos) })
	return i
}

func (o *originFinder) at(pos diag.Pos) diag.Origin {
	i := functionAt(o.functions, pos)
	if i == len(o.functions) {
		return diag.Origin{}
	}
	if o.f.Global != o.functions[i] {
		o.read(o.functions[i])
	}
	if v := o.byPos[pos]; v != 0 {
		if origins := o.debug.Origins(&o.f, v); origins != nil {
			return origins[0]
		}
	}
	return diag.Origin{}
}

func (o *originFinder) read(g *ir.Global) {
	m := o.input.Module
	o.f.Reset(m, g)
	o.byPos = map[diag.Pos]ir.Value{}
	if !strings.Contains(m.Source[g.Body:g.BodyEnd], "!dbg") {
		return
	}
	if o.bodies == nil {
		o.bodies = o.input.NewBodyReader()
	}
	if err := o.bodies.Read(g, &o.f); err != nil {
		return // that is the diagnostic
	}
	for v := range o.f.AllInstrs() {
		o.byPos[o.f.Pos(v)] = v
	}
}
