// Package assembly finds the stack maps in llc's assembly, for ELF, Mach-O and COFF, and replaces them.
//
// Only the lines of the maps and the directives that choose a section are parsed. The rest
// of the text, which can be hundreds of megabytes, is searched and copied.
package assembly

import "strings"

// A line is one directive, label or instruction, without its comment.
type line struct {
	// start is where the first word starts, and next where the following line does.
	start, next   int
	word, operand string
}

// lineAt returns the first line at or after offset that is not blank. Its word is empty at the end of the text.
func lineAt(text string, offset int) line {
	for offset < len(text) {
		next := len(text)
		if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
			next = offset + i + 1
		}
		for offset < next && isSpace(text[offset]) {
			offset++
		}
		content := strings.TrimSpace(withoutComment(text[offset:next]))
		if content != "" {
			word, operand := cutWord(content)
			return line{offset, next, word, operand}
		}
		offset = next
	}
	return line{start: len(text), next: len(text)}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

func cutWord(content string) (word, rest string) {
	end := indexUnquoted(content, func(i int) bool { return isSpace(content[i]) })
	return content[:end], strings.TrimSpace(content[end:])
}

// withoutComment knows the comment marks of every target, none of which a map's own lines contain.
func withoutComment(content string) string {
	return content[:indexUnquoted(content, func(i int) bool {
		c := content[i]
		return c == '#' || c == ';' || c == '/' && strings.HasPrefix(content[i:], "//")
	})]
}

// indexUnquoted returns the first index outside quotes at which found holds, or the text's length.
func indexUnquoted(text string, found func(index int) bool) int {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '"':
			quoted = !quoted
		case quoted && text[i] == '\\':
			i++
		case !quoted && found(i):
			return i
		}
	}
	return len(text)
}

// cutUnquoted is strings.Cut at a separator that is outside quotes.
func cutUnquoted(text string, separator byte) (before, after string, found bool) {
	i := indexUnquoted(text, func(i int) bool { return text[i] == separator })
	if i == len(text) {
		return text, "", false
	}
	return strings.TrimSpace(text[:i]), strings.TrimSpace(text[i+1:]), true
}

// splitOperands returns one operand at least.
func splitOperands(text string) (operands []string) {
	for more := true; more; {
		var operand string
		operand, text, more = cutUnquoted(text, ',')
		operands = append(operands, operand)
	}
	return operands
}

func (l line) isLabel() bool { return l.operand == "" && strings.HasSuffix(l.word, ":") }

func (l line) isDirective() bool { return strings.HasPrefix(l.word, ".") && !l.isLabel() }

// lineStart returns where the line that contains offset starts.
func lineStart(text string, offset int) int { return strings.LastIndexByte(text[:offset], '\n') + 1 }

// lineEnding returns how the line that contains offset ends.
func lineEnding(text string, offset int) string {
	content, _, _ := strings.Cut(text[offset:], "\n")
	if strings.HasSuffix(content, "\r") {
		return "\r\n"
	}
	return "\n"
}
