package reader

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// An attrPlace is where a list of attributes stands. Since unknown attributes
// pass through, the place decides which words end the list.
type attrPlace uint8

const (
	beforeType   attrPlace = iota // of a result
	beforeValue                   // of a parameter or an argument
	afterCall                     // of a call
	afterHeading                  // of a function, a variable or a group
	numAttrPlaces
)

func (p *parser) atAttr(place attrPlace) bool {
	if p.tok != tokWord {
		return p.tok == tokString || p.tok == tokGroup && place >= afterCall
	}
	word := p.text()
	switch place {
	case beforeType:
		return !isTypeWord(word) && word != "addrspace"
	case beforeValue:
		return !isConstantWord(word)
	case afterCall:
		if opNamed(word) != ir.OpInvalid || flagNamed(word)&ir.TailKinds != 0 {
			return false
		}
	}
	switch word {
	case "to", "section", "partition", "comdat", "gc", "prefix", "prologue", "personality":
		return false
	}
	if p.startsLine {
		return ir.IsKnownAttr(word)
	}
	return !isOneOf(word, itemWords)
}

// attr reads one attribute. Those of functions come back spelled as in a group.
func (p *parser) attr(place attrPlace) ir.Attr {
	from, key, isString := p.mark(), p.text(), p.tok == tokString
	p.next()
	switch {
	case isString:
		if !p.accept('=') {
			return ir.Attr(key)
		}
		value := p.take(tokString, "the attribute's value in quotes")
		if p.prevEnd-from.start != len(key)+1+len(value) {
			return ir.Attr(key + "=" + value)
		}
	case key == "align" || key == "alignstack":
		return p.alignmentAttr(key, place)
	case p.tok == '(':
		arguments := p.mark()
		p.attrArguments(key)
		if arguments.start != from.start+len(key) {
			return ir.Attr(key + p.textSince(arguments))
		}
	case needsArguments(key):
		p.expected("'(' and the argument of " + key)
	case p.tok == '=' && place == afterHeading:
		p.next()
		return ir.Attr(key + "=" + p.take(tokInt, "a number"))
	}
	return ir.Attr(p.textSince(from))
}

func needsArguments(key string) bool {
	switch key {
	case "dereferenceable", "dereferenceable_or_null", "allocsize", "allockind", "captures", "initializes", "memory",
		"nofpclass", "range", "vscale_range":
		return true
	}
	return takesType(key)
}

func takesType(key string) bool {
	switch key {
	case "byval", "byref", "sret", "inalloca", "preallocated", "elementtype":
		return true
	}
	return false
}

func (p *parser) alignmentAttr(key string, place attrPlace) ir.Attr {
	start := p.prevEnd - len(key)
	inParens := !p.accept('=') && p.accept('(')
	number := p.text()
	p.alignmentValue()
	if inParens {
		p.expect(')')
	}
	switch {
	case place >= afterCall:
		return ir.Attr(key + "=" + number)
	case key == "alignstack":
		return ir.Attr(key + "(" + number + ")")
	case p.prevEnd-start == len(key)+1+len(number) && p.src[start+len(key)] == ' ':
		return ir.Attr(p.src[start:p.prevEnd])
	}
	return ir.Attr(key + " " + number)
}

func (p *parser) alignmentValue() uint64 {
	start := p.start
	align := p.unsigned(64, "an alignment")
	if align == 0 || align&(align-1) != 0 || align > 1<<32 {
		p.failAt(start, "an alignment must be a power of two, at most 4294967296")
	}
	return align
}

func (p *parser) attrArguments(key string) {
	switch {
	case takesType(key):
		p.next()
		from := p.mark()
		// The verifier compares this type with others by its spelling.
		if spelled := p.typ().String(); spelled != p.src[from.start:p.prevEnd] {
			p.replace(from, spelled)
		}
		p.expect(')')
	case key == "dereferenceable" || key == "dereferenceable_or_null":
		p.next()
		p.unsigned(64, "a number of bytes")
		p.expect(')')
	default:
		p.skipParens()
	}
}

// attrsAndGroups reads a list into p.attrList, and returns the groups that it names.
func (p *parser) attrsAndGroups(place attrPlace, groups []uint32) []uint32 {
	start := p.start
	p.attrList = p.attrList[:0]
	for p.atAttr(place) {
		if p.tok == tokGroup {
			groups = append(groups, p.number(p.text()[1:]))
			p.next()
		} else {
			p.attrList = append(p.attrList, p.attr(place))
		}
	}
	p.lastAttrs = attrSpan{start, p.start}
	return groups
}

