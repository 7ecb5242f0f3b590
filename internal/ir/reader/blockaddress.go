package reader

import (
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A blockaddress names a block from outside its function, and functions are
// read and printed independently. So all of them are found beforehand.

type blockAddress struct {
	label  string // with its '%'
	offset int
}

const blockAddressKeyword = "blockaddress"

// indexOfBlockAddress searches from the keyword's rarest letter, which is several times faster.
func indexOfBlockAddress(text string) int {
	const rare = len("bloc")
	for done := rare; done < len(text); done++ {
		found := strings.Index(text[done:], blockAddressKeyword[rare:])
		if found < 0 {
			break
		}
		done += found
		if text[done-rare:done] == blockAddressKeyword[:rare] {
			return done - rare
		}
	}
	return -1
}

func (file *File) findBlockAddresses() {
	source := file.Module.Source
	p := &parser{lexer: lexer{src: source}, file: file}
	for done := 0; ; {
		found := indexOfBlockAddress(source[done:])
		if found < 0 {
			break
		}
		for found += done; done < found; {
			done = p.pastQuoted(done)
		}
		if done > found { // it lies in a string or a comment
			continue
		}
		done = p.skip(found, nameByte)
		isWord := found == 0 || classes[source[found-1]]&nameByte == 0 && strings.IndexByte("%@!#", source[found-1]) < 0
		if isWord && done == found+len(blockAddressKeyword) && p.noteBlockAddress(found) != nil {
			break // the real parse reports it
		}
	}
}

// unusedPrefix returns a start for names that no name in source has.
func unusedPrefix(source string) string {
	prefix := "addressed."
	for strings.Contains(source, prefix) {
		prefix += prefix
	}
	return prefix
}

// noteBlockAddress records the blockaddress whose keyword is at offset.
func (p *parser) noteBlockAddress(offset int) (err error) {
	defer catch(&err)
	p.seek(offset)
	if !p.accept(tokWord) || !p.accept('(') || p.tok != tokGlobal {
		return nil
	}
	function := p.ref()
	p.next()
	if p.accept(',') && (p.tok == tokLocal || p.tok == tokLocalNumber) {
		if p.file.addressed == nil {
			p.file.addressed = map[string][]blockAddress{}
		}
		p.file.addressed[function] = append(p.file.addressed[function], blockAddress{p.ref(), offset})
	}
	return nil
}

// blockAddress reads what follows the keyword.
func (p *parser) blockAddress() {
	p.expect('(')
	if p.tok != tokGlobal {
		p.expected("the name of a function")
	}
	p.global(nil)
	p.expect(',')
	p.lastingBlockName()
	p.expect(')')
}

// lastingBlockName consumes the name of a block, and returns the one that it will be printed with.
func (p *parser) lastingBlockName() string {
	from, isNumbered := p.mark(), p.tok == tokLocalNumber
	if !isNumbered && p.tok != tokLocal {
		p.expected("the name of a block")
	}
	label := p.ref()
	p.next()
	if isNumbered && p.file.options.WillEdit {
		label = "%" + p.file.namePrefix() + label[1:]
		p.replace(from, label)
	}
	return label
}

// blockOperand reads a block that stands where a value would, as in the
// arguments of old inline assembly. Like a blockaddress, it stays text.
func (p *parser) blockOperand() ir.Value {
	p.body.addressed = append(p.body.addressed, blockAddress{p.ref(), p.start})
	return p.f.Const(ir.OpOtherConst, ir.Label, p.lastingBlockName())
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
	for _, address := range append(p.body.addressed, p.file.addressed[p.f.Global.Ref]...) {
		var block ir.Block
		var number uint32
		isNumbered := classes[address.label[1]]&digit != 0
		if isNumbered {
			number = p.number(address.label[1:])
			block = p.body.numbered.get(number).block
		} else {
			_, block = p.f.Lookup(ir.Unquote(address.label[1:]))
		}
		if block == 0 {
			p.failAt(address.offset, "function %s has no block '%s'", p.f.Global.Ref, address.label)
		}
		p.f.MarkAddressed(block, number)
		if isNumbered && p.file.options.WillEdit {
			p.f.SetBlockName(block, p.file.namePrefix()+address.label[1:])
		}
	}
}
