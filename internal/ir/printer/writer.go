package printer

import (
	"bufio"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Writer writes one module, once. It writes all but function bodies itself,
// and takes those in source order.
type Writer struct {
	m       *ir.Module
	options Options
	out     *bufio.Writer
	line    []byte
	written int // items
	// flattener, if there is one, gets what out is given.
	flattener *flattener
	// prototypes has, by item, each global's prototype as it is to be printed.
	prototypes []ir.Prototype
	spaced     bool // the last thing written is set off by blank lines

	pool     pagePool
	nodes    newNodes
	groups   []*ir.Attrs
	newNodes []*newNode
	added    []*ir.Global
	declared map[string]*ir.Global
}

// NewWriter returns a writer of m.
func NewWriter(out io.Writer, m *ir.Module, options Options) *Writer {
	const longestBuffer = 256 << 10
	return &Writer{
		m: m, options: options, out: bufio.NewWriterSize(out, min(longestBuffer, 4096+4*len(m.Source))),
		nodes: newNodes{byText: map[string]*newNode{}}, declared: map[string]*ir.Global{},
	}
}

// NewPrinter returns a printer of chunks for w, for use by one goroutine.
func (w *Writer) NewPrinter() *Printer {
	return &Printer{fillAlign: w.options.DefaultAlign, nodes: &w.nodes, pool: &w.pool}
}

// WriteBody writes everything up to the next function definition, and then chunk as its body.
func (w *Writer) WriteBody(chunk *Chunk) error {
	w.writeItems(chunk.heading)
	// As in LLVM, the groups of declarations come before those of calls.
	for _, g := range chunk.added {
		switch declared := w.declared[g.Ref]; {
		case declared == nil:
			w.declared[g.Ref], w.added = g, append(w.added, g)
			if attrs := w.prototypeOf(g).FnAttrs; attrs != nil {
				w.groupNumber(attrs)
			}
		case declared != g && g.Intrinsic != ir.NotIntrinsic:
			return diag.Errorf(0, "%s is needed with two types, which LLVM gives one name, as it does a packed and a plain struct of the same fields; make one of them a named type", g.Ref)
		}
	}
	holes := chunk.holes
	for page, text := range chunk.pages {
		holes = w.writePage(page, text, holes)
	}
	w.writePage(len(chunk.pages), chunk.tail, holes)
	w.pool.put(chunk.pages)
	chunk.pages = chunk.pages[:0]
	_, err := w.out.Write(nil)
	return err
}

// writePage fills the holes that are in this page, and returns the rest.
func (w *Writer) writePage(page int, text []byte, holes []hole) []hole {
	done := 0
	for ; len(holes) > 0 && holes[0].page == page; holes = holes[1:] {
		hole := holes[0]
		w.write(text[done:hole.offset])
		if hole.group != nil {
			w.write(strconv.AppendInt(w.line[:0], w.groupNumber(hole.group), 10))
		} else {
			w.write(strconv.AppendInt(w.line[:0], w.nodeNumber(hole.node), 10))
		}
		done = hole.offset
	}
	w.write(text[done:])
	return holes
}

// Finish writes what follows the last function body.
func (w *Writer) Finish() error {
	w.writeItems(headingEdit{})
	for _, g := range w.added {
		prototype := w.prototypeOf(g)
		w.writeGlobal(g, &prototype, g.Suffix)
	}
	w.separate(len(w.groups) > 0)
	for number, attrs := range w.groups {
		w.writeLine("attributes #" + strconv.Itoa(number) + " = { " + attrs.String() + " }")
	}
	w.separate(len(w.m.Trailer)+len(w.newNodes) > 0)
	for _, lines := range w.m.Trailer {
		w.writeLine(lines)
	}
	for _, node := range w.newNodes {
		w.writeLine("!" + strconv.FormatInt(w.nodeNumber(node), 10) + " = " + node.text)
	}
	if err := w.out.Flush(); err != nil || w.flattener == nil {
		return err
	}
	return w.flattener.finish()
}

// A bufio.Writer keeps its first error, for WriteBody or Finish to return.
func (w *Writer) write(text []byte) { _, _ = w.out.Write(text) }

func (w *Writer) writeLine(text string) {
	_, _ = w.out.WriteString(text)
	_ = w.out.WriteByte('\n')
}

func (w *Writer) separate(wanted bool) {
	if wanted && w.written > 0 {
		w.writeLine("")
	}
}

func (w *Writer) groupNumber(attrs *ir.Attrs) int64 {
	number, known := attrs.Group.Number()
	if !known {
		number, w.groups = int64(len(w.groups)), append(w.groups, attrs)
		attrs.Group.Assign(number)
	}
	return number
}

func (w *Writer) nodeNumber(node *newNode) int64 {
	number, known := node.slot.Number()
	if !known {
		number, w.newNodes = w.m.Nodes.End()+int64(len(w.newNodes)), append(w.newNodes, node)
		node.slot.Assign(number)
	}
	return number
}

// numberHeadings gives the groups of variables, then of functions, their numbers ahead of those of calls, as LLVM does.
func (w *Writer) numberHeadings() {
	w.prototypes = make([]ir.Prototype, len(w.m.Items))
	for _, kind := range [...]ir.GlobalKind{ir.Variable, ir.Alias, ir.Function} {
		for i, item := range w.m.Items {
			if g := item.Global; g != nil && g.Kind == kind {
				w.prototypes[i] = w.prototypeOf(g)
				if w.prototypes[i].FnAttrs != nil {
					w.groupNumber(w.prototypes[i].FnAttrs)
				}
			}
		}
	}
}

func (w *Writer) prototypeOf(g *ir.Global) ir.Prototype {
	if g.Kind != ir.Function || w.options.Prototype == nil {
		return g.Prototype
	}
	return w.options.Prototype(g)
}

// writeItems stops after the heading of a function definition, which it edits.
func (w *Writer) writeItems(edit headingEdit) {
	if w.prototypes == nil {
		w.numberHeadings()
	}
	for w.written < len(w.m.Items) {
		item := w.m.Items[w.written]
		if item.Global == nil {
			w.separate(w.spaced)
			w.writeLine(item.Text)
			w.spaced = false
		} else {
			prototype, suffix := &w.prototypes[w.written], item.Global.Suffix
			if item.Global.IsDefinedFunction() {
				prototype.FnAttrs, suffix = w.m.Attrs.Apply(prototype.FnAttrs, edit.attrs), cmp.Or(edit.suffix, suffix)
			}
			w.writeGlobal(item.Global, prototype, suffix)
		}
		w.written++
		if item.Global != nil && item.Global.IsDefinedFunction() {
			return
		}
	}
}

func (w *Writer) writeGlobal(g *ir.Global, prototype *ir.Prototype, suffix string) {
	isFunction := g.Kind == ir.Function
	w.separate(w.spaced || isFunction)
	w.spaced = isFunction
	line := w.line[:0]
	if isFunction {
		line = appendHeading(appendAttrsComment(line, prototype.FnAttrs), g, prototype)
	} else {
		_, _ = w.out.WriteString(g.Text)
	}
	if prototype.FnAttrs != nil {
		line = strconv.AppendInt(append(line, " #"...), w.groupNumber(prototype.FnAttrs), 10)
	}
	line = appendWord(line, suffix)
	if hasBody(g) {
		line = append(line, " {"...)
	}
	w.line = append(line, '\n')
	w.write(w.line)
	if isFunction {
		_, _ = w.out.WriteString(g.Text)
	}
}

func hasBody(g *ir.Global) bool {
	return g.IsDefinedFunction() || g.Kind == ir.Function && g.Text != ""
}

func appendAttrsComment(out []byte, attrs *ir.Attrs) []byte {
	list := attrs.List()
	if len(list) == 0 || list[0][0] == '"' {
		return out
	}
	out = append(out, "; Function Attrs:"...)
	for _, attr := range list {
		if attr[0] == '"' { // as are all that follow
			break
		}
		// One that spans lines would end the comment.
		if !strings.ContainsAny(string(attr), "\r\n") {
			out = appendWord(out, string(attr))
		}
	}
	return append(out, '\n')
}

// appendHeading appends a function's heading up to its attributes.
func appendHeading(out []byte, g *ir.Global, prototype *ir.Prototype) []byte {
	if hasBody(g) {
		out = append(out, "define"...)
	} else {
		out = append(out, "declare"...)
	}
	signature := g.ValueType
	for _, word := range [...]string{g.Linkage, prototype.CallConv, prototype.ResultAttrs.String(), signature.Result.String(), g.Ref} {
		out = appendWord(out, word)
	}
	out = append(out, '(')
	var unnamed uint32
	for i, param := range signature.Params {
		if i > 0 {
			out = append(out, ", "...)
		}
		out = appendWord(appendType(out, param), prototype.Param(i).String())
		if !hasBody(g) {
			continue
		}
		if name := g.ParamNames[i]; strings.Trim(name, "%0123456789") == "" || name == `%""` {
			out = appendNumber(append(out, " %"...), unnamed)
			unnamed++
		} else {
			out = appendWord(out, name)
		}
	}
	if signature.Variadic {
		out = appendEllipsis(out, len(signature.Params))
	}
	return appendWord(append(out, ')'), g.Placement)
}