// attrs reads a list. All groups that it may name must have been read.
func (p *parser) attrs(place attrPlace) *ir.Attrs {
	if !p.atAttr(place) {
		return nil
	}
	start := p.start
	var room [4]uint32
	groups := p.attrsAndGroups(place, room[:0])
	spelled := p.src[start:p.prevEnd]
	set, known := p.attrCache[place][spelled]
	if !known {
		p.checkAttrWords(place)
		if p.attrCache[place] == nil {
			p.attrCache[place] = map[string]*ir.Attrs{}
		}
		set = p.attrSet(place, p.attrList, groups)
		p.attrCache[place][spelled] = set
	}
	return set
}

// attrSet merges attributes and groups. Like LLVM, it takes an undefined group to be empty.
func (p *parser) attrSet(place attrPlace, attrs []ir.Attr, groups []uint32) *ir.Attrs {
	attrs = slices.Clone(attrs)
	lastWithMemory := 0
	for _, group := range lastOfEach(groups) {
		if slices.ContainsFunc(p.file.groups[group], isMemoryAttr) {
			lastWithMemory = len(attrs)
		}
		attrs = append(attrs, p.file.groups[group]...)
	}
	// Old spellings such as readonly add up to one attribute, which a later group replaces whole.
	attrs = append(slices.DeleteFunc(attrs[:lastWithMemory], isMemoryAttr), attrs[lastWithMemory:]...)
	// The two spellings are one attribute, so the later wins.
	if first := slices.IndexFunc(attrs, isCaptureAttr); first >= 0 {
		for i := first + 1; i < len(attrs); i++ {
			if isCaptureAttr(attrs[i]) {
				attrs[first] = attrs[i]
			}
		}
		attrs = attrs[:first+1+len(slices.DeleteFunc(attrs[first+1:], isCaptureAttr))]
	}
	if p.file.options.Upgrade {
		attrs = upgradeAttrs(attrs, place >= afterCall)
	}
	return p.m.Attrs.Of(attrs...)
}

func isMemoryAttr(attr ir.Attr) bool { return attr.Has(ir.MemoryEffects) }

func isCaptureAttr(attr ir.Attr) bool { return attr == "nocapture" || attr.Key() == "captures" }

// lastOfEach drops all but the last mention of each group.
func lastOfEach(groups []uint32) []uint32 {
	if len(groups) < 2 {
		return groups
	}
	last := map[uint32]int{}
	for i, group := range groups {
		last[group] = i
	}
	var kept []uint32
	for i, group := range groups {
		if last[group] == i {
			kept = append(kept, group)
		}
	}
	return kept
}

// attrGroup reads "attributes #N = { ... }".
func (p *parser) attrGroup() {
	p.next()
	if p.tok != tokGroup {
		p.expected("the number of an attribute group, such as #0")
	}
	number := p.number(p.text()[1:])
	p.next()
	p.expect('=')
	p.expect('{')
	start := p.start
	p.attrList = p.attrList[:0]
	for p.tok == tokWord && !isOneOf(p.text(), itemWords) || p.tok == tokString {
		p.attrList = append(p.attrList, p.attr(afterHeading))
	}
	p.lastAttrs = attrSpan{start, p.start}
	p.checkAttrWords(afterHeading)
	p.file.groups[number] = slices.Clone(p.attrList) // as in LLVM, a second definition replaces the first
	p.expect('}')
}

// itemWords start an item of the top level.
const itemWords = " declare define attributes target source_filename module uselistorder uselistorder_bb "

// callConv reads a calling convention, if there is one. The default is "".
func (p *parser) callConv() string {
	if p.tok != tokWord || !isCallConv(p.text()) {
		return ""
	}
	from, word := p.mark(), p.text()
	p.next()
	switch {
	case word == "cc":
		p.unsigned(32, "the number of a calling convention")
	case p.tok == '(':
		p.skipParens()
	}
	if spelled := p.textSince(from); spelled != "ccc" && spelled != "cc 0" && spelled != "cc0" {
		return spelled
	}
	return ""
}

func isCallConv(word string) bool {
	if strings.HasSuffix(word, "cc") || len(word) > 2 && word[:2] == "cc" && classes[word[2]]&digit != 0 {
		return true
	}
	vendor, _, found := strings.Cut(word, "_")
	return found && (vendor == "amdgpu" || vendor == "aarch64" || vendor == "ptx" || vendor == "spir")
}
