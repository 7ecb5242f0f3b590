package reader

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A token is a kind of lexeme. Punctuation stands for itself.
type token byte

const (
	tokEOF token = iota
	tokWord
	tokInt
	tokFloat
	tokString
	tokBytes       // c"..."
	tokLabel       // name: or "name": or 7:
	tokLocal       // %name or %"name"
	tokLocalNumber // %7
	tokGlobal      // @name, @"name" or @7
	tokComdat      // $name
	tokMetaName    // !name
	tokMetaNumber  // !7
	tokGroup       // #7
	tokDebugRecord // #dbg_value
	tokSummary     // ^7
	tokEllipsis
)

// Classes of bytes.
const (
	digit byte = 1 << iota
	wordByte
	nameByte
	hexDigit
	punctuation
)

var classes = func() (table [256]byte) {
	for class, members := range [...]string{
		"0123456789",
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_",
		"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-$.",
		"0123456789abcdefABCDEF",
		"=,*[]{}<>()|:",
	} {
		for _, c := range []byte(members) {
			table[c] |= 1 << class
		}
	}
	return table
}()

// A lexer has one token of lookahead. It reports errors by panicking with a *diag.Diagnostic.
type lexer struct {
	src        string
	tok        token
	start, end int  // of the current token
	prevEnd    int  // of the last one consumed
	startsLine bool // a line ends between the two
	afterGap   bool // something other than one space lies between the two
	lastGap    int  // the start of the last consumed token that had afterGap
	lastAttrs  attrSpan
	// No label starts in this range, so a long run of name bytes is searched only once.
	noLabelFrom, noLabelTo int
}

func (l *lexer) failAt(offset int, format string, args ...any) {
	const longest = 200 // a type or a name can be as long as the file
	for i, arg := range args {
		if text := fmt.Sprint(arg); len(text) > longest {
			args[i] = text[:longest] + "..."
		}
	}
	panic(diag.Errorf(diag.Pos(offset), format, args...))
}

func (l *lexer) fail(format string, args ...any) { l.failAt(l.start, format, args...) }

func (l *lexer) expected(what string) {
	if l.tok == tokEOF {
		l.failAt(l.prevEnd, "expected %s, but the file ends here; it may have been cut short", what)
	}
	found := l.text()
	if len(found) > 40 {
		found = found[:40] + "..."
	}
	fault := "expected " + what + ", found '" + diag.Printable(found) + "'"
	l.blameUnknownAttr(fault)
	l.fail("expected %s, found '%s'", what, diag.Printable(found))
}

func (l *lexer) pos() diag.Pos { return diag.Pos(l.start) }

func (l *lexer) text() string { return l.src[l.start:l.end] }

// seek makes the token at or after offset the current one.
func (l *lexer) seek(offset int) {
	l.end = offset
	l.next()
}

func (l *lexer) at(i int) byte {
	if i < len(l.src) {
		return l.src[i]
	}
	return 0
}

// skip returns the first offset from i on whose byte is not of the class.
func (l *lexer) skip(i int, class byte) int {
	src := l.src
	for uint(i) < uint(len(src)) && classes[src[i]]&class != 0 {
		i++
	}
	return i
}

func (l *lexer) next() {
	if l.afterGap {
		l.lastGap = l.start
	}
	i := l.end
	l.prevEnd, l.afterGap, l.startsLine = i, false, false
	c := l.at(i)
	if c == ' ' {
		i++
		c = l.at(i)
	} else if c == '\n' && strings.HasPrefix(l.src[i:], "\n  ") { // before nearly every instruction
		i, l.afterGap, l.startsLine = i+3, true, true
		c = l.at(i)
	}
	if c <= ' ' || c == ';' || c == '/' {
		i = l.skipGap(i)
		if i == len(l.src) {
			l.tok, l.start, l.end = tokEOF, i, i
			return
		}
		c = l.src[i]
	}
	l.start = i
	switch class := classes[c]; {
	case class&punctuation != 0:
		l.tok, l.end = token(c), i+1
	case class&(wordByte|digit) == wordByte:
		l.lexWord(i)
	case c == '%':
		l.lexName(i, tokLocal, tokLocalNumber)
	case class&digit != 0:
		l.lexNumber(i)
	case c == '@':
		l.lexName(i, tokGlobal, tokGlobal)
	case c == '!':
		l.lexMetadata(i)
	default:
		l.lexRare(i)
	}
}

