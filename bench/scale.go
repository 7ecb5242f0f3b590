package main

// The scale command measures each synthetic workload at several scales. Growth is
// relative to the smallest scale; a linear program's is at most that of the size.

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
)

// series is one workload's measurements, by rising scale.
type series []measurement

func scaleCommand(flags *flag.FlagSet) action {
	var h harness
	h.declareFlags(flags)
	scaleList := flags.String("scales", "1,2,5,10", "the `scales` to measure, with commas between them")
	chartPath := flags.String("svg", "", "write a chart of time against size to this `file`")
	return func(ctx context.Context, operands []string) error {
		scales, err := parseScales(*scaleList)
		if err != nil {
			return err
		}
		if len(operands) == 0 {
			operands = growthCases()
		}
		names, err := selectWorkloads(operands, false)
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(names, isReal); i >= 0 {
			return usagef("%s has one size only: choose synthetic workloads", names[i])
		}
		var results []series
		err = h.withScratch(ctx, func() error {
			for _, name := range names {
				s, err := h.measureSeries(ctx, name, scales)
				if err != nil {
					return err
				}
				results = append(results, s)
			}
			return nil
		})
		if len(results) > 0 {
			printTable(os.Stdout, growthRows(results), h.markdown)
		}
		if err != nil || *chartPath == "" {
			return err
		}
		return os.WriteFile(*chartPath, drawChart(results), 0o666)
	}
}

func parseScales(list string) ([]float64, error) {
	var scales []float64
	for text := range strings.SplitSeq(list, ",") {
		scale, err := parseScale(text)
		if err != nil {
			return nil, usageError{err}
		}
		scales = append(scales, scale)
	}
	slices.Sort(scales)
	scales = slices.Compact(scales)
	if len(scales) < 2 {
		return nil, usagef("give at least two scales, as in -scales 1,10")
	}
	return scales, nil
}

func (h *harness) measureSeries(ctx context.Context, name string, scales []float64) (series, error) {
	var s series
	withOpt := !h.noOpt
	for _, scale := range scales {
		m, err := h.measure(ctx, name, scale, withOpt)
		if err != nil {
			return nil, err
		}
		s = append(s, m)
		withOpt = withOpt && !m.opt.timedOut // it would time out on larger inputs too
	}
	return s, nil
}

func growthRows(results []series) [][]string {
	rows := [][]string{{"workload", "scale", "input", "rs4gc wall", "CPU", "growth", "memory", "growth",
		"opt wall", "CPU", "growth", "memory", "growth"}}
	for _, s := range results {
		for _, m := range s {
			rows = append(rows, slices.Concat([]string{m.name, fmt.Sprint(m.scale), formatBytes(m.inputBytes)},
				growthCells(m.ours, s[0].ours), growthCells(m.opt, s[0].opt)))
		}
	}
	return rows
}

func growthCells(c, first cost) []string {
	if first.timedOut {
		first = cost{}
	}
	cells := []string{formatSeconds(c.wall), formatSeconds(c.cpu), formatRatio(ratio(c.cpu, first.cpu)),
		formatBytes(c.memory), formatRatio(ratio(c.memory, first.memory))}
	for i := range cells {
		cells[i] = bounded(cells[i], c.timedOut)
	}
	return cells
}
