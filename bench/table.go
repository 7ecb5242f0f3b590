package main

// Tables and the figures in them. A figure that was not measured prints as a dash.

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

const unmeasured = "-"

// printTable aligns rows, of which the first is the heading: names to the left,
// figures to the right.
func printTable(w io.Writer, rows [][]string, markdown bool) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for r, row := range rows {
		cells := []string{fmt.Sprintf("%-*s", widths[0], row[0])}
		for i := 1; i < len(row); i++ {
			cells = append(cells, fmt.Sprintf("%*s", widths[i], row[i]))
		}
		if !markdown {
			fmt.Fprintln(w, strings.Join(cells, "  "))
			continue
		}
		cells[0] = strings.ReplaceAll(cells[0], "|", `\|`)
		fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
		if r == 0 {
			fmt.Fprintf(w, "|---|%s\n", strings.Repeat("--:|", len(row)-1))
		}
	}
}

// figure prints about three significant digits, and a unit.
func figure(x float64, unit string) string {
	decimals := 0
	switch {
	case x == 0:
		return unmeasured
	case x < 9.995:
		decimals = 2
	case x < 99.95:
		decimals = 1
	}
	return strconv.FormatFloat(x, 'f', decimals, 64) + unit
}

func formatSeconds(s float64) string {
	if s < 1 {
		return figure(s*1e3, " ms")
	}
	return figure(s, " s")
}

func formatBytes(n float64) string {
	if n < 1e6 {
		return figure(n/1e3, " kB")
	}
	return figure(n/1e6, " MB")
}

func formatRatio(r float64) string { return figure(r, "x") }

func ratio(a, b float64) float64 {
	if b == 0 {
		return 0
	}
	return a / b
}

// bounded marks a figure that is only a lower bound.
func bounded(text string, timedOut bool) string {
	if timedOut && text != unmeasured {
		return ">" + text
	}
	return text
}
