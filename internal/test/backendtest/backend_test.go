package backendtest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/assembly"
)

// A shape is a function that keeps a pointer across a call. In its code, PTR stands for a GC pointer.
type shape struct {
	convention, attrs string
	// arrival says how the pointer gets there, before and after are code, and call collects.
	arrival             arrival
	before, call, after string
	// end takes the place of the return, and uses %kept.
	end string
}

type arrival int

const (
	inRegister arrival = iota
	onStack
	byValue
)

func (s shape) text(name string) string {
	params, args, reload := "PTR %p", "PTR %p", "%kept = freeze PTR %p"
	switch s.arrival {
	case onStack:
		params, args = strings.Repeat("i64, ", 9)+params, strings.Repeat("i64 0, ", 9)+args
	case byValue:
		params, args, reload = "ptr byval(%box) align 8 %in", "ptr byval(%box) align 8 %box", "%kept = load PTR, ptr %in"
		s.before += "\nstore volatile ptr %in, ptr @sink"
	}
	box := ""
	if s.arrival == byValue {
		box = "%box = alloca %box\nstore %box zeroinitializer, ptr %box\nstore PTR %p, ptr %box"
	}
	if s.end == "" {
		s.end = "ret PTR %kept"
	}
	return fmt.Sprintf(`
define %[2]s PTR @%[1]s.inner(%[3]s) noinline uwtable %[4]s gc "statepoint-example" {
entry:
  %[5]s
  br label %%loop
loop:
  %[6]s
  %%again = load volatile i1, ptr @zeros
  br i1 %%again, label %%loop, label %%done
done:
  %[7]s
  %[8]s
  %[9]s
}
define PTR @%[1]s(PTR %%p) uwtable gc "statepoint-example" {
  %[10]s
  %%q = call %[2]s PTR @%[1]s.inner(%[11]s)
  %%same = icmp eq PTR %%p, %%q
  %%r = select i1 %%same, PTR %%q, PTR null
  ret PTR %%r
}
`, name, s.convention, params, s.attrs, s.before, s.call, s.after, reload, s.end, box, args)
}

const (
	twelve    = "i64 1, i64 2, i64 3, i64 4, i64 5, i64 6, i64 7, i64 8, i64 9, i64 10, i64 11, i64 12"
	aligned   = "%line = alloca ptr, align 64\nstore volatile ptr %line, ptr @sink\n"
	dynamic   = "%n = load volatile i64, ptr @zeros\n%bytes = alloca i8, i64 %n\nstore volatile ptr %bytes, ptr @sink\n"
	plainCall = "call void @collect()"
)

var common = strings.ReplaceAll(`
%box = type { PTR, [5 x i64] }
@zeros = internal global [64 x i64] zeroinitializer, align 16
@sink = internal global ptr null
declare void @collect()
define void @many(TWELVE) noinline uwtable {
  call void @collect()
  ret void
}
define void @jumps(i64, i64, i64) noinline minsize uwtable {
  tail call void @collect()
  ret void
}
define tailcc void @wide(TWELVE) noinline uwtable gc "statepoint-example" {
  call void @collect()
  ret void
}
define tailcc void @narrow(i64) noinline uwtable gc "statepoint-example" {
  call void @collect()
  ret void
}
define tailcc void @grows(i64) noinline uwtable gc "statepoint-example" {
  tail call tailcc void @wide(`+twelve+`)
  ret void
}
define tailcc void @shrinks(TWELVE) noinline uwtable gc "statepoint-example" {
  tail call tailcc void @narrow(i64 1)
  ret void
}
define void @rootless() noinline uwtable gc "statepoint-example" {
  call tailcc void @grows(i64 1)
  ret void
}
define tailcc PTR @last(TWELVE, PTR %p) noinline uwtable gc "statepoint-example" {
  ret PTR %p
}
define preserve_nonecc void @none() noinline uwtable gc "statepoint-example" {
  call void @collect()
  ret void
}
`, "TWELVE", strings.Repeat("i64, ", 11)+"i64")

// callShapes crosses the ways to arrive, the layouts of a frame and some calls.
func callShapes(calls ...string) (shapes []shape) {
	calls = append(calls, plainCall, "call void @many("+twelve+")", "call tailcc void @narrow(i64 1)",
		"call tailcc void @grows(i64 1)", "call tailcc void @shrinks("+twelve+")", "call void @rootless()")
	for _, call := range calls {
		for _, before := range []string{"", aligned, dynamic, aligned + dynamic} {
			for _, how := range []arrival{inRegister, onStack, byValue} {
				s := shape{arrival: how, before: before + "call void @quiet(" + twelve + `) "gc-leaf-function"`, call: call}
				shapes = append(shapes, s)
				if how == inRegister { // it also makes room for a jump with more arguments
					s.convention, s.end = "tailcc", "%r = tail call tailcc PTR @last("+twelve+", PTR %kept)\nret PTR %r"
					shapes = append(shapes, s)
				}
			}
		}
	}
	return append(shapes, shape{call: "call preserve_nonecc void @none()"}, shape{before: aligned, call: "call preserve_nonecc void @none()"})
}

// keeping returns code that keeps so many values of a type across the call.
func keeping(typ, name string, count int) (before, after string) {
	for i := range count {
		before += fmt.Sprintf("%%%s%d = load volatile %s, ptr @zeros\n", name, i, typ)
		after += fmt.Sprintf("store volatile %s %%%s%d, ptr @zeros\n", typ, name, i)
	}
	return before, after
}

