package doctest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const root = "../../.."

// A block is a fenced block of code.
type block struct {
	language string
	heading  string // the last heading before it
	lead     string // the last line of prose before it
	start    int    // the number of its first line
	lines    []string
}

// A page is a Markdown file, divided into prose and code.
type page struct {
	prose  []string
	blocks []block
}

func readPage(t *testing.T, name string) page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(root, name))
	if err != nil {
		t.Fatal(err)
	}
	return parsePage(string(text))
}

func parsePage(text string) (p page) {
	var open *block
	lead, heading := "", ""
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		language, isFence := strings.CutPrefix(line, "```")
		switch {
		case isFence && open == nil:
			open = &block{language: language, heading: heading, lead: lead, start: i + 2}
		case isFence:
			p.blocks, open, lead = append(p.blocks, *open), nil, ""
		case open != nil:
			open.lines = append(open.lines, line)
		case line != "":
			p.prose, lead = append(p.prose, line), line
			if strings.HasPrefix(line, "#") {
				heading = line
			}
		}
	}
	return p
}
