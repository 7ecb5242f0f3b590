package frame

import (
	"math/bits"
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
	"github.com/rs4gc/rs4gc/internal/transform/ssarepair"
)

// Words returns the number of slots.
func (fr *Frame) Words() (words int) {
	for _, a := range fr.areas {
		words += a.words
	}
	return words
}

// LargestLiveSet returns the most slots that are live at one site.
func (fr *Frame) LargestLiveSet() (largest int) {
	for site := range fr.Sites {
		live := 0
		for _, a := range fr.areas {
			for _, mask := range a.liveMasks(site) {
				live += bits.OnesCount64(mask)
			}
		}
		largest = max(largest, live)
	}
	return largest
}

// WeightedCost charges for the clones, and half a relocate for each store and load, by how often they run.
func (fr *Frame) WeightedCost(clones []ssarepair.Definition, costs remat.Costs) (total float64) {
	f := fr.f
	fr.frequencies.Compute(f.Func)
	for _, v := range slices.Concat(fr.Stores, fr.Loads) {
		total += float64(costs.Relocate) / 2 * fr.frequencies.Of(f.BlockOf(v))
	}
	for _, clone := range clones {
		if f.Op(clone.Value) != ir.OpInvalid {
			total += float64(costs.Of(f.Func, clone.Value)) * fr.frequencies.Of(f.BlockOf(clone.Value))
		}
	}
	return total
}
