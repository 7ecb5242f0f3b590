package explain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A text is a module's source with an index of its lines. Unlike a diag.Locator it is cheap in any order.
type text struct {
	source string
	starts []diag.Pos
}

func newText(source string) *text {
	t := &text{source: source}
	at := 0
	for line := range strings.Lines(source) {
		t.starts = append(t.starts, diag.Pos(at))
		at += len(line)
	}
	return t
}

func (t *text) line(pos diag.Pos) int {
	after, _ := slices.BinarySearch(t.starts, pos+1)
	return after
}

// excerpt returns the start of the instruction at pos.
func (t *text) excerpt(pos diag.Pos) string {
	const longest = 120
	line, _, _ := strings.Cut(t.source[pos:min(int(pos)+longest+utf8.UTFMax, len(t.source))], "\n")
	line, _, _ = strings.Cut(line, ", !")
	return shorten(strings.TrimSpace(line), longest)
}

// shorten cuts text to at most so many bytes and an ellipsis.
func shorten(text string, longest int) string {
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "..."
}

// nameAt returns the name that starts at pos with its sigil, or "" if none does.
func (t *text) nameAt(pos diag.Pos, sigil byte) string {
	rest := t.source[pos:]
	switch {
	case len(rest) < 2 || rest[0] != sigil:
		return ""
	case rest[1] == '"':
		return printableName(rest[:strings.IndexByte(rest[2:], '"')+3])
	}
	return rest[:strings.IndexAny(rest, " \t\r\n=(;/")]
}

// printableName escapes a name only if it has bytes that a terminal or JSON would not keep.
func printableName(name string) string {
	if diag.Printable(name) == name {
		return name
	}
	return name[:1] + ir.QuoteString(ir.Unquote(name[1:]))
}
