package main

// The compare command. Ratios are opt's cost over ours, so higher is better.

import (
	"context"
	"flag"
	"math"
	"os"
)

func compareCommand(flags *flag.FlagSet) action {
	var h harness
	h.declareFlags(flags)
	scale := declareScale(flags)
	return func(ctx context.Context, operands []string) error {
		names, err := selectWorkloads(operands, true)
		if err != nil {
			return err
		}
		var results []measurement
		err = h.withScratch(ctx, func() error {
			for _, name := range names {
				m, err := h.measure(ctx, name, *scale, !h.noOpt)
				if err != nil {
					return err
				}
				results = append(results, m)
			}
			return nil
		})
		if len(results) > 0 { // A late failure does not lose what was measured.
			printTable(os.Stdout, comparisonRows(results), h.markdown)
		}
		return err
	}
}

func comparisonRows(results []measurement) [][]string {
	metrics := []struct {
		name   string
		of     func(cost) float64
		format func(float64) string
	}{
		{"wall", func(c cost) float64 { return c.wall }, formatSeconds},
		{"CPU", func(c cost) float64 { return c.cpu }, formatSeconds},
		{"memory", func(c cost) float64 { return c.memory }, formatBytes},
	}
	heading, mean := []string{"workload", "input", "copy output"}, []string{"geometric mean", "", ""}
	var rows [][]string
	for _, m := range results {
		rows = append(rows, []string{m.name, formatBytes(m.inputBytes), formatSeconds(m.copyOutput)})
	}
	for _, metric := range metrics {
		product, timedOut := 1.0, false // one missing ratio makes the mean missing too
		for i, m := range results {
			ours, opt := metric.of(m.ours), metric.of(m.opt)
			rows[i] = append(rows[i], metric.format(ours), bounded(metric.format(opt), m.opt.timedOut),
				bounded(formatRatio(ratio(opt, ours)), m.opt.timedOut))
			product *= math.Pow(ratio(opt, ours), 1/float64(len(results)))
			timedOut = timedOut || m.opt.timedOut
		}
		heading = append(heading, "rs4gc "+metric.name, "opt "+metric.name, "ratio")
		mean = append(mean, "", "", bounded(formatRatio(product), timedOut))
	}
	return append(append([][]string{heading}, rows...), mean)
}
