package debuginfo

import (
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A function has about as many locations as instructions, so nodes are read here without taking them apart as Nodes.Parse does.

// deepest bounds a chain of nodes, and so ends a cycle.
const deepest = 256

var isSpecial = [256]bool{'"': true, ',': true, '(': true, '[': true, '{': true, '<': true, ')': true, ']': true, '}': true, '>': true}

// cutField returns the text before the first comma or closing bracket that nothing encloses, and what follows that.
// The text starts inside depth brackets. If it ends before the field does, open is how many are unclosed.
func cutField(text string, depth int) (field, rest string, open int, isWhole bool) {
	for i := 0; i < len(text); i++ {
		if !isSpecial[text[i]] {
			continue
		}
		switch text[i] {
		case '"':
			i += strings.IndexByte(text[i+1:], '"') + 1
		case '(', '[', '{', '<':
			depth++
		case ')', ']', '}', '>':
			if depth--; depth < 0 {
				return text[:i], text[i+1:], 0, true
			}
		case ',':
			if depth == 0 {
				return text[:i], text[i+1:], 0, true
			}
		}
	}
	return text, "", depth, false
}

// nextField is cutField for text that has whole fields.
func nextField(text string) (field, rest string) {
	field, rest, _, _ = cutField(strings.TrimPrefix(text, " "), 0) // the reader leaves at most one space between tokens
	return strings.TrimSuffix(field, " "), rest
}

// A node is a specialized metadata node: its kind, and the text after the opening bracket.
type node struct{ kind, fields string }

// numberOf takes a reference such as `!3`, whose range the reader has checked.
func numberOf(ref string) (number uint32, isNumbered bool) {
	for i := 1; i < len(ref); i++ {
		if ref[i] < '0' || ref[i] > '9' {
			return 0, false
		}
		number = 10*number + uint32(ref[i]-'0')
	}
	return number, len(ref) > 1
}

// nodeOf takes a node by its number, or spelled out.
func nodeOf(m *ir.Module, ref string) node {
	if number, isNumbered := numberOf(ref); isNumbered {
		ref = m.Nodes.Text(number)
	}
	return parseNode(ref)
}

func parseNode(text string) node {
	start, open := strings.IndexByte(text, '!'), strings.IndexByte(text, '(')
	if start < 0 || open < start {
		return node{}
	}
	return node{strings.TrimSpace(text[start+1 : open]), text[open+1:]}
}

// field returns what follows a label such as "scope:", or "" if the field is absent or null.
func (n node) field(label string) string {
	at := strings.Index(n.fields, label)
	if at < 0 {
		return ""
	}
	rest := n.fields
	if before := rest[:at]; strings.IndexByte(before, '"') < 0 && strings.IndexByte(before, '(') < 0 && strings.HasSuffix(before, " ") {
		rest = rest[at:] // the label is not in a string or another node
	}
	for rest != "" && !strings.HasPrefix(rest, label) {
		_, rest = nextField(rest)
		rest = strings.TrimLeft(rest, " ")
	}
	if value, _ := nextField(strings.TrimPrefix(rest, label)); value != "null" {
		return value
	}
	return ""
}

// bitsOf returns the size of a variable, or 0 if its type does not say.
func bitsOf(m *ir.Module, variable string) int64 {
	ref := nodeOf(m, variable).field("type:")
	for depth := 0; ref != "" && depth < deepest; depth++ {
		typ := nodeOf(m, ref)
		if bits, _ := strconv.ParseInt(typ.field("size:"), 10, 64); bits > 0 {
			return bits
		}
		if typ.kind != "DIDerivedType" {
			break
		}
		ref = typ.field("baseType:")
	}
	return 0
}
