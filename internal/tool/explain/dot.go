package explain

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/encoding"
	"gonum.org/v1/gonum/graph/encoding/dot"
	"gonum.org/v1/gonum/graph/iterator"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// WriteDOT writes a graph with a cluster for each function. Its edges run from
// a base through the pointers derived from it, to the safepoints where they are live.
func (m *Module) WriteDOT(out io.Writer) error {
	whole := &picture{name: "explain", attributes: encoding.Attributes{{Key: "rankdir", Value: "LR"}}}
	for i, f := range m.Functions {
		whole.clusters = append(whole.clusters, drawFunction(f, strconv.Itoa(i)))
	}
	text, err := dot.Marshal(whole, "", "", "  ")
	if err != nil {
		return err
	}
	_, err = out.Write(append(text, '\n'))
	return err
}

func drawFunction(f *Function, id string) *picture {
	p := &picture{name: "cluster_" + id, attributes: encoding.Attributes{label(f.Name)}, edges: map[[2]int64]*edge{}}
	add := func(shape, style string, lines ...string) *node {
		n := &node{id: int64(len(p.nodes)), name: fmt.Sprintf("f%s_%d", id, len(p.nodes))}
		n.attributes = encoding.Attributes{label(lines...), {Key: "shape", Value: shape}, {Key: "style", Value: style}}
		p.nodes = append(p.nodes, n)
		return n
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
		for _, source := range v.from {
			p.connect(p.nodes[source.index], p.nodes[v.index])
		}
		if v.base != nil && v.base != v && !slices.Contains(v.from, v.base) {
			p.connect(p.nodes[v.base.index], p.nodes[v.index], label("base"), encoding.Attribute{Key: "style", Value: "dotted"})
		}
	}
	for _, s := range f.Safepoints {
		n := add("box", "filled", fmt.Sprintf("line %d: %s", s.Line, s.title()), s.where())
		for _, live := range s.Live {
			action, style := string(live.Action), "solid"
			if live.Action != Relocated && live.Action != InFrame {
				style = "dashed"
			}
			if live.Action == Recomputed && live.Cost != nil {
				action += fmt.Sprintf(", cost %d", *live.Cost)
			}
			p.connect(p.nodes[live.value.index], n, label(action), encoding.Attribute{Key: "style", Value: style}, encoding.Attribute{Key: "color", Value: "blue"})
		}
	}
	for _, leaf := range f.Leaves {
		add("box", "dotted", fmt.Sprintf("line %d: leaf call of %s", leaf.Line, leaf.Callee), leaf.Reason)
	}
	return p
}

// label quotes text itself. gonum would pass on whatever looks like HTML or like a
// quoted string, and Graphviz gives a meaning to both backslashes and entities.
func label(lines ...string) encoding.Attribute {
	const longest = 200
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		line = strings.ReplaceAll(diag.Printable(shorten(line, longest)), `\`, `\\`)
		lines[i] = strings.ReplaceAll(strings.ReplaceAll(line, `"`, `\"`), "&", "&amp;")
	}
	return encoding.Attribute{Key: "label", Value: `"` + strings.Join(lines, `\n`) + `"`}
}

// A picture is a graph.Directed for gonum's encoder. Its graph/simple would link in all of gonum's matrices.
type picture struct {
	name       string
	attributes encoding.Attributes
	clusters   []dot.Graph
	nodes      []*node
	edges      map[[2]int64]*edge
}

type node struct {
	id         int64
	name       string
	attributes encoding.Attributes
	from, to   []graph.Node
}

type edge struct {
	from, to   graph.Node
	attributes encoding.Attributes
}

func (p *picture) connect(from, to *node, attributes ...encoding.Attribute) {
	p.edges[[2]int64{from.id, to.id}] = &edge{from, to, attributes}
	from.to, to.from = append(from.to, to), append(to.from, from)
}

func (p *picture) DOTID() string          { return p.name }
func (p *picture) Structure() []dot.Graph { return p.clusters }

func (p *picture) DOTAttributers() (whole, nodes, edges encoding.Attributer) {
	return &p.attributes, &encoding.Attributes{}, &encoding.Attributes{}
}

func (p *picture) Nodes() graph.Nodes {
	nodes := make([]graph.Node, len(p.nodes))
	for i, n := range p.nodes {
		nodes[i] = n
	}
	return iterator.NewOrderedNodes(nodes)
}

func (p *picture) Node(id int64) graph.Node      { return p.nodes[id] }
func (p *picture) From(id int64) graph.Nodes     { return iterator.NewOrderedNodes(p.nodes[id].to) }
func (p *picture) To(id int64) graph.Nodes       { return iterator.NewOrderedNodes(p.nodes[id].from) }
func (p *picture) HasEdgeFromTo(a, b int64) bool { return p.edges[[2]int64{a, b}] != nil }
func (p *picture) HasEdgeBetween(a, b int64) bool {
	return p.HasEdgeFromTo(a, b) || p.HasEdgeFromTo(b, a)
}

func (p *picture) Edge(from, to int64) graph.Edge {
	if e := p.edges[[2]int64{from, to}]; e != nil {
		return e
	}
	return nil
}

func (n *node) ID() int64                        { return n.id }
func (n *node) DOTID() string                    { return n.name }
func (n *node) Attributes() []encoding.Attribute { return n.attributes }

func (e *edge) From() graph.Node                 { return e.from }
func (e *edge) To() graph.Node                   { return e.to }
func (e *edge) ReversedEdge() graph.Edge         { return &edge{e.to, e.from, e.attributes} }
func (e *edge) Attributes() []encoding.Attribute { return e.attributes }
