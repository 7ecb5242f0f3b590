// Package reader parses LLVM's textual IR into the graph.
//
// Read parses a module's top level and only finds the extent of each function
// body. Bodies are parsed later, in parallel, each by a BodyReader. What no pass
// looks into stays text: a span of the source, patched where typed pointers
// turn opaque, with every gap between tokens made at most one space.
package reader

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Options change how a module is read.
type Options struct {
	// Triple and Layout, if set, replace those that the module states.
	Triple, Layout string
	// Upgrade respells attributes and constants as LLVM 22 prints them.
	Upgrade bool
	// WillEdit says that passes will change functions. Use-list orders are then
	// dropped, and unnamed blocks that a blockaddress mentions are given names,
	// since their numbers would not last.
	WillEdit bool
}

// A File is a module whose top level has been read. It is safe for concurrent use.
type File struct {
	Module *ir.Module

	options    Options
	types      map[string]*namedType
	groups     map[uint32][]ir.Attr
	addressed  map[string][]blockAddress // by the function's Ref
	namePrefix func() string             // for the blocks that WillEdit names
}

// A parser reads the top level or, once that is done, function bodies.
type parser struct {
	lexer
	file *File
	m    *ir.Module
	// f receives values. At the top level it is scratch space for constants.
	f *ir.Func
	// Exactly one of top and body is set.
	top  *topLevel
	body *bodyState

	patches []patch
	depth   int
	// copied counts the bytes of text that were built for the current item or body.
	copied int
	// pointee is what the type just read pointed to, if it was a typed pointer.
	pointee *ir.Type
	// Stacks for the members of whatever is being read.
	typeStack  []*ir.Type
	valueStack []ir.Value
	attrList   []ir.Attr
	attrCache  [numAttrPlaces]map[string]*ir.Attrs
	template   *templateBuilder
}

// catch turns the panic that reports bad input into an error.
func catch(err *error) {
	switch problem := recover().(type) {
	case nil:
	case *diag.Diagnostic:
		*err = problem
	default:
		panic(problem)
	}
}

// nest guards each recursive step; the caller undoes it with p.depth--.
func (p *parser) nest() {
	p.depth++
	p.checkDepth(p.start, p.depth)
}

// A patch replaces a range of the source in any text that covers it.
type patch struct {
	start, end int
	text       string
}

// A mark is the start of a text that is still being read.
type mark struct{ start, patches int }

func (p *parser) mark() mark { return mark{p.start, len(p.patches)} }

// replace patches all that was consumed since from.
func (p *parser) replace(from mark, text string) {
	p.patches = append(p.patches[:from.patches], patch{from.start, p.prevEnd, text})
}

// isVerbatim reports whether the text since from is exactly the source.
func (p *parser) isVerbatim(from mark) bool {
	return len(p.patches) == from.patches && p.lastGap <= from.start
}

// textSince returns all that was consumed since from.
func (p *parser) textSince(from mark) string {
	if p.prevEnd <= from.start {
		return ""
	}
	if p.isVerbatim(from) {
		return p.src[from.start:p.prevEnd]
	}
	var text strings.Builder
	patches := p.patches[from.patches:]
	scan := lexer{src: p.src[:p.prevEnd]}
	for scan.seek(from.start); scan.tok != tokEOF; scan.next() {
		if scan.start > scan.prevEnd {
			text.WriteByte(' ')
		}
		if len(patches) == 0 || patches[0].start >= scan.end {
			text.WriteString(scan.text())
			continue
		}
		// A patch may start within a word, as in i8zeroinitializer, or touch its neighbours, as in i8*null.
		patch := patches[0]
		text.WriteString(p.src[scan.start:patch.start])
		if patch.start > from.start && classes[p.src[patch.start-1]]&nameByte != 0 {
			text.WriteByte(' ')
		}
		text.WriteString(patch.text)
		if classes[scan.at(patch.end)]&nameByte != 0 {
			text.WriteByte(' ')
		}
		scan.end, patches = patch.end, patches[1:]
	}
	// Each level of a constant has its own copy of the levels within it.
	p.copied += text.Len()
	if p.copied > 64<<20 && p.copied/16 > len(p.src) {
		p.failAt(from.start, "this is too large for how deeply it is nested; name the inner parts")
	}
	return text.String()
}

// wholeSince is textSince for a part that may be nested in others, which then need not scan it again.
func (p *parser) wholeSince(from mark) string {
	text := p.textSince(from)
	if !p.isVerbatim(from) {
		p.replace(from, text)
	}
	return text
}

// ref returns the current name with its sigil, in the one spelling that LLVM prints.
func (p *parser) ref() string {
	text := p.text()
	switch {
	case text[1] == '"':
		return text[:1] + ir.Quote(p.unquoteName(text[1:]))
	case text[1] == '0' && len(text) > 2:
		return text[:1] + strings.TrimLeft(text[1:len(text)-1], "0") + text[len(text)-1:]
	}
	return text
}

func (p *parser) unquoteName(spelled string) string {
	name := ir.Unquote(spelled)
	if strings.IndexByte(name, 0) >= 0 {
		p.fail("a name cannot contain a null byte")
	}
	return name
}

// list reads items separated by commas, and the mark that closes them.
func (p *parser) list(closing token, item func()) {
	if p.tok != closing {
		for item(); p.accept(','); {
			item()
		}
	}
	if p.tok != closing {
		p.expected("',' or '" + string(rune(closing)) + "'")
	}
	p.next()
}