// scalableShapes vary the registers that are saved, since llc puts a slot in any gap among them.
func scalableShapes() (shapes []shape) {
	for _, source := range []struct{ typ, attrs, convention string }{
		{"<vscale x 2 x i64>", "", ""}, {"<vscale x 16 x i1>", "", ""}, {"<8 x i64>", "vscale_range(4,4)", ""}, {"i64", "", "aarch64_sve_vector_pcs"},
	} {
		for saved := range 6 {
			for _, frame := range []string{"", aligned, dynamic} {
				for _, how := range []arrival{inRegister, onStack, byValue} {
					s := shape{convention: source.convention, attrs: source.attrs + ` "target-features"="+sve"`, arrival: how, before: frame, call: plainCall}
					for _, kept := range []struct {
						typ, name string
						count     int
					}{{source.typ, "v", 1}, {"i64", "i", saved % 2}, {"double", "d", saved / 2}} {
						before, after := keeping(kept.typ, kept.name, kept.count)
						s.before, s.after = s.before+before, s.after+after
					}
					shapes = append(shapes, s)
				}
			}
		}
	}
	return shapes
}

func outlinedShapes() []shape {
	call := "call void @jumps(i64 11, i64 22, i64 33)\nstore volatile i64 77, ptr @sink\nstore volatile i64 78, ptr @sink"
	return slices.Repeat([]shape{{attrs: "minsize optsize", call: call}}, 4)
}

// driver prints the number of each shape that goes wrong.
const driver = `#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
#include "rs4gc_roots.h"
static long from[2], to[2];
static int failure;
static void *move(void *p, void *unused) { (void)unused; return p == from ? to : p; }
void collect(void) { failure |= rs4gc_move_stack_roots(move, 0); }
void quiet(void) {}
extern void *(*const shapes[])(void *);
int main(void) {
  failure = rs4gc_load_maps();
  for (int i = 0; shapes[i]; i++) {
    int status = 1;
    if (fork() == 0) // since a wrong map may crash the walk
      _exit(shapes[i](from) != to || failure);
    wait(&status);
    if (status != 0)
      printf("%d ", i);
  }
}
`

type target struct {
	triple, cc string
	emulator   []string
	shapes     []shape
}

func (g target) module(shapes []shape) string {
	text := fmt.Sprintf("target triple = %q\ndeclare void @quiet(%si64)\n%s", g.triple, strings.Repeat("i64, ", 11), common)
	table := ""
	for i, s := range shapes {
		text += s.text(fmt.Sprint("shape", i))
		table += fmt.Sprintf("ptr @shape%d, ", i)
	}
	text += fmt.Sprintf("@shapes = constant [%d x ptr] [%sptr null]\n", len(shapes)+1, table)
	return strings.ReplaceAll(text, "PTR", "ptr addrspace(1)")
}

func run(t *testing.T, dir, input string, args ...string) string {
	t.Helper()
	cmd := exec.Command(args[0], args[1:]...)
	var said strings.Builder
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(input), &said
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.2000s\n%.2000s", args[0], err, printed, said.String())
	}
	return string(printed)
}

func TestEveryRootIsFound(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		testtools.Skip(t, "the programs need x86-64 Linux")
	}
	for _, g := range []target{
		{"x86_64-unknown-linux-gnu", "cc", nil, callShapes("call win64cc void @reserves(i64 1)")},
		{"aarch64-unknown-linux-gnu", "aarch64-linux-gnu-gcc", []string{"qemu-aarch64", "-cpu", "max,sve512=on"}, slices.Concat(callShapes(), scalableShapes(), outlinedShapes())},
	} {
		t.Run(g.triple, g.test)
	}
}

func (g target) test(t *testing.T) {
	llc, assembler, cc, dir := testtools.LLVM(t, "llc"), testtools.LLVM(t, "llvm-mc"), testtools.Program(t, g.cc), t.TempDir()
	if g.emulator != nil {
		testtools.Program(t, g.emulator[0])
	}
	library, err := filepath.Abs("../../../runtime")
	if err != nil {
		t.Fatal(err)
	}
	sources, _ := filepath.Glob(library + "/*.c") // the pattern is well formed
	if err := os.WriteFile(filepath.Join(dir, "driver.c"), []byte(driver), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "", append([]string{cc, "-r", "-I", library, "driver.c", "-o", "driver.o"}, sources...)...)
	for _, roots := range []rs4gc.Roots{rs4gc.RelocateRoots, rs4gc.FrameRoots} {
		shapes := slices.DeleteFunc(slices.Clone(g.shapes), func(s shape) bool { return s.arrival == byValue && roots != rs4gc.FrameRoots })
		source := g.module(shapes)
		if g.emulator == nil {
			source += "define win64cc void @reserves(i64) noinline uwtable {\n  call void @collect()\n  ret void\n}\n"
		}
		result, err := rs4gc.Rewrite(t.Context(), []byte(source), rs4gc.Options{Roots: roots})
		if err != nil {
			t.Fatal(err)
		}
		file, err := assembly.Parse(run(t, dir, string(result.Text), llc, "-O2", "-relocation-model=pic"))
		var packed strings.Builder
		if err == nil {
			err = file.WritePacked(&packed)
		}
		if err != nil {
			t.Fatal(err)
		}
		flags := []string{assembler, "-triple=" + g.triple, "-filetype=obj", "-o", "shapes.o"}
		if g.emulator != nil {
			flags = append(flags, "-mattr=+sve")
		}
		run(t, dir, packed.String(), flags...)
		run(t, dir, "", cc, "-static", "shapes.o", "driver.o", "-o", "program")
		for number := range strings.FieldsSeq(run(t, dir, "", append(slices.Clone(g.emulator), "./program")...)) {
			i, _ := strconv.Atoi(number)
			t.Errorf("with %s roots, the root is lost in %q", roots, fmt.Sprintf("%+v", shapes[i]))
		}
	}
}
