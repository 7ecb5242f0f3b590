package reader

// Unknown attributes pass through, so a mistyped word can be taken for one.
// Such a word is caught in two ways: it is one slip away from a keyword, or
// what follows it makes no sense. A lost quote has a like effect on strings.

import (
	"errors"
	"iter"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// neighbourWords are the keywords that stand next to attributes.
const neighbourWords = linkageWords + variableWords + propertyWords +
	"addrspace personality prefix prologue fastcc coldcc tailcc swiftcc anyregcc preserve_mostcc preserve_allcc "

// An attrSpan is a list of attributes in the source.
type attrSpan struct {
	start int
	next  int // where the token after the list starts
}

// attrWords yields the offset and text of each word of the list, outside parentheses.
func (l *lexer) attrWords(list attrSpan) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		scan := lexer{src: l.src[:list.next]}
		for scan.seek(list.start); scan.tok != tokEOF; {
			if scan.tok == '(' {
				scan.skipParens()
				continue
			}
			if scan.tok == tokWord && !yield(scan.start, scan.text()) {
				return
			}
			scan.next()
		}
	}
}

// blameUnknownAttr is called when the current token is at fault.
// If an unknown word came just before it, that is the likelier cause.
func (l *lexer) blameUnknownAttr(fault string) {
	if l.start != l.lastAttrs.next || l.startsLine {
		return
	}
	for offset, word := range l.attrWords(l.lastAttrs) {
		if word != "addrspace" && !ir.IsKnownAttr(word) {
			l.checkSpelling(offset, word)
			l.failAt(offset, "unknown word '%s'; check its spelling (after it: %s)", word, fault)
		}
	}
}

// checkAttrWords looks for mistakes among the attributes just read.
func (p *parser) checkAttrWords(place attrPlace) {
	if len(p.attrList) == 0 {
		return
	}
	unknown, unknownAt := "", 0
	for offset, word := range p.attrWords(p.lastAttrs) {
		if ir.IsKnownAttr(word) {
			p.checkAttrPlace(offset, word, place)
			continue
		}
		p.checkSpelling(offset, word)
		switch {
		case !isKeyword(word):
			unknown, unknownAt = word, offset
		case unknown != "":
			p.failAt(unknownAt, "unknown word '%s'; check its spelling (after it: '%s' is no attribute)", unknown, word)
		default:
			p.failAt(offset, "'%s' is out of place here; check the order of the words, and for a missing comma", word)
		}
	}
}

func (p *parser) checkAttrPlace(offset int, word string, place attrPlace) {
	const ofBoth = " align alignstack nofree preallocated readnone readonly writeonly "
	const ofValues = " allocalign allocptr byref byval captures dead_on_return dead_on_unwind dereferenceable" +
		" dereferenceable_or_null elementtype immarg inalloca initializes inreg nest noalias nocapture noext nofpclass" +
		" nonnull noundef range returned signext sret swiftasync swifterror swiftself writable zeroext "
	switch ofFunction := place >= afterCall; {
	case isOneOf(word, ofBoth):
	case ofFunction && isOneOf(word, ofValues):
		p.failAt(offset, "'%s' is an attribute of a parameter or a result, not of a function; move it there", word)
	case !ofFunction && !isOneOf(word, ofValues):
		p.failAt(offset, "'%s' is an attribute of a function; move it after the closing parenthesis", word)
	}
}

func isKeyword(word string) bool {
	return isOneOf(word, neighbourWords) || isOneOf(word, itemWords) ||
		isTypeWord(word) || isConstantWord(word) || isCallConv(word) || flagNamed(word) != 0
}

// isOneOf takes words with a space on each side of each.
func isOneOf(word, words string) bool { return word != "" && strings.Contains(words, " "+word+" ") }

// checkSpelling refuses an unknown word that is almost a keyword.
func (l *lexer) checkSpelling(offset int, word string) {
	const shortest = 5 // a shorter keyword is one slip away from too many honest words
	lower := strings.ToLower(word)
	if lower == "gc" || lower == "gcc" || lower == "cg" { // the function would silently go unmanaged
		l.failAt(offset, "unknown word '%s'; did you mean 'gc'?", word)
	}
	if isOneOf(word, neighbourWords) {
		return
	}
	for _, keywords := range [...]iter.Seq[string]{ir.KnownAttrs(), strings.FieldsSeq(neighbourWords)} {
		for keyword := range keywords {
			if lower == keyword || len(keyword) >= shortest && isOneSlipApart(lower, keyword) {
				l.failAt(offset, "unknown word '%s'; did you mean '%s'?", word, keyword)
			}
		}
	}
}

// isOneSlipApart reports whether a letter was added, dropped, changed or swapped with the next.
func isOneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	if len(a) < len(b) {
		a, b = b, a
	}
	if len(a) != len(b) {
		return a[1:] == b
	}
	return a != "" && (a[1:] == b[1:] || a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:])
}

// blameLongString moves an error in the current items to a string above it that spans lines, if there is one.
func (p *parser) blameLongString(err *error) {
	var fault *diag.Diagnostic
	if !errors.As(*err, &fault) || p.top.itemStart < 0 {
		return
	}
	for i, end := p.top.itemStart, max(int(fault.Pos), p.end); i < end; {
		next := p.pastQuoted(i)
		if p.src[i] == '"' && strings.Contains(p.src[i:next], "\n") {
			*err = diag.Errorf(diag.Pos(i), "this string is not closed on its line; add a quote (after it: %s)", fault.Message)
			return
		}
		i = next
	}
}

// blameWideText rewords an error that is next to a NUL. As in LLVM a NUL is white space,
// so text with several bytes to a character reads as a row of one-letter words.
func (p *parser) blameWideText(err *error) {
	if fault, ok := errors.AsType[*diag.Diagnostic](*err); ok {
		at := min(int(fault.Pos), len(p.src))
		if strings.Contains(p.src[max(at-1, 0):min(at+2, len(p.src))], "\x00") {
			*err = diag.Errorf(fault.Pos, "there are NUL bytes here, as in UTF-32, or in UTF-16 without a byte-order mark; save the text as UTF-8")
		}
	}
}

// pastQuoted returns the end of the string or comment that starts at i, or i+1 if none does.
// One that is never closed ends with the source.
func (l *lexer) pastQuoted(i int) int {
	opening, closing := `"`, `"`
	switch c := l.src[i]; {
	case c == ';':
		return l.lineEnd(i)
	case c == '/' && l.at(i+1) == '*':
		opening, closing = "/*", "*/"
	case c != '"':
		return i + 1
	}
	_, rest, _ := strings.Cut(l.src[i+len(opening):], closing)
	return len(l.src) - len(rest)
}
