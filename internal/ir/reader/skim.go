package reader

import "github.com/rs4gc/rs4gc/internal/ir"

// Debug information is most of a module built with -g, and nearly all of it is
// flat nodes laid out as LLVM prints them. skimFields reads those without making
// tokens, in a third of the time. Whatever it does not recognize, errors
// included, it leaves to nodeFields.

// skimFields returns the end of the parenthesized fields that start at i, or 0.
func (p *parser) skimFields(i int) int {
	i++
	if p.at(i) == ')' {
		return i + 1
	}
	for {
		if end := p.skip(i, wordByte); end > i && p.at(end) == ':' && p.at(end+1) == ' ' {
			i = end + 2
		}
		for i = p.skimValue(i); i != 0 && p.at(i) == ' ' && p.at(i+1) == '|' && p.at(i+2) == ' '; {
			i = p.skimValue(i + 3)
		}
		switch {
		case i == 0:
			return 0
		case p.at(i) == ')':
			return i + 1
		case p.at(i) != ',' || p.at(i+1) != ' ':
			return 0
		}
		i += 2
	}
}

// skimAttachment consumes an attachment that is spelled like "!dbg !7".
func (p *parser) skimAttachment() (_ ir.Attachment, ok bool) {
	if p.tok != tokMetaName || p.at(p.end) != ' ' || p.at(p.end+1) != '!' {
		return ir.Attachment{}, false
	}
	end := p.skimValue(p.end + 1)
	if end == 0 {
		return ir.Attachment{}, false
	}
	attachment := ir.Attachment{Kind: p.text()[1:], Node: p.src[p.end+1 : end]}
	p.seek(end)
	return attachment, true
}

// skimValue returns the end of the number, word, string or node number at i, or 0.
func (p *parser) skimValue(i int) int {
	switch c := p.at(i); {
	case classes[c]&digit != 0:
		return p.skip(i, digit)
	case c == '!':
		end := p.skip(i+1, digit)
		number, isShort := shortNumber(p.src[i+1 : end])
		if end == i+1 || !isShort {
			return 0
		}
		p.useNode(number, i)
		return end
	case classes[c]&wordByte != 0:
		if end := p.skip(i, wordByte); c < 'a' || !isTypeWord(p.src[i:end]) {
			return end
		}
	case c == '"':
		for i++; i < len(p.src) && p.src[i] >= ' '; i++ {
			if p.src[i] == '"' {
				return i + 1
			}
		}
	}
	return 0
}
