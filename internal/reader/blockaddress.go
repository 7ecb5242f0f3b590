package reader

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ssa"
)

// A blockaddress names a block from outside its function, and functions are
// read and printed independently. So all of them are found beforehand.

type blockAddress struct {
	label  string // with its '%'
	offset int
}

func (file *File) findBlockAddresses() {
	const keyword = "blockaddress"
	source := file.Module.Source
	for done := 0; ; {
		found := strings.Index(source[done:], keyword)
		if found < 0 {
			break
		}
		lineStart := max(done, strings.LastIndexByte(source[:done+found], '\n')+1)
		done = file.scanForBlockAddress(lineStart, done+found) // from the line's start, to see comments and strings
	}
	if file.addressed != nil {
		for file.namePrefix = "addressed."; strings.Contains(source, file.namePrefix); {
			file.namePrefix += file.namePrefix
		}
	}
}

// scanForBlockAddress records the blockaddress at offset, if that is a token, and returns how far it read.
func (file *File) scanForBlockAddress(from, offset int) (end int) {
	var ignored error // the real parse reports it
	defer catch(&ignored)
	end = offset + 1
	p := parser{lexer: lexer{src: file.Module.Source}}
	for p.seek(from); p.start < offset; {
		p.next()
	}
	if p.start > offset {
		return p.start
	}
	if !p.acceptWord("blockaddress") || !p.accept('(') || p.tok != tokGlobal {
		return p.start
	}
	function := p.ref()
	if p.next(); p.accept(',') && (p.tok == tokLocal || p.tok == tokLocalNumber) {
		if file.addressed == nil {
			file.addressed = map[string][]blockAddress{}
		}
		file.addressed[function] = append(file.addressed[function], blockAddress{p.ref(), offset})
	}
	return p.start
}

// blockAddress reads what follows the keyword.
func (p *parser) blockAddress() {
	p.expect('(')
	if p.tok != tokGlobal {
		p.expected("the name of a function")
	}
	p.global(nil)
	p.expect(',')
	from, isNumbered := p.mark(), p.tok == tokLocalNumber
	if !isNumbered && p.tok != tokLocal {
		p.expected("the name of a block")
	}
	label := p.ref()
	if p.next(); isNumbered && p.file.options.WillEdit {
		p.replace(from, "%"+p.file.namePrefix+label[1:])
	}
	p.expect(')')
}

func (p *parser) checkBlockAddressFunctions() {
	first := len(p.src)
	for ref, addresses := range p.file.addressed {
		if g := p.m.Global(ref); g != nil && !g.IsDefinedFunction() {
			first = min(first, addresses[0].offset)
		}
	}
	if first < len(p.src) {
		p.failAt(first, "blockaddress must name a function that this module defines")
	}
}

// markAddressedBlocks runs when a body has been read.
func (p *parser) markAddressedBlocks() {
	for _, address := range p.file.addressed[p.f.Global.Ref] {
		var block ssa.Block
		var number uint32
		isNumbered := classes[address.label[1]]&digit != 0
		if isNumbered {
			number = p.number(address.label[1:])
			block = p.body.numbered.get(number).block
		} else {
			_, block = p.f.Lookup(ssa.Unquote(address.label[1:]))
		}
		if block == 0 {
			p.failAt(address.offset, "function %s has no block '%s'", p.f.Global.Ref, address.label)
		}
		if p.f.MarkAddressed(block, number); isNumbered && p.file.options.WillEdit {
			p.f.SetBlockName(block, p.file.namePrefix+address.label[1:])
		}
	}
}