// skipGap passes over white space and comments.
func (l *lexer) skipGap(i int) int {
	l.afterGap = true
	for indent := "        "; strings.HasPrefix(l.src[i:], indent); { // as between a label and its comment
		i += len(indent)
	}
	for src := l.src; i < len(src); i++ {
		switch src[i] {
		case ' ', '\t', 0:
		case '\n', '\r':
			l.startsLine = true
		case ';':
			i = l.lineEnd(i) - 1
		case '/':
			if l.at(i+1) != '*' {
				return i
			}
			i = l.blockCommentEnd(i) - 1
		default:
			return i
		}
	}
	return len(l.src)
}

// lineEnd returns where the line around i ends. As in LLVM, a lone carriage return ends one too.
func (l *lexer) lineEnd(i int) int {
	const window = 256 // bounds the search for a line feed in a file that has none
	for ; i < len(l.src); i += window {
		text := l.src[i:min(i+window, len(l.src))]
		feed := strings.IndexByte(text, '\n')
		if feed >= 0 {
			text = text[:feed]
		}
		if ret := strings.IndexByte(text, '\r'); ret >= 0 {
			return i + ret
		}
		if feed >= 0 {
			return i + feed
		}
	}
	return len(l.src)
}

func (l *lexer) blockCommentEnd(i int) int {
	length := strings.Index(l.src[i+2:], "*/")
	if length < 0 {
		l.failAt(i, "this comment is never closed; add */")
	}
	return i + length + 4
}

func (l *lexer) stringEnd(i int) int {
	length := strings.IndexByte(l.src[i+1:], '"')
	if length < 0 {
		l.failAt(i, "this string is never closed; add a quote")
	}
	return i + length + 2
}

// lexLabel takes a label if the name that goes on at i ends with a colon.
func (l *lexer) lexLabel(i int) bool {
	if l.noLabelFrom <= i && i < l.noLabelTo {
		return false
	}
	end := l.skip(i, nameByte)
	if l.at(end) != ':' {
		l.noLabelFrom, l.noLabelTo = i, end
		return false
	}
	l.tok, l.end = tokLabel, end+1
	return true
}

func (l *lexer) lexWord(i int) {
	end := l.skip(i+1, wordByte)
	l.tok, l.end = tokWord, end
	switch c := l.at(end); {
	case (c == ':' || classes[c]&nameByte != 0) && l.lexLabel(end):
	case c == '"' && l.text() == "c":
		l.tok, l.end = tokBytes, l.stringEnd(end)
	case end-i > 3 && l.src[i+1] == '0' && l.src[i+2] == 'x' && (l.src[i] == 'u' || l.src[i] == 's') && l.skip(i+3, hexDigit) == end:
		l.tok = tokInt
	}
}

// plainNameEnd returns the end of the number or the name without quotes that starts at i, or i if none does.
func (l *lexer) plainNameEnd(i int) int {
	if classes[l.at(i)]&digit != 0 {
		return l.skip(i+1, digit)
	}
	return l.skip(i, nameByte)
}

func (l *lexer) lexName(i int, named, numbered token) {
	l.tok, l.end = named, l.plainNameEnd(i+1)
	switch c := l.at(i + 1); {
	case classes[c]&digit != 0:
		l.tok = numbered
	case c == '"':
		l.end = l.stringEnd(i + 1)
	case l.end == i+1:
		l.failAt(i, "expected a name or a number after '%c'", l.src[i])
	}
}

func (l *lexer) lexNumber(i int) {
	end := l.skip(i+1, digit)
	l.tok, l.end = tokInt, end
	switch c := l.at(end); {
	case (c == ':' || classes[c]&nameByte != 0) && l.lexLabel(end):
	case c == 'x' && l.text() == "0":
		end++
		if strings.IndexByte("KLMHR", l.at(end)) >= 0 {
			end++
		}
		l.tok, l.end = tokFloat, l.skip(end, hexDigit)
		if l.end == end {
			l.failAt(i, "expected hexadecimal digits after 0x")
		}
	case c == '.':
		l.tok, l.end = tokFloat, l.skip(end+1, digit)
		exponent := l.end + 1
		if sign := l.at(exponent); sign == '+' || sign == '-' {
			exponent++
		}
		if l.at(l.end)|0x20 == 'e' && classes[l.at(exponent)]&digit != 0 {
			l.end = l.skip(exponent, digit)
		}
	}
}

