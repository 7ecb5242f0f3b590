package main

// A self-contained SVG of wall time against input size, one panel a workload.
// Both axes are logarithmic, so a slope is an exponent. All panels have the same
// time axis and the same width for a factor of ten in size, so slopes compare.

import (
	"bytes"
	"fmt"
	"html"
	"math"
)

const (
	chartColumns          = 4
	plotWidth, plotHeight = 170, 150
	panelWidth            = plotWidth + 60
	panelHeight           = plotHeight + 62
	leftMargin, topMargin = 62, 100

	oursColor, optColor = "#1f6fc4", "#d9600f"
	inkColor, gridColor = "#444444", "#e2e2e2"
)

// logAxis maps the powers of ten from low to high onto length pixels.
type logAxis struct{ low, high, length float64 }

func (a logAxis) at(value float64) float64 {
	return (math.Log10(value) - a.low) / (a.high - a.low) * a.length
}

type chart struct{ bytes.Buffer }

func drawChart(results []series) []byte {
	times, decades := chartRanges(results)
	width := max(leftMargin+min(len(results), chartColumns)*panelWidth-30, 540)
	height := topMargin + (len(results)+chartColumns-1)/chartColumns*panelHeight - 20
	var c chart
	fmt.Fprintf(&c, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" font-family="sans-serif" font-size="11" fill="%s">
<title>Wall time against input size, for rs4gc and opt</title>
<rect width="%[1]d" height="%[2]d" fill="#ffffff"/>
<text x="16" y="26" font-size="16" font-weight="bold">Wall time against input size</text>
<text x="16" y="44">Both axes are logarithmic; lower is faster, and a steeper line grows faster.</text>
`, width, height, inkColor)
	c.legend(20, "rs4gc", oursColor, false)
	c.legend(90, "opt", optColor, false)
	c.legend(145, "opt, stopped at the time limit", optColor, true)
	for i, s := range results {
		fmt.Fprintf(&c, "<g transform=\"translate(%d %d)\">\n", leftMargin+i%chartColumns*panelWidth, topMargin+i/chartColumns*panelHeight)
		middle := math.Log10(s[0].inputBytes*s[len(s)-1].inputBytes) / 2
		c.panel(s, logAxis{middle - decades/2, middle + decades/2, plotWidth}, times)
		c.WriteString("</g>\n")
	}
	c.WriteString("</svg>\n")
	return c.Bytes()
}

// chartRanges returns the time axis, and the powers of ten that a size axis spans.
func chartRanges(results []series) (times logAxis, decades float64) {
	fastest, slowest := math.Inf(1), 0.0
	for _, s := range results {
		decades = max(decades, math.Log10(s[len(s)-1].inputBytes/s[0].inputBytes))
		for _, m := range s {
			for _, wall := range []float64{m.ours.wall, m.opt.wall} {
				if wall > 0 {
					fastest, slowest = min(fastest, wall), max(slowest, wall)
				}
			}
		}
	}
	// The floor on decades makes room for two ticks.
	return logAxis{math.Floor(math.Log10(fastest)), math.Floor(math.Log10(slowest)) + 1, plotHeight}, max(1.15*decades, 1.05)
}

func (c *chart) legend(x float64, label, color string, hollow bool) {
	c.marker(x, 60, color, hollow)
	c.text(x+9, 64, "start", label)
}

func (c *chart) panel(s series, sizes, times logAxis) {
	fmt.Fprintf(c, "<text y=\"-9\" font-size=\"13\" font-weight=\"bold\">%s</text>\n", html.EscapeString(s[0].name))
	for power := times.low; power <= times.high; power++ {
		seconds := math.Pow(10, power)
		y := plotHeight - times.at(seconds)
		c.line(0, y, plotWidth, y, gridColor, 1)
		c.text(-6, y+4, "end", tickLabel(seconds*1e3, "ms", "s"))
	}
	steps := []float64{1, 3}
	if sizes.high-sizes.low > 1.7 { // more labels would collide
		steps = steps[:1]
	}
	for power := math.Floor(sizes.low); power <= sizes.high; power++ {
		for _, step := range steps {
			size := step * math.Pow(10, power)
			if x := sizes.at(size); x >= 0 && x <= plotWidth {
				c.line(x, 0, x, plotHeight, gridColor, 1)
				c.text(x, plotHeight+15, "middle", tickLabel(size/1e3, "kB", "MB"))
			}
		}
	}
	c.curve(s, sizes, times, optColor, func(m measurement) cost { return m.opt })
	c.curve(s, sizes, times, oursColor, func(m measurement) cost { return m.ours })
}

func tickLabel(value float64, unit, thousandUnits string) string {
	if value > 999 {
		value, unit = value/1000, thousandUnits
	}
	return fmt.Sprintf("%.6g %s", value, unit)
}

func (c *chart) curve(s series, sizes, times logAxis, color string, side func(measurement) cost) {
	var markers chart // drawn last, to lie on top of the line
	var lastX, lastY float64
	for _, m := range s {
		if side(m).wall == 0 {
			continue
		}
		x, y := sizes.at(m.inputBytes), plotHeight-times.at(side(m).wall)
		if markers.Len() > 0 {
			c.line(lastX, lastY, x, y, color, 2)
		}
		markers.marker(x, y, color, side(m).timedOut)
		lastX, lastY = x, y
	}
	c.Write(markers.Bytes())
}

func (c *chart) line(x1, y1, x2, y2 float64, color string, width int) {
	fmt.Fprintf(c, "<line x1=\"%.1f\" y1=\"%.1f\" x2=\"%.1f\" y2=\"%.1f\" stroke=\"%s\" stroke-width=\"%d\"/>\n", x1, y1, x2, y2, color, width)
}

func (c *chart) marker(x, y float64, color string, hollow bool) {
	fill := color
	if hollow {
		fill = "#ffffff"
	}
	fmt.Fprintf(c, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3\" fill=\"%s\" stroke=\"%s\" stroke-width=\"1.5\"/>\n", x, y, fill, color)
}

func (c *chart) text(x, y float64, anchor, text string) {
	fmt.Fprintf(c, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", x, y, anchor, html.EscapeString(text))
}
