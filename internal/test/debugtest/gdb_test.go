package debugtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

const (
	root    = "../../.."
	program = "testdata/program.c"
)

// A form is a way to keep roots. Only those with slots can show a caller's variables, or have stack objects.
type form struct {
	name     string
	hasSlots bool
	flags    []string
	builds   []build
}

var forms = []form{
	{"relocate", false, []string{"--roots=relocate"}, builds},
	{"offsets", false, []string{"--roots=relocate", "--remat=offsets", "--prune"}, builds[:1]},
	{"frame", true, []string{"--roots=frame"}, builds},
	{"linked", true, []string{"--roots=linked"}, builds[:2]},
}

// A build says how far clang and llc optimize, and whether the debug records are spelled as intrinsics.
type build struct {
	clang, llc    string
	hasIntrinsics bool
}

var builds = []build{{"-O0", "-O0", false}, {"-O2", "-O2", false}, {"-O0", "-O2", true}, {"-O2", "-O0", true}}

type tools struct {
	clang, llc, cc, gdb, rs4gc string
	// native is the collector, the runtime library and the program's native functions.
	native string
}

func TestVariables(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		testtools.Skip(t, "the example collector needs x86-64 Linux")
	}
	dir := t.TempDir()
	with := tools{testtools.LLVM(t, "clang"), testtools.LLVM(t, "llc"), testtools.Program(t, "cc"), testtools.Program(t, "gdb"),
		filepath.Join(dir, "rs4gc"), filepath.Join(dir, "native.o")}
	run(t, "go", "build", "-C", root, "-pgo=off", "-o", with.rs4gc, "./cmd/rs4gc")
	library, err := filepath.Glob(root + "/runtime/*.c")
	if err != nil {
		t.Fatal(err)
	}
	run(t, slices.Concat([]string{with.cc, "-r", "-o", with.native, "testdata/native.c", root + "/examples/collector/gc.c"}, library)...)
	for _, roots := range forms {
		for _, b := range roots.builds {
			t.Run(fmt.Sprintf("%s/clang%s/llc%s", roots.name, b.clang, b.llc), func(t *testing.T) {
				t.Parallel()
				judge(t, parseStops(t, with.trace(t, with.compile(t, roots, b))), roots, b)
			})
		}
	}
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	printed, err := exec.CommandContext(ctx, args[0], args[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(args, " "), err, printed[max(0, len(printed)-2000):])
	}
	return string(printed)
}

