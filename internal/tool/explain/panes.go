package explain

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A pane is a function's text, as the page's script takes it. Lines count from 0.
type pane struct {
	Lines []string `json:"lines"`
	// First is the number to show beside line 0.
	First int `json:"first"`
	// Names has the spellings that stand for each of Function.Values, and Ranges the lines on which it is live.
	Names  [][]string `json:"names"`
	Ranges [][]span   `json:"ranges"`
}

// definition returns the lines of a function.
func (t *text) definition(g *ir.Global) []string {
	start := int(t.starts[t.line(g.Pos)-1])
	start += max(strings.LastIndex(t.source[start:g.Pos], "define "), 0)
	return strings.Split(strings.ReplaceAll(t.source[start:g.BodyEnd], "\r\n", "\n"), "\n")
}

// drawUnmanaged shows a function that the rewrite leaves as it is.
func (f *Function) drawUnmanaged(t *text, g *ir.Global) {
	f.before = pane{Lines: t.definition(g), First: f.Line}
	f.after = f.before
}

// drawBefore maps the live ranges of the prepared function onto the lines of the input.
func (w *watcher) drawBefore() {
	f, first := w.f, w.out.Line
	lines := layout{make([]int, f.NumValues()), make([]span, f.NumBlocks())}
	for _, b := range f.Blocks() {
		top := w.text.line(f.BlockPos(b)) - first
		if b == f.Entry() {
			top = 0
		}
		line := top
		for v := range f.Instrs(b) {
			// What a pass moved or made may have the position of an earlier line.
			line = max(line, w.line(v)-first)
			lines.values[v] = line
		}
		if w.isOriginal(f.Last(b)) {
			line = max(line, w.originals[f.Last(b)].endLine-first)
		}
		lines.blocks[b] = span{top, line}
	}
	p, holders := &w.out.before, sitesOf(f, w.sites, w.live)
	w.walker.start(f, w.isPointer)
	var spans []span
	for i, v := range w.pointers {
		w.walker.walk(v, holders.Of(v))
		spans = w.walker.appendRange(spans[:0], &lines)
		p.Names, p.Ranges = append(p.Names, nil), append(p.Ranges, joinSpans(spans))
		if w.isOriginal(v) {
			p.Names[i] = []string{w.name(v)}
		}
	}
	for gone := range ir.Value(len(w.originals)) {
		if value := w.values.Get(w.standIns[gone]); value != nil {
			p.Names[value.index] = append(p.Names[value.index], w.name(gone))
		}
	}
}

// drawAfter prints the finished function. There a pointer is live wherever one of its family is.
func (w *watcher) drawAfter(statepoints, heads []ir.Value) {
	f, g, p := w.f, w.f.Global, &w.out.after
	w.out.before.Lines, w.out.before.First = w.text.definition(g), w.out.Line

	var text printer.Printer
	text.Number(f)
	p.First, p.Lines = 1, []string{text.Heading()}
	lines := layout{make([]int, f.NumValues()), make([]span, f.NumBlocks())}
	for _, b := range f.Blocks() {
		if b != f.Entry() {
			lines.blocks[b][0] = len(p.Lines)
		}
		if b != f.Entry() || f.BlockHasName(b) {
			p.Lines = append(p.Lines, text.Block(b)[1:]+":")
		}
		for v := range f.Instrs(b) {
			lines.values[v] = len(p.Lines)
			p.Lines = append(p.Lines, strings.Split("  "+text.Instr(v), "\n")...)
		}
		if f.NextBlock(b) != 0 {
			p.Lines = append(p.Lines, "")
		}
		lines.blocks[b][1] = len(p.Lines) - 1
	}
	p.Lines = append(p.Lines, "}")
	for i, statepoint := range statepoints {
		w.out.Safepoints[i].afterLine = lines.values[statepoint]
	}

	var families dense.Groups[ir.Value, ir.Value]
	for v, head := range heads {
		families.Add(head, ir.Value(v))
	}
	families.Finish(f.NumValues())
	w.walker.start(f, nil)
	var spans []span
	for _, head := range w.pointers {
		var names []string
		spans = spans[:0]
		for _, v := range families.Of(head) {
			w.walker.walk(v, nil)
			names, spans = append(names, text.Value(v)), w.walker.appendRange(spans, &lines)
		}
		p.Names, p.Ranges = append(p.Names, names), append(p.Ranges, joinSpans(spans))
	}
}
