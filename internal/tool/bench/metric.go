package bench

// The figures that every format shows, and how they are written for people.

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

type metric struct {
	// key names the CSV column and the JSON field. It never changes.
	key     string
	heading string
	meaning string
	// of returns NaN for a figure that was not measured.
	of     func(*Result) float64
	format func(float64) string
}

// title is the heading in full.
func (m metric) title() string {
	return strings.ReplaceAll(strings.Replace(m.key, timeKey, "time", 1), "_", " ")
}

const (
	statepointsKey = "statepoints"
	costKey        = "weighted_cost"
	timeKey        = "seconds"
)

func countMetrics() []metric {
	return []metric{
		{statepointsKey, "statepoints", "Calls that became statepoints.", func(r *Result) float64 { return float64(r.Stats.Statepoints) }, formatCount},
		{"relocates", "relocates", "Calls of gc.relocate that the rewrite added.", func(r *Result) float64 { return float64(r.Stats.Relocates) }, formatCount},
		{"derived_relocates", "derived", "Relocates of a pointer that is not its own base.", func(r *Result) float64 { return float64(r.Stats.DerivedRelocates) }, formatCount},
		{"clones", "clones", "Instructions added to recompute pointers.", func(r *Result) float64 { return float64(r.Stats.Clones) }, formatCount},
		{"largest_live_set", "largest set", "The most pointers that one statepoint keeps live.", func(r *Result) float64 { return float64(r.Stats.LargestLiveSet) }, formatCount},
		costMetric(),
		{timeKey, "time", "The rewrite alone, without reading or printing, summed over workers. It varies with the machine's load.", func(r *Result) float64 { return r.Time.Seconds() }, formatSeconds},
	}
}

func costMetric() metric {
	return metric{costKey, "weighted cost", "Relocates, frame accesses and clones, each priced by the cost model and by how often its block runs in one call.",
		func(r *Result) float64 { return r.Stats.WeightedCost }, formatCost}
}

func sizeMetrics() []metric {
	size := func(key, heading, meaning string, of func(*Sizes) uint64) metric {
		return metric{key, heading, meaning, func(r *Result) float64 {
			if r.Sizes == nil {
				return math.NaN()
			}
			return float64(of(r.Sizes))
		}, formatCount}
	}
	return []metric{
		size("frame_bytes", "frames", "Bytes in stack frames, one for each function, from llc.", func(s *Sizes) uint64 { return s.Frame }),
		size("stack_map_bytes", "stack map", "Bytes of stack map, from llc.", func(s *Sizes) uint64 { return s.StackMap }),
		size("code_bytes", "code", "Bytes of machine code, from llc.", func(s *Sizes) uint64 { return s.Code }),
	}
}

func frameMetrics() []metric {
	return []metric{
		{"frame_stores", "stores", "Stores of a pointer into the frame, with frame roots.", func(r *Result) float64 { return float64(r.Stats.FrameStores) }, formatCount},
		{"frame_loads", "loads", "Loads of a pointer from the frame, with frame roots.", func(r *Result) float64 { return float64(r.Stats.FrameLoads) }, formatCount},
	}
}

// allMetrics is in the order of the CSV's columns, so new ones go last.
func allMetrics() []metric { return slices.Concat(countMetrics(), sizeMetrics(), frameMetrics()) }

// metrics returns those that were measured.
func (r *Report) metrics() []metric {
	measured := countMetrics()
	if r.Totals[0].Sizes != nil {
		measured = append(measured, sizeMetrics()...)
	}
	if slices.ContainsFunc(r.Variants, Variant.usesSlots) {
		measured = append(measured, frameMetrics()...)
	}
	return measured
}

func formatCount(x float64) string {
	if math.IsNaN(x) {
		return "-"
	}
	digits := strconv.FormatFloat(x, 'f', 0, 64)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

func formatCost(x float64) string {
	switch {
	case x >= 1e12:
		return strconv.FormatFloat(x, 'e', 4, 64)
	case x < 999.95:
		return strconv.FormatFloat(x, 'f', 1, 64)
	}
	return formatCount(x)
}

func formatSeconds(s float64) string {
	switch {
	case s < 0.01:
		return fmt.Sprintf("%.2f ms", s*1000)
	case s < 1:
		return fmt.Sprintf("%.0f ms", s*1000)
	}
	return fmt.Sprintf("%.2f s", s)
}

// FormatChange writes x relative to base, or nothing if they are equal or cannot be compared.
func FormatChange(x, base float64) string {
	switch ratio := x / base; {
	case x == base || math.IsNaN(ratio) || base == 0:
		return ""
	case ratio >= 10:
		return fmt.Sprintf("%.0fx", ratio)
	case math.Abs(ratio-1) < 0.0005:
		return "~0%"
	default:
		return fmt.Sprintf("%+.1f%%", 100*(ratio-1))
	}
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return formatCount(float64(n)) + " " + noun
}

// summary says in one line what was measured.
func (r *Report) summary() string {
	text := fmt.Sprintf("%s, %s with statepoints, %s where the variants differ",
		plural(len(r.Files), "file"), plural(r.Totals[0].Stats.Functions, "function"), formatCount(float64(r.Differing)))
	if len(r.Failed) > 0 {
		text += "; " + plural(len(r.Failed), "file") + " left out"
	}
	return text
}
