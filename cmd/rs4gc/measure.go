package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
)

func printStats(reader pipeline.Reader, report *pipeline.Report) {
	stats := &report.Stats
	fmt.Fprintf(os.Stderr, `reader: %s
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
`, reader, report.Functions, stats.Functions, stats.Statepoints, stats.Relocates, stats.DerivedRelocates,
		stats.LargestLiveSet, stats.BaseMerges, stats.Clones, stats.PromotedSlots, stats.SplitAggregates)
}

func printTimes(passes []pipeline.Pass, times *pipeline.Times, loading, total time.Duration) {
	row := func(phase string, spent time.Duration) {
		fmt.Fprintf(os.Stderr, "%10.3f ms  %s\n", spent.Seconds()*1000, phase)
	}
	fmt.Fprintln(os.Stderr, "Time in each phase, summed over all workers:")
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

// profiles has the files for Go's profiler.
type profiles struct{ cpu, memory string }

func (p *profiles) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "cpuprofile", TakesFile: true, Usage: "write a CPU profile to `FILE`", Destination: &p.cpu},
		&cli.StringFlag{Name: "memprofile", TakesFile: true, Usage: "write a profile of allocations to `FILE`", Destination: &p.memory},
	}
}

// around runs work under the profilers that were asked for.
func (p *profiles) around(work func() error) (err error) {
	if p.cpu != "" {
		file, createErr := os.Create(p.cpu)
		if createErr != nil {
			return createErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if err := work(); err != nil || p.memory == "" {
		return err
	}
	file, err := os.Create(p.memory)
	if err != nil {
		return err
	}
	runtime.GC() // the profile counts only up to the last collection
	return errors.Join(pprof.Lookup("allocs").WriteTo(file, 0), file.Close())
}
