package cmdline

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/rs4gc/rs4gc/internal/pipeline"
)

func printStats(out io.Writer, reader pipeline.Reader, report *pipeline.Report) {
	stats := &report.Stats
	fmt.Fprintf(out, `reader: %s
functions: %d
functions with new statepoints: %d
statepoints: %d
relocates: %d
derived relocates: %d
largest live set: %d
base merges: %d
clones: %d
promoted stack slots: %d
split aggregates: %d
repaired addresses: %d
`, reader, report.Functions, stats.Functions, stats.Statepoints, stats.Relocates, stats.DerivedRelocates,
		stats.LargestLiveSet, stats.BaseMerges, stats.Clones, stats.PromotedSlots, stats.SplitAggregates, stats.RepairedAddresses)
	if stats.FrameSlots+stats.StackObjects > 0 {
		fmt.Fprintf(out, "frame slots: %d\nframe stores: %d\nframe loads: %d\nstack objects: %d\n", stats.FrameSlots, stats.FrameStores, stats.FrameLoads, stats.StackObjects)
	}
}

func printTimes(out io.Writer, passes []pipeline.Pass, times *pipeline.Times, loading, total time.Duration) {
	row := func(phase string, spent time.Duration) {
		fmt.Fprintf(out, "%10.3f ms  %s\n", spent.Seconds()*1000, phase)
	}
	fmt.Fprintln(out, "Time in each phase, summed over all workers:")
	row("read the file and its top level", loading)
	row("read function bodies", times.Read)
	row("verify input and output", times.Verify)
	for i, pass := range passes {
		if !slices.Contains(passes[:i], pass) {
			row(pass.String(), times.Passes[pass])
		}
	}
	row("print", times.Print)
	row("write", times.Write)
	row("total, by the clock", total)
}
