package doctest

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const diagnosticsPage = "docs/diagnostics.md"

// testDiagnostics wants an entry for each name, whose example draws that name alone, and nothing once it is mended.
func testDiagnostics(t *testing.T, bin string) {
	p := readPage(t, diagnosticsPage)
	declarations := p.blocks[0].lines
	for name := diag.NoName + 1; name < diag.NumNames; name++ {
		t.Run(name.String(), func(t *testing.T) {
			heading := "### `" + name.String() + "`"
			at := slices.IndexFunc(p.blocks, func(b block) bool { return b.heading == heading && b.language != "shell" })
			switch {
			case !slices.Contains(p.prose, heading):
				t.Fatalf("%s has no entry for it", diagnosticsPage)
			case at < 0:
				t.Fatal("its entry has no example")
			case p.blocks[at].language == "console": // run with the page's other commands
				if !strings.Contains(strings.Join(p.blocks[at].lines, "\n"), "[-W"+name.String()+"]") {
					t.Error("its example does not show it")
				}
				return
			}
			faulty, mended := p.blocks[at].side('-'), p.blocks[at].side('+')
			output, status := runExample(t, bin, faulty, declarations)
			drawn := slices.Compact(regexp.MustCompile(`\[-W[a-z-]+\]`).FindAllString(output, -1))
			if status != 1 || !slices.Equal(drawn, []string{"[-W" + name.String() + "]"}) {
				t.Errorf("the faulty example gives exit %d and:\n%s", status, output)
			}
			if output, status := runExample(t, bin, mended, declarations); status != 0 || output != "" {
				t.Errorf("the mended example gives exit %d and:\n%s", status, output)
			}
		})
	}
}

// side returns a diff block's common lines, and those that have the mark.
func (b block) side(mark byte) (lines []string) {
	for _, line := range b.lines {
		if line != "" && (line[0] == ' ' || line[0] == mark) {
			lines = append(lines, line[1:])
		}
	}
	return lines
}

// runExample gives a module to the command that its first line names.
func runExample(t *testing.T, bin string, example, declarations []string) (messages string, status int) {
	t.Helper()
	args, found := strings.CutPrefix(example[0], "; rs4gc ")
	if !found {
		t.Fatalf("the example starts with %q, not with a command", example[0])
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "rs4gc"), append(strings.Fields(args), "-")...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Join(slices.Concat(example, declarations), "\n")), &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return stderr.String(), cmd.ProcessState.ExitCode()
}
