package reader

import (
	"iter"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file serves another front end, which builds instructions itself and has
// their parts only as text.

// Snippets reads small texts that are not part of the source, among the types,
// globals and attribute groups of one File. It is for one goroutine. Its methods
// report bad text by panicking with a *diag.Diagnostic whose position means nothing.
type Snippets struct{ bodies *BodyReader }

// NewSnippets returns a reader of snippets.
func (file *File) NewSnippets() Snippets { return Snippets{file.NewBodyReader()} }

func readSnippet[T any](s Snippets, f *ir.Func, text string, read func(*parser) T) T {
	p := s.bodies.start(f, text, 0)
	result := read(p)
	if p.tok != tokEOF {
		p.expected("nothing more")
	}
	return result
}

// Type reads a type.
func (s Snippets) Type(text string) *ir.Type { return readSnippet(s, nil, text, (*parser).typ) }

// Constant reads a constant of f, which is spelled without its type.
func (s Snippets) Constant(f *ir.Func, typ *ir.Type, text string) ir.Value {
	return readSnippet(s, f, text, func(p *parser) ir.Value { return p.constant(typ) })
}

// InlineAsm reads a callee that starts with "asm".
func (s Snippets) InlineAsm(f *ir.Func, text string) ir.Value {
	return readSnippet(s, f, text, (*parser).inlineAsm)
}

// Metadata reads a metadata operand that names no local, and returns it with opaque pointers.
func (s Snippets) Metadata(f *ir.Func, text string) string {
	return readSnippet(s, f, text, func(p *parser) string {
		from := p.mark()
		p.metadata()
		return p.textSince(from)
	})
}

// ValueAttrs reads the attributes of an argument or a result.
func (s Snippets) ValueAttrs(text string) *ir.Attrs {
	return readSnippet(s, nil, text, func(p *parser) *ir.Attrs { return p.attrs(beforeValue) })
}

// CallAttrs reads the function attributes of a call.
func (s Snippets) CallAttrs(text string) *ir.Attrs {
	return readSnippet(s, nil, text, func(p *parser) *ir.Attrs { return p.attrs(afterCall) })
}

// IndexesVector reports whether the getelementptr at pos in the source,
// instruction or constant, selects a lane of a vector. It uses f as scratch space.
func (s Snippets) IndexesVector(f *ir.Func, pos diag.Pos) bool {
	p := s.bodies.start(f, s.bodies.p.m.Source, pos)
	p.next()
	p.flags(allowedFlags(ir.OpGEP))
	p.accept('(')
	typ := p.typ()
	for operand := 0; typ != nil && p.accept(',') && p.tok != tokMetaName; operand++ {
		p.acceptWord("inrange")
		var index int64
		if indexType := p.valueType(); !p.accept(tokLocal) && !p.accept(tokLocalNumber) {
			v := p.constant(indexType)
			if lane := f.ConstMember(v, 0); lane != 0 {
				v = lane
			}
			index, _ = f.IntValue(v)
		}
		switch {
		case operand < 2: // the pointer, and the index that steps over whole elements
		case typ.IsVector():
			return true
		case typ.Kind == ir.ArrayKind:
			typ = typ.Elem
		default:
			typ = typ.Member(uint64(index))
		}
	}
	return false
}

// Tokens yields the position and text of each token. It reports bad text as Snippets does.
func Tokens(text string) iter.Seq2[diag.Pos, string] {
	return func(yield func(diag.Pos, string) bool) {
		scan := lexer{src: text}
		for scan.next(); scan.tok != tokEOF && yield(scan.pos(), scan.text()); {
			scan.next()
		}
	}
}
