package exectest

// Programs whose stacks are walked while they are suspended, by another fiber or thread.

import (
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var stackPrograms = flag.Int("stack-programs", 16, "how many programs run on fibers, and how many on threads; a tenth as many more do on AArch64 and under each sanitizer")

// stackCount is how many fibers or threads testdata/stacks.c runs.
const stackCount = 4

// A host is a way to build and run testdata/stacks.c.
type host struct {
	name     string
	compiler []string
	emulator []string
	target   progen.Target
	// lacks are the features that cannot run there.
	lacks progen.Features
	// percent is its share of -stack-programs.
	percent int
}

var hosts = []host{
	{name: "x86-64", compiler: []string{"cc", "-O2"}, target: progen.ImpliedLayout, percent: 100},
	{
		name: "aarch64", compiler: []string{"aarch64-linux-gnu-gcc", "-O1"}, emulator: []string{"qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"},
		target: "target triple = \"aarch64-unknown-linux-gnu\"\n", percent: 10,
	},
	// A sanitizer keeps its own record of setjmp, for one stack in each thread.
	{name: "thread-sanitizer", compiler: []string{"clang-22", "-O1", "-fsanitize=thread"}, target: progen.ImpliedLayout, lacks: progen.Setjmp, percent: 10},
	{name: "address-sanitizer", compiler: []string{"clang-22", "-O1", "-fsanitize=address"}, target: progen.ImpliedLayout, lacks: progen.Setjmp, percent: 10},
}

func TestSuspendedStacks(t *testing.T) {
	const mostOnOneStack = 32
	tools := newToolchain(t)
	next := *firstSeed
	for _, h := range hosts {
		count := (h.percent*(*stackPrograms) + 100*stackCount - 1) / (100 * stackCount) * stackCount
		seeds := make([]uint64, count)
		for i := range seeds {
			seeds[i], next = next, next+1
		}
		t.Run(h.name, func(t *testing.T) {
			t.Parallel()
			collector := h.buildCollector(t)
			for part := range slices.Chunk(seeds, mostOnOneStack*stackCount) {
				h.run(t, tools, collector, part)
			}
		})
	}
}

func (h host) buildCollector(t *testing.T) []string {
	testtools.Program(t, h.compiler[0])
	sources, err := filepath.Glob(root + "/runtime/*.c")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	var objects []string
	for _, source := range append(sources, examples+"/collector/gc.c", "testdata/stacks.c") {
		objects = append(objects, filepath.Join(dir, filepath.Base(source)+".o"))
		mustRun(t, slices.Concat(h.compiler, []string{"-c", source, "-o", objects[len(objects)-1]})...)
	}
	return objects
}

func mustRun(t *testing.T, args ...string) {
	t.Helper()
	if _, err := command(nil, args...); err != nil {
		t.Fatal(err)
	}
}

// run wants the programs to print, in any order, what their references do.
func (h host) run(t *testing.T, tools toolchain, collector []string, seeds []uint64) {
	executable := filepath.Join(t.TempDir(), "stacks")
	link := slices.Concat(h.compiler, collector, []string{"-pthread", "-Wl,--wrap=gc_alloc,--gc-sections", "-o", executable})
	var want []string
	for i, part := range slices.Collect(slices.Chunk(seeds, len(seeds)/stackCount)) {
		object, lines := h.buildPart(t, tools, i, part)
		link, want = append(link, object), append(want, lines...)
	}
	mustRun(t, link...)
	slices.Sort(want)
	for _, kind := range []string{"fibers", "threads"} {
		// AddressSanitizer would keep the frames of all fibers in one pool, and free them at any throw.
		env := []string{"GC_MODE=stress", "GC_STATS=1", "ASAN_OPTIONS=detect_stack_use_after_return=0"}
		if len(h.emulator) > 0 {
			testtools.Program(t, h.emulator[0])
		}
		got, err := command(env, slices.Concat(h.emulator, []string{executable, kind})...)
		if err != nil {
			t.Fatalf("seeds %d to %d on %s: %v", seeds[0], seeds[len(seeds)-1], kind, err)
		}
		if diff := cmp.Diff(want, slices.Sorted(strings.Lines(got.stdout))); diff != "" {
			t.Errorf("seeds and checksums on %s, -reference +moved:\n%s", kind, diff)
		}
		if strings.Contains(got.stderr, " 0 objects moved") {
			t.Errorf("nothing moved on %s", kind)
		}
		t.Logf("%d programs ran on %s: %s", len(want), kind, strings.Join(strings.Fields(got.stderr), " "))
	}
}

// buildPart returns an object whose only symbol is its entry, and what that should print. Half have each form of roots.
func (h host) buildPart(t *testing.T, tools toolchain, index int, seeds []uint64) (object string, want []string) {
	const shapes = progen.Lawful | progen.Ordinary
	// The C++ library, too, has one list of caught exceptions for all the fibers of a thread.
	features, roots := shapes|progen.NeedFrame&^progen.CxxExceptions, "--roots=frame"
	if index%2 == 1 {
		features, roots = shapes, "--roots=relocate"
	}
	options := progen.Options{Features: features &^ h.lacks, Swarm: true, Target: progen.ImpliedLayout}
	b := newBatch(t, tools, recipe{Options: options}, seeds)
	options.Target = h.target
	input, entry := splitModule(progen.Programs(seeds, options)), fmt.Sprint("part", index)
	object = b.path("part.o")
	for accepted := slices.Clone(seeds); ; {
		path := b.write("part.ll", strings.Replace(input.only(accepted), "@main(", "@"+entry+"(", 1))
		printed, err := command(nil, rs4gc(t), "build", roots, path, "-o", object)
		if err == nil {
			mustRun(t, testtools.LLVM(t, "llvm-objcopy"), "--wildcard", "--keep-global-symbol="+entry, "--keep-global-symbol=DW.ref.*", object)
			return object, b.reference(accepted)
		}
		before := len(accepted)
		for _, match := range namedProgram.FindAllStringSubmatch(printed.stderr, -1) {
			accepted = slices.DeleteFunc(accepted, func(seed uint64) bool { return strconv.FormatUint(seed, 10) == match[1] })
		}
		// The rewrite may be too cautious about a few.
		if len(accepted) == before || len(seeds)-len(accepted) > 1+len(seeds)/10 {
			t.Fatal(err)
		}
	}
}

// runFeature runs an example through examples/run, under stress.
func runFeature(t *testing.T, c toolchain, path string) (output, error) {
	t.Helper()
	return command([]string{"RS4GC=" + rs4gc(t), "LLC=" + c.llc, "GC_MODE=stress", "GC_STATS=1"}, filepath.Join(examples, "run"), path)
}

func TestGenerators(t *testing.T) {
	t.Parallel()
	path := filepath.Join(examples, "features", "generators")
	got, err := runFeature(t, newToolchain(t), path+".ll")
	if want := read(t, path+".out"); err != nil || got.stdout != want || got.statistics(t).moved == 0 {
		t.Errorf("printed %q, want %q and some objects moved: %v", got, want, err)
	}
}

func TestWriteBarrier(t *testing.T) {
	t.Parallel()
	c, path := newToolchain(t), filepath.Join(examples, "features", "write-barrier")
	testtools.Program(t, "opt-22")
	got, err := runFeature(t, c, path+".ll")
	want := read(t, path+".out")
	if err != nil || got.stdout != want || strings.Contains(got.stderr, " 0 ") {
		t.Errorf("printed %q, want %q after both kinds of collection and the barrier's slow path: %v", got, want, err)
	}
}
