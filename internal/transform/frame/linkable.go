package frame

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

// This file serves package linked, which describes the roots itself.

// Linkable returns the array of slots whose offsets leave room for the header of a linked frame, or 0.
func (fr *Frame) Linkable() ir.Value {
	for _, a := range fr.areas {
		if a.header > 0 {
			return a.memory
		}
	}
	return 0
}

// RegionsAt appends the regions that are live at a site.
func (fr *Frame) RegionsAt(regions []gc.Region, site int) []gc.Region {
	for _, a := range fr.areas {
		if region, isLive := a.regionAt(site); isLive {
			regions = append(regions, region)
		}
	}
	for _, i := range fr.aliveAt(site) {
		regions = append(regions, fr.scoped[i].regions...)
	}
	return append(regions, fr.fixed.regions...)
}

// LifetimeStarts returns the markers that start the life of each object that has kept them.
func (fr *Frame) LifetimeStarts() map[ir.Value][]ir.Value {
	starts := map[ir.Value][]ir.Value{}
	for _, object := range fr.Objects {
		for _, marker := range object.markers {
			if object.isScoped && fr.f.IsLifetimeStart(marker) {
				starts[object.Memory] = append(starts[object.Memory], marker)
			}
		}
	}
	return starts
}
