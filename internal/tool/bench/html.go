package bench

// The HTML page. It has no script and loads nothing. This file lays the figures
// out; page.html.tmpl draws them, and passes every user's name through "name".
// That is not left to html/template, which builds tables whenever rs4gc starts.

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/template"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

//go:embed page.html.tmpl
var pageTemplate string

type page struct {
	*Report
	Summary  string
	Baseline Variant
	// Best has the least weighted cost, and BestChange is empty if the baseline has as little.
	Best             Variant
	BestChange       string
	HasPlain, Pruned bool
	Bars             []barChart
	Lines            []lineChart
	Headline, Sweep  table
	Tables           []functionTable
	Glossary         []term
}

type term struct{ Name, Meaning string }

type barChart struct {
	Title  string
	Groups []barGroup
}

// A barGroup is one heuristic.
type barGroup struct {
	Name string
	Bars []bar
}

type bar struct {
	Variant Variant
	Text    string
	Percent float64
}

type table struct {
	Headings []string
	Rows     []row
}

type row struct {
	bar
	Label string
	Cells []cell
}

type cell struct {
	Text, Change string
	// Verdict is "better", "worse", or empty where a change is mostly noise.
	Verdict string
}

type functionTable struct {
	*Function
	Range string
	Table table
}

// WriteHTML writes one self-contained page.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"name": func(text string) string { return template.HTMLEscapeString(diag.Printable(text)) },
		"join": strings.Join,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	return t.Execute(w, r.page())
}

func (r *Report) page() *page {
	p := &page{Report: r, Summary: r.summary(), Baseline: r.Variants[0], Headline: r.table(r.Totals, r.headline(), Variant.String)}
	cost, best := costMetric(), 0
	for i, v := range r.Variants {
		p.HasPlain, p.Pruned = p.HasPlain || !v.Prune, p.Pruned || v.Prune
		if cost.of(&r.Totals[i]) < cost.of(&r.Totals[best]) {
			best = i
		}
	}
	p.Best, p.BestChange = r.Variants[best], FormatChange(cost.of(&r.Totals[best]), cost.of(&r.Totals[0]))
	sweep := r.sweep()
	p.Sweep = r.table(r.Totals, sweep, Variant.sweepLabel)
	charted := []metric{cost}
	for _, m := range r.metrics() {
		p.Glossary = append(p.Glossary, term{m.heading, m.meaning})
		if m.key != statepointsKey && m.key != costKey {
			charted = append(charted, m)
		}
	}
	for _, m := range charted {
		p.Bars = append(p.Bars, r.barChart(m))
		if sweep != nil && m.key != timeKey {
			p.Lines = append(p.Lines, r.lineChart(m, sweep))
		}
	}
	for _, f := range r.Functions {
		variants := r.telling(f)
		costs := values(cost, f.Results, variants)
		p.Tables = append(p.Tables, functionTable{f, cost.format(slices.Min(costs)) + " to " + cost.format(slices.Max(costs)), r.table(f.Results, variants, Variant.String)})
	}
	return p
}

func values(m metric, results []Result, variants []int) []float64 {
	list := make([]float64, len(variants))
	for i, variant := range variants {
		list[i] = m.of(&results[variant])
	}
	return list
}

// bars returns one bar for each of the variants, on a scale from 0 to the longest.
func (r *Report) bars(m metric, results []Result, variants []int) (bars []bar) {
	lengths := values(m, results, variants)
	longest := slices.Max(append(lengths, math.SmallestNonzeroFloat64))
	for i, length := range lengths {
		bars = append(bars, bar{r.Variants[variants[i]], m.format(length), 100 * length / longest})
	}
	return bars
}

func (r *Report) barChart(m metric) barChart {
	chart := barChart{Title: m.title()}
	for _, b := range r.bars(m, r.Totals, r.headline()) {
		name := Variant{Heuristic: b.Variant.Heuristic, Threshold: b.Variant.Threshold}.String()
		if n := len(chart.Groups); n == 0 || chart.Groups[n-1].Name != name {
			chart.Groups = append(chart.Groups, barGroup{Name: name})
		}
		group := &chart.Groups[len(chart.Groups)-1]
		group.Bars = append(group.Bars, b)
	}
	return chart
}

func (r *Report) table(results []Result, variants []int, label func(Variant) string) (t table) {
	for _, b := range r.bars(costMetric(), results, variants) {
		t.Rows = append(t.Rows, row{bar: b, Label: label(b.Variant)})
	}
	for _, m := range r.metrics() {
		t.Headings = append(t.Headings, m.heading)
		base := m.of(&results[0])
		for i, x := range values(m, results, variants) {
			c := cell{Text: m.format(x)}
			if m.key != timeKey {
				c.Change, c.Verdict = FormatChange(x, base), "worse"
				if x < base {
					c.Verdict = "better"
				}
			}
			t.Rows[i].Cells = append(t.Rows[i].Cells, c)
		}
	}
	return t
}

// The plot area of a line chart, within the view box that the template gives it.
const plotLeft, plotRight, plotTop, plotBottom = 40.0, 312.0, 10.0, 130.0

type lineChart struct {
	Title          string
	XTicks, YTicks []tick
	Lines          []line
}

type tick struct {
	At   float64
	Text string
}

type line struct {
	Prune  bool
	Points []point
}

type point struct {
	X, Y float64
	Text string
}

// lineChart spaces the thresholds evenly, and starts the other axis at 0, so that a small effect looks small.
func (r *Report) lineChart(m metric, sweep []int) lineChart {
	chart := lineChart{Title: m.title()}
	heights := values(m, r.Totals, sweep)
	step := roundStep(slices.Max(heights) / 4)
	steps := max(math.Ceil(slices.Max(heights)/step), 1)
	y := func(value float64) float64 { return plotBottom - (plotBottom-plotTop)*value/(steps*step) }
	for i := 0.0; i <= steps; i++ {
		chart.YTicks = append(chart.YTicks, tick{y(i * step), formatTick(i * step)})
	}
	var thresholds []int
	for _, variant := range sweep {
		thresholds = append(thresholds, r.Variants[variant].Threshold)
	}
	thresholds = slices.Compact(thresholds)
	x := func(i int) float64 { return plotLeft + (plotRight-plotLeft)*(float64(i)+0.5)/float64(len(thresholds)) }
	const mostLabels = 10
	for i := 0; i < len(thresholds); i += (len(thresholds) + mostLabels - 1) / mostLabels {
		chart.XTicks = append(chart.XTicks, tick{x(i), fmt.Sprint(thresholds[i])})
	}
	for _, prune := range []bool{false, true} {
		l := line{Prune: prune}
		for i, variant := range sweep {
			if v := r.Variants[variant]; v.Prune == prune {
				l.Points = append(l.Points, point{x(len(l.Points)), y(heights[i]), v.sweepLabel() + ": " + m.format(heights[i])})
			}
		}
		if l.Points != nil {
			chart.Lines = append(chart.Lines, l)
		}
	}
	return chart
}

// roundStep returns the least of 1, 2, 5, 10, 20 and so on that is at least x.
func roundStep(x float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, step := range [...]float64{power, 2 * power, 5 * power} {
			if step >= x {
				return step
			}
		}
	}
}

func formatTick(x float64) string {
	for _, unit := range [...]string{"", "k", "M", "G", "T"} {
		if x < 1000 {
			return fmt.Sprintf("%.4g%s", x, unit)
		}
		x /= 1000
	}
	return fmt.Sprintf("%.4gP", x)
}
