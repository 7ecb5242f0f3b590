package doctest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var pagesToRun = []string{"README.md", "docs/install.md", "docs/tutorial.md", "docs/builds.md", "docs/addresses.md", "docs/roots.md", diagnosticsPage}

// notRun are commands that have tests of their own; the first would run this one again.
var notRun = []string{"go test ./...", "go run ./internal/dev/release"}

func TestCommandsRunAsWritten(t *testing.T) {
	testtools.Program(t, "sh")
	bin := t.TempDir()
	newShell(t, bin).run(command{text: "go install ./cmd/rs4gc"})
	t.Run("diagnostics", func(t *testing.T) { testDiagnostics(t, bin) })
	for _, name := range pagesToRun {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sh := newShell(t, bin)
			for _, b := range readPage(t, name).blocks {
				if match := regexp.MustCompile("as `([^`]+)`:$").FindStringSubmatch(b.lead); match != nil {
					sh.save(match[1], b.lines)
				}
				for _, c := range b.commands() {
					sh.run(c)
				}
			}
			if sh.count == 0 {
				t.Error("the page has no commands")
			}
		})
	}
}

// A command is a line for the shell, with what the page says of it.
type command struct {
	text        string
	line        int
	showsOutput bool
	output      []string
	mayFail     bool
}

func (b block) commands() (commands []command) {
	for i, line := range b.lines {
		text, isPrompt := strings.CutPrefix(line, "$ ")
		switch {
		case b.language == "sh" && i > 0 && strings.HasSuffix(b.lines[i-1], `\`):
			commands[len(commands)-1].text += "\n" + line
		case b.language == "sh":
			commands = append(commands, command{text: line, line: b.start + i})
		case b.language != "console":
		case isPrompt:
			if text == "echo $?" {
				commands[len(commands)-1].mayFail = true
			}
			commands = append(commands, command{text: text, line: b.start + i, showsOutput: true})
		default:
			last := &commands[len(commands)-1]
			last.output = append(last.output, line)
		}
	}
	return commands
}

// A shell runs the commands of one page.
type shell struct {
	t             *testing.T
	root, dir     string
	env           []string
	status, count int
}

func newShell(t *testing.T, bin string) *shell {
	clone, err := filepath.Abs(root)
	if err != nil {
		t.Fatal(err)
	}
	sh := &shell{t: t, root: clone, dir: t.TempDir()}
	// An enclosing make, or the reader's own settings, would change what is printed.
	sh.env = slices.DeleteFunc(os.Environ(), regexp.MustCompile(`^(MAKE\w*|MFLAGS|GC_\w+|REWRITER|KEEP|SIZE|RS4GC|LLC|OPT)=`).MatchString)
	sh.env = append(sh.env, "LC_ALL=C", "GOBIN="+bin, "PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, folder := range []string{"examples", "runtime"} {
		if err := os.Symlink(filepath.Join(clone, folder), filepath.Join(sh.dir, folder)); err != nil {
			testtools.Skip(t, "symbolic links do not work: "+err.Error())
		}
	}
	return sh
}

func (sh *shell) save(name string, lines []string) {
	if err := os.WriteFile(filepath.Join(sh.dir, name), []byte(strings.Join(lines, "\n")+"\n"), 0o666); err != nil {
		sh.t.Fatal(err)
	}
}

func (sh *shell) run(c command) {
	if slices.Contains(notRun, c.text) {
		return
	}
	sh.require(c.text)
	sh.count++
	cmd := exec.CommandContext(sh.t.Context(), "sh", "-c", fmt.Sprintf("(exit %d); %s", sh.status, c.text))
	cmd.Dir, cmd.Env = sh.dir, sh.env
	if strings.HasPrefix(c.text, "go ") {
		cmd.Dir = sh.root // in a copy, Go would compile everything again
	}
	output, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	if err != nil && (!c.mayFail || !errors.As(err, &exit)) {
		sh.t.Fatalf("line %d: %s: %v\n%s", c.line, c.text, err, output)
	}
	sh.status = cmd.ProcessState.ExitCode()
	if c.showsOutput && !matches(c.output, string(output)) {
		sh.t.Errorf("line %d: %s printed:\n%s\nThe page shows:\n%s", c.line, c.text, output, strings.Join(c.output, "\n"))
	}
}

// needs has the programs that a command needs, by a phrase in it.
var needs = map[string][]string{
	"rs4gc build": {"llc-22"}, "llc-22": {"llc-22"}, "cc": {"cc"}, "examples/run": {"cc", "llc-22"},
	"make": {"make", "cc", "llc-22"}, "cmake": {"cmake", "make", "cc", "llc-22"}, "cargo": {"cargo", "ar", "cc", "llc-22"},
	"opt-22": {"opt-22"}, "llvm-as-14": {"llvm-as-14", "llvm-dis-22"}, "llvm-as-22": {"llvm-as-22", "llvm-dis-22"},
	"tangle.sh": {"seq"}, "llvm-link-22": {"llvm-link-22"}, "clang-22": {"clang-22"}, "node": {"node"},
	"grep": {"grep"}, "ln": {"ln"}, "mkdir": {"mkdir"},
}

// require skips the rest of the page if the command needs a program that is missing.
func (sh *shell) require(text string) {
	for phrase, programs := range needs {
		if !strings.Contains(" "+text+" ", " "+phrase+" ") {
			continue
		}
		compiles := slices.Contains(programs, "cc") || slices.Contains(programs, "llc-22")
		if compiles && (runtime.GOOS != "linux" || runtime.GOARCH != "amd64") {
			testtools.Skip(sh.t, "the example collector needs x86-64 Linux")
		}
		for _, program := range programs {
			testtools.Program(sh.t, program)
		}
	}
	if strings.Contains(text, "--target=wasm32-wasi") {
		probe := exec.CommandContext(sh.t.Context(), "clang-22", "--target=wasm32-wasi", "-x", "c", "-", "-o", filepath.Join(sh.t.TempDir(), "probe"))
		probe.Stdin = strings.NewReader("int main(void) {}")
		if probe.Run() != nil {
			testtools.Skip(sh.t, "clang-22 cannot link for wasm32-wasi")
		}
	}
}

func matches(shown []string, output string) bool {
	pattern := ""
	for _, line := range shown {
		if line == "..." {
			pattern += `(?:.*\n)*`
		} else {
			pattern += strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, `.*`) + `\n`
		}
	}
	return regexp.MustCompile(`^` + pattern + `$`).MatchString(output)
}

func TestOutputIsMatchedWhole(t *testing.T) {
	for _, test := range []struct {
		shown  []string
		output string
		want   bool
	}{
		{nil, "", true},
		{nil, "warning\n", false},
		{[]string{"a"}, "a\nb\n", false},
		{[]string{"a.c"}, "abc\n", false},
		{[]string{"a...d"}, "abcd\n", true},
		{[]string{"a...d"}, "ab\ncd\n", false},
		{[]string{"...", "c", "..."}, "a\nb\nc\n", true},
		{[]string{"...", "c", "..."}, "a\nbc\n", false},
	} {
		if got := matches(test.shown, test.output); got != test.want {
			t.Errorf("matches(%q, %q) = %v", test.shown, test.output, got)
		}
	}
}
