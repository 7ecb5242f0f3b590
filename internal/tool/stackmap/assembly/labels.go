package assembly

import "strings"

// A label is a definition in the text.
type label struct {
	name string
	// end is just past the colon.
	end int
	// section is the operand of the directive that chose its section, or a directive that has none, such as ".text".
	section string
}

// eachLabel visits the labels in order.
func eachLabel(text string, visit func(label)) {
	type sections struct{ current, previous string }
	now, pushed := sections{current: ".text"}, []sections(nil)
	for l := lineAt(text, 0); l.word != ""; l = lineAt(text, l.next) {
		switch name, isLabel := strings.CutSuffix(l.word, ":"); {
		case isLabel:
			visit(label{name, l.start + len(l.word), now.current})
		case !switchesSection(l.word):
		case l.word == ".previous":
			now = sections{now.previous, now.current}
		case l.word == ".popsection" && len(pushed) > 0:
			now, pushed = pushed[len(pushed)-1], pushed[:len(pushed)-1]
		case l.word == ".pushsection":
			now, pushed = sections{l.operand, now.current}, append(pushed, now)
		case l.word == ".section":
			now = sections{l.operand, now.current}
		default:
			now = sections{strings.TrimSpace(l.word + " " + l.operand), now.current}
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