func write(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

var (
	definition  = regexp.MustCompile(`(?m)^(define .*) (!dbg !\d+ \{)$`)
	debugRecord = regexp.MustCompile(`#dbg_(value|declare)\((.*), (!\d+), (!DIExpression\(.*\)), (!\d+)\)`)
)

// compile returns the executable.
func (with tools) compile(t *testing.T, roots form, b build) string {
	executable := filepath.Join(t.TempDir(), "program")
	clang := []string{with.clang, "-g", b.clang, "-Xclang", "-disable-O0-optnone", "-fno-unroll-loops", "-fno-optimize-sibling-calls", "-S", "-emit-llvm", "-o", "-", program}
	if roots.hasSlots {
		clang = append(clang, "-DSTACK_OBJECTS")
	}
	if b.hasIntrinsics {
		clang = append(clang, "-Xclang", "-fexperimental-assignment-tracking=disabled")
	}
	text := definition.ReplaceAllString(run(t, clang...), `$1 gc "statepoint-example" $2`)
	if b.hasIntrinsics {
		text = debugRecord.ReplaceAllString(text, "call void @llvm.dbg.$1(metadata $2, metadata $3, metadata $4), !dbg $5") +
			"declare void @llvm.dbg.value(metadata, metadata, metadata)\ndeclare void @llvm.dbg.declare(metadata, metadata, metadata)\n"
	}
	leaves := write(t, executable+".leaves", "look\nuse\nopaque\nfinish\n")
	run(t, slices.Concat([]string{with.rs4gc, "opt", "--global-roots", "--leaf=@" + leaves, write(t, executable+".ll", text), "-o", executable + ".gc.ll"}, roots.flags)...)
	// llc only warns of invalid debug information, and drops it.
	if printed := run(t, with.llc, b.llc, "-filetype=obj", executable+".gc.ll", "-o", executable+".o"); printed != "" {
		t.Fatal(printed)
	}
	run(t, with.cc, "-no-pie", "-o", executable, executable+".o", with.native)
	return executable
}

// script steps over every instruction of the functions that it breaks at.
const script = `
set environment GC_MODE=stress
set startup-with-shell off
set print entry-values no
set print frame-arguments all
set print symbol off
set width 0
rbreak program.c:^[^mg]
break *look
break *finish
run
while $pc != &finish
  printf "stop %#lx %#lx %#lx %#lx %#lx %d\n", present[0], present[1], present[2], present[3], $pc, $pc == &look ? $edi : 0
  x/i $pc
  backtrace -full
  echo end\n
  nexti
end
`

func (with tools) trace(t *testing.T, executable string) string {
	return run(t, with.gdb, "-batch", "-nx", "-x", write(t, executable+".gdb", script), executable)
}

// A stop is what gdb shows before one instruction.
type stop struct {
	present [4]uint64
	// lookedFrom is the line that has called look, if that is where it stopped.
	lookedFrom int
	// values has the variables of all frames but main's, and their fields. Those that are optimized out are left out.
	values []variable
	text   string
}

type variable struct {
	name  string
	value uint64
}

var (
	stopText = regexp.MustCompile(`(?ms)^stop (\S+) (\S+) (\S+) (\S+) \S+ (\d+)\n(.*?)^end$`)
	// llc's locations ignore that the frame is being taken down, for variables of any type.
	epilogue = regexp.MustCompile(`:\s+(pop|ret)`)
	scalar   = regexp.MustCompile(`(\w+) ?= ?(0x[0-9a-f]+|\d+)\b`)
	record   = regexp.MustCompile(`(\w+) = \{(.*)\}`)
)

func parseStops(t *testing.T, trace string) (stops []stop) {
	number := func(text string) uint64 {
		n, err := strconv.ParseUint(text, 0, 64)
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	for _, match := range stopText.FindAllStringSubmatch(trace, -1) {
		s := stop{lookedFrom: int(number(match[5])), text: match[0]}
		for i := range s.present {
			s.present[i] = number(match[1+i])
		}
		instruction, frames, _ := strings.Cut(match[6], "\n")
		if epilogue.MatchString(instruction) {
			continue
		}
		frames, _, _ = strings.Cut(frames, " main (")
		for line := range strings.Lines(frames) {
			prefix := ""
			if fields := record.FindStringSubmatch(line); fields != nil {
				prefix, line = fields[1]+".", fields[2]
			}
			for _, field := range scalar.FindAllStringSubmatch(line, -1) {
				s.values = append(s.values, variable{prefix + field[1], number(field[2])})
			}
		}
		stops = append(stops, s)
	}
	return stops
}

// wanted returns the value that a variable's name asks for.
func (s stop) wanted(name string) (value uint64, isKnown bool) {
	if name == "counted.count" {
		return 7, s.lookedFrom != 0
	}
	// As in C, a stack object holds anything until it is set.
	if strings.HasPrefix(name, "object") && s.lookedFrom == 0 {
		return 0, false
	}
	index := int(name[len(name)-1]) - '0'
	if index < 0 || index >= len(s.present) {
		return 0, false
	}
	if strings.HasPrefix(name, "inside") {
		return s.present[index] + 8, true
	}
	return s.present[index], true
}

func judge(t *testing.T, stops []stop, roots form, b build) {
	unseen, isWrong, moves := mustBeSeen(t, roots, b), map[string]bool{}, 0
	for i, s := range stops {
		if i > 0 && s.present != stops[i-1].present {
			moves++
		}
		var right []string
		for _, v := range s.values {
			switch want, isKnown := s.wanted(v.name); {
			case !isKnown || v.value == 0:
			case v.value == want:
				right = append(right, v.name)
			case !isWrong[v.name]:
				isWrong[v.name] = true
				t.Errorf("%s is %#x, and should be %#x:\n%s", v.name, v.value, want, s.text)
			}
		}
		for _, name := range unseen[s.lookedFrom] {
			if !slices.Contains(right, name) {
				t.Errorf("%s cannot be read at line %d:\n%s", name, s.lookedFrom, s.text)
			}
		}
		delete(unseen, s.lookedFrom)
	}
	if len(unseen) > 0 || moves < 10 {
		t.Errorf("in %d stops the objects moved %d times, and these were never looked at: %v", len(stops), moves, unseen)
	}
}

// mustBeSeen returns, by line, the variables that the program's comments ask for.
func mustBeSeen(t *testing.T, roots form, b build) map[int][]string {
	source, err := os.ReadFile(program)
	if err != nil {
		t.Fatal(err)
	}
	text := string(source)
	if !roots.hasSlots {
		text, _, _ = strings.Cut(text, "#ifdef STACK_OBJECTS")
	}
	byLine := map[int][]string{}
	for i, line := range strings.Split(text, "\n") {
		_, names, _ := strings.Cut(line, "LOOK(); //")
		applies := true
		for _, name := range strings.Fields(names) {
			switch {
			case name == "callers:":
				applies = roots.hasSlots
			case name == "locals:":
				applies = b.clang == "-O0"
			case applies:
				byLine[i+1] = append(byLine[i+1], name)
			}
		}
	}
	return byLine
}
