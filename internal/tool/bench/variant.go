package bench

import (
	"slices"
	"strconv"

	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

// Swept is the one heuristic that has a threshold.
const Swept = "llvm"

// Frame stands where a heuristic would for frame roots, which use none. So does the name of linked frames.
const Frame = string(rewrite.FrameRoots)

// DefaultThresholds runs from recomputing nothing to recomputing the longest chain.
func DefaultThresholds() []int { return []int{0, 1, 3, remat.DefaultThreshold, 12, 24} }

// A Variant is one way to rewrite.
type Variant struct {
	Heuristic string
	// Threshold counts only for the swept heuristic.
	Threshold int
	Prune     bool
	// SweepOnly marks the thresholds other than the one that stands for the heuristic.
	SweepOnly bool
}

// Variants returns each heuristic with each setting of prune, and then the rest of
// the sweep. Repeats are dropped. There must be a threshold.
func Variants(heuristics []string, prune []bool, thresholds []int) []Variant {
	usual := thresholds[0]
	if slices.Contains(thresholds, remat.DefaultThreshold) {
		usual = remat.DefaultThreshold
	}
	var variants []Variant
	add := func(v Variant) {
		for _, v.Prune = range prune {
			if !slices.Contains(variants, v) {
				variants = append(variants, v)
			}
		}
	}
	for _, name := range heuristics {
		add(Variant{Heuristic: name, Threshold: usual})
	}
	for _, threshold := range slices.Sorted(slices.Values(thresholds)) {
		if threshold != usual && slices.Contains(heuristics, Swept) {
			add(Variant{Heuristic: Swept, Threshold: threshold, SweepOnly: true})
		}
	}
	return variants
}

// Flags returns the flags that make rs4gc opt rewrite in this way.
func (v Variant) Flags() []string {
	flags := []string{"--remat=" + v.Heuristic}
	if v.usesSlots() {
		flags[0] = "--roots=" + v.Heuristic
	}
	if v.hasOwnThreshold() {
		flags = append(flags, "--spp-rematerialization-threshold="+strconv.Itoa(v.Threshold))
	}
	if v.Prune {
		flags = append(flags, "--prune")
	}
	return flags
}

func (v Variant) usesSlots() bool {
	return v.Heuristic == Frame || v.Heuristic == string(rewrite.LinkedRoots)
}

func (v Variant) hasOwnThreshold() bool {
	return v.Heuristic == Swept && v.Threshold != remat.DefaultThreshold
}

// String leaves out LLVM's own threshold.
func (v Variant) String() string { return v.label(v.hasOwnThreshold()) }

func (v Variant) label(withThreshold bool) string {
	label := v.Heuristic
	if withThreshold {
		label += "(" + strconv.Itoa(v.Threshold) + ")"
	}
	if v.Prune {
		label += " --prune"
	}
	return label
}

// sweepLabel names a variant among others that differ in their threshold.
func (v Variant) sweepLabel() string { return v.label(true) }
