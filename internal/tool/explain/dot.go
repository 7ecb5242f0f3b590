package explain

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// WriteDOT writes a graph with a cluster for each function. Its edges run from
// a base through the pointers derived from it, to the safepoints where they are live.
func (m *Module) WriteDOT(out io.Writer) error {
	w := bufio.NewWriter(out) // which keeps its first error for Flush
	fmt.Fprint(w, "strict digraph explain {\n  graph [\n    rankdir=LR\n  ];\n")
	for i, f := range m.Functions {
		fmt.Fprintf(w, "\n  subgraph cluster_%d {\n    graph%s;\n", i, attributes(label(f.Name)))
		drawFunction(f).write(w, i)
		fmt.Fprint(w, "\n  }")
	}
	fmt.Fprint(w, "\n}\n")
	return w.Flush()
}

// A picture lists the nodes of one function. The values come first, by their indices.
type picture []node

type node struct {
	attributes string
	// edges has the attributes of the edge to each successor.
	edges map[int]string
}

func drawFunction(f *Function) (p picture) {
	add := func(shape, style string, lines ...string) {
		p = append(p, node{attributes(label(lines...), "shape="+shape, "style="+style), map[int]string{}})
	}
	for _, v := range f.Values {
		style, note := "solid", fmt.Sprintf("line %d", v.Line)
		if v.base == v {
			style = "bold"
		}
		if v.MadeFor != "" {
			note = "made for " + v.MadeFor
		}
		add("ellipse", style, v.Name, note)
	}
	for _, v := range f.Values {
		if v.base != nil && v.base != v {
			p[v.base.index].edges[v.index] = attributes(label("base"), "style=dotted")
		}
		for _, source := range v.from { // if that is the base, the plain edge wins
			p[source.index].edges[v.index] = ""
		}
	}
	for _, s := range f.Safepoints {
		add("box", "filled", fmt.Sprintf("line %d: %s", s.Line, s.title()), s.where())
		for _, live := range s.Live {
			action, style := string(live.Action), "solid"
			if live.Action != Relocated && live.Action != InFrame {
				style = "dashed"
			}
			if live.Action == Recomputed && live.Cost != nil {
				action += fmt.Sprintf(", cost %d", *live.Cost)
			}
			p[live.value.index].edges[len(p)-1] = attributes(label(action), "style="+style, "color=blue")
		}
	}
	for _, leaf := range f.Leaves {
		add("box", "dotted", fmt.Sprintf("line %d: leaf call of %s", leaf.Line, leaf.Callee), leaf.Reason)
	}
	return p
}

func (p picture) write(w io.Writer, cluster int) {
	heading := "\n    // Node definitions."
	for i, n := range p {
		fmt.Fprintf(w, "%s\n    f%d_%d%s;", heading, cluster, i, n.attributes)
		heading = ""
	}
	heading = "\n\n    // Edge definitions."
	for from, n := range p {
		for _, to := range slices.Sorted(maps.Keys(n.edges)) {
			fmt.Fprintf(w, "%s\n    f%d_%d -> f%d_%d%s;", heading, cluster, from, cluster, to, n.edges[to])
			heading = ""
		}
	}
}

// attributes spells a list of them, within a cluster.
func attributes(list ...string) string {
	return " [\n      " + strings.Join(list, "\n      ") + "\n    ]"
}

// Graphviz gives a meaning to both backslashes and entities.
var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func label(lines ...string) string {
	const longest = 200
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = labelEscaper.Replace(diag.Printable(shorten(line, longest)))
	}
	return `label="` + strings.Join(lines, `\n`) + `"`
}