func (l *lexer) lexMetadata(i int) {
	if end := l.skip(i+1, digit); end > i+1 {
		l.tok, l.end = tokMetaNumber, end
		return
	}
	end := l.skip(i+1, nameByte)
	for l.at(end) == '\\' {
		end = l.skip(end+1, nameByte)
	}
	l.tok, l.end = tokMetaName, end
	if end == i+1 {
		l.tok = '!'
	}
}

func (l *lexer) lexRare(i int) {
	c, numberFollows := l.src[i], classes[l.at(i+1)]&digit != 0
	switch {
	case c == '"':
		l.tok, l.end = tokString, l.stringEnd(i)
		if l.at(l.end) == ':' {
			l.tok, l.end = tokLabel, l.end+1
		}
	case c == '#' && numberFollows:
		l.tok, l.end = tokGroup, l.skip(i+1, digit)
	case c == '#':
		l.tok, l.end = tokDebugRecord, l.skip(i+1, wordByte)
	case c == '^' && numberFollows:
		l.tok, l.end = tokSummary, l.skip(i+1, digit)
	case classes[c]&nameByte != 0 && l.lexLabel(i):
	case (c == '-' || c == '+') && numberFollows:
		l.lexNumber(i)
	case c == '$':
		l.lexName(i, tokComdat, tokComdat)
	case strings.HasPrefix(l.src[i:], "..."):
		l.tok, l.end = tokEllipsis, i+3
	case c == '\x1b':
		l.failAt(i, "this is a terminal's colour code; save the IR again with colours turned off")
	default:
		l.failAt(i, "unexpected character %+q; outside strings and comments, IR is plain ASCII", []rune(l.src[i:min(i+4, len(l.src))])[0])
	}
}

func (l *lexer) accept(tok token) bool {
	if l.tok != tok {
		return false
	}
	l.next()
	return true
}

// expect consumes a punctuation mark.
func (l *lexer) expect(mark token) {
	if l.tok != mark {
		l.expected("'" + string(rune(mark)) + "'")
	}
	l.next()
}

// take consumes a token of the given kind and returns its text.
func (l *lexer) take(tok token, what string) string {
	if l.tok != tok {
		l.expected(what)
	}
	text := l.text()
	l.next()
	return text
}

func (l *lexer) isWord(word string) bool { return l.tok == tokWord && l.text() == word }

func (l *lexer) acceptWord(word string) bool { return l.isWord(word) && l.accept(tokWord) }

func (l *lexer) expectWord(word string) {
	if !l.acceptWord(word) {
		l.expected("'" + word + "'")
	}
}

// oneOf consumes one of the words, which are given as for isOneOf.
func (l *lexer) oneOf(words, what string) {
	if l.tok != tokWord || !isOneOf(l.text(), words) {
		l.expected(what)
	}
	l.next()
}

// unsigned consumes an integer of at most the given width.
func (l *lexer) unsigned(bits int, what string) uint64 {
	text, base := l.text(), 10
	if hex, ok := strings.CutPrefix(text, "u0x"); ok {
		text, base = hex, 16
	}
	n, err := strconv.ParseUint(text, base, bits)
	if l.tok != tokInt || err != nil {
		l.expected(what)
	}
	l.next()
	return n
}

// number returns the value of digits, which are part of the current token.
func (l *lexer) number(digits string) uint32 {
	var n uint64
	for _, c := range []byte(digits) {
		n = n*10 + uint64(c-'0')
		if n >= 1<<32-1 {
			l.fail("this number is too large; it must fit in 32 bits")
		}
	}
	return uint32(n)
}

func (l *lexer) checkDepth(offset, depth int) {
	if depth > ir.MaxNesting {
		l.failAt(offset, "nested more than %d levels deep, which is the limit; make it flatter", ir.MaxNesting)
	}
}

// skipParens consumes a balanced group that starts at '('.
func (l *lexer) skipParens() {
	open := l.start
	l.expect('(')
	for depth := 1; depth > 0; l.next() {
		switch l.tok {
		case '(':
			depth++
			l.checkDepth(l.start, depth)
		case ')':
			depth--
		case tokEOF:
			l.failAt(open, "this parenthesis is never closed")
		}
	}
}
