package assembly

import (
	"iter"
	"strings"
)

// A label is a definition in the text.
type label struct {
	name string
	// end is just past the colon.
	end     int
	section section
}

// A section is the operand of the directive that chose it, or a directive that has none, such as ".text".
type section string

// identity is the same for every way to spell the section, such as with and without its flags.
func (s section) identity() string {
	const afterFlagsAndType = 3
	operands := splitOperands(string(s))
	group := operands[min(afterFlagsAndType, len(operands)):]
	name := sectionName(string(s))
	if name == "__text" {
		name = ".text"
	}
	return name + "," + strings.Join(group, ",")
}

// eachLabel visits the labels in order.
func eachLabel(text string, visit func(label)) {
	type sections struct{ current, previous section }
	now, pushed := sections{current: ".text"}, []sections(nil)
	for l := range statements(text) {
		switch name, isLabel := strings.CutSuffix(l.word, ":"); {
		case isLabel:
			visit(label{name, l.start + len(l.word), now.current})
		case l.word == ".subsection":
			now.previous = now.current
		case !switchesSection(l.word):
		case l.word == ".previous":
			now = sections{now.previous, now.current}
		case l.word == ".popsection" && len(pushed) > 0:
			now, pushed = pushed[len(pushed)-1], pushed[:len(pushed)-1]
		case l.word == ".pushsection":
			now, pushed = sections{section(l.operand), now.current}, append(pushed, now)
		case l.word == ".section":
			now = sections{section(l.operand), now.current}
		default:
			now = sections{section(l.word), now.current}
		}
	}
}

func switchesSection(directive string) bool {
	switch directive {
	case ".section", ".text", ".data", ".bss", ".previous", ".pushsection", ".popsection":
		return true
	}
	return false
}

// A dialect has the marks that start a comment and separate statements.
type dialect struct{ comment, separator string }

// dialectOf goes by the comments that llc writes round inline assembly and before functions.
func dialectOf(text string) dialect {
	switch {
	case strings.Contains(text, "; InlineAsm Start") || strings.Contains(text, "; -- Begin function"):
		return dialect{";", "%%"}
	case strings.Contains(text, "//APP"):
		return dialect{"//", ";"}
	}
	return dialect{"#", ";"}
}

// statements yields labels, directives and instructions one by one. Inline assembly may have several in a line.
func statements(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		d := dialectOf(text)
		for start := 0; start < len(text); {
			for start < len(text) && isSpace(text[start]) {
				start++
			}
			length, skipped := d.cutStatement(text[start:])
			word, operand := cutWord(strings.TrimSpace(text[start : start+length]))
			if word != "" && !yield(line{start, start + length + skipped, word, operand}) {
				return
			}
			start += length + skipped
		}
	}
}

// cutStatement returns the length of the first statement, and of the separator or comment after it.
func (d dialect) cutStatement(text string) (length, skipped int) {
	isFirstWord, quoted := true, false
	for i := 0; i < len(text); i++ {
		switch c, rest := text[i], text[i:]; {
		case c == '\n':
			return i, 1
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case isSpace(c):
			isFirstWord = false
		case c == ':' && isFirstWord:
			return i + 1, 0
		case c == d.separator[0] && strings.HasPrefix(rest, d.separator):
			return i, len(d.separator)
		case c == '/' && strings.HasPrefix(rest, "/*"):
			return i, lengthThrough(rest, "*/")
		case c == d.comment[0] && strings.HasPrefix(rest, d.comment), c == '/' && strings.HasPrefix(rest, "//"), c == '#' && i == 0:
			return i, lengthThrough(rest, "\n")
		}
	}
	return len(text), 0
}

func lengthThrough(text, end string) int {
	_, rest, _ := strings.Cut(text, end)
	return len(text) - len(rest)
}
